#include "kernel/tuning/heats.h"

#include "analysis/series_updates.h"
#include "kernel/answers/ranking.h"
#include "model/selection.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace clscope {
namespace {

/// Of the preset's time. Two heats, a final of several passes and the yardsticks come to about two thirds of it.
constexpr double shareOfAHeat = 0.1;
/// A first visit also checks the bounds and judges the output, which takes as long again as a further one.
constexpr double firstVisit = 2;
constexpr std::size_t scouts = 5;
constexpr std::size_t fewestFinalists = 6;
constexpr std::size_t fewestSemifinalists = 12;
/// No heat drops more than seven in eight, for the order at a small size is not quite that at a large one.
constexpr std::size_t steepestCut = 8;

/// Noise only ever lengthens a launch.
std::optional<double> bestSeconds(const Series& series, X x)
{
    const auto* point = findBy(series.points, &Point::x, x);
    return point && typicalSeconds(*point) ? std::optional(std::ranges::min(point->seconds.front())) : std::nullopt;
}

bool isOut(const Series& series)
{
    return wasEverWrong(series) || series.points.empty();
}

void keepPoints(Series& series, const std::function<bool(const Point&)>& keep)
{
    std::erase_if(series.points, [&](const Point& point) {
        return point.status != Status::Failed && !hasNote(point.notes, note::unsuited) && !keep(point);
    });
}

} // namespace

std::vector<Heats> Heats::of(const Run& run)
{
    std::vector<Heats> all;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices) {
            Heats heats;
            for (const auto* series : configurationsOf(run, kernel))
                if (series->status == Status::Pending && series->devices.front() == device.id)
                    heats.m_rivals.push_back(static_cast<std::size_t>(series - run.series.data()));
            heats.m_secondsEach = shareOfAHeat * presetSeconds(run.plan, 1);
            heats.m_sizesAreNamed = !run.plan.sizes.empty();
            heats.m_wantsCurves = heats.m_sizesAreNamed || run.plan.preset != Preset::Quick;
            if (heats.m_rivals.size() > fewConfigurations)
                all.push_back(heats);
        }
    return all;
}

X Heats::sizeFor(Run& run, std::size_t series, int heat)
{
    for (; m_heat < heat && !areOver(); ++m_heat)
        beginNextHeat(run);
    if (areOver() || !contains(m_running, series))
        return {};
    // A scout has been there already.
    const auto* point = findBy(run.series[series].points, &Point::x, m_sizes[m_size]);
    return point && point->status == Status::Pending ? point->x : X();
}

void Heats::noteCost(std::size_t series, X x, double seconds)
{
    m_costs[{series, x}] = seconds;
}

double Heats::passSecondsOf(std::size_t series) const
{
    const auto cost = m_costs.find({series, m_sizes.empty() ? X() : m_sizes[m_size]});
    return cost == m_costs.end() ? 0 : cost->second;
}

void Heats::noteStep(std::size_t series, double seconds)
{
    if (const auto step = static_cast<std::size_t>(m_steps[series]++); step < m_firstSteps.size())
        m_firstSteps[step].push_back(seconds);
}

double Heats::secondsLeft() const
{
    // The outline builds a configuration, and a driver may compile it further at its first launch.
    double each = 0.03;
    double seconds = m_secondsEach * (m_stage == Stage::Final ? 1.3 : m_stage == Stage::Semifinal ? 1.8 : 2.3);
    for (const auto& steps : m_firstSteps) {
        if (steps.size() > scouts) // the first also start the compiler, and fill buffers
            each = std::reduce(steps.begin() + scouts, steps.end()) / static_cast<double>(steps.size() - scouts);
        if (m_stage < Stage::Semifinal)
            seconds += each * static_cast<double>(m_rivals.size() - steps.size());
    }
    return areOver() ? 0 : seconds;
}

void Heats::beginNextHeat(Run& run)
{
    if (m_stage == Stage::Outlining)
        outline(run);
    else if (m_stage == Stage::Scouting)
        afterScouting(run);
    else if (m_stage == Stage::Final)
        afterFinal(run);
    else
        afterRace(run);
}

