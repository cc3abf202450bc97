#include "ui/trace/timeline_view.h"

#include "ui/shell/qt_text.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>

namespace clscope {
namespace {

using trace::Span;
using trace::Time;

constexpr Time narrowestView = 200;
constexpr double zoomStep = 0.7;

} // namespace

TimelineView::TimelineView()
{
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
}

void TimelineView::setTimeline(std::shared_ptr<const trace::Timeline> timeline, bool grew)
{
    const bool showsAll = !grew || !m_timeline || m_view.length() >= m_timeline->trace().duration;
    // Reading again may number the calls differently, so the picked one is found by its time.
    const auto lane = grew && m_picked ? m_timeline->laneOf(*m_picked) : std::nullopt;
    const Time pickedAt = lane ? m_timeline->spanOf(*m_picked).from + 1 : 0;
    m_search.reset();
    m_timeline = std::move(timeline);
    if (!grew)
        m_selection = {};
    setSearch(m_searchText);
    pick(lane && *lane < m_timeline->laneCount() ? m_timeline->eventAt(*lane, pickedAt, 1) : std::nullopt);
    showSpan(showsAll ? Span() : m_view);
    fitScrollBar();
}

void TimelineView::setSelection(const Span& span)
{
    m_selection = span;
    viewport()->update();
}

void TimelineView::setSearch(const std::string& text)
{
    m_searchText = text;
    m_search.reset();
    if (m_timeline && !trimmed(text).empty())
        m_search.emplace(m_timeline->trace(), text);
    viewport()->update();
}

bool TimelineView::findNext(int direction)
{
    const auto found = m_search ? m_search->next(m_picked ? m_picked->call : trace::none, direction) : std::nullopt;
    if (found)
        reveal(*found);
    return found.has_value();
}

TimelinePicture TimelineView::picture() const
{
    return {*m_timeline,
            viewport()->size(),
            m_view,
            {palette().color(QPalette::Base), palette().color(QPalette::Text)},
            static_cast<std::size_t>(verticalScrollBar()->value()),
            m_search ? &*m_search : nullptr};
}

void TimelineView::fitScrollBar()
{
    if (!m_timeline)
        return;
    auto fromTop = picture();
    fromTop.firstLane = 0;
    verticalScrollBar()->setPageStep(static_cast<int>(fromTop.lanesShown()));
    verticalScrollBar()->setRange(0, static_cast<int>(m_timeline->laneCount() - fromTop.lanesShown()));
}

void TimelineView::showSpan(const Span& span)
{
    if (!m_timeline)
        return;
    const Time whole = std::max(narrowestView, m_timeline->trace().duration);
    const Time length = std::clamp(span.length(), narrowestView, whole);
    const Time from = std::clamp<Time>(span.from, 0, whole - length);
    m_view = {from, from + length};
    viewport()->update();
    Q_EMIT viewChanged(m_view);
}

void TimelineView::zoom(double factor, Time about)
{
    factor = std::max(factor, static_cast<double>(narrowestView) / static_cast<double>(m_view.length()));
    const auto scaled = [&](Time time) {
        return about + std::llround(static_cast<double>(time - about) * std::min(factor, 1e3));
    };
    showSpan({scaled(m_view.from), scaled(m_view.to)});
}

void TimelineView::pan(double share)
{
    const Time shift = std::llround(share * static_cast<double>(m_view.length()));
    showSpan({m_view.from + shift, m_view.to + shift});
}

void TimelineView::pick(const std::optional<trace::Event>& event)
{
    m_picked = event;
    m_related = event ? m_timeline->relatedTo(*event) : std::vector<trace::Event>();
    viewport()->update();
    Q_EMIT pickedChanged();
}

void TimelineView::bringIntoView(const trace::Event& event)
{
    pick(event);
    if (const auto span = m_timeline->spanOf(event); span.overlap(m_view) < 0)
        showSpan({span.from - m_view.length() / 2, span.from + m_view.length() / 2});
    if (const auto lane = m_timeline->laneOf(event); lane && !picture().boxOf(event))
        verticalScrollBar()->setValue(static_cast<int>(*lane));
}

void TimelineView::reveal(const trace::Event& event)
{
    // With its command, or what it waited for, and enough on both sides to show the pattern that it is part of.
    auto span = m_timeline->spanOf(event);
    for (const auto& other : m_timeline->relatedTo(event))
        span = {std::min(span.from, m_timeline->spanOf(other).from), std::max(span.to, m_timeline->spanOf(other).to)};
    const Time margin = 3 * std::max<Time>(span.length(), 5000);
    showSpan({span.from - margin, span.to + margin});
    bringIntoView(event);
}

std::optional<trace::Event> TimelineView::eventAt(QPointF place) const
{
    const auto drawn = picture();
    const auto lane = drawn.laneAt(place.y());
    if (!lane || place.x() < drawn.plot().left())
        return {};
    return m_timeline->eventAt(*lane, drawn.timeAt(place.x()), drawn.timeAt(place.x() + 3) - drawn.timeAt(place.x()));
}

std::string TimelineView::tipAt(QPointF place) const
{
    const auto drawn = picture();
    if (const auto event = eventAt(place))
        return join(m_timeline->detailsOf(*event), "\n");
    if (const auto lane = drawn.laneAt(place.y()))
        return place.x() < drawn.plot().left() ? m_timeline->laneName(*lane)
                                               : join(m_timeline->bandDetailsAt(*lane, drawn.timeAt(place.x())), "\n");
    if (!drawn.plot().contains(place))
        return {};
    return formatBytes(m_timeline->memory({drawn.timeAt(place.x()), drawn.timeAt(place.x() + 1)}, 1).front()) +
           " of device memory";
}

void TimelineView::paintLinks(QPainter& painter, const TimelinePicture& drawn) const
{
    const auto own = m_picked ? drawn.boxOf(*m_picked) : std::nullopt;
    if (!own)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(drawn.theme.text, 2));
    painter.drawRect(*own);
    for (const auto& event : m_related)
        if (const auto box = drawn.boxOf(event)) {
            // A solid line joins a call's start to its command's. A dashed one runs from the end of what was waited
            // for.
            const bool isPartner = event.call == m_picked->call;
            const bool waitsUntilItEnds =
                !m_picked->isCommand && isWait(m_timeline->trace(), m_timeline->trace().calls[m_picked->call]);
            painter.setPen(QPen(drawn.theme.text, 1.2, isPartner ? Qt::SolidLine : Qt::DashLine));
            painter.drawRect(*box);
            const bool below = box->top() > own->top();
            painter.drawLine(QPointF(isPartner ? box->left() : box->right(), below ? box->top() : box->bottom()),
                             QPointF(!isPartner && waitsUntilItEnds ? own->right() : own->left(),
                                     below ? own->bottom() : own->top()));
        }
}

