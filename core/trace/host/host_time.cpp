#include "trace/host/host_time.h"

#include "model/formatted.h"

namespace clscope::trace {
namespace {

struct FlameNode {
    Index stack = 0;
    Time time = 0;
    std::map<Index, std::size_t> above; ///< by function
};

void addBoxes(const std::vector<FlameNode>& nodes, std::size_t node, Index depth, Time from,
              std::vector<FlameBox>& boxes)
{
    boxes.push_back({nodes[node].stack, depth, from, nodes[node].time});
    auto above = mapped(nodes[node].above, [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(above, std::greater(), [&](std::size_t one) { return nodes[one].time; });
    for (const auto one : above)
        addBoxes(nodes, one, depth + 1, std::exchange(from, from + nodes[one].time), boxes);
}

} // namespace

const char* nameOf(HostState state)
{
    return std::array{"computing",          "sleeping",
                      "in input or output", "waiting for other threads",
                      "in OpenCL",          "in the driver's threads"}[static_cast<std::size_t>(state)];
}

bool SampleFilter::admits(const Trace& trace, const Sample& sample) const
{
    const auto thread = trace.sampledThreads[sample.thread].traced;
    return (sample.deviceIdle || !whileIdle) && sample.state == state.value_or(sample.state) &&
           (thread == none ? span.holds(sample.time) : span.holds(sample.time, thread));
}

std::span<const Sample> samplesIn(const Trace& trace, const Span& span)
{
    return {std::ranges::lower_bound(trace.samples, span.from, {}, &Sample::time),
            std::ranges::lower_bound(trace.samples, std::max(span.from, span.to), {}, &Sample::time)};
}

StackTimes timesByStack(const Trace& trace, const SampleFilter& filter)
{
    StackTimes times;
    for (const auto& sample : samplesIn(trace, filter.span))
        if (filter.admits(trace, sample))
            times[sample.stack] += sample.length;
    return times;
}

std::array<Time, hostStateCount> timesByState(const Trace& trace, SampleFilter filter)
{
    filter.state.reset();
    std::array<Time, hostStateCount> times{};
    for (const auto& sample : samplesIn(trace, filter.span))
        times[static_cast<std::size_t>(sample.state)] += filter.admits(trace, sample) ? sample.length : 0;
    return times;
}

Index leafOf(const Stacks& stacks, Index stack)
{
    for (Index at = stack; at != 0; at = stacks.below(at))
        if (stacks.top(at).module == pythonModule)
            return at;
    const auto own = stacks.ownPart(stack);
    return own && stacks.top(own).module == stacks.top(stack).module ? own : stack;
}

std::vector<HostFunction> functionsOf(const Stacks& stacks, const StackTimes& times,
                                      const std::function<Index(const Stacks&, Index)>& leaf)
{
    struct Tally {
        HostFunction function;
        std::map<std::uint64_t, std::pair<Time, Index>> lines;
        Index counted = none; ///< the last stack, which may hold the function several times
    };
    std::map<Index, Tally> tallies;
    for (const auto& [stack, time] : times) {
        const auto own = leaf(stacks, stack);
        tallies[stacks.functionOfTop(own)].function.own += time;
        for (Index at = own, more = 1; more; more = at = stacks.below(at))
            if (auto& tally = tallies[stacks.functionOfTop(at)]; std::exchange(tally.counted, stack) != stack) {
                tally.function.total += time;
                auto& line = tally.lines[stacks.top(at).line];
                line = {line.first + (at == own ? time : 1), at};
            }
    }
    auto all = mapped(tallies, [](const auto& entry) {
        auto function = entry.second.function;
        function.stack = std::ranges::max_element(entry.second.lines, {}, [](const auto& line) {
                             return line.second.first;
                         })->second.second;
        return function;
    });
    std::ranges::stable_sort(all, std::greater(),
                             [](const HostFunction& one) { return std::pair(one.own, one.total); });
    return all;
}

std::multimap<Time, Index, std::greater<>> linesOf(const Stacks& stacks, const StackTimes& times,
                                                   const HostFunction& function,
                                                   const std::function<Index(const Stacks&, Index)>& leaf)
{
    std::map<std::uint64_t, std::pair<Time, Index>> byLine;
    for (const auto& [stack, time] : times)
        if (const auto own = leaf(stacks, stack); stacks.functionOfTop(own) == stacks.functionOfTop(function.stack)) {
            auto& line = byLine[stacks.top(own).line];
            line = {line.first + time, own};
        }
    std::multimap<Time, Index, std::greater<>> lines;
    for (const auto& [number, line] : byLine)
        lines.insert(line);
    return lines;
}

std::string functionText(const Frame& frame)
{
    return frame.function.empty() ? frame.name()
           : frame.file.empty()   ? frame.label()
                                  : formatted("{} ({})", frame.function, frame.label());
}

std::string placeOfFunction(const Frame& frame)
{
    return frame.file.empty() ? Frame{.module = frame.module}.name() : frame.label();
}

std::string idleActivityOf(const Trace& trace, const Scope& span)
{
    const auto times = timesByState(trace, {span, true});
    const auto most = std::max_element(times.begin(), times.begin() + static_cast<int>(HostState::Waiting));
    if (*most <= span.length() / 10)
        return {};
    const auto state = static_cast<HostState>(most - times.begin());
    const auto first = functionsOf(trace.stacks, timesByStack(trace, {span, true, state}), &Stacks::shownPart).front();
    return formatted("{}{} {}", nameOf(state),
                     2 * first.own > *most ? (state == HostState::InputOutput ? " for" : " in") : ", most of all in",
                     functionText(trace.stacks.top(first.stack)));
}

std::vector<FlameBox> flameOf(const Stacks& stacks, const StackTimes& times)
{
    std::vector<FlameNode> nodes(1);
    for (const auto& [stack, time] : times) {
        nodes[0].time += time;
        std::size_t node = 0;
        for (const auto part : stacks.pathTo(stack)) {
            node = nodes[node].above.try_emplace(stacks.functionOfTop(part), nodes.size()).first->second;
            if (node == nodes.size())
                nodes.push_back({part});
            nodes[node].time += time;
        }
    }
    std::vector<FlameBox> boxes;
    addBoxes(nodes, 0, 0, 0, boxes);
    return boxes;
}

std::string foldedText(const Trace& trace, const Scope& span)
{
    std::map<std::string, Time> lines;
    for (std::size_t i = 0; i < hostStateCount; ++i)
        for (const auto& [stack, time] : timesByStack(trace, {span, false, static_cast<HostState>(i)})) {
            auto line = formatted("[{}]", nameOf(static_cast<HostState>(i)));
            for (const auto part : trace.stacks.pathTo(stack))
                line += ';' + replaced(oneLine(trace.stacks.top(part).name()), ";", ",");
            lines[line] += time;
        }
    return join(mapped(lines, [](const auto& line) { return formatted("{} {}\n", line.first, line.second / 1000); }),
                "");
}

} // namespace clscope::trace
