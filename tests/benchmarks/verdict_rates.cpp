// verdict_rates RESULTS...: how well comparisons and intervals hold on repeated runs of one unchanged device.
// Slowdowns are laid over the real runs, which must be in order: a pair's history is the three to ten before it. With
// eight or more, it also compares four a side.
#include "analysis/comparison.h"
#include "model/selection.h"
#include "runs/history.h"

#include <cmath>
#include <cstdio>
#include <span>

using namespace clscope;

namespace {

struct Rate {
    std::size_t hits = 0;
    std::size_t of = 0;

    void count(bool hit)
    {
        hits += hit;
        ++of;
    }
};
using Rates = std::map<std::string, Rate>;

const Point* pointIn(const Run& run, const Series& series, X x)
{
    const auto* same = findBy(run.series, selectorOf, selectorOf(series));
    const auto* point = same ? findBy(same->points, &Point::x, x) : nullptr;
    return point && point->value ? point : nullptr;
}

/// The standard deviation of the curve's level from run to run.
double spreadOf(const Runs& runs, const Series& series)
{
    Samples levels;
    for (const auto& run : runs) {
        Samples changes;
        for (const auto& point : series.points)
            if (const auto* other = pointIn(*run, series, point.x); other && point.value)
                changes.push_back(std::log(*other->value / *point.value));
        if (changes.empty())
            return INFINITY;
        levels.push_back(median(changes));
    }
    return std::sqrt(variance(levels));
}

Runs slowed(const Runs& runs, const Strings& curves, double factor, std::size_t lastPoints = SIZE_MAX)
{
    return mapped(runs, [&](const RunPtr& run) {
        auto copy = *run;
        for (auto& series : copy.series)
            for (auto& point : std::span(series.points).last(std::min(lastPoints, series.points.size())))
                for (auto& pass : point.seconds)
                    for (auto& seconds : pass)
                        seconds *= contains(curves, selectorOf(series)) ? factor : 1;
        return std::make_shared<const Run>(std::move(copy));
    });
}

struct Trial {
    double slowdown;
    double spread;                     ///< of the curves that get it, at most
    std::size_t lastPoints = SIZE_MAX; ///< that get it, in curves that have twice as many
};

void tryPair(Rates& rates, const std::string& title, const Runs& all, const Runs& base, const Runs& current,
             const CompareOptions& options, const std::vector<Trial>& trials)
{
    const auto unchanged = compareRuns(base, current, options);
    rates[title + ": comparisons with a false alarm"].count(unchanged.regressions() > 0);
    for (const auto& curve : unchanged.curves)
        if (curve.ratio)
            rates[title + ": curves that are unclear"].count(curve.change == Change::Unclear);
    const auto everything = mapped(current.front()->series, selectorOf);
    for (const auto& curve : compareRuns(base, slowed(current, everything, 1 / 0.9), options).curves)
        if (curve.ratio)
            rates[title + ": curves that lost a tenth of their speed, and are called the same"].count(curve.change ==
                                                                                                      Change::Same);
    // Curves that are slowed together are of different families, so that none helps another.
    for (const auto& [slowdown, spread, lastPoints] : trials) {
        const bool isOfAll = lastPoints == SIZE_MAX;
        std::vector<Strings> rounds;
        std::map<std::string, std::size_t> taken;
        for (const auto& curve : unchanged.curves)
            if (curve.ratio && spreadOf(all, *curve.series) <= spread &&
                (isOfAll || curve.points.size() >= 2 * lastPoints)) {
                const auto round = taken[familyOf(curve.series->experiment)]++;
                rounds.resize(std::max(rounds.size(), round + 1));
                rounds[round].push_back(selectorOf(*curve.series));
            }
        auto& found = rates[title + ": " + std::to_string(std::lround(100 * slowdown)) + "% found within " +
                            std::to_string(std::lround(100 * spread)) + (isOfAll ? "%" : "%, at the largest sizes")];
        for (const auto& curves : rounds) {
            const auto changed = slowed(current, curves, 1 + slowdown, lastPoints);
            for (const auto& curve : compareRuns(base, changed, options).curves)
                if (contains(curves, selectorOf(*curve.series)))
                    found.count(curve.change == Change::Slower);
        }
    }
}

void countCoverage(Rate& rate, const Runs& runs, const Run& run)
{
    for (const auto& series : run.series)
        for (auto point : series.points) {
            summarise(series, point);
            Samples others;
            for (const auto& other : runs)
                if (const auto* same = other.get() == &run ? nullptr : pointIn(*other, series, point.x))
                    others.push_back(*same->value);
            if (point.low && others.size() > 1)
                rate.count(*point.low <= median(others) && median(others) <= *point.high);
        }
}

} // namespace

int main(int argc, char** argv)
{
    const auto runs = mapped(Strings(argv + 1, argv + argc), loadResults);
    const std::vector<Trial> trials{{0.25, 0.03}, {0.1, 0.01}, {0.25, 0.01, 2}};
    Rates rates;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        countCoverage(rates["intervals that cover the other runs' median"], runs, *runs[i]);
        for (std::size_t j = 0; j < runs.size(); ++j)
            if (i != j && (runs.size() < 6 || i + 1 == j || j + 1 == i)) {
                tryPair(rates, "one a side", runs, {runs[i]}, {runs[j]}, {}, trials);
                if (const auto earlier = std::span(runs).first(std::min(i, j)); earlier.size() >= 3) {
                    const auto latest = earlier.last(std::min<std::size_t>(10, earlier.size()));
                    tryPair(rates, "one a side, with history", runs, {runs[i]}, {runs[j]},
                            {.history = {latest.begin(), latest.end()}}, trials);
                }
            }
    }
    for (auto first = runs.begin(); runs.end() - first >= 8; ++first) {
        const Runs early(first, first + 4);
        const Runs late(first + 4, first + 8);
        tryPair(rates, "four a side", runs, early, late, {}, {{0.1, 0.03}, {0.25, 0.01, 2}});
        tryPair(rates, "four a side", runs, late, early, {}, {{0.1, 0.03}, {0.25, 0.01, 2}});
    }
    for (const auto& [name, rate] : rates)
        std::printf("%s: %zu of %zu\n", name.c_str(), rate.hits, rate.of);
}
