#include "ui/charts/figure_scene.h"

#include "ui/charts/pictures.h"

namespace clscope {
namespace {

QSize naturalSize(const Figure& figure)
{
    const int rows = static_cast<int>(std::min<std::size_t>(figure.curves.size(), 200));
    if (figure.picture == Picture::Curves)
        return {900, 440 + 18 * ((rows + 1) / 2)};
    return {900, figure.picture == Picture::Matrix || figure.picture == Picture::HeatMap
                     ? std::clamp(240 + 6 * rows, 300, 900)
                     : 130 + 40 * rows};
}

} // namespace

FigureScene::FigureScene(Figure figure, QSizeF size, const Theme& theme)
    : QGraphicsScene(QRectF({}, size)), m_figure(std::move(figure)), m_theme(theme),
      m_body(sceneRect().adjusted(16, 60, -16, -10))
{
    setItemIndexMethod(NoIndex); // it is drawn whole, and never searched
    if (m_figure.picture == Picture::Matrix && matrixSides(m_figure).size() < 2)
        m_figure.picture = Picture::Bars;
    if (m_figure.picture == Picture::Curves)
        m_geometry = chartCurves(*this, m_figure, m_theme, m_body);
    else if (m_figure.picture == Picture::Bars || m_figure.picture == Picture::Phases)
        m_geometry = chartBars(*this, m_figure, m_theme, m_body);
}

void FigureScene::paintOn(QPainter& painter)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(sceneRect(), m_theme.background);
    render(&painter, sceneRect(), sceneRect());
    paintWords(painter);
    painter.restore();
}

void FigureScene::paintWords(QPainter& painter)
{
    m_geometry.marks.clear();
    Canvas canvas{painter, m_figure, m_theme, m_geometry};
    canvas.setFont(16, true);
    canvas.write({m_body.left(), 10, m_body.width(), 24}, m_figure.title);
    canvas.setFont(12);
    auto warning = m_figure.noiseWarning();
    warning += warning.empty() ? m_figure.driftWarning() : m_figure.picture == Picture::Curves ? " ◇" : "";
    const QRectF line(m_body.left(), 34, m_body.width(), textLine);
    canvas.write(line.adjusted(0, 0, warning.empty() ? 0 : -textWidth(warning) - 16, 0), m_figure.subtitle,
                 Qt::AlignLeft, m_theme.shade(0.7));
    canvas.write(line, warning, Qt::AlignRight, m_theme.failure());
    switch (m_figure.picture) {
    case Picture::Curves: return labelCurves(canvas, m_body);
    case Picture::Bars:
    case Picture::Phases: return labelBars(canvas, m_body);
    case Picture::Matrix: return paintMatrix(canvas, m_body);
    case Picture::HeatMap: return paintHeatMap(canvas, m_body);
    case Picture::Checks: return paintChecks(canvas, m_body);
    }
}

Drawing drawingOf(const Figure& figure)
{
    return {naturalSize(figure),
            [figure](QPainter& painter) { FigureScene(figure, naturalSize(figure), {}).paintOn(painter); }};
}

} // namespace clscope
