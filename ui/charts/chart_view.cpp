#include "ui/charts/chart_view.h"

#include "display/labels.h"

#include <QMouseEvent>

#include <cmath>

namespace clscope {

ChartView::ChartView()
{
    setMouseTracking(true);
    setMinimumSize(420, 240);
}

void ChartView::setFigure(std::optional<Figure> figure)
{
    m_figure = std::move(figure);
    m_scene.reset();
    update();
}

X ChartView::xUnderMouse() const
{
    X nearest;
    const auto distance = [&](std::uint64_t x) {
        return std::abs(m_geometry.place(static_cast<double>(x), 1).x() - m_mouse.x());
    };
    if (m_figure && m_geometry.plot.adjusted(-4, -4, 4, 4).contains(m_mouse))
        for (const auto x : m_figure->xs)
            if (std::abs(m_geometry.x.share(static_cast<double>(x)) - 0.5) <= 0.5 &&
                (!nearest || distance(x) < distance(*nearest)))
                nearest = x;
    return nearest;
}

const Curve* ChartView::curveAt(const std::vector<std::pair<QRectF, std::size_t>>& boxes) const
{
    for (const auto& [box, index] : boxes)
        if (m_figure && box.contains(m_mouse) && index < m_figure->curves.size())
            return &m_figure->curves[index];
    return nullptr;
}

void ChartView::paintReadout(Canvas& canvas, std::uint64_t x) const
{
    const auto& plot = m_geometry.plot;
    const double at = m_geometry.place(static_cast<double>(x), 1).x();
    std::vector<std::pair<const Curve*, std::string>> lines{{nullptr, formatX(m_figure->experiment.axis, x)}};
    for (const auto& curve : m_figure->curves)
        if (const auto* point = findBy(curve.series->points, &Point::x, x); point && m_figure->shows(curve)) {
            const auto reading = m_figure->readingOf(curve, *point);
            lines.emplace_back(
                &curve, curve.label + ": " +
                            (reading ? formatReading(*reading, m_figure->unit) : outcomeOf(*curve.series, *point)));
        }
    canvas.setFont(12);
    QRectF box(0, plot.top() + 4, 0, textLine * static_cast<double>(lines.size()) + 8);
    for (const auto& [curve, text] : lines)
        box.setWidth(std::clamp(textWidth(text) + 30, box.width(), std::max(box.width(), plot.width())));
    box.moveLeft(at > plot.center().x() ? std::max(0.0, at - box.width() - 10)
                                        : std::min(at + 10, width() - box.width()));
    canvas.painter.setPen(canvas.theme.shade(0.4));
    canvas.painter.drawLine(QPointF(at, plot.top()), QPointF(at, plot.bottom()));
    canvas.painter.setBrush(canvas.theme.shade(0.03));
    canvas.painter.drawRect(box);
    QRectF place(box.left() + 22, box.top() + 4, box.width() - 26, textLine);
    for (const auto& [curve, text] : lines) {
        if (curve)
            canvas.painter.fillRect(QRectF(box.left() + 7, place.top() + 4, 10, 10),
                                    canvas.theme.colour(curve->colour));
        canvas.write(place, text);
        place.translate(0, textLine);
    }
}

void ChartView::renderScene(const Theme& theme)
{
    m_scene = std::make_unique<FigureScene>(*m_figure, size(), theme);
    m_scene->setParent(this);
    m_picture = QPixmap(size() * devicePixelRatio());
    m_picture.setDevicePixelRatio(devicePixelRatio());
    QPainter painter(&m_picture);
    m_scene->paintOn(painter);
    m_geometry = m_scene->geometry();
}

void ChartView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        m_scene.reset();
    QWidget::changeEvent(event);
}

