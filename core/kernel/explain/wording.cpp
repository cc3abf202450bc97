// The names of limits and causes, each cause's evidence, and its fix. A fix that can change results says so.
#include "kernel/explain/explanation.h"

#include "model/formatted.h"

#include <cmath>

namespace clscope::explain {
namespace {

struct Words {
    std::string title;
    std::string text;
    std::string fix;
};

std::string each(const Access& access)
{
    return formatted("Each {} {}",
                     access.kind == AccessKind::Load    ? "load from"
                     : access.kind == AccessKind::Store ? "store to"
                                                        : "atomic on",
                     access.buffer);
}

/// To begin a sentence with.
std::string subjectOf(const Arithmetic& one)
{
    return one.function.empty()             ? "Arithmetic"
           : one.function.starts_with("a ") ? "A" + one.function.substr(1)
                                            : one.function;
}

/// Between neighbouring lanes, if most are the same distance apart.
std::optional<Bytes> strideOf(const Access& access)
{
    std::map<Bytes, std::size_t> strides;
    for (std::size_t i = 1; i < access.pattern.size(); ++i)
        if (const auto &a = access.pattern[i - 1], &b = access.pattern[i];
            a && b && 2 * ++strides[std::max(*a, *b) - std::min(*a, *b)] > access.pattern.size())
            return std::max(*a, *b) - std::min(*a, *b);
    return {};
}

Words uncoalesced(const Access& access, const Subject& subject)
{
    const auto* title = "Neighbouring work-items touch memory that is far apart";
    const bool isGrid = subject.counts.global.size() > 1;
    if (access.space == Space::Constant)
        return {
            "Work-items read different constants",
            formatted("{} takes {:.3g} turns, one for each address.", each(access), access.passes / access.requests),
            "Constant memory is quick only if a warp reads one address. Pass the table as global const, or copy it to "
            "local memory."};
    if (subject.architecture.isCpu)
        return {"Accesses jump between cache lines",
                formatted("{:.0f}% of the accesses to {} begin a cache line far from any in use. A work-group uses "
                          "{:.0f}% of the bytes that it fetches.",
                          100 * access.jumps / access.requests, access.buffer,
                          std::min(100.0, 100 * access.newBytes / std::max(1.0, access.newBursts * burst))),
                std::string("A CPU core runs work-items one after another, along dimension 0. ") +
                    (isGrid ? "Let get_global_id(0) run along a row: swap the two ids, and the two sizes of the launch."
                            : "Let each work-item use the elements that follow those of the one before, or a "
                              "contiguous block of its own.")};
    const auto stride = strideOf(access);
    const auto text =
        formatted("{} takes {:.3g} sectors of {} bytes, where {:.3g} would hold its data.{}", each(access),
                  access.sectors / access.requests, subject.architecture.sector, access.leastSectors / access.requests,
                  stride ? formatted(" Neighbours are {} apart.", formatBytes(*stride)) : "");
    if (!stride)
        return {title, text,
                "If the order of the work is free, sort it or renumber the data, so that neighbours use neighbouring "
                "elements."};
    if (*stride <= subject.architecture.line)
        return {
            title, text,
            "Store each field in an array of its own, and change the code that fills and reads the buffer to match."};
    return {title, text,
            isGrid ? "Let get_global_id(0) run along a row: swap the two ids, and the two sizes of the launch. Where "
                     "one buffer is walked by rows and another by columns, pass tiles through local memory."
                   : "Let neighbouring work-items take neighbouring elements: give a row to a whole work-group, or "
                     "store the data transposed."};
}

Words bankConflicts(const Access& access)
{
    return {"Bank conflicts in local memory",
            formatted("{} takes {:.3g} passes, where {:.3g} would do.", each(access), access.passes / access.requests,
                      access.leastPasses / access.requests),
            "Make the distance between neighbouring work-items an odd number of words: pad each row of the array by "
            "one, as in [32][33], or let neighbours take neighbouring words."};
}

Words atomicContention(const Access& access)
{
    const bool isLocal = access.space == Space::Local;
    return {
        "Atomics wait for each other",
        formatted("{} takes {:.3g} turns{}.", each(access), access.passes / access.requests,
                  access.crowding > 0.01
                      ? formatted(", and all work-groups share about {}",
                                  counted(static_cast<std::size_t>(std::lround(1 / access.crowding)), "cache line"))
                      : ""),
        std::string(
            isLocal
                ? "Sum in a private variable first, or keep several copies of the counters and add them up at the end."
                : "Sum in local memory first, and add each work-group's totals once.") +
            " This holds only if no work-item needs the value that its atomic returns."};
}

Words doublePrecision(const Arithmetic& one, const Subject& subject)
{
    const auto text = subjectOf(one) + " runs in double precision.";
    if (subject.counts.storesDoubles)
        return {"It computes in double precision", text + " Its results are stored as doubles too.",
                "Only if seven digits are enough: use float, in the buffers too."};
    return {"It computes in double precision", text + " No result is stored as a double.",
            std::string(one.hasPlainForm ? "Write the power as a product of floats, such as x * x. " : "") +
                "Give literals an f, as in 0.5f, and drop casts to double. Results then round differently: keep double "
                "where a long sum or a small difference needs it."};
}

Words slowMath(const Arithmetic& one)
{
    const auto text = formatted("{} runs {} times{}.", subjectOf(one), formatNumber(one.lanes),
                                one.operation.starts_with(operation::fp64) ? ", in double precision" : "");
    const auto* title = "A costly function is called often";
    if (one.hasPlainForm)
        return {title, text, "The exponent is a small whole number. Write the power as a product, such as x * x."};
    if (one.operation.starts_with("int"))
        return {"Integers are divided by a variable", text,
                "If the divisor is the same for many launches, define it with -D, or take the indices from a launch of "
                "two dimensions."};
    return {title, text,
            "Work out once what does not change. If fewer digits and a narrower range are enough, use the native_ "
            "function, or build with -cl-fast-relaxed-math."};
}

Words privateMemory(const Cost& cost, const Subject& subject)
{
    if (!cost.access || cost.access->space != Space::Private)
        return {
            "Registers are spilled to memory",
            formatted("The compiler spills {} bytes for each work-item.", subject.resources.spilledBytes.value_or(0)),
            "Keep fewer values at once: give each work-item a smaller tile, or unroll less."};
    const auto& access = *cost.access;
    return {"A private array lives in memory",
            formatted("{} is indexed by a variable, so it cannot be in registers. Each work-item has {} there.",
                      access.buffer,
                      formatBytes(static_cast<Bytes>(
                          subject.resources.privateBytes.value_or(static_cast<double>(subject.counts.privateBytes))))),
            access.passes > 1.5 * access.leastPasses
                ? "Its index depends on the data. Keep it in local memory, with a column for each work-item, or do "
                  "without it."
                : "Make every index a constant: give its loops constant bounds, and #pragma unroll."};
}

Words lowOccupancy(const Explanation& explanation)
{
    using enum Occupancy::Reason;
    const auto& subject = explanation.subject;
    const auto& [fitting, share, reason] = explanation.occupancy;
    const auto* title = "Too few work-items run at once";
    const auto use = formatted(" The device holds {:.2g}% of what it could.", std::min(99.0, 100 * share));
    if (reason == LocalMemory)
        return {title,
                formatted("Local memory leaves room for {} on a compute unit.{}",
                          counted(static_cast<std::size_t>(fitting), "work-group"), use),
                "Use less local memory for each work-item: a smaller tile, or a larger work-group."};
    if (reason == Registers)
        return {title, formatted("Each work-item takes {} registers.{}", subject.resources.registers.value_or(0), use),
                "Keep fewer values at once: give each work-item less to do, or unroll less."};
    if (reason == SmallGroups ||
        (!subject.architecture.isCpu && subject.counts.groupItems() < subject.architecture.lanes))
        return {"The work-groups are too small",
                formatted("A work-group has {} work-items, and a warp {} lanes.{}", subject.counts.groupItems(),
                          subject.architecture.lanes, use),
                formatted("If the kernel allows any size, use 128 or 256, or another multiple of {}.",
                          subject.architecture.lanes)};
    return {title,
            formatted("{} of {} share {} compute units.{}", counted(subject.counts.groups, "work-group"),
                      subject.counts.groupItems(), subject.units, use),
            "Share the work among more work-items, so that each does less, or do several problems in one launch."};
}

Words divergence(const Finding& finding, const Subject& subject)
{
    return {"Most of a warp's lanes are idle",
            formatted("Only {:.3g} of {} lanes are active on this line, and the warp takes as long as if all were.",
                      Totals(subject.counts, finding.line).activeLanes, subject.architecture.lanes),
            "Let neighbouring work-items take the same branch and as many turns: give the work to the first work-items "
            "of a group, or sort it by kind."};
}

Words repeatedLoads(const Access& access)
{
    if (2 * access.repeats > access.lanes)
        return {"The same element is fetched or stored again and again",
                formatted("In {:.0f}% of its accesses to {}, a work-item uses the address of the time before.",
                          100 * access.repeats / access.lanes, access.buffer),
                "Keep the value in a private variable, and store it once after the loop. This holds if no other "
                "pointer or work-item reaches it meanwhile."};
    return {"A work-group loads the same data many times",
            formatted("Its work-items read each byte of {} about {:.3g} times.", access.buffer,
                      access.bytes / std::max(1.0, access.newBytes)),
            "Copy a tile to local memory, wait at a barrier, and read it there. Or let each work-item make several "
            "results from what it has loaded."};
}

Words notVectorised(const Subject& subject)
{
    return {
        "The code is not vectorised",
        subject.resources.isVectorised
            ? "The compiler says that it vectorised none of the kernel's loops, so each instruction is only as wide as "
              "its type in the source."
            : "The compiler does not say, but the time is that of instructions as narrow as their types in the source.",
        "Let each work-item work on a float8 or float16, with select in place of branches, and launch that many "
        "fewer."};
}

} // namespace

const char* codeOf(Cause cause)
{
    return std::array{"uncoalesced",    "bank-conflicts", "atomic-contention", "double-precision", "slow-math",
                      "private-memory", "low-occupancy",  "divergence",        "repeated-loads",   "not-vectorised"}
        [static_cast<std::size_t>(cause)];
}

const char* codeOf(Limit limit)
{
    return std::array{
        "memory",           "cache-reads", "cache-writes", "cache-lines", "local-memory", "arithmetic",
        "double-precision", "atomics",     "latency",      "work-groups", "images"}[static_cast<std::size_t>(limit)];
}

const char* titleOf(Limit limit)
{
    return std::array{"the memory's rate",
                      "the L2 cache's read bandwidth",
                      "the L2 cache's write bandwidth",
                      "the rate of cache lines",
                      "the local memory's rate",
                      "the rate of arithmetic",
                      "the rate of double precision",
                      "the rate of atomics",
                      "the latency of dependent instructions",
                      "the rate at which work-groups start",
                      "the rate of image accesses"}[static_cast<std::size_t>(limit)];
}

void describe(Finding& finding, const Cost& cost, const Explanation& explanation)
{
    const auto& subject = explanation.subject;
    const auto words = [&] {
        switch (finding.cause) {
        case Cause::Uncoalesced: return uncoalesced(*cost.access, subject);
        case Cause::BankConflicts: return bankConflicts(*cost.access);
        case Cause::AtomicContention: return atomicContention(*cost.access);
        case Cause::DoublePrecision: return doublePrecision(*cost.arithmetic, subject);
        case Cause::SlowMath: return slowMath(*cost.arithmetic);
        case Cause::PrivateMemory: return privateMemory(cost, subject);
        case Cause::LowOccupancy: return lowOccupancy(explanation);
        case Cause::Divergence: return divergence(finding, subject);
        case Cause::RepeatedLoads: return repeatedLoads(*cost.access);
        case Cause::NotVectorised: break;
        }
        return notVectorised(subject);
    }();
    std::tie(finding.title, finding.text, finding.fix) = std::tie(words.title, words.text, words.fix);
    const auto shown = std::array{Cause::Uncoalesced, Cause::BankConflicts, Cause::AtomicContention,
                                  Cause::RepeatedLoads, Cause::Divergence};
    if (cost.access && contains(shown, finding.cause) && !subject.architecture.isCpu)
        finding.access = *cost.access;
}

} // namespace clscope::explain
