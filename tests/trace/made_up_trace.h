// A program's run on a made-up discrete card, written straight into a Trace, so that its truth is known.
#pragma once

#include "trace/views/profile.h"

namespace clscope::trace {

inline constexpr Time us = 1000;
inline constexpr Time ms = 1000 * us;

/// A command starts 2 µs after its call, or as soon as its queue and its engine are free. A wait returns 10 µs after
/// the command, and a blocking call at once. The program profiles its own queues, so tracing costs it nothing.
struct MadeUpTrace {
    MadeUpTrace()
    {
        trace->sites = {{}, {{"app.cpp", 41}}, {{"app.cpp", 42}}, {{"app.cpp", 43}}};
        trace->processes.emplace_back();
        trace->threads = {{0, 0}};
        trace->devices = {{.name = "GPU", .computeUnits = 100}};
        trace->queues = {{0, 0, false, true}};
        trace->kernels = {{"blur"}};
        trace->exitStatus = 0;
    }

    /// What follows is on this thread, whose clock starts where the last one's stands, and on this queue.
    MadeUpTrace& on(Index newThread, Index newQueue)
    {
        clocks[thread] = clock;
        clock = clocks.try_emplace(thread = newThread, clock).first->second;
        while (trace->threads.size() <= thread)
            trace->threads.push_back({0, static_cast<std::uint32_t>(trace->threads.size())});
        trace->queues.resize(std::max<std::size_t>(trace->queues.size(), (queue = newQueue) + 1),
                             trace->queues.front());
        return *this;
    }

    MadeUpTrace& at(Index newSite) { return site = newSite, *this; }

    Index call(Function function, Time length, Index link = none)
    {
        trace->calls.push_back({.start = clock,
                                .thread = thread,
                                .end = clock + length,
                                .link = link,
                                .site = site,
                                .function = static_cast<Index>(function)});
        trace->duration = std::max(trace->duration, clock += length);
        return static_cast<Index>(trace->calls.size() - 1);
    }

    Index buffer(Bytes size, Time length = 0)
    {
        const auto memory = static_cast<Index>(trace->memories.size());
        trace->memories.push_back({.bytes = size, .created = call(Function::clCreateBuffer, length, memory)});
        return memory;
    }

    void release(Index memory, Time length)
    {
        trace->memories[memory].released = call(Function::clReleaseMemObject, length, memory);
    }
    Range whole(Index memory) const { return {memory, true, 0, trace->memories[memory].bytes}; }

    /// The call takes 2 µs, or if it blocks, until its command is done. Returns the call.
    Index enqueue(const Work& work, Time length, const std::vector<Range>& used = {})
    {
        addOnce(trace->works, work);
        auto& engine =
            engines[{trace->queues[queue].device, work.crossesTheLink() ? 1 + static_cast<int>(work.direction) : 0}];
        const Time start = std::max({clock + 2 * us, busyUntil[queue], engine});
        engine = busyUntil[queue] = start + length;
        const auto index = call(work.function, work.blocking ? start + length - clock : 2 * us,
                                static_cast<Index>(trace->commands.size()));
        trace->commands.push_back(
            {.start = start,
             .queue = queue,
             .end = start + length,
             .timed = Timed::ByEvent,
             .call = index,
             .work = static_cast<Index>(std::ranges::find(trace->works, work) - trace->works.begin())});
        trace->duration = std::max(trace->duration, start + length);
        for (const auto& range : used)
            if (range.memory != none) {
                auto& memory = trace->memories[range.memory];
                trace->commands.back().firstUse |= memory.firstUse == none;
                memory.firstUse = std::min(memory.firstUse, memory.lastUse = index);
            }
        return index;
    }

    Index launch(Time length, std::uint64_t items = 1 << 20, const Binding& binding = {}, Index kernel = 0)
    {
        const auto index = enqueue({.kind = WorkKind::Kernel,
                                    .function = Function::clEnqueueNDRangeKernel,
                                    .dimensions = 1,
                                    .kernel = kernel,
                                    .global = {items}},
                                   length, binding.reads);
        addOnce(trace->bindings, binding);
        trace->commands.back().data =
            static_cast<Index>(std::ranges::find(trace->bindings, binding) - trace->bindings.begin());
        return index;
    }