void ChartView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const Theme theme{palette().color(QPalette::Base), palette().color(QPalette::Text)};
    if (!m_figure) {
        m_geometry = {};
        painter.fillRect(rect(), theme.background);
        painter.setPen(theme.shade(0.7));
        painter.drawText(rect(), Qt::AlignCenter, "Click Run to see curves grow here, or open a run from the history.");
        return;
    }
    if (!m_scene || m_picture.size() != size() * devicePixelRatio())
        renderScene(theme);
    painter.drawPixmap(0, 0, m_picture);
    Canvas canvas{painter, *m_figure, theme, m_geometry};
    if (const auto x = xUnderMouse(); x && m_figure->picture == Picture::Curves)
        paintReadout(canvas, *x);
}

void ChartView::zoomTo(double low, double high)
{
    if (!m_figure || m_figure->xs.size() < 2 || m_figure->picture != Picture::Curves)
        return;
    const double first = std::log2(m_figure->xs.front()) - 0.2;
    const double last = std::log2(m_figure->xs.back()) + 0.2;
    const double span = std::max(high - low, 1.0);
    auto options = m_figure->options;
    options.zoom.reset();
    if (span < last - first) {
        low = std::clamp(low, first, last - span);
        options.zoom = {low, low + span};
    }
    Q_EMIT optionsChanged(options);
}

void ChartView::wheelEvent(QWheelEvent* event)
{
    const double centre =
        std::log2(m_geometry.x.valueAt((event->position().x() - m_geometry.plot.left()) / m_geometry.plot.width()));
    const double factor = std::pow(0.8, event->angleDelta().y() / 120.0);
    zoomTo(std::lerp(centre, std::log2(m_geometry.x.low), factor),
           std::lerp(centre, std::log2(m_geometry.x.high), factor));
}

void ChartView::mousePressEvent(QMouseEvent* event)
{
    m_mouse = event->position();
    m_dragged = false;
}

void ChartView::mouseMoveEvent(QMouseEvent* event)
{
    const double moved = event->position().x() - m_mouse.x();
    if (event->buttons() & Qt::LeftButton) {
        if (!m_dragged && std::abs(moved) < 4)
            return;
        m_dragged = true;
        const double shift = -moved / m_geometry.plot.width();
        zoomTo(std::log2(m_geometry.x.valueAt(shift)), std::log2(m_geometry.x.valueAt(1 + shift)));
    }
    const auto before = xUnderMouse();
    m_mouse = event->position();
    setCursor(curveAt(m_geometry.legend) || curveAt(m_geometry.marks) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (xUnderMouse() != before)
        update();
}

void ChartView::mouseReleaseEvent(QMouseEvent*)
{
    if (m_dragged || !m_figure)
        return;
    if (const auto* curve = curveAt(m_geometry.legend)) {
        auto options = m_figure->options;
        if (std::erase(options.hidden, curve->label) == 0)
            options.hidden.push_back(curve->label);
        Q_EMIT optionsChanged(options);
    } else if (const auto* marked = curveAt(m_geometry.marks); marked && m_figure->pointOf(*marked)) {
        Q_EMIT pointClicked(*marked, *m_figure->pointOf(*marked));
    } else if (const auto x = xUnderMouse()) {
        std::map<double, std::pair<const Curve*, const Point*>> byDistance;
        for (const auto& one : m_figure->curves)
            if (const auto* point = findBy(one.series->points, &Point::x, x); point && m_figure->shows(one))
                byDistance[std::abs(
                    m_geometry.place(1, m_figure->readingOf(one, *point).value_or(Reading{m_geometry.y.low}).value)
                        .y() -
                    m_mouse.y())] = {&one, point};
        if (!byDistance.empty())
            Q_EMIT pointClicked(*byDistance.begin()->second.first, *byDistance.begin()->second.second);
    }
}

void ChartView::mouseDoubleClickEvent(QMouseEvent*)
{
    if (!m_figure)
        return;
    m_dragged = true; // its release is not another click
    auto options = m_figure->options;
    if (const auto* curve = curveAt(m_geometry.legend)) {
        options.hidden = mapped(m_figure->curves, &Curve::label);
        std::erase(options.hidden, curve->label);
    } else {
        options.zoom.reset();
    }
    Q_EMIT optionsChanged(options);
}

void ChartView::leaveEvent(QEvent*)
{
    m_mouse = {-1, -1};
    update();
}

} // namespace clscope
