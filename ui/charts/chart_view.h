// A live chart: crosshair, zoom, pan, and a legend that hides and isolates curves.
#pragma once

#include "ui/charts/drawn.h"
#include "ui/charts/figure_scene.h"

#include <QWidget>

namespace clscope {

class ChartView : public Drawn {
    Q_OBJECT

public:
    ChartView();

    QString hint = "Click Run to see curves grow here, or open a run from the history."; ///< with no figure

    void setFigure(std::optional<Figure> figure);
    const std::optional<Figure>& figure() const { return m_figure; }
    const Geometry& layoutOfFigure() const { return m_geometry; }

Q_SIGNALS:
    /// The view asks for a figure with other options; it does not make one itself.
    void optionsChanged(const clscope::FigureOptions& options);
    void pointClicked(const clscope::Curve& curve, const clscope::Point& point);

protected:
    void draw(QPainter& painter, const Theme& theme) override;
    void drawOver(QPainter& painter, const Theme& theme) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent*) override;

private:
    /// The sampled x nearest to the mouse, if that is over the plot.
    X xUnderMouse() const;
    const Curve* curveAt(const std::vector<std::pair<QRectF, std::size_t>>& boxes) const;
    void paintReadout(Canvas& canvas, std::uint64_t x) const;
    void stepCrosshair(int places);
    void stepCurve(int curves);
    void focusOn(const Curve& curve);
    void zoomBy(double factor, double centre);
    void toggle(const Curve& curve);
    void zoomTo(double low, double high);

    std::optional<Figure> m_figure;
    std::unique_ptr<FigureScene> m_scene;

    Geometry m_geometry;
    QPointF m_mouse{-1, -1};
    bool m_dragged = false;
    std::optional<std::size_t> m_keyed; ///< the curve that the keys have come to
};

} // namespace clscope