    Index reads(Index memory, Time length) { return launch(length, 1 << 20, {{whole(memory)}}); }
    Index writes(Index memory, Time length) { return launch(length, 1 << 20, {{whole(memory)}, {whole(memory)}}); }

    /// `data` stands for the bytes; 0 for some that were not hashed.
    Index transfer(Direction direction, const Range& range, Time length, Word data = 0, bool blocking = true,
                   Route route = Route::PinnedDirect)
    {
        const bool up = direction == Direction::Upload;
        const auto index = enqueue({WorkKind::Transfer, direction, route,
                                    up ? Function::clEnqueueWriteBuffer : Function::clEnqueueReadBuffer, blocking,
                                    false, 0, none, range.size},
                                   length, {range});
        trace->commands.back().moves = true;
        trace->commands.back().data = static_cast<Index>(trace->moves.size());
        trace->moves.push_back({up ? Range() : range, up ? range : Range(), 1 << 30, {data, data}});
        return index;
    }

    Index upload(Bytes size, Time length, Route route = Route::PagedDirect, bool blocking = true)
    {
        return transfer(Direction::Upload, {.size = size}, length, 0, blocking, route);
    }

    Index readScalar(bool blocking = true)
    {
        const auto index = transfer(Direction::Download, {.size = 8}, 20 * us, 0, blocking);
        trace->moves.back().host = 1 << 20;
        return index;
    }

    void finish() { call(Function::clFinish, std::max<Time>(0, busyUntil[queue] - clock) + 10 * us, queue); }

    void waitFor(Index made)
    {
        const Time end = trace->commandOf(trace->calls[made]).end;
        trace->awaited.emplace_back(call(Function::clWaitForEvents, std::max<Time>(0, end - clock) + 10 * us), made);
    }

    /// As finish, by asking every 10 µs.
    void poll()
    {
        const auto first = call(Function::clGetEventInfo, us);
        trace->awaited.emplace_back(first, trace->commands.back().call);
        for (const Time end = std::max(clock, busyUntil[queue]) + 10 * us; clock < end;) {
            clock = std::min(clock + 9 * us, end - us);
            const auto last = call(Function::clGetEventInfo, us);
            trace->calls[first].link = last;
        }
    }

    void compute(Time length) { clock += length; }

    template <class Step>
    MadeUpTrace& repeat(int times, Step step)
    {
        while (times-- > 0)
            step(*this);
        finish();
        return *this;
    }

    /// Puts the calls of several threads in order of time. Only calls and commands may have been made.
    void interleave()
    {
        std::ranges::stable_sort(trace->calls, {}, [](const Call& one) { return Time{one.start}; });
        for (const auto& one : trace->calls)
            if (one.hasCommand())
                trace->commands[one.link].call = trace->indexOf(one);
    }

    Profile profile(const RunPtr& curves = {}, const Scope& span = {}) const
    {
        Pricing pricing;
        if (curves)
            addCurves(pricing, *trace, curves, false);
        return profileOf("made-up.cltrace", trace, pricing, span);
    }

    std::shared_ptr<Trace> trace = std::make_shared<Trace>();
    Time clock = 0;
    Index thread = 0;
    Index queue = 0;
    Index site = 1;
    std::map<Index, Time> clocks;
    std::map<Index, Time> busyUntil;
    std::map<std::pair<Index, int>, Time> engines;
};

/// Without the what-ifs.
inline Strings habitsIn(const Profile& profile)
{
    auto codes = mapped(profile.findings, &Finding::code);
    std::erase(codes, "slow-kernel");
    return codes;
}

/// Of the first finding with this code, minor or not. It throws if there is none.
inline const Finding& findingIn(const Profile& profile, const std::string& code)
{
    for (const auto* list : {&profile.findings, &profile.minor})
        if (const auto* found = findBy(*list, &Finding::code, code))
            return *found;
    throw std::runtime_error("There is no " + code + " among: " + join(habitsIn(profile)));
}

inline double savingOf(const Profile& profile, const std::string& code)
{
    return findingIn(profile, code).saving.value().seconds;
}

} // namespace clscope::trace
