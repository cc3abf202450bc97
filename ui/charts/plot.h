// A Qt Charts chart with our scales, at a place of our choosing. It takes points in the scales' own values.
#pragma once

#include "ui/charts/painting.h"

#include <QScatterSeries>

class QCategoryAxis;
class QChart;
class QGraphicsScene;
class QLineSeries;

namespace clscope {

class Plot {
public:
    /// The scene owns the chart.
    Plot(QGraphicsScene& scene, const Geometry& geometry, const Theme& theme);
    /// Lays the chart out, which Qt would otherwise leave to an event loop that an export does not have.
    ~Plot();
    Plot(const Plot&) = delete;
    Plot& operator=(const Plot&) = delete;

    void addLine(const QList<QPointF>& points, const QPen& pen);
    void addBand(const QList<QPointF>& lows, const QList<QPointF>& highs, const QColor& colour);
    void addPoints(const QList<QPointF>& points, const QPen& pen, const QBrush& brush, double size,
                   QScatterSeries::MarkerShape shape = QScatterSeries::MarkerShapeCircle);
    /// Takes over a series that is already in the axes' units.
    void add(QAbstractSeries* series);

private:
    QList<QPointF> onAxes(const QList<QPointF>& points) const;
    /// The same, with a further point wherever a line leaves the plot, so that it keeps its slope.
    QList<QPointF> withCrossings(const QList<QPointF>& points) const;
    QLineSeries* lineThrough(const QList<QPointF>& points) const;

    const Geometry& m_geometry;
    QChart* m_chart;
    QCategoryAxis* m_x;
    QCategoryAxis* m_y;
};

} // namespace clscope
