#include "ui/charts/chart_view.h"

#include "display/labels.h"

#include <QKeyEvent>
#include <QMouseEvent>

#include <cmath>
#include <utility>

namespace clscope {

ChartView::ChartView()
{
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(420, 200);
}

void ChartView::setFigure(std::optional<Figure> figure)
{
    m_figure = std::move(figure);
    m_geometry.marks.clear();
    redraw();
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

void ChartView::draw(QPainter& painter, const Theme& theme)
{
    if (!m_figure) {
        m_scene.reset();
        m_geometry = {};
        painter.setPen(theme.shade(0.7));
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, hint);
        return;
    }
    m_scene = std::make_unique<FigureScene>(*m_figure, size(), theme);
    m_scene->setParent(this);
    m_scene->paintOn(painter);
    m_geometry = m_scene->geometry();
}

void ChartView::drawOver(QPainter& painter, const Theme& theme)
{
    if (!m_figure)
        return;
    painter.setPen(QPen(palette().highlight(), 1));
    if (hasFocus())
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    for (const auto* boxes : {&m_geometry.legend, &m_geometry.marks})
        for (const auto& [box, index] : *boxes)
            if (hasFocus() && index == m_keyed)
                painter.drawRect(box.adjusted(-3, 0, 0, 0));
    Canvas canvas{painter, *m_figure, theme, m_geometry};
    if (const auto x = xUnderMouse(); x && m_figure->picture == Picture::Curves)
        paintReadout(canvas, *x);
}

void ChartView::stepCrosshair(int places)
{
    const auto& xs = m_figure->xs;
    if (xs.empty() || m_figure->picture != Picture::Curves)
        return;
    const auto now = xUnderMouse();
    const auto at = std::clamp<std::ptrdiff_t>(
        now ? std::ranges::find(xs, *now) - xs.begin() + places : std::ssize(xs) / 2, 0, std::ssize(xs) - 1);
    const auto x = static_cast<double>(xs[static_cast<std::size_t>(at)]);
    const double share = m_geometry.x.share(x);
    if (const double shift = share - std::clamp(share, 0.0, 1.0); shift != 0) {
        const double further = shift + std::copysign(0.02, shift);
        zoomTo(std::log2(m_geometry.x.valueAt(further)), std::log2(m_geometry.x.valueAt(1 + further)));
        repaint(); // for the new geometry
    }
    m_mouse = {m_geometry.place(x, 1).x(), m_geometry.plot.center().y()};
}

void ChartView::stepCurve(int curves)
{
    const auto count = std::ssize(m_figure->curves);
    m_keyed = m_keyed ? (static_cast<std::ptrdiff_t>(*m_keyed) + count + curves) % count : 0;
    focusOn(m_figure->curves[*m_keyed]);
}

void ChartView::focusOn(const Curve& curve)
{
    auto options = m_figure->options;
    if (m_figure->picture == Picture::Curves && std::exchange(options.focus, curve.label) != curve.label)
        Q_EMIT optionsChanged(options);
}

void ChartView::keyPressEvent(QKeyEvent* event)
{
    if (!m_figure || m_figure->curves.empty())
        return Drawn::keyPressEvent(event);
    const auto curve = m_figure->curves[m_keyed.value_or(0) % m_figure->curves.size()];
    const auto x = m_figure->picture == Picture::Curves ? xUnderMouse() : m_figure->x;
    const double centre = x ? static_cast<double>(*x) : m_geometry.x.valueAt(0.5);
    switch (event->key()) {
    case Qt::Key_Left: stepCrosshair(-1); break;
    case Qt::Key_Right: stepCrosshair(1); break;
    case Qt::Key_Up: stepCurve(-1); break;
    case Qt::Key_Down: stepCurve(1); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomBy(0.7, centre); break;
    case Qt::Key_Minus: zoomBy(1 / 0.7, centre); break;
    case Qt::Key_Space: toggle(curve); break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (const auto* point = findBy(curve.series->points, &Point::x, x))
            Q_EMIT pointClicked(curve, *point);
        break;
    default: return Drawn::keyPressEvent(event);
    }
    update();
}

void ChartView::toggle(const Curve& curve)
{
    auto options = m_figure->options;
    if (std::erase(options.hidden, curve.label) == 0)
        options.hidden.push_back(curve.label);
    Q_EMIT optionsChanged(options);
}

void ChartView::zoomBy(double factor, double centre)
{
    zoomTo(std::lerp(std::log2(centre), std::log2(m_geometry.x.low), factor),
           std::lerp(std::log2(centre), std::log2(m_geometry.x.high), factor));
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
    zoomBy(std::pow(0.8, event->angleDelta().y() / 120.0),
           m_geometry.x.valueAt((event->position().x() - m_geometry.plot.left()) / m_geometry.plot.width()));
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
    if (const auto* curve = curveAt(m_geometry.legend))
        focusOn(*curve);
}

void ChartView::mouseReleaseEvent(QMouseEvent*)
{
    if (m_dragged || !m_figure)
        return;
    if (const auto* curve = curveAt(m_geometry.legend)) {
        toggle(*curve);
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