void Heats::outline(const Run& run)
{
    std::vector<std::size_t> able;
    std::ranges::copy_if(m_rivals, std::back_inserter(able), [&](std::size_t one) { return !isOut(run.series[one]); });
    if (!able.empty())
        m_sizes = mapped(run.series[able.front()].points, &Point::x);
    m_stage = m_sizes.size() > 1 ? Stage::Scouting : Stage::Over;
    m_finalists = areOver() ? m_rivals : m_finalists;
    // The golden ratio's multiples spread evenly, and keep in step with no macro's cycle of values.
    for (std::size_t i = 0; i < scouts && !able.empty(); ++i)
        addOnce(m_running, able[static_cast<std::size_t>(std::fmod(0.5 + 0.618034 * static_cast<double>(i), 1) *
                                                         static_cast<double>(able.size()))]);
}

void Heats::afterScouting(Run& run)
{
    Samples costs;
    for (const auto scout : m_running)
        if (const auto cost = m_costs.find({scout, m_sizes[m_size]}); cost != m_costs.end())
            costs.push_back(firstVisit * cost->second);
    const auto field = std::ranges::count_if(m_rivals, [&](std::size_t one) { return !isOut(run.series[one]); });
    // A scout that drops out was too slow for the size, or failed at it.
    const bool tooDear = costs.size() < std::exchange(m_scoutsTimed, costs.size()) ||
                         (!costs.empty() && median(costs) * static_cast<double>(field) > m_secondsEach);
    if (!tooDear && m_size + 1 < m_sizes.size()) {
        ++m_size;
        return;
    }
    const bool sawNothing = !tooDear && costs.empty();
    m_entrySize = m_size = sawNothing ? 0 : m_size - (tooDear && m_size > 0);
    m_running = m_rivals;
    m_stage = Stage::Everyone;
    if (m_size + 1 < m_sizes.size())
        return;
    m_finalists = m_rivals;
    conclude(run);
}

std::size_t Heats::rank(const Run& run, Entrants& entrants) const
{
    const X x = m_sizes[m_size];
    const auto groupOf = [&](const Series& series) {
        return Contender{&series, findBy(series.points, &Point::x, x)}.group();
    };
    std::map<double, double> fastestByOutput;
    for (const auto place : m_running)
        if (const auto seconds = bestSeconds(run.series[place], x); seconds && !isOut(run.series[place])) {
            auto& fastest = fastestByOutput.try_emplace(groupOf(run.series[place]), *seconds).first->second;
            fastest = std::min(fastest, *seconds);
        }

    // Only against those that agree with it: a wrong kernel may be very fast.
    std::multimap<std::pair<double, double>, Entrant> timed;
    std::vector<std::size_t> untimed;
    for (const auto place : m_running) {
        const auto& series = run.series[place];
        if (isOut(series))
            continue;
        if (const auto seconds = bestSeconds(series, x))
            timed.insert({{*seconds / fastestByOutput.at(groupOf(series)), *seconds},
                          {place, firstVisit * m_costs.at({place, x})}});
        else
            untimed.push_back(place);
    }
    // Nothing speaks against one whose work-group did not fit so small a problem.
    const auto costs = mapped(timed, [](const auto& entry) { return entry.second.seconds; });
    entrants = mapped(untimed, [&](std::size_t place) { return Entrant{place, costs.empty() ? 0 : median(costs)}; });
    append(entrants, mapped(timed, [](const auto& entry) { return entry.second; }));
    return untimed.size();
}

double Heats::growthTo(const Run& run, std::size_t size) const
{
    const auto ratio = [&](std::size_t to, std::size_t from) {
        return static_cast<double>(m_sizes[to].value_or(1)) / static_cast<double>(m_sizes[from].value_or(1));
    };
    // A product of matrices grows faster than its buffers, as the largest two sizes that anyone has had will show.
    Samples powers;
    for (std::size_t upper = m_sizes.size() - 1; upper > 0 && powers.empty(); --upper)
        for (const auto place : m_rivals) {
            const auto before = bestSeconds(run.series[place], m_sizes[upper - 1]);
            const auto after = bestSeconds(run.series[place], m_sizes[upper]);
            if (before > 0 && after > 0)
                powers.push_back(std::log(*after / *before) / std::log(ratio(upper, upper - 1)));
        }
    return std::pow(ratio(size, m_size), powers.empty() ? 1 : std::clamp(median(powers), 1.0, 2.0));
}

