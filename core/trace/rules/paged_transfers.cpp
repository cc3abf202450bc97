// Transfers from ordinary memory, at sizes where the device's curves show pinned memory to be faster.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Less than this is within what the state of the host's caches can do to a curve.
constexpr double clearlyFaster = 1.25;

struct PagedPlace {
    Instances all;
    std::map<Bytes, Instances> bySize;
    std::map<Bytes, double> felt; ///< how many transfers' worth the program waited for
    bool image = false;
};

/// Nothing without curves. Transfers at sizes where pinning does not help save nothing.
std::optional<Amount> savingByPinning(Prices& prices, Direction direction, const PagedPlace& place, bool hasLink)
{
    Amount now;
    Amount then;
    bool priced = true;
    for (const auto& [size, ofSize] : place.bySize) {
        const auto paged = prices.of(transferPrice(direction, false), size);
        const auto pinned = prices.of(transferPrice(direction, true), size);
        priced &= paged && pinned;
        // With no link between them, both routes are one memcpy, and the curves must differ beyond all their noise.
        if (priced && paged->seconds > clearlyFaster * pinned->seconds &&
            (hasLink ? paged->seconds > pinned->high : paged->low > clearlyFaster * pinned->high)) {
            now += {ofSize.seconds};
            then += *pinned * place.felt.at(size);
        }
    }
    then += prices.of(Price::Pinning, place.bySize.rbegin()->first).value_or(Amount());
    return priced ? std::optional(now - then) : std::nullopt;
}

} // namespace

Findings pagedTransfers(Facts& facts)
{
    std::map<std::pair<SiteOnDevice, Direction>, PagedPlace> places;
    forEachStep(facts.trace, facts.summary.span, [&](const Step& step) {
        // For smaller ones the fixed cost is everything, and another rule speaks of that. In the host's
        // memory, a first write mostly waits for fresh pages.
        if (!crossesTheLink(step.work) || step.work.route != Route::PagedDirect || step.work.bytes < 32 * KiB ||
            (step.command.firstUse && facts.trace.deviceOf(step.command).sharesHostMemory))
            return;
        auto& place = places[{facts.placeOf(step.call), step.work.direction}];
        const double cost = facts.costOf(step);
        place.all.add(facts.indexOf(step.call), cost, step.work.bytes);
        place.bySize[step.work.bytes].add(none, cost);
        place.felt[step.work.bytes] +=
            std::min(1.0, cost / inSeconds(std::max<Time>(1, std::max(step.command.end, step.call.end) - step.ready)));
        place.image |= step.work.image;
    });

    Findings findings;
    for (const auto& [key, place] : places) {
        const auto& all = place.all;
        // Pinning repays only memory that is used again.
        if (all.count < 3 || !facts.matters(all.seconds))
            continue;
        auto& prices = facts.pricesAt(all.call);
        const auto saving = savingByPinning(prices, key.second, place, !facts.deviceAt(all.call).sharesHostMemory);
        if (saving ? saving->seconds == 0 : facts.deviceAt(all.call).sharesHostMemory) // paged is as good there
            continue;
        auto text = formatted("{} at {} use paged memory, and take {} each", all.described(nameOf(key.second)),
                              facts.where(all.call), all.each());
        if (const auto pinned =
                saving ? prices.of(transferPrice(key.second, true), all.bytes / all.count) : std::nullopt;
            pinned && pinned->seconds * static_cast<double>(all.count) < all.seconds)
            text += formatted(", where pinned memory takes {}{}", formatSeconds(pinned->seconds),
                              place.image ? " for a buffer of that size" : "");
        findings.push_back(
            all.finding(text + ".", saving, "Keep the data in pinned memory, allocated once.",
                        "cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);\n"
                        "void* data = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,\n"
                        "                                0, size, 0, NULL, NULL, &error);\n"
                        "/* use data in place of the malloc'ed memory; the transfers stay as they are */"));
    }
    return findings;
}

} // namespace clscope::trace
