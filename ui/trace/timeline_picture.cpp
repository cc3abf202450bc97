#include "ui/trace/timeline_picture.h"

#include "model/formatted.h"
#include "ui/shell/qt_text.h"

namespace clscope {
namespace {

using trace::Activity;
using trace::Time;

constexpr double keyHeight = 26;

void writeIn(QPainter& painter, const QRectF& box, std::string_view text, const QColor& colour)
{
    painter.setPen(colour);
    painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                     QFontMetricsF(painter.font()).elidedText(qt(oneLine(text)), Qt::ElideRight, box.width()));
}

/// 1, 2 or 5 times a power of ten.
Time roundStep(Time least)
{
    for (Time power = 1;; power *= 10)
        for (const Time digit : {1, 2, 5})
            if (digit * power >= least)
                return digit * power;
}

/// With as many digits as tell it from its neighbours.
std::string rulerLabel(Time time, Time step, Time last)
{
    const auto [unit, name] = last >= 1'000'000'000 ? std::pair(1e9, "s")
                              : last >= 1'000'000   ? std::pair(1e6, "ms")
                                                    : std::pair(1e3, "µs");
    const int decimals = std::max(0, static_cast<int>(std::ceil(std::log10(unit / static_cast<double>(step)) - 1e-9)));
    return formatted("{:.{}f} {}", static_cast<double>(time) / unit, decimals, name);
}

QColor colourOf(const trace::Band& band, const Theme& theme)
{
    return !band.state                                 ? theme.colour(5)
           : band.state == trace::HostState::Computing ? theme.colour(4)
                                                       : theme.shade(0.3);
}

} // namespace

QColor colourOf(Activity activity, const Theme& theme)
{
    switch (activity) {
    case Activity::Builds: return theme.colour(3);
    case Activity::Kernels: return theme.colour(0);
    case Activity::Transfers: return theme.colour(1);
    case Activity::Waiting: return theme.shade(0.5);
    case Activity::OtherCalls: return theme.colour(2);
    case Activity::Host: break;
    }
    return theme.shade(0.18);
}

void paintKey(QPainter& painter, const QRectF& box, const std::vector<std::pair<Activity, std::string>>& entries,
              const Theme& theme)
{
    double spare = box.width();
    for (const auto& [activity, label] : entries)
        spare -= 14 + textWidth(label);
    const double between = std::clamp(spare / static_cast<double>(entries.size() + 1), 4.0, 14.0);
    double x = box.left();
    for (const auto& [activity, label] : entries) {
        painter.fillRect(QRectF(x, box.center().y() - 5, 10, 10), colourOf(activity, theme));
        writeIn(painter, {x + 14, box.top(), textWidth(label) + 2, box.height()}, label, theme.text);
        x += 14 + textWidth(label) + between;
    }
}

double TimelinePicture::heightFor(std::size_t lanes)
{
    return rulerHeight + laneHeight * static_cast<double>(lanes) + memoryHeight + keyHeight;
}

std::size_t TimelinePicture::lanesShown() const
{
    const auto room = static_cast<std::size_t>(std::max(0.0, (size.height() - heightFor(0)) / laneHeight));
    return std::min(room, timeline.laneCount() - std::min(firstLane, timeline.laneCount()));
}

QRectF TimelinePicture::plot() const
{
    return {namesWidth, rulerHeight, std::max(1.0, size.width() - namesWidth - 10),
            laneHeight * static_cast<double>(lanesShown()) + memoryHeight};
}

double TimelinePicture::xOf(Time time) const
{
    return plot().left() + plot().width() * static_cast<double>(time - view.from) / static_cast<double>(view.length());
}

Time TimelinePicture::timeAt(double x) const
{
    return view.from + std::llround((x - plot().left()) / plot().width() * static_cast<double>(view.length()));
}

std::optional<std::size_t> TimelinePicture::laneAt(double y) const
{
    const double row = std::floor((y - rulerHeight) / laneHeight);
    return row >= 0 && row < static_cast<double>(lanesShown())
               ? std::optional(firstLane + static_cast<std::size_t>(row))
               : std::nullopt;
}

QRectF TimelinePicture::laneBox(std::size_t lane) const
{
    return {plot().left(), rulerHeight + laneHeight * static_cast<double>(lane - firstLane) + 3, plot().width(),
            laneHeight - 6};
}

std::optional<QRectF> TimelinePicture::boxOf(const trace::Event& event) const
{
    const auto lane = timeline.laneOf(event);
    if (!lane || *lane < firstLane || *lane >= firstLane + lanesShown())
        return {};
    const auto span = timeline.spanOf(event);
    const auto near = [&](Time time) {
        return std::clamp(xOf(time), -size.width(), 2 * size.width());
    }; // Qt paints no vast shapes
    return QRectF(near(span.from), laneBox(*lane).top(), std::max(1.0, near(span.to) - near(span.from)),
                  laneBox(*lane).height());
}

