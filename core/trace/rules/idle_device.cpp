// A host and a device that take turns, where they could work at once.
#include "trace/rules/rule.h"

#include <utility>

namespace clscope::trace {
namespace {

constexpr Time shortestGap = 200'000;

/// One thread, since its last gap.
struct Turn {
    Time waited = 0;
    Time inCalls = 0; ///< since its last wait
    const Call* lastWait = nullptr;
    Time waitEnd = 0;
};

struct Gaps {
    Instances all;
    double computing = 0;
    double hidden = 0; ///< if the host's part overlapped the device's
    Index after = none;
};

Finding gapsFinding(Facts& facts, const Gaps& gaps)
{
    const auto& all = gaps.all;
    const auto& device = facts.deviceAt(all.call);
    const double computing = std::min(1.0, gaps.computing / all.seconds);
    // A host that computes takes one of the cores of a CPU device.
    const double contended = device.isCpu ? all.seconds * computing / static_cast<double>(device.computeUnits) : 0;
    const double saved = std::min(gaps.hidden, all.seconds - contended);
    return all.finding(formatted("The device stands idle {}, for {} each, from {} until {}, while the host {}.",
                                 many(all.count, "time"), all.each(), facts.where(gaps.after), facts.where(all.call),
                                 computing > 0.5 ? "computes" : "sleeps or waits for input"),
                       Amount{saved, device.isCpu && computing > 0.5 ? 0 : saved, saved},
                       "Unless the next piece of work needs this one's result, or the program is pacing itself, "
                       "prepare it while the device works.",
                       "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                       "clFlush(queue);\n"
                       "prepare(next); /* before the wait, into other memory */\n"
                       "clFinish(queue);");
}

} // namespace

Findings idleDevice(Facts& facts)
{
    const auto& trace = facts.trace;
    std::vector<Turn> turns(trace.threads.size());
    std::map<SiteOnDevice, Gaps> places;
    Time busyUntil = 0;
    for (const auto& call : facts.calls()) {
        auto& turn = turns[static_cast<std::size_t>(call.thread)];
        if (call.hasCommand()) {
            const Time gap = turn.lastWait ? call.start - std::max<Time>(busyUntil, turn.waitEnd) - turn.inCalls : 0;
            if (gap >= shortestGap) {
                auto& gaps = places[facts.placeOf(call)];
                const auto work = std::ranges::lower_bound(trace.hostWork, facts.indexOf(call), {}, &HostWork::call);
                gaps.all.add(facts.indexOf(call), inSeconds(gap));
                gaps.computing +=
                    inSeconds(work != trace.hostWork.end() && work->call == facts.indexOf(call) ? work->computed : gap);
                gaps.hidden += inSeconds(std::min(gap, std::exchange(turn.waited, 0)));
                gaps.after = facts.indexOf(*turn.lastWait);
            }
            turn.lastWait = nullptr;
            busyUntil = std::max<Time>(busyUntil, trace.commands[call.command()].end);
        }
        if (call.hasCommand() && trace.commands[call.command()].hashedWhole) // the gap after it is the recorder's
            turn.waited += isWait(trace, call) ? call.span().length() : 0;
        else if (const auto wait = waitingSpanOf(trace, call); isWait(trace, call))
            turn = {turn.waited + wait.length(), 0, &call, wait.to};
        else if (call.start >= turn.waitEnd)
            turn.inCalls += call.span().length();
    }

    Findings findings;
    for (const auto& [site, gaps] : places)
        // Overlapping is a change of design, so it has to be worth more than a small fix.
        if (gaps.all.count >= 8 && gaps.hidden >= facts.activeSeconds / 8)
            findings.push_back(gapsFinding(facts, gaps));
    return findings;
}

} // namespace clscope::trace
