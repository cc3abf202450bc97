#include "trace/views/tables.h"

#include "trace/rules/wording.h"

#include <cmath>

namespace clscope::trace {
namespace {

constexpr std::size_t histogramBars = 24;
constexpr std::size_t mostPoints = 150;
constexpr std::size_t labelledPoints = 3;

Cell timeCell(const Row& row, const std::optional<double>& seconds)
{
    return {!seconds ? "unknown" : (row.estimated ? "~" : "") + formatSeconds(*seconds), seconds.value_or(-1)};
}

Cell countCell(std::uint64_t count)
{
    return {countText(count), static_cast<double>(count)};
}

SortableTable::Line lineOf(const Trace& trace, const Row& row, const std::vector<Cell>& more)
{
    const auto& times = row.times;
    SortableTable::Line line{
        {{row.name},
         {row.site == none ? "" : trace.sites[row.site].labelWithVia()},
         countCell(row.count),
         timeCell(row, row.seconds()),
         timeCell(row, times.quantile(0.5)),
         timeCell(row, times.quantile(0.95)),
         timeCell(row, times.quantile(1)),
         {times.count() ? formatSeconds(*times.quantile(0)) + " to " + formatSeconds(*times.quantile(1)) : "",
          times.quantile(1).value_or(0) / std::max(1e-9, times.quantile(0).value_or(0))}},
        times.histogram(histogramBars),
        row.firstCall};
    append(line.cells, more);
    return line;
}

Strings headerWith(const char* name, const char* count, const char* total, const Strings& more)
{
    Strings header{name, "Place", count, total, "Median", "95%", "Longest", "Distribution"};
    append(header, more);
    return header;
}

struct Cluster {
    Distribution times;
    double bytes = 0;
    Route route{};
    Index call = none;
};

/// By route, and by size to within a tenth. The longest in total come first.
std::vector<Cluster> clustersOf(const Profile& profile, Direction direction)
{
    std::map<std::pair<Route, long>, Cluster> clusters;
    forEachStep(*profile.trace, profile.summary.span, [&](const Step& step) {
        const auto& work = step.work;
        const bool mapped =
            work.route == Route::PagedMapped || work.route == Route::PinnedMapped || work.route == Route::SvmMapped;
        if (!profile.summary.span.holds(step.call.start, step.call.thread) || work.kind != WorkKind::Transfer ||
            work.direction != direction || mapped || work.bytes == 0 || !Waits::hasKnownCost(step))
            return;
        auto& cluster = clusters[{work.route, std::lround(8 * std::log2(work.bytes))}];
        cluster.times.add(std::max<Time>(1, std::max(step.call.end, step.command.end) -
                                                step.ready)); // from the call until it is usable, as the curves are
        cluster.bytes += static_cast<double>(work.bytes);
        cluster.route = work.route;
        cluster.call = step.command.call;
    });
    auto all = mapped(clusters, [](const auto& entry) { return entry.second; });
    std::ranges::sort(all, std::greater(), [](const Cluster& one) { return one.times.seconds(); });
    all.resize(std::min(all.size(), mostPoints));
    return all;
}

} // namespace

SortableTable tableOf(const Trace& trace, const Summary& summary, TableKind kind)
{
    switch (kind) {
    case TableKind::Kernels:
        return {headerWith("Kernel", "Launches", "Time", {"Usual work size"}),
                mapped(summary.kernels, [&](const KernelRow& row) {
                    return lineOf(trace, row,
                                  {{row.commonestWork == none ? "in a command buffer"
                                                              : trace.detailsOf(trace.works[row.commonestWork])}});
                })};
    case TableKind::Transfers:
        return {headerWith("Route", "Count", "Cost", {"Bytes"}), mapped(summary.transfers, [&](const TransferRow& row) {
                    return lineOf(trace, row, {{formatBytes(row.bytes), static_cast<double>(row.bytes)}});
                })};
    case TableKind::Calls: break;
    }
    return {headerWith("Function", "Calls", "Time", {"Errors"}),
            mapped(summary.calls, [&](const CallRow& row) { return lineOf(trace, row, {countCell(row.errors)}); })};
}

SortableTable hostTableOf(const Stacks& stacks, const StackTimes& times)
{
    double all = 0;
    for (const auto& [stack, time] : times)
        all += inSeconds(time);
    const auto cell = [](Time time) { return Cell{time ? formatSeconds(inSeconds(time)) : "", inSeconds(time)}; };
    return {{"Function", "Place", "Own time", "Share", "With its calls"},
            mapped(functionsOf(stacks, times), [&](const HostFunction& one) {
                const auto& frame = stacks.top(one.stack);
                const double share = inSeconds(one.own) / std::max(all, 1e-9);
                return SortableTable::Line{{{frame.name()},
                                            {placeOfFunction(frame)},
                                            cell(one.own),
                                            {one.own ? formatted("{:.1f}%", 100 * share) : "", share},
                                            cell(one.total)},
                                           {},
                                           stacks.functionOfTop(one.stack)};
            })};
}

std::optional<Figure> transfersFigure(const Profile& profile, Direction direction)
{
    const auto clusters = clustersOf(profile, direction);
    if (clusters.empty())
        return {};
    const auto& trace = *profile.trace;
    const auto& device = trace.deviceOf(trace.commands[trace.calls[clusters.front().call].command()]);
    Figure figure{.experiment = {.axisLabel = "Size"},
                  .subtitle = device.name + ", which has no measured curves yet",
                  .unit = "GB/s"};
    if (const auto [run, curve] = profile.pricing[static_cast<std::size_t>(&device - trace.devices.data())].curveOf(
            transferPrice(direction, false),
            static_cast<Bytes>(clusters.front().bytes) / clusters.front().times.count());
        curve) {
        figure = figureOf({run}, curve->experiment, {.logarithmic = false, .asCurves = true});
        std::erase_if(figure.curves,
                      [devices = curve->devices](const Curve& one) { return one.series->devices != devices; });
        if (const auto* taken = findBy(
                figure.curves, [](const Curve& one) { return one.series->variant; }, nameOf(clusters.front().route)))
            figure.options.focus = taken->label;
    }
    figure.title = formatted("The program's {}s, as rings{}", nameOf(direction),
                             figure.curves.empty() ? "" : " over the device's curves");
    for (const auto& cluster : clusters) {
        const double size = cluster.bytes / static_cast<double>(cluster.times.count());
        figure.markers.push_back({size, valueOf("GB/s", size, *cluster.times.quantile(0.5)),
                                  figure.markers.size() < labelledPoints
                                      ? formatted("{} × {}, {}", countText(cluster.times.count()),
                                                  formatBytes(static_cast<Bytes>(size)), nameOf(cluster.route))
                                      : ""});
    }
    if (figure.xs.empty())
        figure.xs = {4 * KiB, 64 * MiB}; // the axis grows to hold the points
    return figure;
}

} // namespace clscope::trace