void TimelinePicture::paintRuler(QPainter& painter) const
{
    const auto area = plot();
    const Time step = roundStep(static_cast<Time>(static_cast<double>(view.length()) * 110 / area.width()));
    for (Time time = (view.from + step - 1) / step * step; time <= view.to; time += step) {
        const double x = std::floor(xOf(time));
        painter.fillRect(QRectF(x, 4, 1, area.bottom() - 4), theme.shade(0.12));
        if (const auto label = rulerLabel(time, step, view.to); x + 4 + textWidth(label) < size.width())
            writeIn(painter, {x + 4, 0, 110, rulerHeight}, label, theme.shade(0.7));
    }
}

void TimelinePicture::paintLane(QPainter& painter, std::size_t lane) const
{
    const auto area = laneBox(lane);
    writeIn(painter, {8, area.top(), namesWidth - 14, area.height()}, timeline.laneName(lane), theme.text);
    for (const auto& mark : timeline.marks(lane, view, static_cast<int>(area.width()))) {
        const double width = mark.right - mark.left;
        // A gap of a pixel keeps neighbours apart. What is mostly empty is paler, but never unseen.
        const QRectF box(area.left() + mark.left, area.top(), width - (width > 4), area.height());
        const bool faded = search && !timeline.mayMatch(lane, mark, *search);
        auto colour = mark.band ? colourOf(*mark.band, theme) : colourOf(mark.activity, theme);
        colour.setAlphaF(static_cast<float>(faded ? 0.15 : mark.band ? 0.4 : 0.35 + 0.65 * mark.coverage));
        painter.fillRect(box, colour);
        if (mark.band && width >= 24)
            writeIn(painter, box.adjusted(3, 0, -2, 0), timeline.labelOf(*mark.band), theme.text);
        if (!mark.event || width < 24)
            continue;
        const auto& call = timeline.trace().calls[mark.event->call];
        const bool estimated =
            mark.event->isCommand && timeline.trace().commands[call.command()].timed == trace::Timed::ByEstimate;
        writeIn(painter, box.adjusted(3, 0, -2, 0),
                (estimated     ? "~"
                 : call.result ? "✗ "
                               : "") +
                    timeline.titleOf(*mark.event),
                faded                       ? theme.shade(0.5)
                : qGray(colour.rgb()) < 125 ? QColor(Qt::white)
                                            : QColor(Qt::black));
    }
}

void TimelinePicture::paintMemory(QPainter& painter) const
{
    const auto area = plot().adjusted(0, plot().height() - memoryHeight + 6, 0, 0);
    writeIn(painter, {8, area.top(), namesWidth - 14, textLine}, "device memory", theme.text);
    writeIn(painter, {8, area.top() + textLine, namesWidth - 14, textLine},
            "up to " + formatBytes(timeline.peakMemory()), theme.shade(0.65));
    const auto columns = timeline.memory(view, static_cast<int>(area.width()));
    auto colour = theme.colour(5);
    colour.setAlphaF(0.7F);
    for (auto first = columns.begin(); first != columns.end();) {
        const auto last = std::find_if(first, columns.end(), [&](Bytes bytes) { return bytes != *first; });
        const double height = std::ceil(area.height() * static_cast<double>(*first) /
                                        static_cast<double>(std::max<Bytes>(1, timeline.peakMemory())));
        painter.fillRect(QRectF(area.left() + static_cast<double>(first - columns.begin()), area.bottom() - height,
                                static_cast<double>(last - first), height),
                         colour);
        first = last;
    }
}

void TimelinePicture::paint(QPainter& painter) const
{
    painter.fillRect(QRectF({}, size), theme.background);
    painter.setFont(chartFont());
    paintRuler(painter);
    for (auto lane = firstLane; lane < firstLane + lanesShown(); ++lane)
        paintLane(painter, lane);
    paintMemory(painter);
    std::vector<std::pair<Activity, std::string>> key;
    for (auto activity = Activity::Builds; activity < Activity::Host;
         activity = static_cast<Activity>(static_cast<int>(activity) + 1))
        key.emplace_back(activity, nameOf(activity));
    paintKey(painter, {namesWidth, plot().bottom() + 4, plot().width(), keyHeight - 4}, key, theme);
    if (const auto hidden = timeline.laneCount() - lanesShown(); hidden > 0)
        writeIn(painter, {8, plot().bottom() + 4, namesWidth - 14, keyHeight - 4}, counted(hidden, "more lane"),
                theme.shade(0.65));
}

} // namespace clscope
