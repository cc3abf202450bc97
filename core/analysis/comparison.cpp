#include "analysis/comparison.h"

#include "analysis/pairing.h"

#include <fmt/format.h>

#include "model/selection.h"
#include <cmath>
#include <set>

namespace clscope {
namespace {

/// The chance that a whole comparison of equal things raises an alarm.
constexpr double falseAlarmRisk = 0.02;

/// One curve on one side, in each run that has it.
using Repeats = std::vector<std::pair<RunPtr, const Series*>>;

/// A mean of the logarithm of time per unit of work.
struct Level {
    double mean = 0;
    double spread = 0; ///< the variance of one observation
    double count = 0;
    double freedom = 0;
};

/// Each run is an observation if there are three. Otherwise each pass is, and drift between runs is allowed for apart.
Level levelAt(const Repeats& repeats, X x)
{
    Samples runs;
    Samples passes;
    for (const auto& [run, series] : repeats)
        if (const auto* point = findBy(series->points, &Point::x, x);
            point && point->value && !point->seconds.empty()) {
            const auto logs =
                mapped(point->seconds, [&](const Samples& pass) { return std::log(median(pass) / point->work); });
            append(passes, logs);
            runs.push_back(median(logs));
        }
    const auto& observations = runs.size() >= 3 ? runs : passes;
    if (observations.empty())
        return {};
    const auto count = static_cast<double>(observations.size());
    return {mean(runs), variance(observations), count, count - 1};
}

struct Evidence {
    double slowdown = 0; ///< logarithmic
    double error = 0;
    double freedom = 0;
    double drift = 0; ///< the variance that the machine's changing state adds

