#include "kernel/explain/costs.h"

#include <cmath>

namespace clscope::explain {
namespace {

/// A size that keeps any GPU's warps full, and starts few enough groups.
constexpr double ampleGroup = 256;
/// The parts of a device work at once, but not perfectly. Their times are added as powers: with cubes, two that are
/// equal take 26% longer than one, and one of half the size adds 4%.
constexpr double overlap = 3;

Occupancy occupancyOf(const Counts& counts, const Architecture& gpu, double units, const Resources& resources)
{
    using enum Occupancy::Reason;
    const double slots = std::ceil(counts.groupItems() / gpu.lanes) * gpu.lanes;
    const double local = resources.localBytes.value_or(static_cast<double>(counts.localBytes));
    Occupancy occupancy{std::max(1.0, std::floor(gpu.items / slots)), 1,
                        slots > counts.groupItems() ? SmallGroups : Full};
    for (const auto& [most, reason] :
         {std::pair{gpu.groups, SmallGroups},
          {std::floor(gpu.localMemory / std::max(1.0, local)), LocalMemory},
          {std::floor(gpu.registers / slots / std::ceil(resources.registers.value_or(1) / 8) / 8), Registers}})
        if (std::max(1.0, most) < occupancy.groupsPerUnit)
            occupancy = {std::max(1.0, most), 1, reason};
    const double resident = std::min(static_cast<double>(counts.groups), occupancy.groupsPerUnit * units);
    occupancy.share = std::min(1.0, resident * counts.groupItems() / units / gpu.items);
    if (resident < occupancy.groupsPerUnit * units)
        occupancy.reason = FewGroups;
    return occupancy;
}

/// A CPU's core does all but wait for memory. A GPU's first cache and its local memory are one.
Limit hardwareOf(Limit limit, bool isCpu)
{
    if (isCpu)
        return limit == Limit::Memory || limit == Limit::Latency ? limit : Limit::Arithmetic;
    return limit == Limit::LocalMemory ? Limit::CacheLines : limit;
}

} // namespace

double Cost::secondsWith(const Fixed& fixed) const
{
    double share = !comesWith || fixed[static_cast<std::size_t>(*comesWith)];
    for (const auto& [cause, part] : left)
        share *= fixed[static_cast<std::size_t>(cause)] ? std::min(1.0, part) : 1;
    return share * seconds;
}

double Model::waves() const
{
    return std::ceil(static_cast<double>(counts.groups) / units / costs.occupancy.groupsPerUnit);
}

void Model::addOfWarps(Cost cost, double packing) const
{
    const double each = static_cast<double>(counts.groups) / units;
    const double filled =
        counts.groupItems() / architecture.lanes / std::ceil(counts.groupItems() / architecture.lanes);
    if (cost.limit == Limit::Latency && !architecture.isCpu) {
        cost.left[Cause::LowOccupancy] = costs.occupancy.share;
    } else { // the unit with the most groups ends last
        cost.seconds *= std::ceil(each) / each;
        cost.left[Cause::LowOccupancy] = filled * each / std::ceil(each);
    }
    cost.left[Cause::Divergence] = packing;
    costs.all.push_back(std::move(cost));
}

Costs::Costs(const Counts& counts, const Architecture& architecture, double units, const Resources& resources,
             Rates& rates)
    : isCpu(architecture.isCpu), launchSeconds(rates.emptyKernel())
{
    rates.peak(operation::fp32); // every estimate needs it, whatever the kernel does
    const auto groups = static_cast<double>(counts.groups);
    if (isCpu) {
        occupancy = {1, std::min(1.0, groups / units),
                     groups < units ? Occupancy::Reason::FewGroups : Occupancy::Reason::Full};
    } else {
        occupancy = occupancyOf(counts, architecture, units, resources);
        all.push_back({counts.kernelLine,
                       Limit::Groups,
                       groups / rates.groupsStarted(),
                       {{Cause::LowOccupancy, counts.groupItems() / ampleGroup}}});
    }
    const Model model{counts, architecture, units, resources, rates, *this};
    addAccessCosts(model);
    addArithmeticCosts(model);
}

double Costs::secondsOf(Limit limit, const Fixed& fixed, std::optional<unsigned> line) const
{
    double sum = 0;
    for (const auto& cost : all)
        if (hardwareOf(cost.limit, isCpu) == hardwareOf(limit, isCpu) && line.value_or(cost.line) == cost.line)
            sum += cost.secondsWith(fixed);
    return sum;
}

Limit Costs::bound(const Fixed& fixed) const
{
    std::array<std::pair<double, double>, limitCount> seconds{};
    for (std::size_t limit = 0; limit < limitCount; ++limit)
        seconds[limit].first = secondsOf(static_cast<Limit>(limit), fixed);
    for (const auto& cost : all)
        seconds[static_cast<std::size_t>(cost.limit)].second += cost.secondsWith(fixed);
    return static_cast<Limit>(std::ranges::max_element(seconds) - seconds.begin());
}

double Costs::seconds(const Fixed& fixed) const
{
    double sum = 0;
    for (std::size_t i = 0; i < limitCount; ++i)
        if (const auto limit = static_cast<Limit>(i); hardwareOf(limit, isCpu) == limit)
            sum += std::pow(secondsOf(limit, fixed), overlap);
    return launchSeconds + std::pow(sum, 1 / overlap);
}

} // namespace clscope::explain
