#include "kernel/tuning/search.h"

#include "kernel/answers/ranking.h"
#include "model/formatted.h"
#include "model/selection.h"

namespace clscope {
namespace {

/// The rest is for the finalists' passes.
constexpr double shareOfTheBudget = 0.7;
constexpr double presetsWithoutABudget = 4;
constexpr std::size_t mostTried = 512;
/// Without a budget, it gives up after so many that were no faster.
constexpr std::size_t patience = 60;
constexpr std::size_t finalists = 8;
/// Checking and timing a configuration takes some ten launches, which should not outlast its build.
constexpr double longestLaunch = 0.03;

KernelSetup withAll(KernelSetup setup)
{
    setup.chosen.clear();
    return setup;
}

} // namespace

std::vector<Search> Search::of(const Run& run)
{
    std::vector<Search> all;
    const auto& plan = run.plan;
    for (std::size_t kernel = 0; kernel < plan.kernels.size(); ++kernel) {
        const auto& setup = plan.kernels[kernel];
        // A run that is repeated has all that its search came to, and one that names curves wants no others.
        if (setup.chosen.empty() || setup.chosen.size() > 2 ||
            lowered(join(plan.selectors)).find(kernelExperimentId(setup) + "/") != std::string::npos)
            continue;
        for (const auto& device : run.devices) {
            Search search;
            search.m_kernel = kernel;
            search.m_explorer = std::make_unique<Explorer>(withAll(setup));
            for (const auto* series : configurationsOf(run, setup))
                if (series->devices.front() == device.id)
                    search.m_rivals.push_back(static_cast<std::size_t>(series - run.series.data()));
            if (!search.m_rivals.empty())
                all.push_back(std::move(search));
        }
    }
    for (auto& search : all)
        search.m_allowed = (plan.budgetSeconds > 0 ? shareOfTheBudget * plan.budgetSeconds
                                                   : presetsWithoutABudget * presetInfo(plan.preset).budgetSeconds) /
                           static_cast<double>(all.size());
    return all;
}

void Search::chooseSize(const Run& run, const Series& series)
{
    for (const auto& point : series.points)
        if (const auto seconds = typicalSeconds(point);
            seconds && (!m_size || *seconds < longestLaunch || !run.plan.sizes.empty())) {
            m_size = point.x;
            m_group = Contender{&series, &point}.group();
        }
}

void Search::advance(Run& run)
{
    for (; m_recorded < m_rivals.size(); ++m_recorded) {
        const auto& series = run.series[m_rivals[m_recorded]];
        if (!m_size && !wasEverWrong(series))
            chooseSize(run, series);
        const Contender one{&series, findBy(series.points, &Point::x, m_size)};
        // A wrong kernel may be very fast, and must not draw the search towards it.
        const bool counts = one.point && !wasEverWrong(series) && one.group() == m_group;
        m_explorer->record(series.variant, counts ? typicalSeconds(*one.point) : std::nullopt);
    }
    if (secondsLeft() == 0)
        return conclude(run, "its time ran out. Give it more to go on (option --budget)");
    if (m_rivals.size() >= mostTried)
        return conclude(run, "that is its limit");
    if (run.plan.budgetSeconds == 0 && m_explorer->sinceAGain() >= patience)
        return conclude(run,
                        formatted("the last {} were no faster. With more time it goes on (option --budget)", patience));
    const auto configuration = m_explorer->next();
    if (!configuration)
        return conclude(run, "it found no others");
    add(run, *configuration);
}

void Search::add(Run& run, const Configuration& configuration)
{
    const auto& first = run.series[m_rivals.front()];
    const Series series{.experiment = first.experiment,
                        .variant = configuration.info.name,
                        .devices = first.devices,
                        .parameters = first.parameters,
                        .method = first.method,
                        .unit = first.unit,
                        .counting = first.counting};
    auto& chosen = run.plan.kernels[m_kernel].chosen;
    if (!contains(chosen, series.variant)) {
        chosen.push_back(series.variant);
        findBy(run.catalogue, &ExperimentInfo::id, series.experiment)->variants.emplace_back(configuration.info).unit =
            series.unit;
    }
    m_rivals.push_back(run.series.size());
    run.series.push_back(series);
}

void Search::conclude(Run& run, const std::string& reason)
{
    m_isOver = true;
    std::multimap<std::pair<bool, double>, std::size_t> ranked;
    for (const auto place : m_rivals) {
        auto& series = run.series[place];
        std::erase_if(series.points,
                      [&](const Point& point) { return point.status == Status::Ok && point.x != m_size; });
        if (const Contender one{&series, findBy(series.points, &Point::x, m_size)};
            one.point && typicalSeconds(*one.point) && !wasEverWrong(series))
            ranked.insert({{one.group() != m_group, one.seconds()}, place});
    }
    for (std::size_t rank = 0; const auto& [key, place] : ranked)
        if (++rank > finalists && place != m_rivals.front())
            setNote(run.series[place].notes,
                    {note::outpaced, "It was not among the search's fastest, and got one pass."});
    const auto& setup = run.plan.kernels[m_kernel];
    const auto whole = withAll(setup);
    setNote(run.series[m_rivals.front()].notes,
            {note::searched,
             formatted("The search tried {} of {}{:.0f} configurations, and stopped because {}.", m_rivals.size(),
                       setup.conditions.empty() ? "" : "at most ", Space(whole).size(), reason)});
}

} // namespace clscope
