#include "trace/host/bands.h"

#include "trace/host/host_time.h"
#include "trace/host/phases.h"

namespace clscope::trace {
namespace {

constexpr std::size_t deepestRange = 6;

void addRanges(const Trace& trace, Bands& all)
{
    std::map<Index, std::vector<BandRow>> byThread;
    for (const auto& [span, name, thread] : trace.ranges) {
        auto& rows = byThread[thread];
        auto row = std::ranges::find_if(
            rows, [from = span.from](const BandRow& one) { return one.bands.back().span.to <= from; });
        if (row == rows.end() && rows.size() < deepestRange)
            row = rows.insert(row, {rows.empty() ? "ranges, " + trace.threadName(thread) : "",
                                    trace.processes[trace.threads[thread].process].pid});
        if (row != rows.end())
            row->bands.push_back({span, name});
    }
    for (const auto& [thread, rows] : byThread)
        append(all.rows, rows);
}

void addSamples(const Trace& trace, Bands& all)
{
    std::map<Index, std::vector<Band>> byThread;
    std::map<std::pair<Index, HostState>, Index> labels;
    for (const auto& sample : trace.samples) {
        if (sample.state > HostState::Waiting)
            continue;
        const auto leaf = leafOf(trace.stacks, sample.stack);
        const bool computes = sample.state == HostState::Computing;
        const auto [label, isNew] =
            labels.try_emplace({computes ? trace.stacks.functionOfTop(leaf) : 0, sample.state}, all.labels.size());
        if (isNew)
            all.labels.push_back(computes ? trace.stacks.top(leaf).name() : nameOf(sample.state));
        auto& bands = byThread[sample.thread];
        const Time from = std::max(sample.time - sample.length, bands.empty() ? 0 : bands.back().span.to);
        if (!bands.empty() && bands.back().label == label->second && from - bands.back().span.to < sample.length / 4)
            bands.back().span.to = sample.time;
        else
            bands.push_back({{from, sample.time}, label->second, sample.stack, sample.state});
    }
    for (auto& [thread, bands] : byThread)
        all.rows.push_back({"samples, " + trace.threadName(trace.sampledThreads[thread]),
                            trace.sampledThreads[thread].pid, std::move(bands)});
}

} // namespace

Bands bandsOf(const Trace& trace)
{
    Bands all{trace.rangeNames};
    BandRow phases{"phases", trace.processes.empty() ? 0 : trace.processes.front().pid};
    for (const auto& phase : phasesOf(trace))
        if (phase.kind != Phase::Kind::Range) {
            phases.bands.push_back({phase.span, static_cast<Index>(all.labels.size())});
            all.labels.push_back(phase.span.name);
        }
    if (!phases.bands.empty())
        all.rows.push_back(std::move(phases));
    addRanges(trace, all);
    addSamples(trace, all);
    return all;
}

} // namespace clscope::trace
