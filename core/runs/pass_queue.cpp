#include "runs/pass_queue.h"
#include "analysis/series_updates.h"
#include "experiments/roles/roles.h"
#include "kernel/answers/ranking.h"
#include "kernel/tuning/passes.h"
#include "model/formatted.h"
#include "model/selection.h"

#include <numeric>
#include <utility>

namespace clscope {
namespace {

/// The rest of a preset's time goes to starting drivers, building and tuning.
constexpr double samplingShare = 0.35;
/// Up to this many series for a device count as few.
constexpr std::size_t fewSeries = 14;
constexpr double searchAllowance = 0.02;
constexpr double usualBuildSeconds = 0.06;
constexpr int deathsPerSeries = 2;
constexpr int deathsPerFamily = 4;
constexpr int deathsPerDriver = 8;

std::size_t seriesOnDevice(const Run& run, const Series& series)
{
    return std::ranges::count_if(run.series,
                                 [&](const Series& other) { return other.devices.front() == series.devices.front(); });
}

/// The dashboard fills first. Then come the curves whose time is hard to foresee, so that no surprise is left for the
/// end.
int turnOf(const ExperimentInfo& experiment)
{
    return findBy(vitals(), &Vital::experiment, experiment.id) ? 0 : usualCostOf(experiment.id).compiling > 0 ? 1 : 2;
}

} // namespace

PassQueue::PassQueue(Run run, RunPtr base)
    : m_run(std::move(run)), m_extra(m_run.plan, std::move(base)), m_heats(Heats::of(m_run)),
      m_searches(Search::of(m_run))
{
    while (m_states.size() < m_run.series.size())
        addState();
    while (m_countings.size() < m_run.plan.kernels.size())
        m_countings.emplace_back(m_countings.size());
}

void PassQueue::addState()
{
    const auto& series = m_run.series[m_states.size()];
    const auto& experiment = m_run.experimentOf(series);
    // A timeline runs the winner, so it waits until that is known.
    m_states.push_back({.over = series.status != Status::Pending,
                        .lag = experiment.role == role::timeline ? passesOf(series) + mostTiePasses + 1 : 0,
                        .turn = m_run.plan.kernels.empty() ? turnOf(experiment) : 0,
                        .rivals = experiment.variants.size(),
                        .allowance = allowanceOf(series)});
}

int PassQueue::passesOf(const Series& series) const
{
    return series.unit.empty() || m_run.experimentOf(series).endures ? 1 : presetInfo(m_run.plan.preset).passes;
}

double PassQueue::dueOf(const State& state) const
{
    const int usual = presetInfo(m_run.plan.preset).passes;
    if (state.passes < usual || m_extra.wanted() || !m_run.plan.kernels.empty())
        return state.passes + state.lag;
    // Passes that follow each other share the host's state, so a curve's visits are spread over the round.
    const double place = static_cast<double>(&state - m_states.data()) / static_cast<double>(m_states.size());
    return usual + (state.passes - usual + place) / state.visitsInARound;
}

Strings PassQueue::librariesOf(const Series& series) const
{
    Strings libraries;
    for (const auto& id : series.devices)
        addOnce(libraries, findBy(m_run.devices, &Device::id, id)->address.library);
    std::ranges::sort(libraries);
    return libraries;
}

double PassQueue::allowanceOf(const Series& series) const
{
    // Nobody knows how many a search will try.
    if (!m_searches.empty() && isUsersOwn(m_run.experimentOf(series)))
        return searchAllowance;
    return samplingShare * presetSeconds(m_run.plan, 0.5) / presetInfo(m_run.plan.preset).passes /
           static_cast<double>(std::max<std::size_t>(4, seriesOnDevice(m_run, series)));
}

Job PassQueue::jobOf(const Series& series) const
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
    for (std::size_t i = 0; i < plan.kernels.size(); ++i)
        if (madeFrom(series, plan.kernels[i])) {
            addKernel(job, m_run, series, plan.kernels[i]);
            job.unread = m_countings[i].unread();
        }
    return job;
}

