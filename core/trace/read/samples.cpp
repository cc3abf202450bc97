// Samples: whose they are, and what else went on at the time.
#include "trace/read/part_reader.h"

namespace clscope::trace {
namespace {

constexpr std::size_t deepestSample = 1024;

/// By the file's numbers.
std::vector<Index> stacksOf(Trace& trace, const PartReader& part, std::vector<bool>& inRecorder)
{
    std::map<Word, std::vector<Index>> frames;
    for (auto place = part.places.begin(); place != part.places.end() && place->first.first == 0; ++place)
        frames[place->first.second] = mapped(place->second, std::bind_front(&Stacks::addFrame, &trace.stacks));
    std::vector<Index> stacks{0};
    std::vector<std::size_t> depths{0};
    inRecorder = {false};
    for (const auto& [given, place] : part.stacks) {
        const auto parent = given < stacks.size() ? given : 0;
        auto stack = stacks[parent];
        bool isOurs = inRecorder[parent];
        const auto& own = frames[place];
        for (auto frame = own.rbegin(); frame != own.rend() && depths[parent] < deepestSample; ++frame) {
            stack = trace.stacks.push(stack, *frame);
            isOurs |= trace.stacks.authorOfTop(stack) == Author::Recorder;
        }
        stacks.push_back(stack);
        depths.push_back(depths[parent] + own.size());
        inRecorder.push_back(isOurs);
    }
    return stacks;
}

} // namespace

void addSamples(Trace& trace, const PartReader& part)
{
    std::vector<bool> inRecorder;
    const auto stacks = stacksOf(trace, part, inRecorder);
    std::unordered_map<std::uint32_t, Index> traced;
    for (Index i = 0; i < trace.threads.size(); ++i)
        if (trace.processes[trace.threads[i].process].part == part.number)
            traced[trace.threads[i].tid] = i;
    const auto tracedAs = [&](std::uint32_t tid) { return traced.contains(tid) ? traced[tid] : none; };
    std::unordered_map<std::uint32_t, Index> sampled;
    for (const auto& one : part.samples) {
        const auto [thread, isNew] = sampled.try_emplace(one.tid, trace.sampledThreads.size());
        if (isNew)
            trace.sampledThreads.push_back({one.pid, one.tid, part.number, tracedAs(one.tid)});
        const auto stack = one.stack < stacks.size() ? one.stack : 0;
        const auto state =
            static_cast<HostState>(std::min<unsigned>(one.state, static_cast<unsigned>(HostState::InOpenCl)));
        trace.samples.push_back({part.timeOf(one.time), Time{1000} * one.microseconds, stacks[stack], thread->second,
                                 inRecorder[stack] ? HostState::InOpenCl : state});
    }
}

void classifySamples(Trace& trace, const std::deque<PartReader>& parts)
{
    if (trace.samples.empty())
        return;
    std::ranges::stable_sort(trace.samples, {}, &Sample::time);
    using Id = std::pair<Index, std::uint32_t>; // a part, and a tid
    std::multimap<Time, std::pair<Id, Id>> spawns;
    for (const auto& part : parts)
        for (const auto& [time, tid, parent] : part.spawns)
            spawns.insert({part.timeOf(time), {{part.number, tid}, {part.number, parent}}});
    std::map<Id, Index> traced;
    for (Index i = 0; i < trace.threads.size(); ++i)
        traced[{trace.processes[trace.threads[i].process].part, trace.threads[i].tid}] = i;

    std::vector<Time> inCallUntil(trace.threads.size());
    std::vector<Time> busyUntil(parts.size());
    auto call = trace.calls.begin();
    const auto isInCall = [&](Index thread, Time time) {
        for (; call != trace.calls.end() && call->start <= time; ++call) {
            auto& until = inCallUntil[static_cast<std::size_t>(call->thread)];
            until = std::max(until, waitingSpanOf(trace, *call).to);
        }
        return thread != none && inCallUntil[thread] > time;
    };
    // A thread that was started within a call is the driver's, and so are those that it starts.
    std::set<Id> drivers;
    auto spawn = spawns.begin();
    auto command = trace.commands.begin();
    for (auto& sample : trace.samples) {
        for (; spawn != spawns.end() && spawn->first <= sample.time; ++spawn)
            if (const auto& [child, parent] = spawn->second;
                drivers.contains(parent) || (traced.contains(parent) && isInCall(traced[parent], spawn->first)))
                drivers.insert(child);
            else
                drivers.erase(child);
        for (; command != trace.commands.end() && command->start <= sample.time; ++command) {
            auto& until =
                busyUntil[trace.processes[trace.queues[static_cast<std::size_t>(command->queue)].process].part];
            until = std::max<Time>(until, command->end);
        }
        const auto& thread = trace.sampledThreads[sample.thread];
        sample.deviceIdle = busyUntil[thread.part] <= sample.time;
        if (drivers.contains({thread.part, thread.tid}))
            sample.state = sample.state == HostState::Computing || sample.state == HostState::InOpenCl
                               ? HostState::DriversThread
                               : HostState::Waiting;
        else if (isInCall(thread.traced, sample.time))
            sample.state = HostState::InOpenCl;
    }
}

} // namespace clscope::trace
