// A wait after a launch, when the next thing that the program does is to launch again.
#include "trace/rules/rule.h"
#include "trace/rules/woken_launches.h"

namespace clscope::trace {
namespace {

/// From one launch, through its wait, to the next launch.
struct Cycle {
    const Command* launch = nullptr;
    const Call* wait = nullptr;
    Time waited = 0;
};

struct WaitPlace {
    Instances all; ///< its seconds are the whole cycles'
    Index launch = none;
    double kernels = 0;
    double atBest = 0; ///< the kernels', had each been as fast as its fastest so far: a wait also lets a device doze
    double host = 0;
    WokenLaunches woken;
};

/// Without the wait, a cycle takes as long as the slowest of the kernel, the launching and the host.
std::optional<Amount> savingWithoutWaits(Facts& facts, const WaitPlace& place)
{
    auto& prices = facts.pricesAt(place.launch);
    const auto backToBack = prices.of(Price::BackToBack);
    const auto count = static_cast<double>(place.all.count);
    const double events = prices.of(Price::EmptyEvent).value_or(Amount()).seconds * count;
    if (!backToBack)
        return {};
    const auto launching = *backToBack * count;
    const double kernels = place.kernels - events;
    Amount busy{kernels, place.atBest - events, kernels + launching.high};
    // A GPU takes up the next kernel while it runs this one. On a CPU the same cores do both, and a worker that ran out
    // of work early may still need waking, which is half of a round trip.
    if (facts.deviceAt(place.launch).isCpu) {
        busy.seconds += launching.seconds - place.woken.secondsLost(place.all.seconds - place.kernels);
        busy.high += prices.of(Price::RoundTrip).value_or(Amount()).seconds / 2 * count;
        busy.low = std::min(busy.low, busy.seconds);
    }
    return Amount{place.all.seconds} - Amount{std::max({busy.seconds, launching.seconds, place.host}),
                                              std::max({busy.low, launching.low, place.host}),
                                              std::max(busy.high, place.host)};
}

} // namespace

Findings finishPerLaunch(Facts& facts)
{
    const auto& trace = facts.trace;
    if (findBy(trace.memories, &Memory::needsNoCommand, true)) // the host may be reading, unseen
        return {};
    std::vector<Cycle> cycles(trace.threads.size());
    std::vector<Time> fastest(trace.works.size(), never);
    std::map<SiteOnDevice, WaitPlace> places;
    for (const auto& call : facts.calls()) {
        auto& cycle = cycles[static_cast<std::size_t>(call.thread)];
        const auto action = call.info().action;
        const auto wait = waitingSpanOf(trace, call);
        // Polls that end before the launch does were only a look at its progress.
        if (action == Action::Finish || action == Action::WaitForEvents ||
            (call.beginsPolling() && cycle.launch && wait.to >= cycle.launch->end))
            cycle = {cycle.launch, cycle.wait ? cycle.wait : &call, cycle.waited + wait.length()};
        else if (action == Action::EventTimes || isBuilding(call)) // timing kernels is a reason to wait
            cycle = {};
        if (!call.hasCommand())
            continue;
        const auto& command = trace.commands[call.command()];
        const bool launches = action == Action::Launch;
        if (launches && cycle.launch && cycle.wait && cycle.launch->queue == command.queue) {
            const Time period = call.start - trace.calls[cycle.launch->call].start;
            auto& place = places[facts.placeOf(*cycle.wait, call)];
            place.launch = facts.indexOf(call);
            place.all.add(facts.indexOf(*cycle.wait), inSeconds(period));
            place.kernels += inSeconds(cycle.launch->span().length());
            place.atBest += inSeconds(fastest[cycle.launch->work]);
            place.woken.add(trace, *cycle.launch);
            place.host += inSeconds(period - cycle.waited);
        }
        // A kernel's first launch may wait for the compiler.
        const bool isWarm = fastest[command.work] != never && command.timed != Timed::No;
        cycle = {launches && isWarm ? &command : nullptr};
        if (command.timed != Timed::No)
            fastest[command.work] = std::min(fastest[command.work], command.span().length());
    }

    Findings findings;
    for (const auto& [site, place] : places) {
        const auto& all = place.all;
        const double idle = all.seconds - std::max(place.kernels, place.host);
        if (all.count < 32)
            continue;
        findings.push_back(all.finding(
            formatted("{} at {} come between two launches, with nothing read. The device stands idle for {} each time.",
                      many(all.count, "wait"), facts.where(all.call),
                      formatSeconds((all.seconds - place.kernels) / static_cast<double>(all.count))),
            savingWithoutWaits(facts, place),
            "An in-order queue keeps kernels in order by itself. Wait only when the host needs a result.",
            "for (int step = 0; step < steps; ++step)\n"
            "    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
            "clFinish(queue); /* once */"));
        if (trace.queues[static_cast<std::size_t>(trace.commands[trace.calls[place.launch].command()].queue)]
                .outOfOrder) {
            findings.back().fix =
                "This queue is out of order, so keep the kernels in order by a barrier, and not by waiting for them.";
            findings.back().snippet = "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                                      "clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL); /* in place of the wait */";
        }
        findings.back().stake = idle;
        findings.back().minor = !facts.matters(idle);
    }
    return findings;
}

} // namespace clscope::trace
