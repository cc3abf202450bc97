#include "runs/schedule.h"
#include "model/selection.h"

#include <fmt/format.h>

#include <utility>

namespace clscope {
namespace {

/// The rest of a preset's time goes to starting drivers, building and tuning.
constexpr double samplingShare = 0.35;
/// Up to this many series for a device count as few.
constexpr std::size_t fewSeries = 14;
constexpr int deathsPerSeries = 2;
constexpr int deathsPerFamily = 4;
constexpr int deathsPerDriver = 8;
constexpr double disturbingDrift = 1.25;

std::size_t seriesOnDevice(const Run& run, const Series& series)
{
    return std::ranges::count_if(run.series,
                                 [&](const Series& other) { return other.devices.front() == series.devices.front(); });
}

} // namespace

std::string Progress::text() const
{
    return oneLine(activity + (secondsLeft ? " · about " + formatWait(*secondsLeft) + " left" : ""));
}

double expectedSeconds(const Run& run)
{
    // A preset's budget is spread over about a hundred curves. Fewer curves each get more, up to a few times as much.
    const auto curves = static_cast<double>(std::ranges::count(run.series, Status::Pending, &Series::status));
    const double budget = presetInfo(run.plan.preset).budgetSeconds;
    return 1 + std::min(budget * curves / 25, budget * static_cast<double>(run.devices.size()) *
                                                  (0.5 + curves / 200 / static_cast<double>(run.devices.size())));
}

Schedule::Schedule(Run run) : m_run(std::move(run)), m_states(m_run.series.size())
{
    for (std::size_t i = 0; i < m_states.size(); ++i)
        m_states[i].over = m_run.series[i].status != Status::Pending;
}

int Schedule::passesOf(const Series& series) const
{
    return series.unit.empty() ? 1 : presetInfo(m_run.plan.preset).passes;
}

Strings Schedule::librariesOf(const Series& series) const
{
    Strings libraries;
    for (const auto& id : series.devices)
        addOnce(libraries, findBy(m_run.devices, &Device::id, id)->address.library);
    std::ranges::sort(libraries);
    return libraries;
}

double Schedule::allowanceOf(const Series& series) const
{
    const auto& preset = presetInfo(m_run.plan.preset);
    return samplingShare * preset.budgetSeconds / preset.passes /
           static_cast<double>(std::max<std::size_t>(4, seriesOnDevice(m_run, series)));
}

Job Schedule::jobOf(const Series& series) const
{
    const auto& plan = m_run.plan;
    Job job{
        series.experiment,
        series.variant,
        series.parameters,
        mapped(series.devices, [&](const std::string& id) { return findBy(m_run.devices, &Device::id, id)->address; }),
        plan.preset,
        plan.sizes,
        seriesOnDevice(m_run, series) <= fewSeries};
    // As a kernel's yardstick, the memory's bandwidth is wanted past the caches, whatever the kernel's sizes.
    if (!plan.kernels.empty() &&
        contains(Strings{role::memoryBandwidth, role::roofline}, m_run.experimentOf(series).role)) {
        job.sizes.clear();
        job.dense = false;
    }
    for (const auto& kernel : plan.kernels)
        if (madeFrom(series, kernel)) {
            job.kernel = kernel;
            for (const auto& point : series.points)
                job.references[std::to_string(point.x.value_or(0))] = referenceAt(m_run, series, kernel, point.x);
        }
    return job;
}

std::optional<Schedule::Step> Schedule::next()
{
    for (;;) {
        const auto least = std::ranges::min_element(
            m_states, {}, [](const State& state) { return std::pair(state.over, state.passes); });
        if (least == m_states.end() || least->over)
            return {};
        m_current = static_cast<std::size_t>(least - m_states.begin());
        m_stepStart = Clock::now();
        auto& state = *least;
        const auto& series = m_run.series[m_current];
        if (!state.outlined)
            return Step{librariesOf(series), request::Outline{jobOf(series)}};
        if (state.todo.empty())
            for (const auto& point : series.points)
                if (point.status == Status::Ok || point.status == Status::Pending)
                    state.todo.push_back(point.x);
        if (!state.todo.empty())
            return Step{librariesOf(series),
                        request::Sweep{jobOf(series), state.todo, !state.probed, allowanceOf(series)}};
        state.over = true;
    }
}

void Schedule::visited(event::Visit visit)
{
    auto& series = m_run.series[m_current];
    auto& state = m_states[m_current];
    auto* point = findBy(series.points, &Point::x, visit.x);
    if (!point)
        return;
    if (!visit.seconds.empty() && std::exchange(series.clock, visit.clock) == "event" && visit.clock != "event") {
        // The device's clock has been caught out, so nothing that it timed stands. The series starts again.
        for (auto& other : series.points)
            if (other.status == Status::Ok)
                other = {.x = other.x};
        state.visits.clear();
        state.passes = -1;
    }
    // Too little memory in a later pass does not undo the earlier ones.
    if (visit.status == Status::Skipped && point->status == Status::Ok)
        return;
    point->status = visit.status;
    point->reason = visit.reason;
    for (const auto& note : visit.notes)
        setNote(point->notes, note);
    if (visit.status != Status::Ok) {
        *point = {.x = visit.x, .status = visit.status, .reason = visit.reason};
    } else if (!visit.seconds.empty()) {
        if (point->seconds.empty()) {
            point->work = visit.work;
            point->coldSeconds = visit.coldSeconds;
        }
        // A restarted engine may calibrate to another amount of work.
        point->seconds.push_back(mapped(std::exchange(visit.seconds, {}),
                                        [&](double seconds) { return seconds * (point->work / visit.work); }));
        auto& visits = state.visits[visit.x];
        visits.push_back(visit);
        point->phases = medians(mapped(visits, &event::Visit::phases));
        point->metrics = medians(mapped(visits, &event::Visit::metrics));
    }
    point->coordinates = m_run.variantOf(series).coordinates;
    summarise(series, *point);
    settle(series);
}

void Schedule::endSeries(std::size_t index, Status status, const std::string& reason)
{
    auto& series = m_run.series[index];
    std::erase_if(series.points, [&](const Point& point) { return point.status == Status::Pending; });
    settle(series);
    if (series.points.empty() || status == Status::Failed) {
        series.status = status;
        series.reason = reason;
    } else if (status == Status::Skipped) {
        setNote(series.notes, {"cut-short", fmt::format("Cut short: {}.", reason)});
    }
    m_states[index].over = true;
    ++m_states[index].revision;
}

void Schedule::fold(const Event& event)
{
    auto& series = m_run.series[m_current];
    auto& state = m_states[m_current];
    const auto passed = [&](X x) {
        std::erase(state.todo, x);
        if (!state.todo.empty())
            return;
        state.probed = true;
        state.passSeconds = std::min(secondsSince(m_stepStart), state.passes > 0 ? 1e9 : 2 * allowanceOf(series));
        state.over |= ++state.passes >= passesOf(series);
    };
    ++state.revision;
    std::visit(Overloaded{[&](const event::Outlined& outlined) {
                              series.points = mapped(outlined.points, [](X x) { return Point{.x = x}; });
                              state.outlined = true;
                          },
                          [&](const event::Verdict& verdict) {
                              for (const auto& note : verdict.notes)
                                  setNote(series.notes, note);
                              if (verdict.status != Status::Ok)
                                  endSeries(m_current, verdict.status, verdict.reason);
                          },
                          [&](const event::Visit& visit) {
                              visited(visit);
                              passed(visit.x);
                          },
                          [&](const event::Dropped& dropped) {
                              std::erase_if(series.points, [&](const Point& point) { return point.x == dropped.x; });
                              if (!hasNote(series.notes, note::budget))
                                  series.notes.push_back(
                                      {note::budget,
                                       fmt::format("The preset's time ran out before {}. A longer preset, or fewer "
                                                   "experiments, goes further.",
                                                   formatX(m_run.experimentOf(series).axis, dropped.x.value_or(0)))});
                              passed(dropped.x);
                          },
                          [&](const auto&) { --state.revision; }},
               event);
}

void Schedule::died(const std::string& cause, bool blame)
{
    auto& state = m_states[m_current];
    const auto& series = m_run.series[m_current];
    const auto libraries = librariesOf(series);
    const auto family = familyOf(series.experiment);
    const auto culprit = family == userFamily ? "the kernel, or its driver," : "the driver " + join(libraries, " or ");
    const auto reason = culprit + " " + cause;
    if (blame && !state.outlined)
        endSeries(m_current, Status::Failed, reason);
    else if (blame && !state.todo.empty())
        fold(event::Visit{.x = state.todo.front(), .status = Status::Failed, .reason = reason});

    // A user's kernel may crash in one configuration after another, and the driver is not to blame.
    // Only its hangs count, for each costs a whole timeout.
    const int counts = family != userFamily;
    const bool giveUpFamily = (m_deaths[{libraries, family}] += counts) >= deathsPerFamily;
    const bool giveUpDriver = (m_deaths[{libraries, ""}] += counts) >= deathsPerDriver;
    const bool giveUpSeries = (state.deaths += counts || cause.starts_with("hung") || !blame) >= deathsPerSeries;
    for (std::size_t i = 0; i < m_states.size(); ++i)
        if (!m_states[i].over && librariesOf(m_run.series[i]) == libraries &&
            (giveUpDriver || (giveUpFamily && familyOf(m_run.series[i].experiment) == family) ||
             (giveUpSeries && i == m_current)))
            endSeries(i, Status::Skipped, fmt::format("given up, because {} keeps dying", culprit));
}

Progress Schedule::progress() const
{
    if (m_states.empty())
        return {};
    Samples known;
    for (const auto& state : m_states)
        if (state.passes > 0)
            known.push_back(state.passSeconds);
    const double usual = known.empty() ? 1 : mean(known);
    double done = 0;
    double all = 0;
    double left = 0;
    for (std::size_t i = 0; i < m_states.size(); ++i) {
        const auto& state = m_states[i];
        const int passes = passesOf(m_run.series[i]);
        all += passes;
        done += state.over ? passes : std::max(0, state.passes);
        left += state.over ? 0
                           : (passes - state.passes) * (state.passes > 0 ? state.passSeconds : usual) +
                                 (state.passes > 0 ? 0 : usual);
    }
    const auto& series = m_run.series[m_current];
    const auto& experiment = m_run.experimentOf(series);
    const auto& todo = m_states[m_current].todo;
    Strings activity{experiment.title, m_run.variantOf(series).title};
    if (!todo.empty() && todo.front())
        activity.push_back(formatX(experiment.axis, *todo.front()));
    return {done / all, known.empty() ? std::nullopt : std::optional(left), join(activity, " · "), series.experiment,
            m_states[m_current].passes < 1};
}

void noteDisturbances(Run& run)
{
    std::size_t judged = 0;
    std::size_t disturbed = 0;
    for (auto& series : run.series) {
        const auto longest = std::ranges::max_element(series.points, {}, typicalSeconds);
        if (longest == series.points.end() || longest->seconds.size() < 2 || !longest->value ||
            typicalSeconds(*longest) < 1e-4)
            continue;
        ++judged;
        const auto [fastest, slowest] = std::ranges::minmax(mapped(longest->seconds, median));
        if (slowest > fastest * disturbingDrift) {
            ++disturbed;
            setNote(series.notes, {note::disturbed, fmt::format("Its longest point drifted by {:.0f}% between passes.",
                                                                (slowest / fastest - 1) * 100)});
        }
    }
    if (3 * disturbed > judged)
        setNote(run.notes,
                {note::disturbed,
                 fmt::format(
                     "{} of {} drifted by over a quarter between passes. Close other programs, or use a longer preset.",
                     disturbed, counted(judged, "curve"))});
}

} // namespace clscope
