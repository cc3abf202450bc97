#include "trace/rules/findings.h"

#include "trace/replay/savings.h"
#include "trace/rules/bindings.h"
#include "trace/rules/wording.h"

#include <deque>
#include <future>

namespace clscope::trace {

// Each is defined in the file of its name. A new rule needs its line here, and its patterns their wording. The first
// two find something in most traces, and that is replayed while the others search.
#define RULES(RULE)                                                                                                    \
    RULE(slowKernel)                                                                                                   \
    RULE(hostWork)                                                                                                     \
    RULE(failedCall)                                                                                                   \
    RULE(buildTime)                                                                                                    \
    RULE(unusedBuild)                                                                                                  \
    RULE(pagedTransfers)                                                                                               \
    RULE(smallTransfers)                                                                                               \
    RULE(singleItems)                                                                                                  \
    RULE(repeatedUpload)                                                                                               \
    RULE(roundTrip)                                                                                                    \
    RULE(unusedTransfer)                                                                                               \
    RULE(finishPerLaunch)                                                                                              \
    RULE(bufferChurn)                                                                                                  \
    RULE(kernelChurn)                                                                                                  \
    RULE(tinyKernels)                                                                                                  \
    RULE(launchShape)                                                                                                  \
    RULE(idleDevice)                                                                                                   \
    RULE(noOverlap)                                                                                                    \
    RULE(growingMemory)

#define DECLARE(rule) Habits rule(Facts& facts);
RULES(DECLARE)

namespace {

/// A habit that is everywhere is told by its worst few places.
constexpr std::size_t mostPerRule = 5;

double activeSecondsOf(const Trace& trace, const Span& span)
{
    Span active{never, 0};
    forEachStep(trace, span, [&](const Step& step) {
        active = {std::min<Time>(active.from, step.call.start),
                  std::max<Time>({active.to, step.call.end, step.command.end})};
    });
    Time length = std::max<Time>(0, active.length());
    for (const auto& build : trace.builds)
        length -= std::max<Time>(0, active.overlap(trace.calls[build.call].span()));
    return inSeconds(std::max<Time>(0, length));
}

LaunchCosts launchCostsOf(Prices& prices)
{
    const auto of = [&prices](Price price, Bytes size = 0) {
        const auto amount = prices.of(price, size);
        return amount ? std::optional(amount->seconds) : std::nullopt;
    };
    const auto ifMeasured = [&](Price price) { return of(price) > 0.0 ? of(price) : std::nullopt; };
    return {of(Price::RoundTrip),
            of(Price::BackToBack),
            of(Price::EmptyEvent),
            of(Price::KernelGap),
            of(Price::TimedRoundTrip),
            of(Price::EventCost),
            of(Price::ProfilingCost),
            ifMeasured(Price::Cadence),
            ifMeasured(Price::TransferCall),
            std::bind_front(of, Price::NewBuffer)};
}

Graph graphOf(const Trace& trace, Pricing& pricing)
{
    pricing.resize(trace.devices.size());
    std::vector<LaunchCosts> costs;
    for (auto& prices : pricing)
        costs.push_back(launchCostsOf(prices));
    return {trace, costs};
}

/// Such a change has to be worth more than a small fix, and is otherwise not even mentioned.
bool changesTheDesign(Pattern pattern)
{
    return pattern >= Pattern::IdleDevice && pattern <= Pattern::HostReads;
}

/// Of a habit with no price. The calls that its fix removes may take far longer than their commands.
double stakeOf(const Trace& trace, const Habit& habit)
{
    Time removed = 0;
    for (const auto& [call, change] : habit.edit.marks())
        if (habit.edit.changes()[change].removes && !isWait(trace, trace.calls[call]))
            removed += trace.admittedSpanOf(trace.calls[call]).length();
    return std::max(habit.all.seconds, inSeconds(removed));
}

/// The span's; then for each phase that is no range, its steady part's and its slowest iteration's.
std::vector<CriticalPath> pathsOf(const Graph& graph, const Scope& span, const std::vector<Phase>& phases,
                                  std::promise<double> replayed)
{
    Causes causes;
    replayed.set_value(replay(graph, {.keepsTurns = true}, {}, &causes));
    std::vector<Scope> spans{span};
    for (const auto& phase : phases)
        if (phase.kind != Phase::Kind::Range)
            append(spans, {phase.steady, phase.slowest});
    return criticalPathsOf(graph, causes, spans);
}

class Assessor {
public:
    Assessor(Facts& facts, const Savings& savings) : m_facts(facts), m_savings(savings), m_bindings(facts.trace) {}

