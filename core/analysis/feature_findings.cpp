#include "analysis/feature_findings.h"

#include "analysis/advice.h"
#include "analysis/findings.h"
#include "model/formatted.h"

namespace clscope {
namespace {

/// One device's reliable curves in one role.
struct Feature {
    Feature(const Run& of, const std::string& id, std::string_view role) : run(of), deviceId(id)
    {
        for (const auto& one : run.series)
            if (one.devices == Strings{id} && run.experimentOf(one).role == role && !isUnreliable(one) &&
                !measured(&one).empty())
                series.push_back(&one);
    }

    static std::vector<const Point*> measured(const Series* one)
    {
        std::vector<const Point*> points;
        for (std::size_t i = 0; one && i < one->points.size(); ++i)
            if (one->points[i].value)
                points.push_back(&one->points[i]);
        return points;
    }

    const Series* with(std::string_view trait) const { return seriesWithTrait(run, series, trait); }
    /// The one of two that is not the baseline.
    const Series* alternative() const
    {
        return series.size() == 2 && with(trait::baseline) ? series[series[0] == with(trait::baseline)] : nullptr;
    }

    const Run& run;
    std::string deviceId;
    std::vector<const Series*> series;
};

/// Beyond both intervals, and by more than a tenth.
bool clearlyAbove(const Point& a, const Point& b)
{
    return *a.value > 1.1 * *b.value && *a.value > b.high.value_or(0) && a.low.value_or(*a.value) > *b.value;
}

std::string onRectangles(const Feature& feature)
{
    Strings sentences;
    for (const auto& [verb, call] :
         {std::pair{"write", "clEnqueueWriteBufferRect"}, {"read", "clEnqueueReadBufferRect"}}) {
        const auto* whole = findBy(feature.series, &Series::variant, verb + std::string("-rect"));
        const auto* packed = findBy(feature.series, &Series::variant, verb + std::string("-packed"));
        if (!whole || !packed)
            continue;
        Strings widths;
        double most = 0;
        for (const auto* rectangle : Feature::measured(*whole))
            if (const auto* byHand = findBy((*packed)->points, &Point::x, rectangle->x);
                byHand && byHand->value && clearlyAbove(*byHand, *rectangle)) {
                widths.push_back(formatBytes(rectangle->x.value_or(0)));
                most = std::max(most, *byHand->value / *rectangle->value);
            }
        sentences.push_back(widths.empty()
                                ? formatted("Packing rows by hand is no faster than {} at any width measured.", call)
                                : formatted("Pack rows of {} by hand: that is up to {:.1f}× as fast as {}.",
                                            sentenceList(widths), most, call));
    }
    return join(sentences, " ");
}

std::string onImages(const Feature& feature)
{
    const auto writes = Feature::measured(feature.with(trait::baseline));
    if (writes.empty())
        return {};
    const auto [slowest, fastest] = std::ranges::minmax(writes, {}, &Point::value);
    const auto [least, most] = std::pair(formatValue(*slowest->value, "GB/s"), formatValue(*fastest->value, "GB/s"));
    auto text = least == most ? formatted("Writing an image gets {}.", most)
                              : formatted("Writing an image gets from {} to {}, by its format.",
                                          formatNumber(*slowest->value), most);
    const auto* buffers =
        seriesWithTrait(feature.run, seriesInRole(feature.run, feature.deviceId, role::upload), trait::pinned);
    if (const auto time = buffers ? expectAt(*buffers, static_cast<Bytes>(slowest->work)) : std::nullopt)
        text += formatted(" A buffer of that size gets {}.",
                          formatValue(valueOf("GB/s", slowest->work, time->seconds), "GB/s"));
    return text;
}

std::string onNodes(const Feature& feature)
{
    const auto points = Feature::measured(feature.with(trait::pinned));
    if (points.size() < 2)
        return {};
    const auto [worst, best] = std::ranges::minmax(points, {}, &Point::value);
    if (!clearlyAbove(*best, *worst) || !best->metrics.contains(nodeMetric))
        return "Uploads are about as fast from every NUMA node.";
    return formatted("Uploads from NUMA node {0:g} are {1:.1f}× as fast as from the worst. Start your program with "
                     "numactl -N {0:g} -m {0:g}.",
                     best->metrics.at(nodeMetric), *best->value / *worst->value);
}

std::string onUsm(const Feature& feature)
{
    auto uploads = feature.series;
    std::erase(uploads, feature.with(trait::readsBack));
    return uploads.size() < 2 ? "" : "Into USM: " + leadsFinding(feature.run, uploads);
}

std::string onHostAtomics(const Feature& feature)
{
    return formatted(
        "A running kernel answers the host's atomic store in {}, which is the floor for one that polls in place of "
        "being launched.",
        formatValue(*Feature::measured(feature.series.front()).front()->value, feature.series.front()->unit));
}

std::string onAtomics(const Feature& feature)
{
    const auto global = Feature::measured(feature.with(trait::baseline));
    const auto local = Feature::measured(feature.alternative());
    if (global.empty() || local.empty() || global.back()->x != local.back()->x)
        return {};
    const auto sharing = formatted("Where {} work-items share a counter, ", global.back()->x.value_or(1));
    return clearlyAbove(*local.back(), *global.back())
               ? sharing + formatted("add up in local memory first: its atomics are {:.1f}× as fast as global ones.",
                                     *local.back()->value / *global.back()->value)
               : sharing + "local atomics are not clearly faster than global ones.";
}

std::string onThrottling(const Feature& feature)
{
    const auto rates =
        mapped(Feature::measured(feature.series.front()), [](const Point* point) { return *point->value; });
    if (rates.size() < 2)
        return {};
    const auto third = std::max<std::ptrdiff_t>(1, std::ssize(rates) / 3);
    const double end = median({rates.end() - third, rates.end()});
    const double loss = 1 - end / rates.front();
    const auto span = formatted("Over {} s of load the rate ", feature.series.front()->points.back().x.value_or(0));
    if (loss < 0.03)
        return span + formatted("holds, at {}.", formatValue(end, "GFLOP/s"));
    const bool staysDown =
        std::all_of(rates.end() - third, rates.end(), [&](double rate) { return rate < 0.97 * rates.front(); });
    return span + formatted("{} by {:.0f}%, to {}{}.", staysDown ? "falls" : "wavers, and ends lower", 100 * loss,
                            formatValue(end, "GFLOP/s"),
                            staysDown ? ": the device throttles, or other work shares it" : "");
}

std::string onReplay(const Feature& feature)
{
    if (!feature.alternative())
        return {};
    const auto& separate = *Feature::measured(feature.with(trait::baseline)).front();
    const auto& replay = *Feature::measured(feature.alternative()).front();
    return clearlyAbove(separate, replay) ? formatted("Replaying a command buffer saves {} on each launch.",
                                                      formatValue(*separate.value - *replay.value, "µs"))
                                          : "Replaying a command buffer is not clearly faster than separate launches.";
}

constexpr std::pair<std::string_view, std::string (*)(const Feature&)> featureRules[]{
    {role::rectangles, onRectangles},
    {role::images, onImages},
    {role::numa, onNodes},
    {role::usm, onUsm},
    {role::hostAtomics, onHostAtomics},
    {role::atomics, onAtomics},
    {role::sustained, onThrottling},
    {role::replay, onReplay}};

} // namespace

std::string featureFinding(const Run& run, const std::string& deviceId, std::string_view role)
{
    for (const auto& [ruled, rule] : featureRules)
        if (ruled == role) {
            const Feature feature(run, deviceId, role);
            return feature.series.empty() ? "" : rule(feature);
        }
    return {};
}

Strings featureFindings(const Run& run, const std::string& deviceId)
{
    return mapped(featureRules, [&](const auto& entry) { return featureFinding(run, deviceId, entry.first); });
}

} // namespace clscope
