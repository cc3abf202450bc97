// Launches that are shorter than launching takes.
#include "trace/rules/rule.h"
#include "trace/rules/series_memory.h"

namespace clscope::trace {
namespace {

/// Without curves, this is taken for the cost of a launch. Few drivers are faster.
constexpr double leastLaunchSeconds = 10e-6;
/// No driver takes longer to launch.
constexpr double mostLaunchSeconds = 200e-6;

/// Of one kernel. Fewer are left as they are.
constexpr std::size_t fewestLaunches = 4;

/// Launches with nothing between them but needless waits: of one kernel, or of several over one range.
struct LaunchSeries {
    std::vector<Index> launches;
    std::vector<Index> between; ///< waits, and the setting of arguments
    std::size_t within = 0;
    std::size_t sinceWait = 0; ///< launches
    SeriesMemory memory;
};

class ShortLaunchFinder {
public:
    explicit ShortLaunchFinder(Facts& facts)
        : m_facts(facts), m_trace(facts.trace), m_lengths(m_trace.works.size()), m_series(m_trace.threads.size()),
          m_lastUses(m_trace.memories.size())
    {
        for (const auto& command : m_trace.commands)
            if (command.timed == Timed::ByEvent && m_trace.workOf(command).kind == WorkKind::Kernel)
                m_lengths[command.work].add(command.span().length());
        m_usual = mapped(m_lengths, [](const Distribution& one) { return one.quantile(0.5).value_or(INFINITY); });
        for (auto& prices : facts.pricing)
            m_launchSeconds.push_back(
                std::min(mostLaunchSeconds, prices.of(Price::RoundTrip).value_or(Amount{leastLaunchSeconds}).seconds));
    }

    void take(const Call& call)
    {
        const auto index = m_trace.indexOf(call);
        auto& series = m_series[static_cast<std::size_t>(call.thread)];
        if (!call.hasCommand()) {
            const bool waits = isWait(m_trace, call);
            const bool endsABatch = waits && std::exchange(series.sinceWait, 0) >= commandsOfABatch;
            if (endsABatch || m_facts.flow.isNeededWait[index] || copiedFromHostBy(m_trace, call))
                end(series);
            else if (!series.launches.empty() && (waits || call.info().action == Action::SetArgument))
                series.between.push_back(index);
            return;
        }
        const auto& command = m_trace.commandOf(call);
        if (m_trace.workOf(command).kind == WorkKind::Kernel)
            ++m_lines.try_emplace(lineOf(index), Line{index}).first->second.launches;
        if (m_series.size() > 1)
            meetOtherThreads(call);
        const bool isShort = m_usual[command.work] < m_launchSeconds[m_trace.deviceIndexOf(command)];
        if (isShort && isTooFewOfAnother(series, index))
            keepOnlyTheLast(series);
        if (!isShort || !continues(series, index))
            end(series);
        if (!isShort)
            return;
        if (series.launches.empty() || command.data != m_facts.commandAt(series.launches.back()).data)
            series.memory.add(bindingAt(index));
        series.launches.push_back(index);
        series.within = series.between.size();
        ++series.sinceWait;
    }

    Habits finish()
    {
        for (auto& series : m_series)
            end(series);
        for (auto& [place, lines] : m_fusedLines) {
            auto& habit = m_places.at(place);
            // Where they reach into the next round, one launch at an end of the loop has no partner.
            const bool isAlways = std::ranges::all_of(lines, [&](const auto& line) {
                return m_lines.at(line).launches <= habit.rows.count + 1 &&
                       m_lines.at(line).launches >= habit.rows.count;
            });
            habit.warn(Caveat::NotInEveryRound, !isAlways);
        }
        return habitsAmong(m_places, 100);
    }

private:
    using Place = std::tuple<Index, Index, Pattern>; ///< a series' first kernel, its device's role, and its pattern
    using SiteAndKernel = std::pair<Index, Index>;
    struct Line {
        Index first;
        std::uint64_t launches = 0;
    };

    struct LastUse {
        Index any = none; ///< calls
        Index write = none;
    };

    /// Where two threads' commands depend on each other through memory, neither's series can reach across the other's.
    void meetOtherThreads(const Call& call)
    {
        const auto footprint = footprintOf(m_trace, m_trace.commandOf(call));
        const auto follow = [&](Index other) {
            if (other != none && m_trace.calls[other].thread != call.thread)
                for (const Time thread : {Time{call.thread}, Time{m_trace.calls[other].thread}})
                    if (auto& series = m_series[static_cast<std::size_t>(thread)];
                        !series.launches.empty() && series.launches.front() <= other)
                        end(series);
        };
        const auto index = m_trace.indexOf(call);
        for (const auto& range : footprint.writes)
            follow(m_lastUses[range.memory].any);
        for (const auto& range : footprint.reads) {
            follow(m_lastUses[range.memory].write);
            m_lastUses[range.memory].any = index;
        }
        for (const auto& range : footprint.writes)
            m_lastUses[range.memory] = {index, index};
    }

