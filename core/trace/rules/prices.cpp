#include "trace/rules/prices.h"

#include "analysis/routes.h"
#include "experiments/roles/roles.h"
#include "model/sizes.h"

namespace clscope::trace {
namespace {

/// Below this a transfer's time no longer falls, and above the other it is in proportion to its size.
constexpr Bytes flatBelow = 4 * KiB;
constexpr Bytes linearAbove = 16 * MiB;
constexpr Bytes largestMeasured = 64 * MiB;
constexpr std::size_t mostSizesMeasured = 6;

struct CurveName {
    const char* role;
    const char* variant;
};

CurveName curveName(Price price)
{
    switch (price) {
    case Price::PagedUpload: return {role::upload, "paged-direct"};
    case Price::PinnedUpload: return {role::upload, "pinned-direct"};
    case Price::PagedReading:
    case Price::PagedDownload: return {role::download, "paged-direct"};
    case Price::PinnedReading:
    case Price::PinnedDownload: return {role::download, "pinned-direct"};
    case Price::Duplex: return {role::duplex, "pinned-direct"};
    case Price::NewBuffer: return {role::setup, "device-buffer"};
    case Price::FurtherPage:
    case Price::Pinning: return {role::setup, "pin"};
    case Price::FirstTouch: return {role::setup, "first-touch"};
    case Price::RoundTrip: return {role::launch, "round-trip"};
    case Price::BackToBack: return {role::launch, "back-to-back"};
    case Price::EventCost:
    case Price::ProfilingCost:
    case Price::Cadence:
    case Price::TransferCall:
    case Price::KernelGap:
    case Price::TimedRoundTrip:
    case Price::EmptyEvent: return {role::launch, "queued-to-start"};
    case Price::BinaryBuild: return {role::build, "binary"};
    case Price::SerialFrame: return {role::stream, "serial"};
    case Price::OverlappedFrame: break;
    }
    return {role::stream, "double-buffered"};
}

/// By id and not by the run's own roles, which older results lack.
const Series* seriesIn(const Prices::Source& source, Price price)
{
    const auto [role, variant] = curveName(price);
    const auto experiment = firstInRole(role);
    for (const auto& series : source.run->series) {
        const bool batched = series.parameters.contains("depth") && series.parameters.at("depth") > 1;
        if (series.experiment == experiment && series.variant == variant &&
            series.devices == Strings{source.deviceId} && series.status == Status::Ok && !series.points.empty() &&
            !batched)
            return &series;
    }
    return nullptr;
}

Amount amountOf(const Expectation& time)
{
    const auto interval = time.interval.value_or(Interval{time.seconds, time.seconds});
    return {time.seconds, std::min(interval.low, time.seconds), std::max(interval.high, time.seconds)};
}

/// At the rate of the nearest size; 0 if that has none.
double readingAt(const Series& series, Bytes size)
{
    const auto scaleOf = [&](const Point& point) {
        return static_cast<double>(size) / static_cast<double>(point.x.value_or(1));
    };
    const auto& nearest = *std::ranges::min_element(
        series.points, {}, [&](const Point& point) { return std::abs(std::log(scaleOf(point))); });
    const auto metric = nearest.metrics.find(firstReadingMetric);
    return metric != nearest.metrics.end() ? metric->second * scaleOf(nearest) : 0;
}

double furtherPageIn(const Series& series)
{
    Samples seconds;
    for (const auto& point : series.points)
        if (const auto metric = point.metrics.find(furtherPageMetric); metric != point.metrics.end())
            seconds.push_back(metric->second);
    return seconds.empty() ? 0 : median(seconds);
}

std::optional<Amount> amountAt(const Series& series, Price price, Bytes size)
{
    const auto& first = series.points.front();
    if (price == Price::PagedReading || price == Price::PinnedReading)
        return Amount{readingAt(series, size)};
    if (price == Price::FurtherPage)
        return Amount{furtherPageIn(series)};
    if (price >= Price::ProfilingCost && price <= Price::TransferCall) {
        // Older results lack these, and are not measured again for that.
        const auto metric = first.metrics.find(price == Price::Cadence        ? cadenceMetric
                                               : price == Price::TransferCall ? transferCallMetric
                                                                              : profilingCostMetric);
        return Amount{metric != first.metrics.end() ? metric->second : 0};
    }
    if (price >= Price::EmptyEvent && price <= Price::KernelGap) {
        const auto metric = first.metrics.find(price == Price::EmptyEvent  ? emptyEventMetric
                                               : price == Price::EventCost ? eventCostMetric
                                               : price == Price::KernelGap ? kernelGapMetric
                                                                           : "host_seconds");
        return metric != first.metrics.end() ? std::optional(Amount{metric->second}) : std::nullopt;
    }
    if (!first.x) {
        if (!first.value)
            return {};
        const auto seconds = [&](double value) { return secondsOf(series.unit, 1, value); };
        return amountOf({seconds(*first.value), Interval{seconds(first.low.value_or(*first.value)),
                                                         seconds(first.high.value_or(*first.value))}});
    }
    const Bytes last = series.points.back().x.value_or(0);
    // Page faults are in proportion from the start, until huge pages come to serve most of a block.
    const bool isLinear = last >= linearAbove || (price == Price::FirstTouch && last >= MiB && size <= linearAbove);
    const Bytes measured = size < *first.x && *first.x <= flatBelow ? *first.x : size > last && isLinear ? last : size;
    const auto time = expectAt(series, measured);
    return time ? std::optional(amountOf(*time) *
                                std::max(1.0, static_cast<double>(size) / static_cast<double>(measured)))
                : std::nullopt;
}

} // namespace

Price transferPrice(Direction direction, bool pinned)
{
    if (direction == Direction::Upload)
        return pinned ? Price::PinnedUpload : Price::PagedUpload;
    return pinned ? Price::PinnedDownload : Price::PagedDownload;
}

std::optional<Amount> Prices::of(Price price, Bytes size)
{
    const auto [asked, isNew] = m_asked.try_emplace({price, size});
    for (std::size_t i = 0; isNew && !asked->second && i < m_sources.size(); ++i)
        if (const auto* series = seriesIn(m_sources[i], price);
            series && (asked->second = amountAt(*series, price, size)))
            m_used.insert(i);
    return asked->second;
}

std::pair<RunPtr, const Series*> Prices::curveOf(Price price, Bytes size) const
{
    const auto reaches = [&](const Series* series) {
        return series->points.back().x >= std::min(size, largestMeasured);
    };
    std::pair<RunPtr, const Series*> best;
    for (const auto& source : m_sources)
        if (const auto* series = seriesIn(source, price);
            series && (!best.second || std::pair(reaches(series), series->points.size()) >
                                           std::pair(reaches(best.second), 2 * best.second->points.size())))
            best = {source.run, series};
    return best;
}

std::vector<const Prices::Source*> Prices::used() const
{
    return mapped(m_used, [&](std::size_t index) { return &m_sources[index]; });
}

bool Prices::lacksAny() const
{
    return std::ranges::any_of(m_asked, [](const auto& entry) { return !entry.second; });
}

Plan Prices::planForLacking() const
{
    Plan plan;
    std::set<Bytes> sizes;
    for (const auto& [question, answer] : m_asked)
        if (const auto [price, size] = question; !answer) {
            addOnce(plan.selectors, firstInRole(curveName(price).role) + "/" + curveName(price).variant);
            if (size > 0)
                sizes.insert(std::clamp(size, flatBelow, largestMeasured));
        }
    plan.sizes.assign(sizes.begin(), sizes.end());
    if (sizes.size() > mostSizesMeasured) {
        plan.sizes = geometric(*sizes.begin(), *sizes.rbegin(), 4);
        addOnce(plan.sizes, *sizes.rbegin());
    }
    return plan;
}

bool isNamed(std::string_view name, const TracedDevice& traced)
{
    return trimmed(name) == traced.name || name.ends_with(" (" + traced.name + ")");
}

const Device* matchingDevice(const std::vector<Device>& devices, const TracedDevice& traced)
{
    const Device* found = nullptr;
    for (const auto& device : devices)
        if (isNamed(device.name, traced) && !device.address.parts &&
            (!found || (device.driver == traced.driver && found->driver != traced.driver)))
            found = &device;
    return found;
}

bool hasPrices(const Catalogue& catalogue)
{
    for (int price = 0; price <= static_cast<int>(Price::OverlappedFrame); ++price)
        if (findBy(catalogue, &ExperimentInfo::id, firstInRole(curveName(static_cast<Price>(price)).role)))
            return true;
    return false;
}

void addCurves(Pricing& pricing, const Trace& trace, const RunPtr& run, bool named)
{
    pricing.resize(trace.devices.size());
    for (std::size_t i = 0; i < pricing.size(); ++i)
        if (const auto* device = matchingDevice(run->devices, trace.devices[i]))
            pricing[i].add({run, device->id});
        else if (named && !run->devices.empty())
            pricing[i].add({run, run->devices.front().id});
}

} // namespace clscope::trace
