#include "kernel/explain/explanation.h"

#include "model/formatted.h"

#include <cmath>

namespace clscope::explain {
namespace {

/// A smaller gain is within what the model can be wrong by.
constexpr double leastSpeedup = 1.2;
/// A kernel that takes this many times what its limits need is bound by something else.
constexpr double unexplained = 2.5;
/// A limit that needs this many times the measured time was wrongly estimated.
constexpr double overestimated = 1.5;

Fixed with(Fixed fixed, Cause cause)
{
    return fixed.set(static_cast<std::size_t>(cause));
}

class Ranker {
public:
    Ranker(const Costs& costs, Explanation& explanation)
        : m_costs(costs), m_explanation(explanation), m_subject(explanation.subject)
    {
    }

    /// The best cause first, and then the best of what is left, for one may hide another.
    void rank()
    {
        std::vector<Cause> left;
        for (std::size_t i = 0; i < causeCount; ++i)
            if (const auto cause = static_cast<Cause>(i); isPresent(cause))
                left.push_back(cause);
        for (Fixed fixed; !left.empty();) {
            const auto best =
                std::ranges::max(left, [&](Cause a, Cause b) { return 1.02 * worth(fixed, a) < worth(fixed, b); });
            std::erase(left, best);
            if (add(best, fixed))
                fixed = with(fixed, best);
        }
        std::ranges::stable_partition(m_explanation.findings, std::not_fn(&Finding::minor));
    }

private:
    /// What the model misses of the measured time is taken to stay as far as the modelled time does. On a CPU, a large
    /// miss is the driver's own work, such as that of barriers, and stays whole.
    double secondsWith(const Fixed& fixed) const
    {
        const double whole = m_costs.seconds();
        const double part = m_costs.seconds(fixed);
        if (m_costs.isCpu && m_subject.seconds > unexplained * whole)
            return part + *m_subject.seconds - whole;
        return part * std::pow(m_subject.seconds.value_or(whole) / whole, part / whole);
    }

    double gain(const Fixed& fixed, Cause cause) const
    {
        return std::max(1.0, secondsWith(fixed) / secondsWith(with(fixed, cause)));
    }
    /// Results that are stored as doubles may well need them.
    bool isOpen(Cause cause) const { return cause != Cause::DoublePrecision || !m_subject.counts.storesDoubles; }
    double worth(const Fixed& fixed, Cause cause) const { return isOpen(cause) ? gain(fixed, cause) : 0; }

    /// It takes a third off some cost, and that is a part of the time.
    bool isPresent(Cause cause) const
    {
        const auto& resources = m_subject.resources;
        return (cause == Cause::PrivateMemory && resources.spilledBytes > 0) ||
               std::ranges::any_of(m_costs.all, [&](const Cost& cost) {
                   const double saved = cost.secondsWith({}) - cost.secondsWith(with({}, cause));
                   return 3 * saved > cost.seconds && 50 * saved > m_costs.seconds() - m_costs.launchSeconds;
               });
    }

    /// False if it is minor.
    bool add(Cause cause, const Fixed& fixed)
    {
        const double alone = gain({}, cause);
        Finding finding{.cause = cause, .isMasked = alone < leastSpeedup && gain(fixed, cause) >= leastSpeedup};
        const double speedup = finding.isMasked ? gain(fixed, cause) : alone;
        // One whose gain another fix has already taken is that same cause, seen again.
        finding.minor = gain(fixed, cause) < leastSpeedup || !isOpen(cause);
        if (m_explanation.modelSeconds)
            finding.speedup = speedup;

        const auto before = finding.isMasked ? fixed : Fixed();
        const auto bound = m_costs.bound(before);
        const auto saved = [&](const Cost& cost) {
            const double seconds = cost.secondsWith(before) - cost.secondsWith(with(before, cause));
            return seconds * m_costs.secondsOf(cost.limit, before) / m_costs.secondsOf(bound, before);
        };
        std::map<unsigned, double> lines;
        for (const auto& cost : m_costs.all)
            lines[cost.line] += std::max(0.0, saved(cost));
        const auto [line, most] = *std::ranges::max_element(lines, {}, &std::pair<const unsigned, double>::second);
        const bool isOfTheLaunch = cause == Cause::LowOccupancy || most == 0;
        finding.line = isOfTheLaunch ? m_subject.counts.kernelLine : line;
        for (const auto& [other, seconds] : lines)
            if (other != line && 10 * seconds > most && !isOfTheLaunch)
                finding.otherLines.push_back(other);
        describe(
            finding,
            *std::ranges::max_element(
                m_costs.all, {}, [&, line = line](const Cost& cost) { return cost.line == line ? saved(cost) : -1; }),
            m_explanation);
        if (most == 0)
            finding.speedup.reset();
        m_explanation.findings.push_back(finding);
        return !finding.minor;
    }

