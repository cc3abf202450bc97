#include "analysis/comparison.h"

#include "analysis/pairing.h"

#include "analysis/curve_evidence.h"
#include "analysis/pooled_evidence.h"
#include "display/labels.h"
#include "model/formatted.h"
#include "model/selection.h"

#include <set>

namespace clscope {
namespace {

/// The chance that single points of equal things raise an alarm, in a whole comparison.
constexpr double falseAlarmRisk = 0.01;

std::string settingsOf(const Series& series)
{
    return join(
        mapped(series.parameters, [](const auto& entry) { return formatted("{}={}", entry.first, entry.second); }));
}

void listDifferences(Comparison& comparison, const Repeats& base, const Repeats& current)
{
    const auto differ = [&](const std::string& what, auto of) {
        const std::string before = of(*base.front().first, *base.front().second);
        const std::string after = of(*current.front().first, *current.front().second);
        if (before != after)
            addOnce(comparison.differences.rows, {what, before, after});
        return before != after;
    };
    const auto& id = current.front().second->experiment;
    comparison.devicesDiffer |=
        differ("Device", [](const Run& run, const Series& one) { return run.deviceOf(one).name; });
    comparison.driversDiffer |=
        differ("Driver", [](const Run& run, const Series& one) { return run.deviceOf(one).driver; });
    differ("Library", [](const Run& run, const Series& one) { return run.deviceOf(one).address.library; });
    differ("Host", [](const Run& run, const Series&) { return run.host.name; });
    differ("System", [](const Run& run, const Series&) { return run.host.system; });
    differ("Preset", [](const Run& run, const Series&) { return presetInfo(run.plan.preset).name; });
    comparison.sizesDiffer |= differ("Sizes", [](const Run& run, const Series&) {
        return run.plan.sizes.empty() ? "the preset's"
                                      : join(mapped(run.plan.sizes, [](Bytes size) { return formatBytes(size); }));
    });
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
        return formatted("{} bytes, fingerprint {:06x}", source.size(), std::hash<std::string>()(source) & 0xffffff);
    });
    differ("Clock of " + id, [](const Run&, const Series& one) { return one.clock; });
}

struct Sides {
    Repeats base;
    Repeats current;
};

/// A curve is known by its experiment, its variant and the pairs that its devices belong to.
struct CurveKey {
    std::string text;
    bool paired = true;
};

CurveKey keyOf(const Run& run, const Series& series, const DevicePairs& pairs, bool isNew)
{
    CurveKey key{selectorOf(series)};
    const auto identityOnThisSide = [&](const auto& pair) { return identityOf(isNew ? pair.second : pair.first); };
    for (const auto& id : series.devices) {
        const auto* pair = findBy(pairs, identityOnThisSide, identityOf(*findBy(run.devices, &Device::id, id)));
        key.paired &= pair != nullptr;
        key.text += pair ? formatted(" {}", pair - pairs.data()) : formatted(" {} {}", isNew, id);
    }
    return key;
}

/// In the order in which the curves first appear. With no base, both sides come from the new runs.
std::vector<Sides> matchCurves(const Runs& base, const Runs& current, const DevicePairs& pairs)
{
    std::vector<Sides> curves;
    std::map<std::string, std::size_t> places;
    for (const bool isNew : {false, true})
        for (const auto& run : isNew || base.empty() ? current : base)
            for (const auto& series : run->series) {
                const auto key = keyOf(*run, series, pairs, isNew);
                const bool measured = series.status == Status::Ok || series.status == Status::Failed;
                if (!measured || hasNote(series.notes, note::borrowed) || (base.empty() && !key.paired))
                    continue;
                const auto place = places.emplace(key.text, places.size()).first->second;
                curves.resize(places.size());
                (isNew ? curves[place].current : curves[place].base).emplace_back(run, &series);
            }
    return curves;
}

std::string rangeOf(const Run& run, const Series& series)
{
    const auto place = [&](const Point& point) { return formatX(run.experimentOf(series).axis, point.x.value_or(0)); };
    return series.points.empty()       ? "none"
           : series.points.size() == 1 ? place(series.points.front())
                                       : place(series.points.front()) + " to " + place(series.points.back());
}

/// Two cards may have had one address. A side keeps the other side's model if it has that, or else its first.
void keepOneModel(Repeats& side, const Repeats& other, const char* name, Comparison& comparison)
{
    const auto deviceOf = [](const auto& repeat) -> const Device& { return repeat.first->deviceOf(*repeat.second); };
    const auto isShared = [&](const auto& repeat) { return isSameModel(deviceOf(repeat), deviceOf(other.front())); };
    const auto* shared = findBy(side, isShared, true);
    const auto& kept = deviceOf(shared ? *shared : side.front());
    std::erase_if(side, [&](const auto& repeat) {
        const auto& device = deviceOf(repeat);
        if (!isSameModel(device, kept))
            addOnce(comparison.mixtures,
                    formatted("The {} also has runs of {}, which are left out.", name, oneLine(device.name)));
        else if (device.driver != kept.driver)
            addOnce(comparison.mixtures, formatted("The {} mixes drivers {} and {}, whose difference counts as noise.",
                                                   name, oneLine(kept.driver), oneLine(device.driver)));
        return !isSameModel(device, kept);
    });
}