    double margin(double risk) const { return studentT(freedom, risk) * std::sqrt(error + drift); }
};

const Point* failureAt(const Repeats& repeats, X x, bool inAll)
{
    const Point* failure = nullptr;
    for (const auto& [run, series] : repeats)
        if (const auto* point = findBy(series->points, &Point::x, x); point && point->status == Status::Failed)
            failure = point;
        else if (inAll)
            return nullptr;
    return failure;
}

bool passesAt(const Repeats& repeats, X x)
{
    return !failureAt(repeats, x, false) && std::ranges::any_of(repeats, [&](const auto& repeat) {
        const auto* point = findBy(repeat.second->points, &Point::x, x);
        return point && point->status == Status::Ok;
    });
}

struct Weighed {
    CurveChange curve;
    std::vector<std::optional<Evidence>> evidence; ///< by point
    bool interleaved = false;
};

Weighed weigh(const Repeats& base, const Repeats& current)
{
    const auto& [run, series] = current.front();
    Weighed weighed{{run, series, devicesLabel(*base.front().first, base.front().second->devices),
                     devicesLabel(*run, series->devices)}};
    weighed.interleaved = base.front().first == run;
    std::set<X> xs;
    for (const auto& [baseRun, baseSeries] : base)
        for (const auto& point : baseSeries->points)
            xs.insert(point.x);
    double pooled = 0;
    double pooledFreedom = 0;
    for (const auto x : xs)
        for (const auto& level : {levelAt(base, x), levelAt(current, x)}) {
            pooled += level.spread * level.freedom;
            pooledFreedom += level.freedom;
        }
    for (const auto x : xs) {
        const auto before = levelAt(base, x);
        const auto after = levelAt(current, x);
        const auto* failure = failureAt(current, x, false);
        PointChange point{.x = x};
        std::optional<Evidence> evidence;
        if (passesAt(base, x) &&
            (failure || (series->status == Status::Failed && !findBy(series->points, &Point::x, x) &&
                         !findBy(series->points, &Point::status, Status::Ok)))) {
            point = {.x = x, .change = Change::Broken, .reason = failure ? failure->reason : series->reason};
        } else if (passesAt(current, x) && failureAt(base, x, true)) {
            point.change = Change::Mended;
        } else if (before.count > 0 && after.count > 0) {
            point.base = valueOf(series->unit, 1, std::exp(before.mean));
            point.current = valueOf(series->unit, 1, std::exp(after.mean));
            point.ratio = std::exp(before.mean - after.mean);
            // A few passes say little about their own spread, so a point borrows from the rest of its curve.
            if (const double own = before.freedom + after.freedom; before.count >= 3 && after.count >= 3) {
                const double borrowed = std::min(pooledFreedom - own, 2 * own);
                const double spread = (before.spread * before.freedom + after.spread * after.freedom +
                                       pooled / pooledFreedom * borrowed) /
                                      (own + borrowed);
                evidence = {after.mean - before.mean, spread * (1 / before.count + 1 / after.count), own + borrowed};
                // Passes seconds apart understate how far runs minutes apart can lie. What wavers within a run drifts
                // between runs.
                evidence->drift = weighed.interleaved || (base.size() >= 3 && current.size() >= 3)
                                      ? 0
                                      : 2 * std::max(spread, pooled / pooledFreedom);
            }
        } else if (passesAt(base, x) && passesAt(current, x) && before.count == after.count) {
            point.change = Change::Same; // a check, or a no-op
        } else {
            continue;
        }
        weighed.curve.points.push_back(point);
        weighed.evidence.push_back(evidence);
    }
    return weighed;
}

/// `pointRisk` and `curveRisk` are the shares of the false-alarm risk for one point and for one curve.
CurveChange judge(Weighed weighed, double threshold, double pointRisk, double curveRisk)
{
    auto& curve = weighed.curve;
    const double slower = -std::log1p(-threshold);
    const double faster = std::log1p(threshold);
    std::map<Change, std::size_t> counts;
    std::vector<Evidence> all;
    bool surelySlower = false;
    bool surelyFaster = false;
    for (std::size_t i = 0; i < curve.points.size(); ++i) {
        auto& point = curve.points[i];
        if (const auto& evidence = weighed.evidence[i]) {
            const double change = evidence->slowdown;
            const double margin = evidence->margin(0.05);
            point.interval = {std::exp(-change - margin), std::exp(-change + margin)};
            point.change = change > slower && change > margin                     ? Change::Slower
                           : -change > faster && -change > margin                 ? Change::Faster
                           : change + margin < slower && margin - change < faster ? Change::Same
                                                                                  : Change::Unclear;
            // One point alone must clear the threshold with all of its widened interval.
            surelySlower |= change - evidence->margin(pointRisk) > slower;
            surelyFaster |= -change - evidence->margin(pointRisk) > faster;
            all.push_back(*evidence);
        }
        ++counts[point.change];
    }
    bool surelySame = all.empty() && counts[Change::Unclear] == 0;
    if (!all.empty()) {
        // The points of a curve share their passes, so together they are no more precise than a typical one.
        const auto typical = [&](double Evidence::* member) { return median(mapped(all, member)); };
        const Evidence whole{typical(&Evidence::slowdown), typical(&Evidence::error), typical(&Evidence::freedom),
                             typical(&Evidence::drift)};
        curve.ratio = std::exp(-whole.slowdown);
        surelySlower |= whole.slowdown > slower && whole.slowdown - whole.margin(curveRisk) > slower / 2;
        surelyFaster |= -whole.slowdown > faster && -whole.slowdown - whole.margin(curveRisk) > faster / 2;
        // A gain at some sizes does not make up for a likely loss at others.
        surelyFaster &= counts[Change::Slower] == 0 && whole.slowdown <= slower;
        surelySame =
            2 * counts[Change::Same] > curve.points.size() && counts[Change::Slower] + counts[Change::Faster] == 0;
    }
    curve.change = counts[Change::Broken]   ? Change::Broken
                   : surelySlower           ? Change::Slower
                   : counts[Change::Mended] ? Change::Mended
                   : surelyFaster           ? Change::Faster
                   : surelySame             ? Change::Same
                                            : Change::Unclear;
    return curve;
}

std::string settingsOf(const Series& series)
{
    return join(
        mapped(series.parameters, [](const auto& entry) { return fmt::format("{}={}", entry.first, entry.second); }));
}

void listDifferences(Table& table, const Repeats& base, const Repeats& current)
{
    const auto differ = [&](const std::string& what, auto of) {
        const std::string before = of(*base.front().first, *base.front().second);
        const std::string after = of(*current.front().first, *current.front().second);
        if (before != after)
            addOnce(table.rows, {what, before, after});
    };
    const auto& id = current.front().second->experiment;
    differ("Device", [](const Run& run, const Series& one) { return run.deviceOf(one).name; });
    differ("Driver", [](const Run& run, const Series& one) { return run.deviceOf(one).driver; });
    differ("Library", [](const Run& run, const Series& one) { return run.deviceOf(one).address.library; });
    differ("Host", [](const Run& run, const Series&) { return run.host.name; });
    differ("System", [](const Run& run, const Series&) { return run.host.system; });
    differ("Preset", [](const Run& run, const Series&) { return presetInfo(run.plan.preset).name; });
    differ("CLScope", [](const Run& run, const Series&) { return run.tool.version; });
    differ("Settings of " + id, [](const Run&, const Series& one) { return settingsOf(one); });
    differ("Method of " + id, [](const Run&, const Series& one) { return std::to_string(one.method); });
    const auto kernelOf = [](const Run& run, const Series& one) {
        const auto* kernel =
            findBy(run.plan.kernels, [&](const KernelSetup& setup) { return madeFrom(one, setup); }, true);
        return kernel ? *kernel : KernelSetup();
    };
    differ("Set-up of " + id,
           [&](const Run& run, const Series& one) { return join(kernelArguments(kernelOf(run, one)), " "); });
    differ("Source of " + id, [&](const Run& run, const Series& one) {
        const auto source = kernelOf(run, one).source;
        return fmt::format("{} bytes, fingerprint {:06x}", source.size(), std::hash<std::string>()(source) & 0xffffff);
    });
    differ("Clock of " + id, [](const Run&, const Series& one) { return one.clock; });
}

} // namespace

const char* nameOf(Change change)
{
    return std::array{"same", "faster", "slower", "unclear", "broken", "mended"}[static_cast<std::size_t>(change)];
}

std::size_t Comparison::regressions() const
{
    return static_cast<std::size_t>(std::ranges::count_if(curves, [](const CurveChange& curve) {
        return curve.change == Change::Slower || curve.change == Change::Broken;
    }));
}

Comparison compareRuns(const Runs& base, const Runs& current, const CompareOptions& options)
{
    const auto pairs = base.empty() ? pairWithin(current, options.pairs) : pairDevices(base, current, options.pairs);
    Comparison comparison{options.thresholdPercent};

    // A curve is known by its experiment, its variant and the pairs that its devices belong to.
    std::vector<std::string> order;
    std::map<std::string, std::array<Repeats, 2>> sides;
    for (const bool isNew : {false, true})
        for (const auto& run : isNew || base.empty() ? current : base)
            for (const auto& series : run->series) {
                auto key = series.experiment + "/" + series.variant;
                bool paired = true;
                for (const auto& id : series.devices) {
                    const auto* pair = findBy(
                        pairs, [&](const auto& one) { return identityOf(isNew ? one.second : one.first); },
                        identityOf(*findBy(run->devices, &Device::id, id)));
                    paired &= pair != nullptr;
                    key += pair ? fmt::format(" {}", pair - pairs.data()) : fmt::format(" {} {}", isNew, id);
                }
                if ((series.status == Status::Ok || series.status == Status::Failed) && (paired || !base.empty())) {
                    if (!sides.contains(key))
                        order.push_back(key);
                    sides[key][isNew].emplace_back(run, &series);
                }
            }

    std::vector<Weighed> weighed;
    std::size_t points = 0;
    for (const auto& key : order) {
        const auto& [before, after] = sides[key];
        const auto& [run, series] = (after.empty() ? before : after).front();
        const auto leaveOut = [&, run = run, series = series](const char* why) {
            comparison.unmatched.push_back(fmt::format("{}/{} on {}: {}", series->experiment, series->variant,
                                                       devicesLabel(*run, series->devices), why));
        };
        if (before.empty() || after.empty()) {
            leaveOut(before.empty() ? "measured only in the new results" : "measured only in the base");
            continue;
        }
        listDifferences(comparison.differences, before, after);
        const auto& old = *before.front().second;
        if (old.method != series->method || old.unit != series->unit || old.parameters != series->parameters)
            leaveOut("measured with other settings or by another method");
        else if (auto one = weigh(before, after); one.curve.points.empty())
            leaveOut("no point is on both sides");
        else
            points += weighed.emplace_back(std::move(one)).curve.points.size();
    }

    Plan next;
    for (const auto& one : weighed) {
        const auto& curve = comparison.curves.emplace_back(judge(one, options.thresholdPercent / 100,
                                                                 falseAlarmRisk / static_cast<double>(points),
                                                                 falseAlarmRisk / static_cast<double>(weighed.size())));
        if (curve.change != Change::Unclear)
            continue;
        const auto selectors = next.selectors;
        next = curve.run->plan;
        next.selectors = selectors;
        addOnce(next.selectors, curve.series->experiment);
        next.preset = next.preset == Preset::Quick ? Preset::Standard : Preset::Thorough;
        std::erase_if(next.settings, [&](const std::string& setting) {
            return setting.find(':') != std::string::npos && !contains(next.selectors, split(setting, ':').front());
        });
    }
    if (!next.selectors.empty())
        comparison.nextStep = commandLine(next);
    return comparison;
}

} // namespace clscope
