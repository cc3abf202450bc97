// A program's run on a made-up discrete card, written straight into a Trace, so that its truth is known.
#pragma once

#include "trace/views/profile.h"

namespace clscope::trace {

inline constexpr Time us = 1000;
inline constexpr Time ms = 1000 * us;

struct MadeUpTrace {
    MadeUpTrace()
    {
        trace->sites = {{}, {"app.cpp", 41}};
        trace->processes.emplace_back();
        trace->threads = {{0, 0}};
        trace->devices = {{.name = "GPU", .computeUnits = 100}};
        trace->queues = {{0, 0}};
        trace->kernelNames = {"blur"};
        trace->exitStatus = 0;
    }

    Index call(Function function, Time length, Index subject = none)
    {
        trace->calls.push_back({.start = clock,
                                .end = clock + length,
                                .link = subject,
                                .site = 1,
                                .function = static_cast<Index>(function)});
        trace->duration = clock += length;
        return static_cast<Index>(trace->calls.size() - 1);
    }

    /// The call takes 2 µs, or if it blocks, until its command is done.
    void enqueue(const Work& work, Time length)
    {
        addOnce(trace->works, work);
        const Time start = std::max(clock + 2 * us, busyUntil);
        busyUntil = start + length;
        const auto index =
            call(work.function, work.blocking ? busyUntil - clock : 2 * us, static_cast<Index>(trace->commands.size()));
        trace->commands.push_back(
            {.start = start,
             .end = busyUntil,
             .timed = Timed::ByEvent,
             .call = index,
             .work = static_cast<Index>(std::ranges::find(trace->works, work) - trace->works.begin())});
    }

    void launch(Time length, std::uint64_t items = 1 << 20)
    {
        enqueue({.kind = WorkKind::Kernel,
                 .function = Function::clEnqueueNDRangeKernel,
                 .dimensions = 1,
                 .kernel = 0,
                 .global = {items}},
                length);
    }

    void upload(Bytes size, Time length, Route route = Route::PagedDirect, bool blocking = true)
    {
        enqueue({WorkKind::Transfer, Direction::Upload, route, Function::clEnqueueWriteBuffer, blocking, false, 0, none,
                 size},
                length);
    }

    void readScalar()
    {
        enqueue({WorkKind::Transfer, Direction::Download, Route::PagedDirect, Function::clEnqueueReadBuffer, true,
                 false, 0, none, 8},
                20 * us);
    }
    /// It returns 10 µs after the device is done.
    void finish() { call(Function::clFinish, std::max<Time>(0, busyUntil - clock) + 10 * us, 0); }
    /// The same, by asking every 10 µs.
    void poll()
    {
        const auto first = call(Function::clGetEventInfo, us);
        for (const Time end = std::max(clock, busyUntil) + 10 * us; clock < end;) {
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

    Profile profile(const RunPtr& curves = {}, const Span& span = {}) const
    {
        Pricing pricing;
        if (curves)
            addCurves(pricing, *trace, curves, false);
        return profileOf("made-up.cltrace", trace, pricing, span);
    }

    std::shared_ptr<Trace> trace = std::make_shared<Trace>();
    Time clock = 0;
    Time busyUntil = 0;
};

} // namespace clscope::trace
