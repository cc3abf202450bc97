// A comparison for people and for scripts.
#include "analysis/comparison.h"

#include "display/labels.h"
#include "model/formatted.h"
#include "model/json_fields.h"
#include "model/selection.h"

#include <cmath>

namespace clscope {
namespace {

constexpr std::array worstFirst{Change::Broken, Change::Slower,  Change::Mended,
                                Change::Faster, Change::Unclear, Change::Same};

std::string curveName(const CurveChange& curve)
{
    return selectorOf(*curve.series);
}

std::string ratioText(const std::optional<double>& ratio)
{
    return ratio ? formatted("{:.2f}×", *ratio) : "";
}

bool wasCorrectedMuch(const CurveChange& curve, double threshold)
{
    return curve.ratio && curve.measuredRatio && std::abs(std::log(*curve.ratio / *curve.measuredRatio)) > threshold;
}

/// The typical ratio; with the point behind the verdict where that does not show it, or else with a measured one that
/// differs.
std::string speedText(const CurveChange& curve, double threshold)
{
    const bool mayHaveLost =
        curve.change == Change::Unclear && findBy(curve.points, &PointChange::change, Change::Slower);
    const double sign = curve.change == Change::Slower || mayHaveLost ? -1 : curve.change == Change::Faster ? 1 : 0;
    if (sign == 0 || !curve.ratio || sign * (*curve.ratio - 1) > threshold)
        return ratioText(curve.ratio) +
               (wasCorrectedMuch(curve, threshold) ? " (measured " + ratioText(curve.measuredRatio) + ")" : "");
    const auto& extreme = *std::ranges::max_element(
        curve.points, {}, [&](const PointChange& point) { return sign * point.ratio.value_or(1); });
    return formatted("{} ({} at {})", ratioText(curve.ratio), ratioText(extreme.ratio),
                     formatX(curve.run->experimentOf(*curve.series).axis, extreme.x.value_or(0)));
}

Table pointTable(const CurveChange& curve)
{
    const auto& experiment = curve.run->experimentOf(*curve.series);
    const auto figure = [&](const std::optional<double>& value) {
        return value ? formatValue(*value, curve.series->unit) : "";
    };
    return {{experiment.axisLabel, "Base", "New", "Speed", "95% interval", "Verdict"},
            mapped(curve.points, [&](const PointChange& point) {
                return Strings{point.x ? formatX(experiment.axis, *point.x) : "",
                               figure(point.base),
                               figure(point.current),
                               ratioText(point.ratio),
                               point.interval ? speedIntervalText(*point.interval) : "",
                               nameOf(point.change) + (point.reason.empty() ? "" : ": " + point.reason)};
            })};
}

/// One curve of all the passes of a side's runs.
RunPtr sideOf(const std::vector<std::pair<RunPtr, const Series*>>& repeats, const std::string& title)
{
    auto side = std::make_shared<Run>(repeats.front().first->withoutSeries());
    side->title = repeats.size() > 1 ? formatted("{} ({} runs)", title, repeats.size()) : title;
    auto& all = side->series.emplace_back(*repeats.front().second);
    for (const auto& [run, series] : std::span(repeats).subspan(1))
        for (auto& point : all.points)
            if (const auto* other = findBy(series->points, &Point::x, point.x); other && other->value && point.value) {
                for (const auto& pass : other->seconds)
                    point.seconds.push_back(mapped(pass, [&](double time) { return time * point.work / other->work; }));
                summarise(all, point);
            }
    return side;
}

/// Empty unless that is so of most points on a side.
std::string unsteadinessOf(const Comparison& comparison)
{
    for (const bool isNew : {true, false}) {
        std::ptrdiff_t unsteady = 0;
        std::ptrdiff_t all = 0;
        for (const auto& curve : comparison.curves) {
            const auto& points = (isNew ? curve.series : curve.baseSeries)->points;
            unsteady += std::ranges::count_if(points, isUnsteady);
            all += std::ssize(points);
        }
        if (2 * unsteady > all)
            return formatted("{} of the {} {} points are unsteady, so other work may have slowed that run.{}", unsteady,
                             all, isNew ? "new" : "base",
                             isNew ? "" : " Measuring the new side again cannot mend that; repeat the base.");
    }
    return {};
}

/// Empty if all runs have finished.
std::string unfinishedOf(const Comparison& comparison)
{
    for (const auto& curve : comparison.curves)
        for (const bool isNew : {true, false})
            for (const auto& [run, series] : curve.repeats[isNew])
                if (run->status == RunStatus::Cancelled || run->status == RunStatus::Interrupted)
                    return formatted("A run of the {} was {}, so it lacks curves or passes.",
                                     isNew ? "new side" : "base", nameOf(run->status));
    return {};
}

} // namespace

std::string speedIntervalText(const Interval& interval)
{
    constexpr double widest = 10;
    return interval.high <= widest * interval.low ? formatted("{:.2f}–{:.2f}", interval.low, interval.high)
           : interval.high < 1                    ? formatted("under {:.2f}", interval.high)
           : interval.low > 1                     ? formatted("over {:.2f}", interval.low)
                                                  : "too wide to tell";
}

std::string verdictOf(const Comparison& comparison)
{
    if (comparison.curves.empty())
        return "Nothing could be compared: " + comparison.mismatch + ".";
    const auto among = formatted("in {}, at a threshold of {:g}%", counted(comparison.curves.size(), "curve"),
                                 comparison.thresholdPercent);
    if (comparison.regressions() > 0)
        return formatted("{} {}.", counted(comparison.regressions(), "regression"), among);
    const auto unclear = comparison.untold() - comparison.unmatched.size();
    const auto left = comparison.unmatched.size();
    const auto besides = left > comparison.curves.size() ? formatted("; {} could not be compared", left) : "";
    if (2 * unclear > comparison.curves.size())
        return formatted("Could not tell for {} of {}: they are too noisy to judge{}.", unclear,
                         counted(comparison.curves.size(), "curve"), besides);
    const auto faster = std::ranges::count(comparison.curves, Change::Faster, &CurveChange::change);
    return formatted("No regression {}{}{}{}.", among, faster ? formatted("; {} faster", faster) : "",
                     unclear ? formatted("; {} too noisy to judge", unclear) : "", besides);
}

std::string reachOf(const Comparison& comparison)
{
    if (comparison.curves.empty())
        return {};
    Strings tally;
    for (const auto change : worstFirst)
        if (const auto count = std::ranges::count(comparison.curves, change, &CurveChange::change))
            tally.push_back(formatted("{} {}", count, nameOf(change)));
    if (!comparison.unmatched.empty())
        tally.push_back(formatted("{} could not be compared", comparison.unmatched.size()));
    Strings sentences{join(tally) + "."};
    if (const auto unfinished = unfinishedOf(comparison); !unfinished.empty())
        sentences.push_back(unfinished);
    append(sentences, comparison.mixtures);
    if (comparison.devicesDiffer)
        sentences.push_back("The sides are different devices.");
    if (comparison.sizesDiffer)
        sentences.push_back("The sides have different sizes, and only those on both are compared.");
    if (comparison.detectableInACurve >= 0.9)
        sentences.push_back("A typical curve is too noisy for any slowdown to have been seen in it alone.");
    else if (const auto& alone = comparison.detectableInACurve)
        sentences.push_back(formatted("The smallest detectable slowdown is {:.0f}% in a typical curve{}.", 100 * *alone,
                                      comparison.detectableInAFamily
                                          ? formatted(", and {:.0f}% if a whole family of experiments slows together",
                                                      100 * *comparison.detectableInAFamily)
                                          : ""));
    if (const auto& host = comparison.hostRatio; host && std::abs(std::log(*host)) > comparison.thresholdPercent / 100)
        sentences.push_back(
            formatted("The host itself ran at {} its earlier speed, so curves that it may have {} had to move further.",
                      ratioText(host), *host < 1 ? "slowed" : "sped up"));
    if (const auto corrected = std::ranges::count_if(comparison.curves, [&](const CurveChange& curve) {
            return wasCorrectedMuch(curve, comparison.thresholdPercent / 100);
        }))
        sentences.push_back(formatted("The speed of {} is corrected by more than {:g}%, because the host's cores were "
                                      "shared, slowed or apart more on one side.",
                                      counted(static_cast<std::size_t>(corrected), "curve"),
                                      comparison.thresholdPercent));
    if (comparison.curvesApart > 0)
        sentences.push_back(formatted("The host's processors were slower to wake each other on one side, so {} had to "
                                      "move much further.",
                                      counted(comparison.curvesApart, "curve")));
    if (const auto noise = unsteadinessOf(comparison); !noise.empty())
        sentences.push_back(noise);
    if (comparison.earlierRuns > 0)
        sentences.push_back(
            formatted("The noise was learned from {} in the history.", counted(comparison.earlierRuns, "other run")));
    return join(sentences, " ");
}

const Strings& comparisonColumns()
{
    static const Strings titles{"Curve", "Verdict", "Speed", "Detectable", "Device"};
    return titles;
}

Strings cellsOf(const CurveChange& curve, double thresholdPercent)
{
    return {curveName(curve),
            nameOf(curve.change) + (curve.pooledWith.empty() ? "" : ", with the rest of " + curve.pooledWith),
            speedText(curve, thresholdPercent / 100),
            curve.detectable ? formatted("{:.0f}%", 100 * *curve.detectable) : "",
            curve.baseDevice == curve.newDevice ? curve.newDevice : curve.baseDevice + " against " + curve.newDevice};
}

double weightOf(const CurveChange& curve)
{
    constexpr double tier = 100; // more than the logarithm of any ratio
    const auto rank = static_cast<double>(worstFirst.end() - std::ranges::find(worstFirst, curve.change));
    return tier * rank + std::abs(std::log(curve.ratio.value_or(1)));
}

Figure figureOf(const CurveChange& curve)
{
    auto figure = figureOf({sideOf(curve.repeats[0], "base"), sideOf(curve.repeats[1], "new")},
                           curve.series->experiment, {.asCurves = curve.points.size() > 1});
    figure.title += " · " + oneLine(curve.run->variantOf(*curve.series).title);
    for (auto& side : figure.curves) {
        side.colour = side.style;
        side.label = side.source;
    }
    return figure;
}

Document comparisonDocument(const Comparison& comparison, bool everyPoint)
{
    Document document{Heading{1, "Comparison"},
                      Paragraph{verdictOf(comparison), comparison.curves.empty() || comparison.regressions() > 0}};
    if (!comparison.curves.empty())
        document.push_back(Paragraph{reachOf(comparison)});
    Table curves{comparisonColumns()};
    auto sorted = mapped(comparison.curves, [](const CurveChange& curve) { return &curve; });
    std::ranges::stable_sort(sorted, std::greater(), [](const CurveChange* curve) { return weightOf(*curve); });
    for (const auto* curve : sorted)
        curves.rows.push_back(cellsOf(*curve, comparison.thresholdPercent));
    if (!comparison.differences.rows.empty())
        append(document, {Heading{2, "Differences"}, comparison.differences});
    if (!curves.rows.empty())
        append(document, {Heading{2, "Curves"}, curves,
                          Paragraph{"A speed above 1 is faster. Detectable is the smallest slowdown that the curve's "
                                    "noise would have let show."}});
    if (!comparison.nextStep.empty())
        append(document,
               {Heading{2, "To settle what is unclear"},
                Paragraph{"Measure those curves again, against the base (option --against). Or run this three times on "
                          "each side, or once with both drivers (option --driver), so that their passes alternate:"},
                Code{comparison.nextStep}});
    if (!comparison.unmatched.empty())
        append(document,
               {Heading{2, "Not compared"},
                Table{{}, mapped(comparison.unmatched, [](const std::string& line) { return Strings{line}; })}});
    for (const auto& curve : comparison.curves)
        if (everyPoint || (curve.change != Change::Same && curve.change != Change::Unclear))
            append(document,
                   {Heading{3, formatted("{} on {}: {}", curveName(curve), curve.newDevice, nameOf(curve.change))},
                    pointTable(curve)});
    return document;
}

std::string comparisonJson(const Comparison& comparison)
{
    const auto pointJson = [](const PointChange& point) -> json::Out {
        return {{"x", json::write(point.x)},
                {"verdict", nameOf(point.change)},
                {"base", json::write(point.base)},
                {"new", json::write(point.current)},
                {"ratio", json::write(point.ratio)},
                {"low", point.interval ? json::Out(point.interval->low) : json::Out()},
                {"high", point.interval ? json::Out(point.interval->high) : json::Out()},
                {"reason", point.reason}};
    };
    const auto curveJson = [&](const CurveChange& curve) -> json::Out {
        return {{"experiment", curve.series->experiment},
                {"variant", curve.series->variant},
                {"unit", curve.series->unit},
                {"base_device", curve.baseDevice},
                {"new_device", curve.newDevice},
                {"verdict", nameOf(curve.change)},
                {"regression", curve.change == Change::Slower || curve.change == Change::Broken},
                {"ratio", json::write(curve.ratio)},
                {"measured_ratio", json::write(curve.measuredRatio ? curve.measuredRatio : curve.ratio)},
                {"detectable", json::write(curve.detectable)},
                {"pooled_with", curve.pooledWith},
                {"points", mapped(curve.points, pointJson)}};
    };
    const auto differenceJson = [](const Strings& row) -> json::Out {
        return {{"what", row[0]}, {"base", row[1]}, {"new", row[2]}};
    };
    return json::dump({{"verdict", verdictOf(comparison)},
                       {"threshold_percent", comparison.thresholdPercent},
                       {"earlier_runs", comparison.earlierRuns},
                       {"host_ratio", json::write(comparison.hostRatio)},
                       {"regressions", comparison.regressions()},
                       {"untold", comparison.untold()},
                       {"detectable_in_a_curve", json::write(comparison.detectableInACurve)},
                       {"detectable_in_a_family", json::write(comparison.detectableInAFamily)},
                       {"differences", mapped(comparison.differences.rows, differenceJson)},
                       {"curves", mapped(comparison.curves, curveJson)},
                       {"unmatched", comparison.unmatched},
                       {"next", comparison.nextStep}},
                      2) +
           '\n';
}

} // namespace clscope