    SiteAndKernel lineOf(Index call) const { return {Index{m_trace.calls[call].site}, m_facts.workAt(call).kernel}; }

    bool isOfOneKernel(const LaunchSeries& series) const
    {
        return m_facts.workAt(series.launches.front()).kernel == m_facts.workAt(series.launches.back()).kernel;
    }

    std::size_t argumentsSetIn(const LaunchSeries& series) const
    {
        return static_cast<std::size_t>(
            std::ranges::count_if(std::span(series.between).first(series.within), [&](Index call) {
                return m_trace.calls[call].info().action == Action::SetArgument;
            }));
    }

    /// A loop's body has its launches in the order in which each was first made.
    bool spansRounds(const LaunchSeries& series) const
    {
        return !std::ranges::is_sorted(series.launches, {}, [&](Index call) { return m_lines.at(lineOf(call)).first; });
    }

    const TracedKernel& kernelAt(Index call) const { return m_trace.kernels[m_facts.workAt(call).kernel]; }
    const Binding& bindingAt(Index call) const { return m_trace.bindings[m_facts.commandAt(call).data]; }

    /// It covers the same range as the launch before it, with the same scalars, and writes the same memory.
    bool repeats(Index before, Index call) const
    {
        const auto& [last, next] = std::tie(m_facts.commandAt(before), m_facts.commandAt(call));
        return next.repeatsValues && next.work == last.work &&
               (next.data == last.data || bindingAt(call).writes == bindingAt(before).writes);
    }

    bool isOfSteps(const LaunchSeries& series) const { return repeats(series.launches[0], series.launches[1]); }

    Pattern patternOf(const LaunchSeries& series) const
    {
        if (!isOfOneKernel(series))
            return Pattern::ShortNeighbours;
        if (isOfSteps(series))
            return Pattern::ShortSteps;
        // A scalar may pick a piece of one buffer, or count the steps over it.
        return argumentsSetIn(series) > 0 && !m_facts.commandAt(series.launches[1]).onlyShifts &&
                       bindingAt(series.launches[0]).writes == bindingAt(series.launches[1]).writes
                   ? Pattern::ShortStepsOrPieces
                   : Pattern::ShortPieces;
    }

    /// Sets whether "all fixes" leaves it out, and returns how sure its saving is.
    Likelihood judge(Habit& habit, Index first) const
    {
        const bool cooperates = kernelAt(first).cooperates;
        const bool mayBeSteps = habit.pattern == Pattern::ShortStepsOrPieces;
        // Launches that each fill a GPU are seldom pieces. Any launch fills a CPU.
        const bool fills = occupancyOf(m_facts.workAt(first), m_facts.deviceAt(first)) >= 1;
        habit.dependsOnSource = habit.pattern == Pattern::ShortNeighbours || habit.pattern == Pattern::ShortSteps ||
                                (mayBeSteps && cooperates) || (fills && !m_facts.deviceAt(first).isCpu);
        const bool isDoubtful =
            habit.pattern == Pattern::ShortSteps ? cooperates : habit.dependsOnSource || (mayBeSteps && fills);
        return isDoubtful ? Likelihood::Doubtful : Likelihood::Sure;
    }

    /// Whether one kernel's launch can share a range with those before it, or a loop inside the kernel.
    bool canJoin(const LaunchSeries& series, Index call) const
    {
        const auto& kernel = kernelAt(call);
        const auto& binding = bindingAt(call);
        const bool isStep = repeats(series.launches.back(), call);
        const bool readsItsNeighbours = std::ranges::any_of(binding.writes, [&](const Range& one) {
            return series.memory.mayWrite(one) &&
                   (kernel.feedsItself || (kernel.cooperates && std::ranges::count(binding.reads, one) > 1));
        });
        // Steps swap their buffers where work-items read their neighbours' elements.
        return !readsItsNeighbours && !series.memory.changesRoles(binding) &&
               (series.launches.size() < 2 || isStep == isOfSteps(series));
    }

    bool continues(const LaunchSeries& series, Index call) const
    {
        if (series.launches.empty() ||
            m_facts.commandAt(call).queue != m_facts.commandAt(series.launches.front()).queue ||
            m_facts.workAt(call).local != m_facts.workAt(series.launches.front()).local ||
            series.memory.isShifted(bindingAt(call)))
            return false;
        const auto& work = m_facts.workAt(call);
        const auto isSame = [&](Index other) { return m_facts.workAt(other).kernel == work.kernel; };
        if (isOfOneKernel(series) && (series.launches.size() > 1 || isSame(series.launches.front())))
            return isSame(series.launches.front()) && canJoin(series, call) &&
                   (lineOf(call) == lineOf(series.launches.back()) ||
                    work.global == m_facts.workAt(series.launches.back()).global);
        // Where work-items share data, the end of a launch may be all that orders one group after another.
        const auto& first = m_facts.workAt(series.launches.front());
        return std::ranges::none_of(series.launches, isSame) && !kernelAt(call).cooperates &&
               !kernelAt(series.launches.front()).cooperates && work.global == first.global &&
               !m_facts.commandAt(call).shifts && !beginsItsOwnSeries(call);
    }