std::size_t Heats::affordable(const Run& run, const Entrants& entrants, std::size_t size) const
{
    double left = m_secondsEach / growthTo(run, size);
    std::size_t count = 0;
    while (count < entrants.size() && (left -= entrants[count].seconds) >= 0)
        ++count;
    return count;
}

void Heats::promote(const Run& run, const Entrants& entrants, std::size_t least, std::size_t size)
{
    const auto count = std::max(least, affordable(run, entrants, size));
    m_running.clear();
    std::vector<std::size_t> dropped;
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        // Everyone wants to know what was gained over the first configuration, unless that takes long to find out.
        const bool isBaseline = contains(run.variantOf(run.series[entrants[i].series]).traits, trait::baseline);
        if (i < count || (isBaseline && entrants[i].seconds * growthTo(run, size) < m_secondsEach / 4))
            m_running.push_back(entrants[i].series);
        else
            m_lastSizes[dropped.emplace_back(entrants[i].series)] = m_sizes[m_size];
    }
    m_reserves.insert(m_reserves.begin(), dropped.begin(), dropped.end());
    m_size = size;
}

void Heats::afterRace(Run& run)
{
    Entrants entrants;
    const auto untimed = rank(run, entrants);
    const auto largestFor = [&](std::size_t count) {
        auto size = m_sizes.size() - 1;
        while (size > m_size && affordable(run, entrants, size) < std::min(count, entrants.size()))
            --size;
        return size;
    };
    const auto semifinalists = untimed + std::max(fewestSemifinalists, entrants.size() / steepestCut);
    if (const auto size = largestFor(semifinalists);
        m_stage == Stage::Everyone && size > m_size && size + 1 < m_sizes.size()) {
        promote(run, entrants, semifinalists, size);
        m_stage = Stage::Semifinal;
        return;
    }
    const auto finalists = untimed + fewestFinalists;
    promote(run, entrants, finalists, m_sizesAreNamed ? m_sizes.size() - 1 : largestFor(finalists));
    m_stage = Stage::Final;
}

void Heats::afterFinal(Run& run)
{
    append(m_finalists, m_running);
    const auto left = std::ranges::count_if(m_finalists, [&](std::size_t one) { return !isOut(run.series[one]); });
    if (2 * static_cast<std::size_t>(left) >= fewestFinalists || m_reserves.empty())
        return conclude(run);
    const auto next = m_reserves.begin() + static_cast<std::ptrdiff_t>(std::min(fewestFinalists, m_reserves.size()));
    m_running.assign(m_reserves.begin(), next);
    m_reserves.erase(m_reserves.begin(), next);
}

void Heats::conclude(Run& run)
{
    m_stage = Stage::Over;
    const X last = m_sizes[m_size];
    const auto wasRaced = [&](const Point& point) {
        return point.status != Status::Pending && point.x <= last && (m_wantsCurves || point.x >= m_sizes[m_entrySize]);
    };
    const auto isWanted = [&](const Point& point) {
        return wasRaced(point) || point.x == last || (m_wantsCurves && point.x < last);
    };
    const auto toTheFinal = [&](Series& series) {
        for (const auto x : m_sizes)
            if (x > last && findBy(series.points, &Point::x, x))
                dropPoint(series, Axis::Size, x);
        keepPoints(series, isWanted);
    };
    for (const auto place : m_rivals) {
        auto& series = run.series[place];
        if (isOut(series)) {
            keepPoints(series, wasRaced);
        } else if (contains(m_finalists, place)) {
            toTheFinal(series);
        } else {
            // A scout may have gone further, but that says nothing of its place among all.
            keepPoints(series, [&](const Point& point) { return wasRaced(point) && point.x <= m_lastSizes[place]; });
            setNote(series.notes,
                    {note::eliminated, "It was not among the fastest at a small size, and got no larger ones."});
        }
    }
}

} // namespace clscope