std::optional<PassQueue::Step> PassQueue::next()
{
    if (auto step = nextCounting())
        return step;
    for (;;) {
        advanceSearches();
        const auto least = std::ranges::min_element(m_states, {}, [&](const State& state) {
            return std::tuple(state.over, dueOf(state), state.heats, state.turn);
        });
        if (least == m_states.end() || least->over) {
            m_extra.conclude(m_run);
            return {};
        }
        m_current = static_cast<std::size_t>(least - m_states.begin());
        m_stepStart = Clock::now();
        auto& state = *least;
        const auto& series = m_run.series[m_current];
        if (m_extra.secondsLeft() < state.passSeconds) {
            if (state.passes < passesOf(series))
                endSeries(m_current, Status::Skipped, "the run's budget was spent");
            state.over = true;
            continue;
        }
        if (!state.outlined)
            return Step{librariesOf(series), request::Outline{jobOf(series)}};
        if (auto* heats = heatsOf(m_current); heats && state.todo.empty()) {
            enterHeat(*heats);
            if (state.todo.empty())
                continue;
        }
        if (state.todo.empty())
            state.todo = nextPass();
        if (!state.todo.empty())
            return Step{librariesOf(series), request::Sweep{jobOf(series), state.todo, !state.probed, state.allowance}};
        state.over = true;
    }
}

std::vector<X> PassQueue::nextPass()
{
    const auto& series = m_run.series[m_current];
    const int passes = m_states[m_current].passes;
    const bool isOwn = m_run.experimentOf(series).role == role::ownKernel;
    if (const auto x = isOwn && passes >= passesOf(series) && passes < passesOf(series) + mostTiePasses
                           ? sizeOfWideTie(m_run, series)
                           : X())
        return {x};
    if (passes >= passesOf(series) && !m_extra.wanted())
        return m_extra.pointsToRepeat(m_run, series, m_states[m_current].standing());
    if (passes > 0 && isOwn && isOutpaced(m_run, series, passes)) {
        setNote(changeCurrent().notes, {note::outpaced, "It was not among the fastest, and got fewer passes."});
        return {};
    }
    if (passes >= passesOf(series))
        return m_extra.pointsWorthAnother(m_run, m_current, passes);
    const bool justRaced = std::exchange(m_states[m_current].justRaced, false) && passes == 0;
    std::vector<X> points;
    for (const auto& point : series.points)
        if (point.status == Status::Pending || (point.status == Status::Ok && !justRaced))
            points.push_back(point.x);
    return points;
}

void PassQueue::fold(const Event& event)
{
    if (m_counting) {
        if (const auto* inspected = std::get_if<event::Inspected>(&event))
            m_inspected = inspected->kernels;
        else if (std::holds_alternative<event::Done>(event))
            takeSignatures(std::exchange(m_inspected, {}));
        return;
    }
    std::visit(Overloaded{[&](const event::Outlined& outlined) { takeOutline(outlined); },
                          [&](const event::Verdict& verdict) { takeVerdict(verdict); },
                          [&](const event::Visit& visit) { takeVisit(visit); },
                          [&](const event::Dropped& dropped) { takeDrop(dropped); },
                          [&](const event::Done& done) { takeDone(done); }, [](const auto&) {}},
               event);
}

Series& PassQueue::changeCurrent()
{
    ++m_states[m_current].revision;
    return m_run.series[m_current];
}

void PassQueue::takeOutline(const event::Outlined& outlined)
{
    changeCurrent().points = mapped(outlined.points, [](X x) { return Point{.x = x}; });
    m_states[m_current].outlined = true;
    // Beside many configurations, there is time for only the point that is the yardstick.
    auto& series = changeCurrent();
    const auto& kernels = m_run.plan.kernels;
    if (m_run.experimentOf(series).role == role::memoryBandwidth && kernels.size() == 1 && !series.points.empty() &&
        hasManyConfigurations(kernels.front()))
        series.points = {series.points.back()};
    if (m_run.experimentOf(series).role == role::timeline)
        followTheWinner(m_run, series);
    if (const auto* search = searchOf(m_current); search && search->size())
        series.points = {{.x = search->size()}};
}

void PassQueue::takeVerdict(const event::Verdict& verdict)
{
    for (const auto& note : verdict.notes)
        setNote(changeCurrent().notes, note);
    if (verdict.status != Status::Ok)
        endSeries(m_current, verdict.status, verdict.reason);
}