    /// As where a round begins with the kernel that the last one ended with.
    bool isTooFewOfAnother(const LaunchSeries& series, Index call) const
    {
        return series.launches.size() > 1 && series.launches.size() < fewestLaunches && isOfOneKernel(series) &&
               m_facts.workAt(call).kernel != m_facts.workAt(series.launches.back()).kernel;
    }

    void keepOnlyTheLast(LaunchSeries& series) const
    {
        const auto last = series.launches.back();
        series.launches = {last};
        std::erase_if(series.between, [&](Index call) { return call < last; });
        series.within = 0;
        series.memory.clear();
        series.memory.add(bindingAt(last));
    }

    bool beginsItsOwnSeries(Index call) const
    {
        const auto next = std::span(m_trace.commands).subspan(m_trace.calls[call].command());
        return next.size() >= fewestLaunches &&
               std::ranges::all_of(next.first(fewestLaunches), [&](const Command& one) {
                   return one.work == next.front().work && one.queue == next.front().queue;
               });
    }

    void end(LaunchSeries& series)
    {
        if (series.launches.size() >= 2 && (series.launches.size() >= fewestLaunches || !isOfOneKernel(series)))
            merge(series);
        series.launches.clear();
        series.between.clear();
        series.memory.clear();
        series.within = series.sinceWait = 0;
    }

    void merge(const LaunchSeries& series)
    {
        const auto first = series.launches.front();
        const auto pattern = patternOf(series);
        const Place place{m_facts.workAt(first).kernel, m_facts.roleOf(m_facts.commandAt(first)), pattern};
        auto& habit = m_places[place];
        auto& prices = m_facts.pricesAt(first);
        habit.pattern = pattern;
        habit.spansRounds |= pattern == Pattern::ShortNeighbours && spansRounds(series);
        habit.warn(Caveat::ThreeDimensions, pattern == Pattern::ShortPieces && m_facts.workAt(first).dimensions == 3);
        const bool waitsForMost = 2 * (series.within - argumentsSetIn(series)) >= series.launches.size();
        habit.relatedSeconds =
            prices.of(waitsForMost ? Price::RoundTrip : Price::BackToBack).value_or(Amount()).seconds;
        if (!prices.of(Price::RoundTrip))
            habit.unpriced = Finding::Unpriced::NeedsCurves;
        habit.rows.add(first, 0, series.launches.size());
        if (habit.rows.count == 1)
            habit.edit.define({.removes = true, .likelihood = judge(habit, first)});

        // An empty kernel's event has a length too. What is beyond that must still be done.
        const double empty = prices.of(Price::EmptyEvent).value_or(Amount()).seconds;
        double work = 0;
        for (const auto call : series.launches) {
            const auto& command = m_facts.commandAt(call);
            habit.spansLines |= habit.all.count > 0 && m_trace.calls[call].site != m_trace.calls[habit.all.call].site;
            if (pattern == Pattern::ShortNeighbours) {
                addOnce(habit.kernels, m_trace.workOf(command).kernel);
                m_fusedLines[place].insert(lineOf(call));
                habit.warn(Caveat::SeveralPrograms, kernelAt(call).program != kernelAt(first).program);
            }
            habit.warn(Caveat::UnevenPieces, pattern == Pattern::ShortPieces &&
                                                 m_trace.workOf(command).global != m_facts.workAt(first).global);
            // An event adds to a length, and the tables leave that out where they estimate.
            habit.all.add(call, command.timed == Timed::ByEstimate ? inSeconds(command.span().length())
                                                                   : m_usual[command.work]);
            work += std::max(0.0, m_usual[command.work] - empty);
            if (call != series.launches.back() && !m_facts.mayCompile(call))
                habit.edit.apply(0, call);
        }
        for (const auto call : std::span(series.between).first(series.within))
            habit.edit.apply(0, call);
        const auto merged = pattern == Pattern::ShortNeighbours || pattern == Pattern::ShortSteps
                                ? Amount{work, 0, work}
                                : m_facts.sideBySide(first, series.launches.size(), work);
        habit.edit.apply(
            Change{.likelihood = habit.edit.changes().front().likelihood, .commandTakes = merged, .grows = true},
            series.launches.back());
    }

    Facts& m_facts;
    const Trace& m_trace;
    std::vector<Distribution> m_lengths; ///< by work
    std::vector<double> m_usual;
    std::vector<double> m_launchSeconds; ///< by device
    std::vector<LaunchSeries> m_series;  ///< by thread
    std::vector<LastUse> m_lastUses;     ///< by memory
    std::map<SiteAndKernel, Line> m_lines;
    std::map<Place, Habit> m_places;
    std::map<Place, std::set<SiteAndKernel>> m_fusedLines;
};

} // namespace

Habits tinyKernels(Facts& facts)
{
    ShortLaunchFinder finder(facts);
    for (const auto& call : facts.calls())
        finder.take(call);
    return finder.finish();
}

} // namespace clscope::trace
