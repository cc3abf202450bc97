#include "ui/trace/flame_view.h"

#include "model/formatted.h"
#include "ui/charts/painting.h"
#include "ui/shell/qt_text.h"

#include <QMouseEvent>
#include <QToolTip>

namespace clscope {
namespace {

constexpr int flameRow = 20;

} // namespace

FlameView::FlameView()
{
    setCursor(Qt::PointingHandCursor);
}

void FlameView::display(trace::TracePtr trace, std::vector<trace::FlameBox> boxes)
{
    m_trace = std::move(trace);
    m_boxes = std::move(boxes);
    m_zoomed = m_boxes.empty() ? trace::FlameBox() : m_boxes.front();
    m_highlighted = 0;
    trace::Index deepest = 0;
    for (const auto& box : m_boxes)
        deepest = box.length > m_zoomed.length / 1000 ? std::max(deepest, box.depth) : deepest;
    setMinimumHeight(flameRow * static_cast<int>(deepest + 1));
    update();
}

void FlameView::highlight(trace::Index function)
{
    m_highlighted = function;
    update();
}

QRectF FlameView::placeOf(const trace::FlameBox& box) const
{
    const auto x = [&](trace::Time at) {
        return width() * std::clamp(static_cast<double>(at - m_zoomed.from) /
                                        static_cast<double>(std::max<trace::Time>(1, m_zoomed.length)),
                                    0.0, 1.0);
    };
    return {QPointF(x(box.from), flameRow * box.depth), QPointF(x(box.from + box.length), flameRow * (box.depth + 1))};
}

const trace::FlameBox* FlameView::boxAt(QPointF place) const
{
    return findBy(m_boxes, [&](const trace::FlameBox& box) { return placeOf(box).contains(place); }, true);
}

std::string FlameView::nameOf(const trace::FlameBox& box) const
{
    return box.stack ? oneLine(m_trace->stacks.top(box.stack).name()) : "all";
}

bool FlameView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto* box = boxAt(help->pos());
    QToolTip::showText(
        help->globalPos(),
        box ? plainTip(formatted("{}\n{}, {:.1f}%{}", nameOf(*box), formatSeconds(trace::inSeconds(box->length)),
                                 100 * trace::inSeconds(box->length) / trace::inSeconds(m_boxes.front().length),
                                 box->stack ? "\n" + oneLine(placeOfFunction(m_trace->stacks.top(box->stack))) : ""))
            : "",
        this);
    return true;
}

void FlameView::mousePressEvent(QMouseEvent* event)
{
    if (const auto* box = boxAt(event->position()))
        m_zoomed = *box;
    update();
}

void FlameView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const auto theme = Theme::of(palette());
    painter.fillRect(rect(), theme.background);
    painter.setFont(chartFont());
    painter.setPen(theme.text);
    for (const auto& box : m_boxes) {
        const auto place = placeOf(box).adjusted(0, 0, -1, -1);
        if (place.width() < 0.5)
            continue;
        const auto& stacks = m_trace->stacks;
        auto colour = box.stack == 0 ? theme.shade(0.4)
                                     : theme.colour(stacks.authorOfTop(box.stack) == trace::Author::User ? 1 : 0);
        colour.setAlphaF(m_highlighted == 0 || stacks.functionOfTop(box.stack) == m_highlighted ? 0.5F : 0.12F);
        painter.fillRect(place, colour);
        if (place.width() > 24)
            painter.drawText(
                place.adjusted(3, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                QFontMetricsF(painter.font()).elidedText(qt(nameOf(box)), Qt::ElideRight, place.width() - 5));
    }
}

} // namespace clscope
