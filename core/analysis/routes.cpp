#include "analysis/routes.h"

#include <charconv>
#include <cmath>
#include <set>

namespace clscope {
namespace {

constexpr double tieMargin = 1.03;

/// A sample may hold several transfers or frames.
std::optional<Expectation> timeOfOne(const Series& series, const Point& point)
{
    if (!point.value)
        return {};
    const auto depth = series.parameters.find("depth");
    const double work =
        series.unit == "GB/s" ? point.work / (depth == series.parameters.end() ? 1 : std::max(1.0, depth->second)) : 1;
    const auto seconds = [&](double value) { return secondsOf(series.unit, work, value); };
    Expectation expectation{.seconds = seconds(*point.value), .measured = true};
    if (const auto range = readingAt(series, point)->interval)
        expectation.interval = {std::min(seconds(range->low), seconds(range->high)),
                                std::max(seconds(range->low), seconds(range->high))};
    return expectation;
}

} // namespace

std::optional<RouteFit> fitRoute(const Series& series)
{
    std::vector<const Point*> points;
    for (const auto& point : series.points)
        if (point.value && point.x)
            points.push_back(&point);
    if (points.size() < 3)
        return {};
    RouteFit fit{.peak = *(*std::ranges::max_element(points, {}, &Point::value))->value};
    const auto& first = *points.front();
    if (*first.value >= fit.peak / 2)
        return fit;
    fit.fixedSeconds = timeOfOne(series, first)->seconds * (1 - *first.value / fit.peak);
    const auto above = std::ranges::find_if(points, [&](const Point* point) { return *point->value >= fit.peak / 2; });
    // Time is linear in size between two points, so the reciprocal of the rate is linear in that of the size.
    const auto& low = **(above - 1);
    const auto& high = **above;
    const double share = (2 / fit.peak - 1 / *low.value) / (1 / *high.value - 1 / *low.value);
    fit.halfPeakSize =
        static_cast<Bytes>(1 / std::lerp(1 / static_cast<double>(*low.x), 1 / static_cast<double>(*high.x), share));
    return fit;
}

std::optional<Expectation> expectAt(const Series& series, Bytes size)
{
    const auto above = std::ranges::lower_bound(series.points, X(size), {}, &Point::x);
    if (above == series.points.end())
        return {};
    const auto high = timeOfOne(series, *above);
    if (above->x == size)
        return high;
    const auto low = above == series.points.begin() || !(above - 1)->x ? std::nullopt : timeOfOne(series, *(above - 1));
    if (!low || !high)
        return {};
    const double share = static_cast<double>(size - *(above - 1)->x) / static_cast<double>(*above->x - *(above - 1)->x);
    Expectation between{.seconds = std::lerp(low->seconds, high->seconds, share)};
    if (low->interval && high->interval)
        between.interval = {std::lerp(low->interval->low, high->interval->low, share),
                            std::lerp(low->interval->high, high->interval->high, share)};
    return between;
}

bool tied(const Expectation& a, const Expectation& b)
{
    const auto reaches = [](const Expectation& one, double seconds) {
        return one.interval && one.interval->low <= seconds && seconds <= one.interval->high;
    };
    return std::max(a.seconds, b.seconds) <= tieMargin * std::min(a.seconds, b.seconds) ||
           (reaches(a, b.seconds) && reaches(b, a.seconds));
}

bool isARace(const ExperimentInfo& experiment)
{
    return contains(Strings{role::upload, role::download, role::endToEnd}, experiment.role) ||
           (experiment.headline == Headline::Last && !isUsersOwn(experiment));
}

bool isContender(const Series& series)
{
    return !isUnreliable(series) && !hasNote(series.notes, note::hostResident);
}

std::vector<const Series*> contendersAmong(std::vector<const Series*> series)
{
    std::erase_if(series, [](const Series* one) { return !isContender(*one); });
    return series;
}

std::vector<Lead> leadsAmong(const std::vector<const Series*>& series)
{
    std::set<std::uint64_t> sizes;
    for (const auto* one : series)
        for (const auto& point : one->points)
            if (point.x && point.value)
                sizes.insert(*point.x);
    std::vector<Lead> leads;
    for (const auto size : sizes) {
        std::vector<std::pair<const Series*, Expectation>> field;
        for (const auto* one : series)
            if (const auto expectation = expectAt(*one, size))
                field.emplace_back(one, *expectation);
        if (field.size() < 2)
            continue;
        const auto best = std::ranges::min(field, {}, [](const auto& entry) { return entry.second.seconds; }).second;
        std::vector<const Series*> winners;
        for (const auto& [one, expectation] : field)
            if (tied(best, expectation))
                winners.push_back(one);
        // A lead goes on for as long as some route has been among the winners all along.
        auto lasting = leads.empty() ? std::vector<const Series*>() : leads.back().winners;
        std::erase_if(lasting, [&](const Series* one) { return !contains(winners, one); });
        if (lasting.empty())
            leads.push_back({size, size, winners});
        else
            leads.back() = {leads.back().from, size, lasting, leads.back().sizes + 1, leads.back().ties};
        leads.back().ties += winners.size() > 1;
    }
    return leads;
}

std::vector<CacheLevel> cacheLevels(const Series& latency)
{
    std::vector<std::vector<const Point*>> plateaus;
    for (const auto& point : latency.points) {
        if (!point.value || !point.x)
            continue;
        if (plateaus.empty() || *point.value > 1.35 * *plateaus.back().front()->value)
            plateaus.emplace_back();
        plateaus.back().push_back(&point);
    }
    std::vector<CacheLevel> levels;
    for (const auto& plateau : plateaus) {
        // A lone point is on a slope between two levels, unless it is past all caches.
        const bool isMemory = !hasNote(plateau.back()->notes, note::cached);
        const auto values = mapped(plateau, [](const Point* point) { return *point->value; });
        if (isMemory || *plateau.back()->x >= 2 * *plateau.front()->x)
            levels.push_back(
                {*plateau.back()->x, median(values), isMemory, {std::ranges::min(values), std::ranges::max(values)}});
    }
    return levels;
}

std::optional<double> linkLimit(const Device& device, bool atMost)
{
    const auto speed = device.properties.text(atMost ? "PCIE_MAX_LINK_SPEED" : "PCIE_LINK_SPEED");
    const auto lanes = device.properties.number(atMost ? "PCIE_MAX_LINK_WIDTH" : "PCIE_LINK_WIDTH");
    double transfers = 0;
    std::from_chars(speed.data(), speed.data() + speed.size(), transfers);
    if (!(transfers > 0 && transfers < 1e4) || lanes == 0)
        return {};
    const double coding = transfers < 8 ? 8.0 / 10 : transfers < 64 ? 128.0 / 130 : 242.0 / 256;
    return transfers * coding * static_cast<double>(lanes) / 8;
}

} // namespace clscope
