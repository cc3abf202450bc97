#include "trace/views/repeats.h"

#include "model/formatted.h"
#include "model/json_mapping.h"
#include "trace/views/difference.h"

#include <cmath>

namespace clscope::trace {
namespace {

std::size_t seriesCountOf(const Profiles& side)
{
    std::set<Word> series;
    for (const auto& one : side)
        series.insert(one.trace->series);
    return series.size() - series.count(0);
}

json::Out changeJson(const RepeatedChange& one)
{
    return {{"name", one.name},
            {"verdict", nameOf(one.change)},
            {"base_seconds", one.baseSeconds},
            {"new_seconds", one.newSeconds},
            {"ratio", one.speed()},
            {"low", one.interval.low},
            {"high", one.interval.high}};
}

/// As if the new side had so many runs like its own.
RepeatedChange changeWith(const Samples& base, const Samples& current, std::size_t runs, double thresholdPercent)
{
    const auto logsOf = [](const Samples& side) { return mapped(side, [](double time) { return std::log(time); }); };
    // Welch's interval, for a change to a program may also change how much it varies.
    double error = 0;
    double perFreedom = 1e-300;
    for (const auto& [side, count] : {std::pair{&base, base.size()}, {&current, runs}}) {
        const double part = variance(logsOf(*side)) / static_cast<double>(count);
        error += part;
        perFreedom += part * part / std::max(1.0, static_cast<double>(count) - 1);
    }
    const double reach = studentT(error * error / perFreedom) * std::sqrt(error);
    RepeatedChange one{{}, std::exp(mean(logsOf(base))), std::exp(mean(logsOf(current)))};
    one.interval = {one.speed() * std::exp(-reach), one.speed() * std::exp(reach)};
    const double threshold = thresholdPercent / 100;
    if (one.speed() < 1 - threshold && one.interval.high < 1)
        one.change = clscope::Change::Slower;
    else if (one.speed() > 1 + threshold && one.interval.low > 1)
        one.change = clscope::Change::Faster;
    else if (one.speed() >= 1 - threshold && one.speed() <= 1 + threshold && one.interval.low > 1 - 2 * threshold)
        one.change = clscope::Change::Same;
    return one;
}

/// A program that always ends with the same status, as grep may, has not failed.
const Profile* failureIn(const Profiles& side, const Profiles& other)
{
    return findBy(
        side,
        [&](const Profile& one) {
            const auto status = one.trace->exitStatus.value_or(0);
            return status != 0 &&
                   !std::ranges::all_of(other, [&](const Profile& its) { return its.trace->exitStatus == status; });
        },
        true);
}

const Profile* cutShortIn(const Profiles& side)
{
    return findBy(side, [](const Profile& one) { return one.trace->status; }, TraceStatus::Truncated);
}

struct Obstacle {
    clscope::Change change;
    std::string text;
};

/// What makes the times mean nothing, if anything does.
std::optional<Obstacle> obstacleIn(const RepeatedComparison& sides)
{
    const auto ending = [](const Profile* one) {
        return formatted("{} ended with exit status {}", one->file, *one->trace->exitStatus);
    };
    if (const auto* failed = failureIn(sides.current, sides.base))
        return Obstacle{clscope::Change::Broken, "The program broke: " + ending(failed) + "."};
    if (const auto* failed = failureIn(sides.base, sides.current))
        return Obstacle{clscope::Change::Unclear, "Could not tell: in the base, " + ending(failed) + "."};
    for (const auto* side : {&sides.current, &sides.base})
        if (const auto* cut = cutShortIn(*side))
            return Obstacle{clscope::Change::Unclear,
                            "Could not tell: " + cut->file + " holds only a part of its run."};
    return {};
}

std::string verdictText(const RepeatedChange& whole, double thresholdPercent)
{
    const auto* verdict = whole.change == clscope::Change::Slower   ? "The program got slower"
                          : whole.change == clscope::Change::Faster ? "The program got faster"
                          : whole.change == clscope::Change::Same   ? "The program is as fast as before"
                                                                    : "Could not tell";
    const auto next = whole.change != clscope::Change::Unclear ? ""
                      : whole.runsToSettle > 0
                          ? formatted(" Record about {} traces of the new side.", whole.runsToSettle)
                          : " Record more traces of both sides.";
    return formatted("{}: {:.2f}× the speed (95% interval {}), at a threshold of {:g}%.{}", verdict, whole.speed(),
                     speedIntervalText(whole.interval), thresholdPercent, next);
}

} // namespace

const Profile& typicalOf(const Profiles& side)
{
    return *std::ranges::min_element(side, {},
                                     [usual = median(mapped(side, &Profile::ownSeconds))](const Profile& one) {
                                         return std::abs(one.ownSeconds() - usual);
                                     });
}

RepeatedChange changeBetween(std::string name, const Samples& base, const Samples& current, double thresholdPercent)
{
    auto one = changeWith(base, current, current.size(), thresholdPercent);
    one.name = std::move(name);
    for (auto runs = static_cast<int>(current.size()) + 1;
         one.change == clscope::Change::Unclear && one.runsToSettle == 0 && runs <= mostRunsInARow; ++runs)
        if (changeWith(base, current, static_cast<std::size_t>(runs), thresholdPercent).change != one.change)
            one.runsToSettle = runs;
    return one;
}

void RepeatedComparison::leaveOutColdRuns()
{
    constexpr double coldFactor = 1.5;
    for (auto* side : {&base, &current})
        if (const auto times = mapped(*side, &Profile::ownSeconds);
            !obstacleIn(*this) && times.size() > 2 &&
            times.front() > coldFactor * std::ranges::max(std::span(times).subspan(1))) {
            side->erase(side->begin());
            leftOutCold = true;
        }
}

RepeatedChange RepeatedComparison::wholeRun() const
{
    auto whole = changeBetween("whole run", mapped(base, &Profile::ownSeconds), mapped(current, &Profile::ownSeconds),
                               thresholdPercent);
    if (const auto obstacle = obstacleIn(*this)) {
        whole.change = obstacle->change;
        whole.runsToSettle = 0;
    }
    return whole;
}

std::vector<RepeatedChange> RepeatedComparison::kernels() const
{
    std::vector<RepeatedChange> changes;
    for (const auto& kernel : current.front().summary.kernels) {
        const auto timesIn = [&](const Profiles& side) {
            return mapped(side, [&](const Profile& profile) {
                const auto* row =
                    findBy(profile.summary.kernels, [](const auto& one) { return one.name; }, kernel.name);
                return row ? row->seconds().value_or(0) : 0;
            });
        };
        if (!contains(timesIn(base), 0.0) && !contains(timesIn(current), 0.0))
            changes.push_back(changeBetween(kernel.name, timesIn(base), timesIn(current), thresholdPercent));
    }
    return changes;
}

Document comparisonDocument(const RepeatedComparison& comparison)
{
    const auto whole = comparison.wholeRun();
    const auto obstacle = obstacleIn(comparison);
    Document document{
        Heading{1, "Comparison of traces"},
        obstacle ? Paragraph{obstacle->text + " The times below are no guide.", true}
                 : Paragraph{verdictText(whole, comparison.thresholdPercent), whole.change == clscope::Change::Slower},
        Paragraph{formatted(
            "The base has {}, and the new side {}.{} The recording's own time is taken out. The interval cannot "
            "see a load on the machine that lasted for all of one side.",
            counted(comparison.base.size(), "trace"), comparison.current.size(),
            comparison.leftOutCold ? " A first run that filled the driver's caches is left out." : "")}};
    append(document, mismatchesOf(comparison.base.front(), comparison.current.front()));
    for (const auto& [name, side] : {std::pair{"base", &comparison.base}, {"new side", &comparison.current}})
        if (const auto count = seriesCountOf(*side); count > 1)
            document.push_back(Paragraph{formatted("The {} mixes {} recordings of repeats. Some of its files may be "
                                                   "left from an earlier version of the program.",
                                                   name, count),
                                         true});
    auto changes = comparison.kernels();
    changes.insert(changes.begin(), whole);
    document.push_back(
        Table{{"Of", "Base", "New", "Speed", "95% interval", "Verdict"}, mapped(changes, [](const RepeatedChange& one) {
                  return Strings{one.name,
                                 formatSeconds(one.baseSeconds),
                                 formatSeconds(one.newSeconds),
                                 formatted("{:.2f}×", one.speed()),
                                 speedIntervalText(one.interval),
                                 nameOf(one.change)};
              })});
    document.push_back(Heading{2, "A typical trace of each side"});
    append(document, differenceTables(typicalOf(comparison.base), typicalOf(comparison.current)));
    return document;
}

std::string comparisonJson(const RepeatedComparison& comparison)
{
    auto out = changeJson(comparison.wholeRun());
    out.erase("name");
    out["format"] = "clscope-trace-comparison";
    out["version"] = 1;
    out["threshold_percent"] = comparison.thresholdPercent;
    out["base_runs"] = mapped(comparison.base, &Profile::ownSeconds);
    out["new_runs"] = mapped(comparison.current, &Profile::ownSeconds);
    out["kernels"] = mapped(comparison.kernels(), changeJson);
    return json::dump(out, 2) + '\n';
}

} // namespace clscope::trace
