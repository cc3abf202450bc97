// Buffers of one size that are made and released in a loop.
#include "rules/rule.h"

namespace clscope::trace {
namespace {

struct Churn {
    Instances made; ///< its seconds are those of making and releasing
    Index firstRelease = none;
    Index lastCreation = 0;
    Index used = none; ///< a command's call, which tells the device
    Instances firstWrites;
    bool fromPinned = false;
    std::uint64_t copies = 0;
    std::uint64_t firstKernels = 0;
};

/// All the sizes of one line.
struct ChurnedPlace {
    Instances made;
    std::size_t sizes = 0;
    std::optional<Amount> saving = Amount();

    void add(const Churn& churn, const std::optional<Amount>& ofSize)
    {
        made = {churn.made.call, made.count + churn.made.count,
                made.seconds + churn.made.seconds + churn.firstWrites.seconds, made.bytes + churn.made.bytes};
        ++sizes;
        saving = saving && ofSize ? std::optional(*saving + *ofSize) : std::nullopt;
    }
};

/// Drivers allocate at the first use. For a write the trace shows what that adds, and otherwise the curves must.
std::optional<Amount> savingByReuse(Prices& prices, const Churn& churn, Bytes size)
{
    const auto upload = prices.of(transferPrice(Direction::Upload, churn.fromPinned), size);
    const auto allocation = prices.of(Price::NewBuffer, size);
    const auto smallWrite = prices.of(Price::PagedUpload, 64); // which that curve includes
    if (!upload || !allocation || !smallWrite)
        return {};
    const auto stillUploaded = *upload * static_cast<double>(churn.firstWrites.count + churn.copies);
    return Amount{churn.made.seconds + churn.firstWrites.seconds} - stillUploaded +
           (*allocation - *smallWrite) * static_cast<double>(churn.firstKernels);
}

} // namespace

Findings bufferChurn(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::pair<Place, Bytes>, Churn> churns;
    std::map<Index, Churn*> byFirstUse;
    for (const auto& memory : trace.memories) {
        if (!facts.covers(memory.created) || memory.released == none || memory.bytes == 0 || memory.firstUse == none)
            continue;
        auto& churn = churns[{facts.placeOf(trace.calls[memory.created], trace.calls[memory.firstUse]), memory.bytes}];
        churn.made.add(memory.created, facts.secondsOf(memory.created) + facts.secondsOf(memory.released),
                       memory.bytes);
        churn.firstRelease = std::min(churn.firstRelease, memory.released);
        churn.lastCreation = memory.created;
        churn.used = memory.firstUse;
        if (memory.copiesHost)
            ++churn.copies;
        else if (trace.calls[memory.firstUse].info().action == Action::Write)
            byFirstUse[memory.firstUse] = &churn;
        else
            ++churn.firstKernels;
    }
    if (!byFirstUse.empty())
        forEachStep(trace, facts.summary.span, [&](const Step& step) {
            if (const auto found = step.command.firstUse ? byFirstUse.find(facts.indexOf(step.call)) : byFirstUse.end();
                found != byFirstUse.end()) {
                found->second->firstWrites.add(none, facts.costOf(step));
                found->second->fromPinned = step.work.route == Route::PinnedDirect;
            }
        });

    std::map<Place, ChurnedPlace> places;
    for (const auto& [key, churn] : churns)
        if (churn.made.count >= 16 && churn.firstRelease < churn.lastCreation) // or they were all needed at once
            places[key.first].add(churn, savingByReuse(facts.pricesAt(churn.used), churn, key.second));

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
