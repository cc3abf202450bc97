#include "runs/earlier_runs.h"

#include "analysis/comparison.h"
#include "analysis/frame_advice.h"
#include "analysis/pairing.h"
#include "kernel/answers/ranking.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "runs/history.h"

namespace clscope {
namespace {

constexpr std::size_t mostYardsticksRead = 6;
constexpr std::size_t mostComparisonsRead = 10;

bool overlaps(const Run& a, const Run& b)
{
    const auto sameExperiment = [](const auto& one, const auto& other) { return one.id == other.id; };
    return a.plan.kernels.empty() == b.plan.kernels.empty() &&
           std::ranges::find_first_of(a.devices, b.devices, isSameDevice) != a.devices.end() &&
           std::ranges::find_first_of(a.catalogue, b.catalogue, sameExperiment) != a.catalogue.end();
}

/// Null for a damaged one, which the history's own listing names.
RunPtr loadIfWhole(const std::string& file)
try {
    return loadResults(file);
} catch (const InputError&) {
    return {};
}

Runs loadFromHistory(const std::function<bool(const Run&)>& wanted, std::size_t most)
{
    auto runs = mapped(findInHistory(wanted, most), loadIfWhole);
    std::erase(runs, nullptr);
    return runs;
}

bool hasTheSameDriverVersion(const Device& a, const Device& b)
{
    return isSameDevice(a, b) && a.driver == b.driver;
}

using StreamFinder = decltype(&pacedStreamsFor);

/// Those that had more work than the question has, and whose misses still overrule the routes' times.
std::vector<const Series*> heavierStreamsFor(const Run& run, const std::string& deviceId, const Question& question)
{
    const auto frame = frameOf(run, deviceId, question);
    return frame && frame->misses ? seriesInRole(run, deviceId, role::deadline) : std::vector<const Series*>();
}

/// In place of the device's own. False if the other run has none that bear on the question.
bool borrowDeadlines(Run& run, const Device& device, const Run& other, const Question& question, StreamFinder find)
{
    const auto isIt = [&](const Device& one) { return hasTheSameDriverVersion(one, device); };
    const auto* same = findBy(other.devices, isIt, true);
    const auto streams = same ? find(other, same->id, question) : std::vector<const Series*>();
    if (streams.empty())
        return false;
    const auto& experiment = other.experimentOf(*streams.front());
    std::erase_if(run.series, [&](const Series& own) {
        return own.experiment == experiment.id && own.devices == Strings{device.id};
    });
    if (!findBy(run.catalogue, &ExperimentInfo::id, experiment.id))
        run.catalogue.push_back(experiment);
    for (const auto* stream : streams) {
        auto& borrowed = run.series.emplace_back(*stream);
        borrowed.devices = {device.id};
        setNote(borrowed.notes, {note::borrowed, "The deadlines were timed in the run of " +
                                                     runLabel({.started = other.started}) + "."});
    }
    return true;
}

} // namespace

std::vector<explain::Rates::Source> earlierRunsOf(const std::string& host, const Device& device,
                                                  const std::function<bool(const Run&)>& wanted, std::size_t most)
{
    const auto same = [&](const Run& run) {
        const auto* found = findBy(run.devices, &Device::key, device.key);
        return run.host.name == host && found && found->driver == device.driver && run.plan.settings.empty() ? found
                                                                                                             : nullptr;
    };
    std::vector<explain::Rates::Source> sources;
    for (const auto& file : findInHistory([&](const Run& run) { return same(run) && wanted(run); }, most))
        if (const auto run = loadIfWhole(file))
            sources.push_back({run, same(*run)->id});
    return sources;
}

Runs runsLike(const Run& run)
{
    const auto isLike = [&](const Run& head) {
        return head.status == RunStatus::Complete && head.plan.preset == run.plan.preset && overlaps(head, run) &&
               std::ranges::find_first_of(head.devices, run.devices, hasTheSameDriverVersion) != head.devices.end();
    };
    return loadFromHistory(isLike, mostComparisonsRead);
}

RunPtr lastComparableTo(const RunPtr& run)
{
    const auto isEarlier = [&](const Run& head) {
        return head.status == RunStatus::Complete &&
               std::tie(head.started, head.id) < std::tie(run->started, run->id) && overlaps(head, *run);
    };
    // A run of a few curves or sizes, such as one made for advice, gives way to one that has most of them.
    const auto pointsAgainst = [&](const RunPtr& base) {
        std::size_t points = 0;
        for (const auto& curve : compareRuns({base}, {run}).curves)
            points += curve.points.size();
        return points;
    };
    const auto all = pointsAgainst(run);
    RunPtr best;
    std::size_t mostPoints = 0;
    for (const auto& file : findInHistory(isEarlier, 3 * mostComparisonsRead)) {
        const auto earlier = loadIfWhole(file);
        if (const auto points = earlier ? pointsAgainst(earlier) : 0; points > mostPoints || !best) {
            mostPoints = points;
            best = earlier;
        }
        if (2 * mostPoints > all)
            break;
    }
    return best;
}

Runs runsWithDeadlines(const Run& run)
{
    const auto timesFrames = [&](const Run& head) {
        return head.status == RunStatus::Complete && head.host.name == run.host.name &&
               findBy(head.catalogue, &ExperimentInfo::role, role::deadline) &&
               std::ranges::find_first_of(head.devices, run.devices, hasTheSameDriverVersion) != head.devices.end();
    };
    return loadFromHistory(timesFrames, mostReadForAdvice);
}

RunPtr withDeadlinesOf(const Runs& others, const RunPtr& run, const Question& question)
{
    auto lacking = run->devices;
    std::erase_if(
        lacking, [&](const Device& one) { return !question.rate || !pacedStreamsFor(*run, one.id, question).empty(); });
    if (lacking.empty() || others.empty())
        return run;
    auto completed = std::make_shared<Run>(*run);
    for (const StreamFinder find : {pacedStreamsFor, heavierStreamsFor})
        for (const auto& other : others)
            std::erase_if(lacking,
                          [&](const Device& one) { return borrowDeadlines(*completed, one, *other, question, find); });
    return completed;
}

void borrowYardsticks(Run& run)
{
    for (auto& series : run.series) {
        const auto& experiment = run.experimentOf(series);
        if (isUsersOwn(experiment) || series.status != Status::Pending)
            continue;
        // With sizes of its own, a run may have stayed within the caches.
        const auto hasIt = [&](const Run& old) {
            return findBy(old.catalogue, &ExperimentInfo::id, experiment.id) &&
                   (old.plan.sizes.empty() || !old.plan.kernels.empty());
        };
        double highest = 0;
        for (const auto& [old, id] : earlierRunsOf(run.host.name, run.deviceOf(series), hasIt, mostYardsticksRead))
            for (auto its : old->series) {
                const auto* point = its.experiment == series.experiment && its.variant == series.variant &&
                                            its.method == series.method && its.devices == Strings{id} &&
                                            its.status == Status::Ok
                                        ? headlineOf(experiment, its)
                                        : nullptr;
                if (!point || *point->value <= highest)
                    continue;
                highest = *point->value;
                if (!hasNote(its.notes, note::borrowed))
                    its.notes.push_back({note::borrowed, formatted("It is taken from the run of {}.", old->started)});
                its.devices = series.devices;
                series = its;
            }
    }
}

std::optional<Best> bestOf(const Run& run, const std::string& deviceId)
{
    auto configurations = configurationsOf(run, run.plan.kernels.at(0));
    std::erase_if(configurations, [&](const Series* one) { return one->devices.front() != deviceId; });
    const auto winner = winnerOf(configurations);
    if (!winner)
        return {};
    const auto& metrics = winner->point->metrics;
    return Best{winner->series->variant, *winner->point->x, winner->seconds(),
                metrics.contains(outputHashMetric) ? std::optional(metrics.at(outputHashMetric)) : std::nullopt,
                mapped(winner->point->seconds, median)};
}

std::optional<Best> lastBestOf(const KernelSetup& setup, const std::string& host, const Device& device)
{
    const auto ranIt = [&](const Run& run) {
        const auto& kernels = run.plan.kernels;
        return kernels.size() == 1 && kernels[0].file == setup.file &&
               (setup.kernel.empty() || kernels[0].kernel == setup.kernel);
    };
    for (const auto& [run, id] : earlierRunsOf(host, device, ranIt, 1))
        if (run->plan.kernels[0].source != setup.source)
            return bestOf(*run, id);
    return {};
}

} // namespace clscope
