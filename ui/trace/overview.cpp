#include "ui/trace/overview.h"

#include "ui/shell/qt_text.h"
#include "ui/trace/time_bars.h"
#include "ui/trace/timeline_picture.h"

#include <QMouseEvent>

namespace clscope {
namespace {

constexpr int rowHeight = 20;
constexpr int rows = 3;

} // namespace

Overview::Overview()
{
    setFixedHeight(rows * rowHeight + 4);
    setToolTip("The whole run. Click or drag to move the timeline's view.");
}

void Overview::setProfile(const trace::Profile* profile)
{
    m_course = profile ? profile->course : trace::Course();
    m_phases.clear();
    for (const auto& phase : profile ? profile->phases : std::vector<trace::Phase>())
        if (phase.kind != trace::Phase::Kind::Range)
            m_phases.push_back(phase.span);
    m_finding.clear();
    m_instances.clear();
    redraw();
}

void Overview::setFinding(const trace::Trace& trace, const trace::Finding& finding)
{
    const auto each = trace::Course::over(trace.duration).sliceLength();
    m_finding = oneLine(finding.title);
    m_instances.clear();
    auto last = m_instances.end();
    const auto mark = [&](trace::Index call) {
        last = m_instances.insert(last, trace.calls[call].start / each * each);
    };
    if (finding.call != trace::none)
        mark(finding.call);
    if (finding.edit)
        for (const auto& [call, change] : finding.edit->marks())
            mark(call);
    redraw();
}

void Overview::setView(const trace::Span& view)
{
    m_view = view;
    update();
}

QRectF Overview::boxOf(const trace::Span& span, int row) const
{
    const double scale = (width() - TimelinePicture::namesWidth - 10) / static_cast<double>(m_course.length);
    return {TimelinePicture::namesWidth + scale * static_cast<double>(span.from), 3.0 + row * rowHeight,
            std::max(1.0, scale * static_cast<double>(span.length())), rowHeight - 2};
}

void Overview::draw(QPainter& painter, const Theme& theme)
{
    if (m_course.slices.empty())
        return;
    painter.setFont(chartFont());
    painter.setPen(theme.text);
    const auto write = [&](const QRectF& box, const std::string& text) {
        painter.drawText(box, Qt::AlignVCenter,
                         QFontMetricsF(painter.font()).elidedText(qt(text), Qt::ElideRight, box.width()));
    };
    for (int row = 0; const auto& name : Strings{"phases", "critical path", m_finding})
        write({8, 3.0 + rowHeight * row++, TimelinePicture::namesWidth - 14, rowHeight - 2}, name);
    for (const auto& phase : m_phases) {
        painter.fillRect(boxOf(phase, 0).adjusted(0, 0, -1, 0), theme.shade(0.12));
        write(boxOf(phase, 0).adjusted(3, 0, -2, 0), phase.name);
    }
    paintCourse(painter, boxOf({0, m_course.length}, 1), m_course, theme);
    for (const auto time : m_instances)
        painter.fillRect(boxOf({time, time + m_course.sliceLength()}, 2).adjusted(0, 3, 0, -3), theme.failure());
}

void Overview::drawOver(QPainter& painter, const Theme& theme)
{
    if (m_course.slices.empty() || m_view.length() >= m_course.length)
        return;
    painter.setPen(QPen(theme.text, 2));
    painter.drawRect(boxOf(m_view, 0) | boxOf(m_view, rows - 1));
}

void Overview::mousePressEvent(QMouseEvent* event)
{
    if (m_course.slices.empty())
        return;
    const auto whole = boxOf({0, m_course.length}, 0);
    const auto at =
        std::llround((event->position().x() - whole.left()) / whole.width() * static_cast<double>(m_course.length));
    const auto half = (m_view.length() >= m_course.length ? m_course.length / 10 : m_view.length()) / 2;
    Q_EMIT viewWanted({at - half, at + half});
}

void Overview::mouseMoveEvent(QMouseEvent* event)
{
    mousePressEvent(event);
}

} // namespace clscope