void TimelineView::paintEvent(QPaintEvent*)
{
    if (!m_timeline)
        return;
    QPainter painter(viewport());
    const auto drawn = picture();
    drawn.paint(painter);
    const auto area = drawn.plot().adjusted(0, -TimelinePicture::rulerHeight, 0, 0);
    painter.setClipRect(area);
    if (m_selection != Span() && m_selection.overlap(m_view) > 0) {
        auto tint = palette().color(QPalette::Highlight);
        tint.setAlphaF(0.22F);
        painter.fillRect(QRectF(QPointF(drawn.xOf(std::max(m_selection.from, m_view.from)), area.top()),
                                QPointF(drawn.xOf(std::min(m_selection.to, m_view.to)), area.bottom())),
                         tint);
    }
    paintLinks(painter, drawn);
}

void TimelineView::resizeEvent(QResizeEvent*)
{
    fitScrollBar();
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (!m_timeline || event->position().x() < picture().plot().left())
        QAbstractScrollArea::wheelEvent(event); // over the names it scrolls the lanes
    else if (event->modifiers() & Qt::ShiftModifier || std::abs(notches.x()) > std::abs(notches.y()))
        pan(-(notches.x() + notches.y()) / 10);
    else
        zoom(std::pow(zoomStep, notches.y()), picture().timeAt(event->position().x()));
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    if (!m_timeline)
        return;
    const bool pickedInView = m_picked && m_timeline->spanOf(*m_picked).overlap(m_view) >= 0;
    const Time centre = std::clamp(
        pickedInView ? m_timeline->spanOf(*m_picked).from : m_view.from + m_view.length() / 2, m_view.from, m_view.to);
    const auto step = [&](int direction) {
        if (const auto next = m_picked                  ? m_timeline->neighbourOf(*m_picked, direction)
                              : m_timeline->laneCount() ? m_timeline->eventAt(0, centre, trace::never)
                                                        : std::nullopt)
            bringIntoView(*next);
    };
    switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(zoomStep, centre);
    case Qt::Key_S:
    case Qt::Key_Minus: return zoom(1 / zoomStep, centre);
    case Qt::Key_A:
    case Qt::Key_Left: return pan(-0.15);
    case Qt::Key_D:
    case Qt::Key_Right: return pan(0.15);
    case Qt::Key_Home: return showSpan({});
    case Qt::Key_Comma: return step(-1);
    case Qt::Key_Period: return step(1);
    default: return QAbstractScrollArea::keyPressEvent(event);
    }
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    m_drag = m_timeline && event->button() == Qt::LeftButton ? Drag::Undecided : Drag::None;
    m_pressed = event->position();
    m_viewWhenPressed = m_view;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    const double moved = event->position().x() - m_pressed.x();
    if (m_drag == Drag::Undecided && std::abs(moved) >= 4)
        m_drag = event->modifiers() & Qt::ShiftModifier || m_pressed.y() < TimelinePicture::rulerHeight ? Drag::Select
                                                                                                        : Drag::Pan;
    if (m_drag == Drag::Pan) {
        m_view = m_viewWhenPressed;
        pan(-moved / picture().plot().width());
    } else if (m_drag == Drag::Select) {
        const auto at = [&](double x) { return std::clamp(picture().timeAt(x), m_view.from, m_view.to); };
        setSelection({at(m_pressed.x() + std::min(0.0, moved)), at(m_pressed.x() + std::max(0.0, moved))});
    } else if (m_timeline) {
        const auto tip = tipAt(event->position());
        QToolTip::showText(
            event->globalPosition().toPoint(),
            tip.empty() ? "" : qt("<pre style=\"font-family: sans-serif\">" + htmlEscaped(tip) + "</pre>"), this);
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event)
{
    const auto drag = std::exchange(m_drag, Drag::None);
    if (drag == Drag::Select)
        Q_EMIT spanSelected(m_selection.length() > 0 ? m_selection : Span());
    else if (drag == Drag::Undecided)
        pick(eventAt(event->position()));
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (const auto found = m_timeline ? eventAt(event->position()) : std::nullopt)
        reveal(*found);
    else
        showSpan({});
}

bool TimelineView::viewportEvent(QEvent* event)
{
    // Details show as the mouse moves. Qt's own tooltip, a moment later, would hide them.
    return event->type() == QEvent::ToolTip || QAbstractScrollArea::viewportEvent(event);
}

} // namespace clscope
