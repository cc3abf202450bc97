#include "kernel/explain/rates.h"

#include "experiments/roles/roles.h"

#include <bit>
#include <cmath>

namespace clscope::explain {
namespace {

constexpr Bytes smallestSet = 16 * KiB;
/// Larger working sets are no slower, and take long to measure.
constexpr Bytes largestSet = 256 * MiB;

/// Units of work a second, so that a time's curve is read like a rate's.
double perSecond(const Series& series, const Point& point)
{
    return 1 / secondsOf(series.unit, 1, *point.value);
}

std::optional<double> best(const Series& series)
{
    std::optional<double> found;
    for (const auto& point : series.points)
        found = point.value ? std::max(found, std::optional(perSecond(series, point))) : found;
    return found;
}

/// Straight between its points on logarithmic axes, and level beyond them.
auto at(Bytes x)
{
    return [x](const Series& series) -> std::optional<double> {
        const Point* below = nullptr;
        const Point* above = nullptr;
        for (const auto& point : series.points) {
            below = point.value && point.x <= x ? &point : below;
            above = point.value && point.x >= x && !above ? &point : above;
        }
        if (!below || !above || below == above)
            return below || above ? std::optional(perSecond(series, below ? *below : *above)) : std::nullopt;
        const auto beyond = [&](Bytes other) {
            return std::log(static_cast<double>(other) / static_cast<double>(*below->x));
        };
        return perSecond(series, *below) *
               std::pow(perSecond(series, *above) / perSecond(series, *below), beyond(x) / beyond(*above->x));
    };
}

bool comesNear(const Series& series, Bytes size)
{
    return std::ranges::any_of(series.points, [&](const Point& point) {
        return point.value && 2 * point.x.value_or(0) > size && std::min(*point.x, largestSet) < 2 * size;
    });
}

} // namespace

Rates::Rates(RunPtr example) : m_example{example, example->devices.at(0).id} {}

const Series* Rates::find(const Source& source, const Wanted& wanted)
{
    for (const auto& series : source.run->series)
        if (series.experiment == wanted.experiment && series.variant == wanted.variant &&
            series.devices == Strings{source.deviceId} && wanted.read(series))
            return &series;
    return nullptr;
}

std::optional<double> Rates::measured(const Wanted& wanted, bool nearly) const
{
    for (const auto& source : m_sources)
        if (const auto* series = find(source, wanted);
            series && (!nearly || !wanted.size || comesNear(*series, wanted.size)))
            return wanted.read(*series);
    return {};
}

Rates::Wanted Rates::peakOf(bool memory)
{
    return memory ? Wanted{rate_of::memory, "read", at(largestSet), true, largestSet}
                  : Wanted{rate_of::arithmetic, "fp32", best};
}

double Rates::of(const Wanted& wanted)
{
    if (const auto value = measured(wanted, true))
        return *value;
    const auto isBeyondTheDevice = [&](const Source& source) {
        return std::ranges::any_of(source.run->series, [&](const Series& one) {
            return one.experiment == wanted.experiment && one.variant == wanted.variant &&
                   one.status == Status::Unsupported;
        });
    };
    if (std::ranges::none_of(m_sources, isBeyondTheDevice))
        m_lacking.insert(wanted.experiment + "/" + wanted.variant);
    if (wanted.size)
        m_lackingSizes.insert(wanted.size);
    if (const auto value = measured(wanted, false))
        return *value;
    m_estimated.insert(wanted.experiment);
    const auto peak = peakOf(wanted.followsMemory);
    const auto inExample = [&](const Wanted& one) { return one.read(*find(m_example, one)).value(); };
    return inExample(wanted) * measured(peak, false).value_or(inExample(peak)) / inExample(peak);
}

double Rates::memory(const char* curve, Bytes size)
{
    size = std::clamp(size, smallestSet, largestSet);
    return of({rate_of::memory, curve, at(size), true, std::bit_floor(size + size / 2)});
}

double Rates::scattered(const char* curve, Bytes size)
{
    return of({rate_of::scattering, curve, at(size), size > smallestSet});
}

double Rates::peak(const std::string& type, bool scalar)
{
    return of(scalar ? Wanted{rate_of::arithmetic, type, at(1)} : Wanted{rate_of::arithmetic, type, best}) / 2;
}

double Rates::function(const std::string& curve)
{
    return of({rate_of::functions, curve, best});
}

double Rates::localBytes()
{
    return of({rate_of::localMemory, "read", best});
}

double Rates::pixels()
{
    constexpr double bytesOfAPixel = 16;
    return of({rate_of::images, "read", best, true}) / bytesOfAPixel;
}

double Rates::groupsStarted()
{
    constexpr double bytesOfAnItem = 12;
    return of({rate_of::groups, "vector-add", at(1)}) / bytesOfAnItem;
}

double Rates::latency(Bytes size)
{
    size = std::clamp(size, smallestSet, largestSet);
    // Devices differ little in this, whatever their peaks.
    const Wanted wanted{rate_of::latency, "random", at(size), true, size};
    of(wanted);
    return 1 / measured(wanted, true)
                   .value_or(measured(wanted, false).value_or(wanted.read(*find(m_example, wanted)).value()));
}

double Rates::emptyKernel()
{
    const Wanted wanted{rate_of::launching, "queued-to-start", [](const Series& series) -> std::optional<double> {
                            if (series.points.empty() || !series.points.front().metrics.contains(emptyEventMetric))
                                return {};
                            return series.points.front().metrics.at(emptyEventMetric);
                        }};
    of(wanted);
    return measured(wanted, false).value_or(wanted.read(*find(m_example, wanted)).value());
}

bool Rates::hasPeaks() const
{
    return measured(peakOf(false), false) &&
           (measured(peakOf(true), false) || measured({rate_of::memory, "copy", best}, false));
}

std::optional<Plan> Rates::planForLacking() const
{
    if (m_lacking.empty())
        return {};
    return Plan{.selectors = {m_lacking.begin(), m_lacking.end()},
                .sizes = {m_lackingSizes.begin(), m_lackingSizes.end()}};
}

RunPtr Rates::runWith(const char* role) const
{
    for (const auto& source : m_sources)
        if (source.run->devices.size() == 1 && findBy(source.run->catalogue, &ExperimentInfo::role, role))
            return source.run;
    return nullptr;
}

bool hasRates(const Catalogue& catalogue)
{
    return std::ranges::any_of(catalogue, [](const ExperimentInfo& one) {
        return contains(std::array{"memory", "compute"}, familyOf(one.id)) ||
               contains(std::array{rate_of::launching, rate_of::groups}, one.id);
    });
}

} // namespace clscope::explain
