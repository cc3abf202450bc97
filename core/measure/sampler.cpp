#include "measure/sampler.h"

#include "measure/hand_off.h"
#include "measure/host_pace.h"
#include "model/formatted.h"
#include "system/other_work.h"

#include <cmath>
#include <thread>

namespace clscope {
namespace {

/// Short operations need a few rounds before caches, clocks and the driver's threads have settled.
constexpr double warmUpSeconds = 5e-4;
constexpr int mostWarmUps = 8;

Stopwatch takeOne(DeviceBench& bench, const Trial& trial)
{
    bench.tick();
    for (const auto& check : trial.checks)
        if (check.stamp)
            check.stamp();
    if (trial.before)
        trial.before();
    auto watch = timeOnce(trial.timed);
    if (trial.after)
        trial.after();
    for (const auto& check : trial.checks)
        if (check.verify)
            check.verify(false);
    return watch;
}

/// Throws ClockFailed if the events of this very kernel are too short. Noise only ever lengthens the host's wait, so
/// one sample in which the clocks agree clears them, unless the others' events are much shorter than its.
void holdEventsAgainstTheHost(DeviceBench& bench, const Trial& trial, std::vector<Stopwatch> watches)
{
    const auto findSuspect = [&] {
        double shortestCleared = INFINITY;
        for (const auto& watch : watches)
            shortestCleared = watch.doubtful ? shortestCleared : std::min(shortestCleared, watch.seconds().front());
        return findBy(
            watches, [&](const Stopwatch& one) { return one.doubtful && one.seconds().front() < shortestCleared / 8; },
            true);
    };
    // On a busy machine, launches in a row are all held up alike. So there are many, with pauses between them.
    constexpr std::size_t fewest = 12;
    constexpr std::size_t convincing = 64;
    for (const auto start = Clock::now();
         findSuspect() && watches.size() < (secondsSince(start) < 1 ? convincing : fewest);) {
        std::this_thread::sleep_for(std::chrono::milliseconds(watches.size() % 4));
        watches.push_back(takeOne(bench, trial));
    }
    if (const auto* suspect = findSuspect()) {
        bench.clockProblem =
            formatted("a kernel's events took {} where the host waited {}", formatSeconds(suspect->seconds().front()),
                      formatSeconds(suspect->hostSeconds()));
        throw ClockFailed();
    }
}

} // namespace

event::Visit sample(DeviceBench& bench, const Trial& trial, StoppingRule rule)
{
    const auto start = Clock::now();
    event::Visit visit{.notes = trial.notes, .work = trial.work};
    for (const auto& check : trial.checks)
        if (check.begin)
            check.begin();
    const double beginning = secondsSince(start);

    if (!trial.alwaysCold) {
        visit.coldSeconds = takeOne(bench, trial).seconds().front();
        const auto warming = Clock::now();
        for (int i = 1; i < mostWarmUps && *visit.coldSeconds + secondsSince(warming) < warmUpSeconds; ++i)
            takeOne(bench, trial);
    }

    std::vector<Stopwatch> watches;
    std::vector<CoreState> states{coreState()};
    double each = 0;
    // Checking everything at the end takes about half as long as filling did.
    for (const auto sampling = Clock::now();
         watches.empty() ||
         (trial.samples ? visit.seconds.size() < trial.samples
                        : !rule.satisfied(visit.seconds.size(), each, secondsSince(start) + beginning / 2));) {
        watches.push_back(takeOne(bench, trial));
        states.push_back(coreState());
        append(visit.seconds, watches.back().seconds());
        each = secondsSince(sampling) / static_cast<double>(watches.size());
    }
    const double pace = hostPace();
    holdEventsAgainstTheHost(bench, trial, watches);
    const auto checking = Clock::now();
    for (const auto& check : trial.checks)
        if (check.verify)
            check.verify(true);

    visit.clock = watches.back().clock;
    visit.phases = medians(mapped(watches, &Stopwatch::phases));
    visit.metrics = medians(mapped(watches, &Stopwatch::metrics));
    visit.metrics.insert(trial.metrics.begin(), trial.metrics.end());
    visit.metrics[hostPaceMetric] = pace;
    visit.passMetrics = {{crowdingMetric, median(mapped(states, &CoreState::crowding))},
                         {chainMetric, median(mapped(states, &CoreState::chainSeconds))}};
    if (const auto share = bench.properties().isCpu() ? otherWorkShare() : std::nullopt)
        visit.metrics[otherWorkMetric] = *share;
    if (const auto seconds = bench.properties().isCpu() ? handOffSeconds() : std::nullopt)
        visit.passMetrics[handOffMetric] = *seconds;
    if (bench.hasPinnedWorkers())
        visit.metrics[pinnedWorkersMetric] = 1;
    // Filling may have paid for first touches and builds, which do not recur.
    const double checked = secondsSince(checking);
    visit.costSeconds = std::min(beginning, 3 * checked) + checked +
                        each * static_cast<double>(StoppingRule::leastSamples(each) + !trial.alwaysCold);
    return visit;
}

} // namespace clscope
