// Buffers of about one size that are made and released in a loop.
#include "trace/rules/rule.h"

#include <bit>
#include <cmath>

namespace clscope::trace {
namespace {

/// The C library reuses smaller blocks. From this size it always asks for fresh pages.
constexpr Bytes alwaysFresh = 32 * MiB;

struct Churn {
    Instances made;             ///< its seconds are those of making and releasing
    std::uint64_t everMade = 0; ///< the habit is judged on the whole trace, and priced within the span
    Index firstRelease = none;
    Index lastCreation = 0;
    Index used = none; ///< a command's call, which tells the device
    Instances firstWrites;
    bool fromPinned = false;
    std::uint64_t copies = 0;
    Instances firstKernels;
};

/// All the sizes of one line.
struct ChurnedPlace {
    Instances made;
    std::size_t sizes = 0;
    std::optional<Amount> saving = Amount();

    void add(const Churn& churn, const std::optional<Amount>& ofSize)
    {
        made = {churn.made.call, made.count + churn.made.count,
                made.seconds + churn.made.seconds + churn.firstWrites.seconds +
                    (churn.made.bytes / churn.made.count < alwaysFresh ? 0 : churn.firstKernels.seconds),
                made.bytes + churn.made.bytes};
        ++sizes;
        saving = saving && ofSize ? std::optional(*saving + *ofSize) : std::nullopt;
    }
};

/// Sizes within a quarter of each other could share a buffer.
Bytes sizeClassOf(Bytes size)
{
    const auto dropped = std::max<int>(0, static_cast<int>(std::bit_width(size)) - 3);
    return size >> dropped << dropped;
}

/// In the host's memory, a kernel also waits for each fresh page that it touches.
std::optional<Amount> pageFaultsOf(Facts& facts, const Churn& churn, Bytes size)
{
    if (!facts.deviceAt(churn.used).isCpu || churn.firstKernels.count == 0 || size < MiB)
        return Amount();
    const auto each = facts.pricesAt(churn.used).of(Price::FirstTouch, size);
    if (!each)
        return {};
    const double most = churn.firstKernels.seconds;
    const auto all = *each * static_cast<double>(churn.firstKernels.count);
    // The curve is of one thread. The cores take their faults together, but get in each other's way.
    const auto cores = static_cast<double>(facts.deviceAt(churn.used).computeUnits);
    return size < alwaysFresh
               ? Amount{0, 0, std::min(most, all.seconds)}
               : Amount{std::min(most, all.seconds / std::sqrt(cores)), std::min(most, all.low) / cores, most};
}

/// Drivers allocate at the first use. For a write the trace shows what that adds, and otherwise the curves must.
std::optional<Amount> savingByReuse(Facts& facts, const Churn& churn)
{
    auto& prices = facts.pricesAt(churn.used);
    const Bytes size = churn.made.bytes / churn.made.count;
    const auto upload = prices.of(transferPrice(Direction::Upload, churn.fromPinned), size);
    const auto allocation = prices.of(Price::NewBuffer, size);
    const auto smallWrite = prices.of(Price::PagedUpload, 64); // which that curve includes
    const auto faults = pageFaultsOf(facts, churn, size);
    if (!upload || !allocation || !smallWrite || !faults)
        return {};
    auto allocating = *allocation - *smallWrite;
    allocating.seconds = allocating.low > 0 ? allocating.seconds : 0; // or it may be the two curves' noise
    const auto stillUploaded = *upload * static_cast<double>(churn.firstWrites.count + churn.copies);
    return Amount{churn.made.seconds + churn.firstWrites.seconds} - stillUploaded +
           allocating * static_cast<double>(churn.firstKernels.count) + *faults;
}

} // namespace

Findings bufferChurn(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::pair<SiteOnDevice, Bytes>, Churn> churns;
    std::multimap<Index, Churn*> byFirstUse;
    for (const auto& memory : trace.memories) {
        if (memory.created == none || memory.released == none || memory.bytes == 0 || memory.firstUse == none)
            continue;
        auto& churn = churns[{facts.placeOf(trace.calls[memory.created], trace.calls[memory.firstUse]),
                              sizeClassOf(memory.bytes)}];
        ++churn.everMade;
        churn.firstRelease = std::min(churn.firstRelease, memory.released);
        churn.lastCreation = memory.created;
        if (!facts.covers(memory.created))
            continue;
        churn.made.add(memory.created, facts.secondsOf(memory.created) + facts.secondsOf(memory.released),
                       memory.bytes);
        churn.used = memory.firstUse;
        if (memory.copiesHost)
            ++churn.copies;
        else
            byFirstUse.emplace(memory.firstUse, &churn);
    }
    if (!byFirstUse.empty())
        forEachStep(trace, facts.summary.span, [&](const Step& step) {
            if (!step.command.firstUse)
                return;
            const auto [first, last] = byFirstUse.equal_range(facts.indexOf(step.call));
            const bool writes = step.call.info().action == Action::Write;
            for (auto found = first; found != last; ++found) {
                auto& churn = *found->second;
                (writes ? churn.firstWrites : churn.firstKernels)
                    .add(none, facts.costOf(step) / static_cast<double>(std::distance(first, last)));
                churn.fromPinned = writes ? step.work.route == Route::PinnedDirect : churn.fromPinned;
            }
        });

    std::map<SiteOnDevice, ChurnedPlace> places;
    for (const auto& [key, churn] : churns)
        // Without a release in between, they were all needed at once.
        if (churn.made.count > 1 && churn.everMade >= 16 && churn.firstRelease < churn.lastCreation)
            places[key.first].add(churn, savingByReuse(facts, churn));

    Findings findings;
    for (const auto& [key, place] : places) {
        const auto& made = place.made;
        const auto what = place.sizes == 1 ? made.described("buffer")
                                           : formatted("{} of {} sizes", many(made.count, "buffer"), place.sizes);
        findings.push_back(made.finding(
            formatted("{} are made at {} and released again, of {} in all. Each pays for allocation at its first use.",
                      what, facts.where(made.call), many(trace.memories.size(), "buffer")),
            place.saving, "Make them once and reuse them, or take them from a pool such as PyOpenCL's MemoryPool.",
            "cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &error);\n"
            "for (int frame = 0; frame < frames; ++frame)\n"
            "    process(queue, scratch);\n"
            "clReleaseMemObject(scratch);"));
        findings.back().minor = !place.saving && !facts.matters(made.seconds);
    }
    return findings;
}

} // namespace clscope::trace