/// Nothing if the sides cannot be compared, and then the comparison says why; as do `reasons`, if it is on both.
std::optional<Weighed> weighIfAlike(Sides& sides, Comparison& comparison, Strings& reasons)
{
    const auto [run, series] = (sides.current.empty() ? sides.base : sides.current).front();
    const auto name =
        formatted("{}/{} on {}", series->experiment, series->variant, devicesLabel(*run, series->devices));
    const bool onBoth = !sides.base.empty() && !sides.current.empty();
    const auto leaveOut = [&](const std::string& why) {
        if (onBoth)
            reasons.push_back(replaced(why, "not comparable: ", ""));
        comparison.unmatched.push_back(name + ": " + why);
        return std::nullopt;
    };
    if (!onBoth)
        return leaveOut(sides.base.empty() ? "measured only in the new results" : "measured only in the base");
    keepOneModel(sides.base, sides.current, "base", comparison);
    keepOneModel(sides.current, sides.base, "new side", comparison);
    listDifferences(comparison, sides.base, sides.current);
    const auto& was = *sides.base.front().second;
    for (auto* side : {&sides.base, &sides.current})
        std::erase_if(*side, [like = sides.current.front().second](const auto& repeat) {
            const auto& one = *repeat.second;
            // A curve that failed has timed nothing, and must not escape as being of another clock.
            const bool timed = one.status == Status::Ok && like->status == Status::Ok;
            return one.method != like->method || one.parameters != like->parameters ||
                   (timed && (one.unit != like->unit || one.clock != like->clock));
        });
    if (sides.base.empty())
        return leaveOut(was.clock != series->clock
                            ? "not comparable: one side was timed by events, and the other on the host"
                        : was.parameters != series->parameters ? "not comparable: measured with other settings"
                                                               : "not comparable: measured by another method");
    auto weighed = weigh(sides.base, sides.current);
    if (weighed.curve.points.empty())
        return leaveOut(formatted("no point is on both sides, for the sizes differ (base {}, new {})",
                                  rangeOf(*sides.base.front().first, *sides.base.front().second),
                                  rangeOf(*run, *series)));
    return weighed;
}

/// The reason that most curves were left out for. A curve's lack of a partner follows from any other.
std::string mismatchOf(const DevicePairs& pairs, const Strings& reasons)
{
    if (pairs.empty())
        return "no device of one side matches one of the other. Name a pair (option --pair BASE=NEW)";
    if (reasons.empty())
        return "the two sides have no experiment in common";
    return std::ranges::max(reasons, {}, [&](const std::string& one) { return std::ranges::count(reasons, one); });
}

} // namespace

Plan planToSettle(const Comparison& comparison)
{
    Plan next;
    Strings experiments;
    Strings selectors;
    std::set<std::vector<Bytes>> sizes; // that both sides of a curve have
    for (const auto& curve : comparison.curves)
        if (curve.change == Change::Unclear) {
            next = curve.run->plan;
            if (curve.run->experimentOf(*curve.series).axis == Axis::Size)
                sizes.insert(mapped(curve.points, [](const PointChange& point) { return point.x.value_or(0); }));
            const auto& id = curve.series->experiment;
            const bool allOfIt = std::ranges::all_of(comparison.curves, [&](const CurveChange& other) {
                return other.series->experiment != id || other.change == Change::Unclear;
            });
            addOnce(experiments, id);
            addOnce(selectors, allOfIt || !next.kernels.empty() ? id : selectorOf(*curve.series));
        }
    next.selectors = selectors;
    // The next preset has more sizes, which nothing could be held against. But a plan has one list for all its curves.
    if (sizes.size() == 1 && next.kernels.empty())
        next.sizes = *sizes.begin();
    next.preset = next.preset == Preset::Quick ? Preset::Standard : Preset::Thorough;
    // A setting for an experiment that is not run would be refused.
    std::erase_if(next.settings, [&](const std::string& setting) {
        return setting.find(':') != std::string::npos && !contains(experiments, split(setting, ':').front());
    });
    return next;
}

Comparison compareRuns(const Runs& base, const Runs& current, const CompareOptions& options)
{
    const auto pairs = base.empty() ? pairWithin(current, options.pairs) : pairDevices(base, current, options.pairs);
    Comparison comparison{options.thresholdPercent};
    std::vector<Weighed> weighed;
    double points = 0;
    std::vector<std::optional<Shift>> shifts;
    Strings reasons;
    auto history = options.history;
    std::erase_if(history, [&](const RunPtr& run) {
        const auto idOf = [](const RunPtr& one) { return one->id; };
        return findBy(base, idOf, run->id) || findBy(current, idOf, run->id);
    });
    for (auto& sides : matchCurves(base, current, pairs))
        if (auto one = weighIfAlike(sides, comparison, reasons)) {
            points += static_cast<double>(one->curve.points.size());
            weighed.push_back(std::move(*one));
            shifts.push_back(shiftOf(weighed.back(), history));
            if (shifts.back())
                comparison.earlierRuns = std::max(comparison.earlierRuns, shifts.back()->earlierRuns);
        }
    // The risk is shared out, so that many curves raise no more false alarms than one.
    for (const auto& one : weighed)
        comparison.curves.push_back(judge(one, options.thresholdPercent / 100, falseAlarmRisk / points));
    judgeTogether(comparison, shifts);
    if (const auto next = planToSettle(comparison); !next.selectors.empty())
        comparison.nextStep = commandLine(next);
    if (comparison.curves.empty())
        comparison.mismatch = mismatchOf(pairs, reasons);
    return comparison;
}

const char* nameOf(Change change)
{
    return std::array{"same", "faster", "slower", "unclear", "broken", "mended"}[static_cast<std::size_t>(change)];
}

std::size_t Comparison::untold() const
{
    return unmatched.size() +
           static_cast<std::size_t>(std::ranges::count(curves, Change::Unclear, &CurveChange::change));
}

std::size_t Comparison::regressions() const
{
    return static_cast<std::size_t>(std::ranges::count_if(curves, [](const CurveChange& curve) {
        return curve.change == Change::Slower || curve.change == Change::Broken;
    }));
}

} // namespace clscope