    void take(Habits habits)
    {
        // Rules see all that lies between a range's instances too, or they would take it not to happen.
        if (const auto& span = m_facts.summary.span; span.isMarked)
            std::erase_if(habits, [&](Habit& habit) {
                const auto holds = [&](Index call) {
                    return span.holds(m_facts.trace.calls[call].start, m_facts.trace.calls[call].thread);
                };
                habit.simpler.keepOnly(holds);
                habit.shareInRange = habit.edit.marks().empty() ? holds(habit.all.call) : habit.edit.keepOnly(holds);
                return habit.shareInRange == 0;
            });
        else if (span.length() < m_facts.trace.duration)
            for (auto& habit : habits) // such as the release of a buffer that was made within it
                habit.edit.keepOnly([&](Index call) { return m_facts.covers(call); });
        std::ranges::stable_sort(habits, std::greater(), [](const Habit& one) { return one.all.seconds; });
        const auto further = habits.size() - std::min(habits.size(), mostPerRule);
        habits.resize(habits.size() - further);
        for (auto& habit : habits) {
            m_bindings.spare(habit.edit);
            const auto unlisted = &habit == &habits.back() ? further : 0;
            if (habit.unpriced) {
                list(habit, {stakeOf(m_facts.trace, habit)}, unlisted);
                continue;
            }
            auto& next = m_underway.emplace_back(Underway{std::move(habit), unlisted});
            m_pricing = std::async(std::launch::async, [this, &next, before = std::move(m_pricing)]() mutable {
                before.get();
                next.saving = savingOf(next.habit);
            });
        }
    }

    /// After the last habit.
    Amount savingOfAll()
    {
        m_pricing.get();
        for (auto& [habit, further, saving] : m_underway)
            list(habit, saving, further);
        return m_fixes.size() == 1 ? m_lastSaving : m_savings.withRange(m_fixes);
    }

    std::vector<Finding> findings;
    std::vector<Finding> slight;

private:
    /// Habits are replayed while further ones are looked for, but one after another, to spare memory.
    struct Underway {
        Habit habit;
        std::size_t further; ///< places of its rule that are not listed
        Amount saving = {};
    };

    bool isMinor(const Habit& habit, double worth) const
    {
        return habit.unpriced != Finding::Unpriced::HasNoPrice && !m_facts.matters(worth);
    }

    bool isSlight(const Habit& habit, double worth) const
    {
        return changesTheDesign(habit.pattern) &&
               (isMinor(habit, worth) || worth < (m_facts.activeSeconds - habit.simplerSeconds) / 12);
    }

    /// A change of design must be worth it beyond the simpler fix that it holds. If it is not, only that much is its
    /// own.
    Amount savingOf(Habit& habit)
    {
        if (!changesTheDesign(habit.pattern))
            return m_savings.withRange({&habit.edit});
        const double worth = m_savings.expected({&habit.edit});
        habit.simplerSeconds = habit.simpler.marks().empty() ? 0 : m_savings.expected({&habit.simpler});
        const double beyond = std::max(0.0, worth - habit.simplerSeconds);
        return isSlight(habit, beyond) ? Amount{beyond} : m_savings.withRange({&habit.edit}, worth);
    }

