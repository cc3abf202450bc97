// Which routes suit a question, in what order, and which of them to recommend.
#include "analysis/advice.h"

#include "experiments/roles/roles.h"

#include <ranges>

namespace clscope {
namespace {

/// Then it is a plain transfer under another name, and only noise can put it ahead.
bool stagesNothingAt(const Series& series, X size)
{
    const auto& metrics = std::ranges::lower_bound(series.points, size, {}, &Point::x)->metrics;
    return metrics.contains(stagingThreadsMetric) && metrics.at(stagingThreadsMetric) == 0;
}

/// The simplest comes first. After the plain way, a run lists buffers before SVM, paged memory before pinned, and
/// staging, which needs our library, last.
auto complexityOf(const Run& run, const RouteChoice& choice)
{
    const auto& experiment = run.experimentOf(*choice.series);
    return std::tuple(!contains(run.variantOf(*choice.series).traits, trait::baseline),
                      experiment.id != firstInRole(experiment.role), choice.series);
}

/// Whatever is faster than a route that ties does so too.
void tieUpTo(std::vector<RouteChoice>& ranking, const std::function<bool(const RouteChoice&)>& ties)
{
    bool isReached = false;
    for (auto& choice : ranking | std::views::reverse)
        choice.tiesWithBest |= isReached |= ties(choice);
}

} // namespace

std::vector<const Series*> seriesInRole(const Run& run, const std::string& deviceId, std::string_view role)
{
    std::vector<const Series*> found;
    for (const auto& series : run.series)
        if (series.devices == Strings{deviceId} && run.experimentOf(series).role == role && isContender(series) &&
            std::ranges::any_of(series.points, [](const Point& point) { return point.value && point.x; }))
            found.push_back(&series);
    return found;
}

const Series* seriesWithTrait(const Run& run, const std::vector<const Series*>& series, std::string_view trait)
{
    const auto found =
        std::ranges::find_if(series, [&](const Series* one) { return contains(run.variantOf(*one).traits, trait); });
    return found == series.end() ? nullptr : *found;
}

std::vector<RouteChoice> rankRoutes(const Run& run, const std::string& deviceId, const Question& question)
{
    return rankRoutes(run, deviceId, question, question.routeRole());
}

std::vector<RouteChoice> rankRoutes(const Run& run, const std::string& deviceId, const Question& question,
                                    std::string_view role)
{
    std::vector<RouteChoice> ranking;
    for (const auto* series : seriesInRole(run, deviceId, role))
        if (const auto time = expectAt(*series, question.size.value_or(0));
            time && (question.ownAllocation || !contains(run.variantOf(*series).traits, trait::ownAllocation)))
            ranking.push_back({series, *time, false});
    if (ranking.size() > 1)
        std::erase_if(ranking,
                      [&](const RouteChoice& choice) { return stagesNothingAt(*choice.series, question.size); });
    std::ranges::stable_sort(ranking, {}, [](const RouteChoice& choice) { return choice.time.seconds; });
    if (ranking.empty())
        return ranking;
    tieUpTo(ranking, [&](const RouteChoice& one) { return tied(ranking.front().time, one.time); });
    // Nor is a route worth its trouble if it only ties with a simpler one.
    tieUpTo(ranking, [&, chosen = recommendedOf(run, ranking)](const RouteChoice& one) {
        return complexityOf(run, one) < complexityOf(run, chosen) && tied(chosen.time, one.time);
    });
    return ranking;
}

const RouteChoice& recommendedOf(const Run& run, const std::vector<RouteChoice>& ranking)
{
    return *std::ranges::min_element(ranking, {}, [&](const RouteChoice& choice) {
        return std::pair(!choice.tiesWithBest, complexityOf(run, choice));
    });
}

} // namespace clscope
