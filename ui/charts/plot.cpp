#include "ui/charts/plot.h"

#include "ui/shell/qt_text.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLegend>
#include <QLineSeries>

#include <cmath>

namespace clscope {
namespace {

/// We take the logarithms ourselves: QLogValueAxis elides its labels, and drops a whole series for one zero.
double onAxis(const Scale& scale, double value)
{
    return scale.logarithmic ? std::log2(value) : value;
}

/// Only a category axis takes labels of our own, such as "4 KiB".
QCategoryAxis* axisFor(const Scale& scale, const Theme& theme)
{
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setStartValue(onAxis(scale, scale.low) - 1); // a category must end past its start
    for (const auto& tick : scale.ticks)
        axis->append(qt(htmlEscaped(tick.label)), onAxis(scale, tick.value));
    axis->setRange(onAxis(scale, scale.low), onAxis(scale, scale.high));
    axis->setLabelsFont(chartFont());
    axis->setLabelsColor(theme.shade(0.7));
    axis->setGridLinePen(QPen(theme.shade(0.12), 1));
    axis->setLineVisible(false);
    axis->setVisible(!scale.ticks.empty());
    return axis;
}

} // namespace

Plot::Plot(QGraphicsScene& scene, const Geometry& geometry, const Theme& theme)
    : m_geometry(geometry), m_chart(new QChart), m_x(axisFor(geometry.x, theme)), m_y(axisFor(geometry.y, theme))
{
    m_chart->setBackgroundVisible(false);
    m_chart->legend()->hide(); // it elides, and cannot show a curve's headline or status
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    m_chart->addAxis(m_x, Qt::AlignBottom);
    m_chart->addAxis(m_y, Qt::AlignLeft);
    scene.addItem(m_chart);
}

Plot::~Plot()
{
    // Attaching a series may have moved an axis.
    m_x->setRange(onAxis(m_geometry.x, m_geometry.x.low), onAxis(m_geometry.x, m_geometry.x.high));
    m_y->setRange(onAxis(m_geometry.y, m_geometry.y.low), onAxis(m_geometry.y, m_geometry.y.high));
    m_chart->setGeometry(m_chart->scene()->sceneRect());
    m_chart->setPlotArea(m_geometry.plot);
    m_chart->layout()->invalidate();
    m_chart->layout()->activate();
}

QList<QPointF> Plot::onAxes(const QList<QPointF>& points) const
{
    QList<QPointF> placed;
    for (const auto& point : points) // SVG does not clip, so nothing may leave the plot
        placed.emplace_back(onAxis(m_geometry.x, std::clamp(point.x(), m_geometry.x.low, m_geometry.x.high)),
                            onAxis(m_geometry.y, std::clamp(point.y(), m_geometry.y.low, m_geometry.y.high)));
    return placed;
}

QList<QPointF> Plot::withCrossings(const QList<QPointF>& points) const
{
    const auto& y = m_geometry.y;
    QList<QPointF> placed;
    for (qsizetype i = 0; i < points.size(); ++i) {
        const auto& before = points[std::max<qsizetype>(0, i - 1)];
        const auto [from, to] = std::pair(onAxis(y, before.y()), onAxis(y, points[i].y()));
        for (const double edge : from < to ? std::array{y.low, y.high} : std::array{y.high, y.low})
            if (const double share = (onAxis(y, edge) - from) / (to - from); share > 0 && share < 1)
                placed.emplace_back(std::lerp(onAxes({before}).front().x(), onAxes({points[i]}).front().x(), share),
                                    onAxis(y, edge));
        placed += onAxes({points[i]});
    }
    return placed;
}

QLineSeries* Plot::lineThrough(const QList<QPointF>& points) const
{
    auto* line = new QLineSeries;
    line->replace(withCrossings(points)); // far cheaper than appending
    return line;
}

void Plot::add(QAbstractSeries* series)
{
    m_chart->addSeries(series);
    series->attachAxis(m_x);
    series->attachAxis(m_y);
}

void Plot::addLine(const QList<QPointF>& points, const QPen& pen)
{
    auto* line = lineThrough(points);
    line->setPen(pen);
    add(line);
}

void Plot::addBand(const QList<QPointF>& lows, const QList<QPointF>& highs, const QColor& colour)
{
    auto* band = new QAreaSeries(lineThrough(highs), lineThrough(lows));
    band->upperSeries()->setParent(band);
    band->lowerSeries()->setParent(band);
    band->setPen(Qt::NoPen);
    band->setBrush(colour);
    add(band);
}

void Plot::addPoints(const QList<QPointF>& points, const QPen& pen, const QBrush& brush, double size,
                     QScatterSeries::MarkerShape shape)
{
    if (points.empty())
        return;
    auto* scatter = new QScatterSeries;
    scatter->setMarkerShape(shape);
    scatter->setMarkerSize(size);
    scatter->setPen(pen);
    scatter->setBrush(brush);
    scatter->replace(onAxes(points));
    add(scatter);
}

} // namespace clscope
