// The PassQueue's account of time: what its passes have taken, and how far the run has come.
#include "runs/pass_queue.h"

#include "display/labels.h"

#include <utility>

namespace clscope {
namespace {

/// How many of a kernel's configurations get further passes, on average.
constexpr double usualFinalists = 12;

} // namespace

std::string Progress::text() const
{
    return oneLine(activity +
                   (secondsLeft ? (atMost ? " · at most " : " · about ") + formatWait(*secondsLeft) + " left" : ""));
}

double expectedSeconds(const Run& run)
{
    const double planned = PassQueue(run).secondsExpected();
    return planned + ExtraPasses::usualSecondsAfter(run, planned);
}

void PassQueue::takeDone(const event::Done& done)
{
    auto& state = m_states[m_current];
    if (auto* search = searchOf(m_current))
        search->noteSeconds(secondsSince(m_stepStart));
    if (auto* heats = heatsOf(m_current))
        return heats->noteStep(m_current, secondsSince(m_stepStart));
    state.spent += secondsSince(m_stepStart);
    if (state.timedPasses == 0)
        state.oneOffSeconds += done.oneOffSeconds;
    if (state.passes <= state.timedPasses)
        return;
    const double spent = std::exchange(state.spent, 0);

    if (state.timedPasses++ > 0) {
        state.passSeconds = spent;
        if (state.passes < presetInfo(m_run.plan.preset).passes) // a repeat may leave points out
            state.visitsInARound = ExtraPasses::visitsInARound(spent, state.allowance);
        return;
    }
    // Drivers also compile as they first launch, and fault pages in, where the engine cannot tell that from work.
    const double most = std::max(1.1 * state.leastSeconds + 0.4 * state.allowance, usualPassOf(timeOf(m_current)));
    state.passSeconds = std::clamp(spent - state.oneOffSeconds, 0.0, most);
    state.oneOffSeconds = spent - state.passSeconds;
}

CurveTime PassQueue::timeOf(std::size_t index) const
{
    const auto& state = m_states[index];
    const auto& series = m_run.series[index];
    const auto& experiment = m_run.experimentOf(series);
    const auto& preset = presetInfo(m_run.plan.preset);
    CurveTime time{.passesLeft = state.over ? 0.0 : std::max(0, passesOf(series) - state.timedPasses),
                   .firstPassIsOver = state.timedPasses > 0,
                   .allowance = state.allowance,
                   .usual = scaled(usualCostOf(experiment.id), m_run.deviceOf(series).properties.isCpu(),
                                   preset.budgetSeconds / presetInfo(Preset::Quick).budgetSeconds),
                   .oneOffSeconds = state.oneOffSeconds};
    if (heatsOf(index))
        time.passesLeft = 0; // they have an estimate of their own
    else if (experiment.role == role::ownKernel && state.passes < 2 && state.todo.empty()) {
        const double first = time.firstPassIsOver || state.over ? 0 : 1;
        time.passesLeft =
            first + (time.passesLeft - first) * std::min(1.0, usualFinalists / static_cast<double>(state.rivals));
    }
    if (time.firstPassIsOver)
        time.passSeconds = state.passSeconds;
    else if (experiment.endures && !series.parameters.empty())
        time.passSeconds = series.parameters.begin()->second;
    return time;
}

double PassQueue::secondsExpected() const
{
    if (m_states.empty())
        return 0;
    std::vector<CurveTime> times;
    times.reserve(m_states.size());
    for (std::size_t i = 0; i < m_states.size(); ++i)
        times.push_back(timeOf(i));
    double seconds = secondsLeft(times, m_current, m_states[m_current].spent + secondsSince(m_stepStart));
    for (const auto& heats : m_heats)
        seconds += heats.secondsLeft();
    for (const auto& search : m_searches)
        seconds += search.secondsLeft();
    return seconds;
}

Progress PassQueue::progress() const
{
    if (m_states.empty())
        return {};
    const auto& series = m_run.series[m_current];
    const auto& experiment = m_run.experimentOf(series);
    const auto& state = m_states[m_current];
    Strings activity{experiment.title, m_run.variantOf(series).title};
    if (!state.todo.empty() && state.todo.front())
        activity.push_back(formatX(experiment.axis, *state.todo.front()));
    if (m_counting)
        activity = {"Kernel " + m_run.plan.kernels[*m_counting].kernel, "simulating it"};
    Progress progress{1, {}, join(activity, " · "), series.experiment, state.passes < 1, m_extra.wanted()};
    if (std::ranges::all_of(m_states, &State::over))
        return progress;

    double repeats = 0;
    for (std::size_t i = 0; i < m_states.size(); ++i)
        if (!m_states[i].over)
            repeats +=
                m_states[i].passSeconds * ExtraPasses::repeatsExpected(m_run, m_run.series[i], m_states[i].standing());
    const double planned = secondsExpected();
    const double expected = planned + std::min(repeats, m_extra.spareSecondsAfter(m_run, planned));
    const double left =
        std::max(0.0, progress.atMost ? m_extra.secondsLeft() : std::min(expected, m_extra.secondsLeft()));
    progress.fraction = m_extra.secondsSpent() / (m_extra.secondsSpent() + left);
    // Early on, it would be mostly a guess.
    if (progress.atMost || progress.fraction > 0.25 || m_extra.secondsSpent() > 30)
        progress.secondsLeft = left;
    return progress;
}

} // namespace clscope