void PassQueue::takeVisit(const event::Visit& visit)
{
    auto& series = changeCurrent();
    auto& state = m_states[m_current];
    if (adoptClock(series, visit) == Earlier::Void) {
        state.visits.clear();
        // The pass under way lacks its first points, so it does not count.
        state.passes = heatsOf(m_current) ? 0 : -1;
    }
    auto taken = visit;
    const bool isOwn = m_run.experimentOf(series).role == role::ownKernel;
    if (const auto* point = findBy(series.points, &Point::x, visit.x); point && isOwn)
        taken.work = point->work; // a sample is one launch, however many bytes that is found to move
    addVisit(series, m_run.variantOf(series), taken, state.visits[visit.x]);
    if (isOwn)
        settleKernels();
    if (auto* heats = heatsOf(m_current); heats && visit.status == Status::Ok)
        heats->noteCost(m_current, visit.x, visit.costSeconds);
    // A first build also starts the compiler, and says nothing of the next.
    if (state.passes <= 0 && !heatsOf(m_current))
        state.leastSeconds +=
            m_run.experimentOf(series).role == role::build
                ? usualBuildSeconds
                : std::max(visit.costSeconds, std::reduce(visit.seconds.begin(), visit.seconds.end()));
    strikeOff(visit.x);
}

void PassQueue::takeDrop(const event::Dropped& dropped)
{
    auto& series = changeCurrent();
    dropPoint(series, m_run.experimentOf(series).axis, dropped.x);
    strikeOff(dropped.x);
}

void PassQueue::strikeOff(X x)
{
    auto& state = m_states[m_current];
    std::erase(state.todo, x);
    if (!state.todo.empty())
        return;
    const auto& series = m_run.series[m_current];

    state.probed = true;
    if (heatsOf(m_current))
        ++state.heats;
    else
        state.over |= ++state.passes >= passesOf(series) && !m_extra.wanted() &&
                      m_run.experimentOf(series).role != role::ownKernel &&
                      !ExtraPasses::wantsRepeats(m_run, series, state.standing());
}

void PassQueue::endSeries(std::size_t index, Status status, const std::string& reason)
{
    endEarly(m_run.series[index], status, reason);
    m_states[index].over = true;
    ++m_states[index].revision;
}

void PassQueue::died(const EngineDeath& death)
{
    if (m_counting)
        return takeSignatures({});
    const auto& series = m_run.series[m_current];
    const bool usersOwn = isUsersOwn(m_run.experimentOf(series));
    const auto culprit = usersOwn ? "the kernel, or its driver," : "the driver " + join(librariesOf(series), " or ");
    if (death.cause != EngineDeath::Cause::LostContext)
        failStep(culprit + " " + death.text);

    // A user's kernel may crash in one configuration after another, and the driver is not to blame.
    // Its hangs count against the one series, for each costs a whole timeout.
    if (!usersOwn) {
        ++m_driverDeaths[librariesOf(series)];
        ++m_familyDeaths[{librariesOf(series), familyOf(series.experiment)}];
    }
    if (!usersOwn || death.cause != EngineDeath::Cause::Crashed)
        ++m_states[m_current].deaths;
    for (std::size_t i = 0; i < m_states.size(); ++i)
        if (!m_states[i].over && isHopeless(i))
            endSeries(i, Status::Skipped, formatted("given up, because {} keeps dying", culprit));
}

void PassQueue::failStep(const std::string& reason)
{
    const auto& state = m_states[m_current];
    if (!state.outlined)
        endSeries(m_current, Status::Failed, reason);
    else if (!state.todo.empty())
        takeVisit({.x = state.todo.front(), .status = Status::Failed, .reason = reason});
}

bool PassQueue::isHopeless(std::size_t index)
{
    const auto& series = m_run.series[index];
    return m_states[index].deaths >= deathsPerSeries || m_driverDeaths[librariesOf(series)] >= deathsPerDriver ||
           m_familyDeaths[{librariesOf(series), familyOf(series.experiment)}] >= deathsPerFamily;
}

} // namespace clscope