    const Costs& m_costs;
    Explanation& m_explanation;
    const Subject& m_subject;
};

void judge(Explanation& explanation, const Costs& costs)
{
    const auto bound = costs.bound();
    const double needed = costs.secondsOf(bound);
    const double seconds = explanation.subject.seconds.value_or(costs.seconds());
    const bool hasCause = !explanation.findings.empty() && !explanation.findings.front().minor;
    explanation.bound = codeOf(bound);
    if (!explanation.modelSeconds) {
        explanation.verdict =
            formatted("By its counts, it asks most of {}. There are no rates for this device, so there are no times.",
                      titleOf(bound));
    } else if (seconds > unexplained * costs.seconds()) {
        explanation.bound = "unexplained";
        explanation.verdict = formatted("No limit explains this time. The nearest is {}, which needs {}.",
                                        titleOf(bound), formatSeconds(needed));
    } else if (needed < costs.launchSeconds) {
        explanation.bound = "launch";
        explanation.verdict =
            formatted("It is too short to fill a launch: an empty kernel takes {}. Give it more work at once.",
                      formatSeconds(costs.launchSeconds));
    } else if (!hasCause && needed > overestimated * seconds) {
        explanation.verdict =
            formatted("None of the known causes would gain much. The nearest limit is {}, but the kernel is faster "
                      "than the {} estimated for that, so take the estimates as rough.",
                      titleOf(bound), formatSeconds(needed));
    } else {
        const double share = std::min(1.0, needed / seconds);
        explanation.verdict =
            hasCause || !explanation.subject.seconds
                ? formatted("It is bound by {}.", titleOf(bound))
                : formatted("It runs at {:.0f}% of {}; {}.", 100 * share, titleOf(bound),
                            share >= 0.7 ? "little to gain" : "none of the known causes accounts for the rest");
        if (!hasCause && !explanation.subject.seconds)
            explanation.verdict += " None of the known causes adds to that; little to gain.";
    }
}

void placeOnRoofline(Explanation& explanation, const Costs& costs, Rates& rates)
{
    auto operations = Totals(explanation.subject.counts).operations;
    const double flops = operations[operation::fp32] + operations[operation::fp64] + operations[operation::fp16];
    if (flops == 0 || costs.memoryBytes == 0 || !explanation.modelSeconds)
        return;
    const double peak = 2 * rates.peak(2 * operations[operation::fp64] > flops ? operation::fp64 : operation::fp32);
    explanation.roofline = {flops / costs.memoryBytes, flops / explanation.subject.seconds.value_or(costs.seconds()),
                            std::min(peak, flops / costs.memoryBytes * costs.memoryRate)};
    explanation.rooflineRun = rates.runWith(role::roofline);
}

/// Where the compiler has not said, the time tells: it is nearer to that of one form than of the other.
Costs costsOf(Explanation& explanation, Rates& rates)
{
    const auto& subject = explanation.subject;
    auto resources = subject.resources;
    const auto costsWith = [&](bool isVectorised) {
        resources.isVectorised = isVectorised;
        return Costs(subject.counts, subject.architecture, subject.units, resources, rates);
    };
    if (!subject.architecture.isCpu || resources.isVectorised)
        return costsWith(resources.isVectorised.value_or(true));
    auto vectors = costsWith(true);
    auto scalars = costsWith(false);
    const bool isScalar =
        subject.seconds && *subject.seconds * *subject.seconds > vectors.seconds() * scalars.seconds();
    return isScalar ? scalars : vectors;
}

} // namespace

std::string Explanation::textOf(const KernelError& error) const
{
    return replaced(error.text, "{}",
                    error.otherLine == error.line ? "the same line" : lineAt(error.otherLine).label());
}

Totals::Totals(const Counts& counts, std::optional<unsigned> line)
{
    for (const auto& access : counts.accesses)
        if (line.value_or(access.line) == access.line && access.space != Space::Local &&
            access.space != Space::Private) {
            bytesRead += access.kind == AccessKind::Store ? 0 : access.bytes;
            bytesWritten += access.kind == AccessKind::Load ? 0 : access.bytes;
        }
    double instructions = 0;
    for (const auto& one : counts.arithmetic) {
        if (line.value_or(one.line) != one.line)
            continue;
        instructions += one.instructions;
        activeLanes += one.lanes;
        if (one.operation.starts_with("fp"))
            operations[one.operation.substr(0, 4)] += one.flops;
        else if (one.operation.starts_with("int") && one.instructions > 0)
            operations["integer"] += one.lanes * one.elements / one.instructions;
    }
    activeLanes /= std::max(instructions, 1.0);
}

Explanation explain(Subject subject, Rates& rates)
{
    Explanation explanation{.subject = std::move(subject)};
    explanation.source = sourceLinesOf(explanation.subject.setup);
    const auto& counts = explanation.subject.counts;
    explanation.notes = counts.notes;
    if (!counts.problem.empty()) {
        explanation.verdict =
            formatted("It could not be simulated: {}{}.", oneLine(counts.problem),
                      counts.problemLine ? " (" + explanation.lineAt(counts.problemLine).label() + ")" : "");
        return explanation;
    }
    const auto costs = costsOf(explanation, rates);
    if (rates.hasPeaks())
        explanation.modelSeconds = costs.seconds();
    explanation.memoryBytes = costs.memoryBytes;
    explanation.occupancy = costs.occupancy;
    std::map<Limit, double> limits;
    for (const auto& cost : costs.all) {
        limits[cost.limit] += cost.secondsWith({});
        auto& share = explanation.shares[cost.line];
        share = std::max(share, cost.limit == Limit::Groups
                                    ? 0
                                    : costs.secondsOf(cost.limit, {}, cost.line) / costs.secondsOf(costs.bound()));
    }
    explanation.limits.assign(limits.begin(), limits.end());
    std::ranges::sort(explanation.limits, std::greater(), &std::pair<Limit, double>::second);
    Ranker(costs, explanation).rank();
    judge(explanation, costs);
    placeOnRoofline(explanation, costs, rates);
    if (const auto& estimated = rates.estimated(); explanation.modelSeconds && !estimated.empty())
        explanation.notes.push_back(
            formatted("The results lack {}, so those rates are estimates: a GPU's, in proportion to the peaks.",
                      sentenceList({estimated.begin(), estimated.end()})));
    return explanation;
}

} // namespace clscope::explain