    /// For a habit with no price, `saving` is the time that it takes.
    void list(Habit& habit, const Amount& saving, std::size_t further)
    {
        const double worth = saving.seconds;
        if (isSlight(habit, worth))
            return slight.push_back(
                {.code = remedyFor(habit.pattern).code, .count = habit.all.count, .saving = saving, .minor = true});
        auto& finding = findings.emplace_back(findingOf(m_facts, habit));
        finding.minor = isMinor(habit, worth);
        if (further > 0)
            finding.text +=
                formatted(" The list leaves out {} like this one, of less cost.", many(further, "more place"));
        if (habit.unpriced) {
            finding.stake = worth;
            return;
        }
        finding.saving = saving;
        if (finding.isWhatIf) // making something faster saves at most all of it
            finding.saving->high = std::min(finding.saving->high, std::max(worth, habit.all.seconds));
        finding.edit = std::make_shared<const Edit>(std::move(habit.edit));
        if (!finding.changesCode) {
            m_fixes.push_back(finding.edit.get());
            m_lastSaving = *finding.saving;
        }
    }

    Facts& m_facts;
    const Savings& m_savings;
    BindingWork m_bindings;
    std::vector<const Edit*> m_fixes;
    Amount m_lastSaving;
    std::deque<Underway> m_underway;
    std::future<void> m_pricing = std::async(std::launch::deferred, [] {}); ///< last, for it waits when it goes
};

} // namespace

std::array<Replayed, 2> outcomesOf(const Trace& trace, const Span& span, Pricing pricing,
                                   const std::vector<const Edit*>& edits)
{
    const auto graph = graphOf(trace, pricing);
    const auto outcomeWith = [&](const std::vector<const Edit*>& some) {
        Causes causes;
        const double seconds = replay(graph, {.untraced = span}, some, &causes);
        Replayed outcome{std::max(0.0, seconds - inSeconds(trace.duration - span.length())),
                         Course::over(std::llround(1e9 * seconds))};
        for (std::size_t i = 0; i < trace.commands.size(); ++i)
            outcome.device.add(activityOf(trace.workOf(trace.commands[i])),
                               {causes.commands[i].start, causes.commands[i].end});
        return outcome;
    };
    return {outcomeWith({}), outcomeWith(edits)};
}

Assessment assess(const Trace& trace, const Summary& summary, Pricing& pricing)
{
    auto alongside = std::async(std::launch::async, [&] { return std::pair(phasesOf(trace), dataFlowOf(trace)); });
    const auto graph = graphOf(trace, pricing);
    const auto found = alongside.get();
    const auto& [phases, flow] = found;
    std::promise<double> replayed;
    const auto asTraced = replayed.get_future().share();
    auto walking =
        std::async(std::launch::async, pathsOf, std::cref(graph), summary.span, std::cref(phases), std::move(replayed));
    Assessment assessment{.phases = phases};
    const Span& whole = summary.span;
    const Savings savings(graph, whole, asTraced);
    const double share =
        static_cast<double>(summary.span.length()) / static_cast<double>(std::max<Time>(1, whole.length()));
    assessment.untracedSeconds = share * savings.untracedSeconds(); // while the other is under way
    assessment.seconds = share * savings.replayedSeconds();
    for (const auto& queue : trace.queues)
        assessment.profilingCost = std::max(assessment.profilingCost, inSeconds(graph.profilingCostOf(queue)));

    const double capturing = trace.pauses.empty() ? 0 : std::max(0.0, assessment.seconds - assessment.untracedSeconds);
    Facts facts{trace,
                graph,
                flow,
                summary,
                phases,
                pricing,
                Waits(trace),
                inSeconds(summary.span.length()) - capturing,
                std::max(0.0, share * activeSecondsOf(trace, summary.span) - capturing)};
    Assessor assessor(facts, savings);
#define APPLY(rule) assessor.take(rule(facts));
    RULES(APPLY)

    auto paths = walking.get();
    assessment.path = std::move(paths.front());
    for (std::size_t i = 1; i < paths.size(); i += 2)
        assessment.phasePaths.push_back({std::move(paths[i]), std::move(paths[i + 1])});
    assessment.withAllFixes = Amount{assessment.untracedSeconds} - assessor.savingOfAll();
    assessment.findings = std::move(assessor.findings);
    assessment.slight = std::move(assessor.slight);
    // One with no price ranks by the time that it concerns, as if half of that could be saved.
    std::ranges::stable_sort(assessment.findings, std::greater(), [](const Finding& one) {
        return std::tuple(!one.minor, one.saving ? one.saving->seconds : one.stake / 2, one.unpriced);
    });
    return assessment;
}

} // namespace clscope::trace
