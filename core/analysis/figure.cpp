#include "analysis/figure.h"

#include "analysis/routes.h"
#include "display/labels.h"
#include "kernel/answers/findings.h"
#include "model/errors.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope {
namespace {

bool spansTwofold(const Interval& interval)
{
    return interval.high > 2 * interval.low;
}

Interval rangeSeen(const Point& point, std::string_view unit, double work)
{
    const auto [low, high] = std::ranges::minmax(
        mapped(point.seconds, [&](const Samples& pass) { return valueOf(unit, work, median(pass)); }));
    return {low, high};
}

void addCurves(Figure& figure, const Runs& runs)
{
    const bool checks = figure.experiment.picture == Picture::Checks;
    std::vector<std::pair<const Run*, Strings>> sources;
    for (const auto& run : runs)
        for (const auto& series : run->series) {
            const auto& experiment = run->experimentOf(series);
            if (checks ? experiment.picture != Picture::Checks : series.experiment != figure.experiment.id)
                continue;
            addOnce(sources, {run.get(), series.devices});
            const auto style = static_cast<std::size_t>(
                std::ranges::find(sources, std::pair(run.get(), series.devices)) - sources.begin());
            figure.curves.push_back({run, &series, oneLine(checks ? experiment.title : run->variantOf(series).title),
                                     "", static_cast<std::size_t>(&run->variantOf(series) - experiment.variants.data()),
                                     style});
        }
    const bool manyRuns =
        std::ranges::any_of(sources, [&](const auto& source) { return source.first != sources.front().first; });
    const auto nameOfRun = [&](const Run& run) {
        const auto twins =
            std::ranges::count_if(runs, [&](const RunPtr& other) { return runLabel(*other) == runLabel(run); });
        return twins > 1
                   ? formatted("{} #{}", runLabel(run), std::ranges::find(runs, &run, &RunPtr::get) - runs.begin() + 1)
                   : runLabel(run);
    };
    Strings devices;
    Strings described;
    for (const auto& curve : figure.curves) {
        addOnce(devices, devicesLabel(*curve.run, curve.series->devices));
        for (const auto& id : curve.series->devices)
            addOnce(described, formatted("{}{}, driver {}", figure.experiment.pairs ? id + " " : "",
                                         findBy(curve.run->devices, &Device::id, id)->name,
                                         curve.run->deviceOf(*curve.series).driver));
    }
    for (auto& curve : figure.curves) {
        Strings parts;
        if (devices.size() > 1)
            // The subtitle has the name that twins share.
            parts.push_back(described.size() == 1 && !manyRuns && curve.series->devices.size() == 1
                                ? curve.series->devices.front()
                                : devicesLabel(*curve.run, curve.series->devices));
        if (manyRuns)
            parts.push_back(nameOfRun(*curve.run));
        curve.source = join(parts, " · ");
        curve.label += parts.empty() ? "" : " · " + curve.source;
    }
    figure.subtitle = oneLine(join(described, "; "));
}

bool hasHeats(const Figure& figure)
{
    return std::ranges::any_of(figure.curves,
                               [](const Curve& curve) { return hasNote(curve.series->notes, note::eliminated); });
}

/// Those that ran at the chosen size, the fastest first.
void keepRunners(Figure& figure)
{
    // By default, the smallest of the finals of its devices and runs.
    std::map<std::size_t, X> finals;
    for (const auto& curve : figure.curves)
        if (!curve.series->points.empty())
            finals[curve.style] = std::max(finals[curve.style], curve.series->points.back().x);
    if (figure.options.x != figure.x && !finals.empty())
        figure.x = std::ranges::min(mapped(finals, [](const auto& entry) { return entry.second; }));
    std::erase_if(figure.curves, [&](const Curve& curve) { return !figure.pointOf(curve); });
    std::ranges::stable_sort(figure.curves, {}, [&](const Curve& curve) {
        return typicalSeconds(*figure.pointOf(curve)).value_or(INFINITY);
    });
}

/// The one that the caption ends with. They all have a headline.
const Series* winnerAmong(const ExperimentInfo& experiment, const std::vector<const Series*>& series)
{
    if (const auto leads = isARace(experiment) ? leadsAmong(contendersAmong(series)) : std::vector<Lead>();
        !leads.empty())
        return leads.back().winners.front();
    return bestHeadlineAmong(experiment, series);
}

} // namespace

bool isUnsteady(const Point& point)
{
    return point.low && spansTwofold({*point.low, *point.high});
}

std::optional<Reading> readingAt(const Series& series, const Point& point)
{
    if (!point.value)
        return {};
    if (isUnsteady(point) && !point.seconds.empty())
        return Reading{*point.value, rangeSeen(point, series.unit, point.work), true};
    return Reading{*point.value, point.low ? std::optional(Interval{*point.low, *point.high}) : std::nullopt};
}

std::optional<Reading> Figure::readingOf(const Curve& curve, const Point& point) const
{
    if (!options.asTime)
        return readingAt(*curve.series, point);
    if (point.status != Status::Ok || point.seconds.empty())
        return {};
    const auto time = estimate(point.seconds);
    const double work = curve.series->unit == "frames/s" ? point.work : 1;
    Reading reading{valueOf(unit, work, time.value)};
    reading.unsteady = time.interval && spansTwofold(*time.interval);
    if (reading.unsteady)
        reading.interval = rangeSeen(point, unit, work);
    else if (time.interval)
        reading.interval = {valueOf(unit, work, time.interval->low), valueOf(unit, work, time.interval->high)};
    return reading;
}

std::vector<const Curve*> Figure::bandedCurves() const
{
    std::vector<const Series*> shown;
    const Series* focus = nullptr;
    for (const auto& one : curves)
        if (shows(one) && headlineOf(experiment, *one.series)) {
            shown.push_back(one.series);
            focus = one.label == options.focus ? one.series : focus;
        }
    if (shown.size() <= 2)
        return mapped(curves, [](const Curve& one) { return &one; });
    return {findBy(curves, &Curve::series, focus ? focus : winnerAmong(experiment, shown))};
}

std::string Figure::noiseWarning() const
{
    std::size_t points = 0;
    std::size_t unsteady = 0;
    for (const auto& curve : curves)
        for (const auto& point : curve.series->points)
            if (point.value && shows(curve) && (picture == Picture::Curves || point.x == x)) {
                ++points;
                unsteady += isUnsteady(point);
            }
    return unsteady ? formatted("{}{} of {} unsteady", 5 * unsteady >= points ? "Noisy: " : "", unsteady,
                                counted(points, "point"))
                    : "";
}

std::string Figure::driftWarning() const
{
    std::size_t shown = 0;
    std::size_t disturbed = 0;
    for (const auto& curve : curves)
        if (shows(curve)) {
            ++shown;
            disturbed += hasNote(curve.series->notes, note::disturbed);
        }
    return 3 * disturbed > shown ? formatted("Noisy: {} of {} drifted", disturbed, counted(shown, "curve")) : "";
}

const Point* Figure::pointOf(const Curve& curve) const
{
    return findBy(curve.series->points, &Point::x, x);
}

std::string Figure::legendOf(const Curve& curve) const
{
    const auto& series = *curve.series;
    Strings facts;
    if (const auto* point = headlineOf(experiment, series); point && !options.asTime)
        facts.push_back(formatted("{}{}",
                                  !isRate(unit)                      ? ""
                                  : endsTheCurve(experiment, series) ? "ends at "
                                                                     : "peak ",
                                  formatValue(*point->value, series.unit)));
    for (const auto* code : {note::noOp, note::zeroCopy, note::deferred})
        if (hasNote(series.notes, code))
            facts.emplace_back(code);
    if (series.status != Status::Ok)
        facts.emplace_back(nameOf(series.status));
    return join(facts);
}

bool hasTimeView(const ExperimentInfo& experiment)
{
    return isRate(experiment.unit) && experiment.headline != Headline::Uncached && experiment.axis == Axis::Size;
}

bool showsOnePlace(const ExperimentInfo& experiment)
{
    return contains(std::array{Picture::Phases, Picture::Matrix, Picture::HeatMap}, experiment.picture);
}

Catalogue experimentsIn(const Runs& runs)
{
    Catalogue found;
    for (const auto& run : runs)
        for (const auto& series : run->series) {
            const auto& experiment = run->experimentOf(series);
            if (experiment.picture == Picture::Checks ? !findBy(found, &ExperimentInfo::picture, Picture::Checks)
                                                      : !findBy(found, &ExperimentInfo::id, experiment.id)) {
                found.push_back(experiment);
                if (experiment.picture == Picture::Checks) {
                    found.back().title = experiment.family;
                    found.back().measures = "Whether the driver does what programs rely on.";
                    found.back().reading = "A failure's reason can go straight into a bug report.";
                }
            }
        }
    return found;
}

Figure figureOf(const Runs& runs, const std::string& experimentId, const FigureOptions& options)
{
    Figure figure{.options = options};
    const auto id = lowered(trimmed(experimentId));
    const auto present = experimentsIn(runs);
    const auto* experiment = findBy(present, [](const ExperimentInfo& one) { return lowered(one.id); }, id);
    if (const auto* checks = findBy(present, &ExperimentInfo::picture, Picture::Checks); checks && !experiment)
        for (const auto& run : runs)
            if (const auto* entry = findBy(run->catalogue, &ExperimentInfo::id, id);
                id == familyOf(checks->id) || (entry && entry->picture == Picture::Checks))
                experiment = checks;
    if (!experiment)
        throw InputError(formatted("The results have no experiment \"{}\". They have: {}.", oneLine(experimentId),
                                   oneLine(join(mapped(present, &ExperimentInfo::id)))));
    figure.experiment = *experiment;
    figure.title = oneLine(experiment->title);
    addCurves(figure, runs);

    std::map<std::uint64_t, std::size_t> measuredAt;
    bool anyValue = false;
    bool anyNoOp = false;
    Strings units;
    for (const auto& curve : figure.curves) {
        addOnce(units, curve.series->unit);
        anyNoOp |= hasNote(curve.series->notes, note::noOp);
        for (const auto& point : curve.series->points) {
            anyValue |= point.value.has_value();
            if (point.x)
                measuredAt[*point.x] += point.status == Status::Ok;
        }
    }
    for (const auto& [x, count] : measuredAt) {
        figure.xs.push_back(x);
        if (!figure.x || count >= measuredAt[*figure.x])
            figure.x = x;
    }
    if (options.x && contains(figure.xs, *options.x))
        figure.x = options.x;

    // Hundreds of curves that end in heats are no picture. The race at one size is, and at first the final.
    const bool raced = experiment->picture == Picture::Curves && !options.asCurves && hasHeats(figure);
    if (raced)
        keepRunners(figure);
    // One size makes no curve.
    const bool lone = raced || (experiment->picture == Picture::Curves && figure.xs.size() == 1 &&
                                experiment->role != role::roofline);
    const bool reshaped = lone || showsOnePlace(*experiment);
    figure.picture = reshaped && options.asCurves ? Picture::Curves : lone ? Picture::Bars : experiment->picture;
    figure.options.asTime =
        hasTimeView(*experiment) && (options.asTime || (anyNoOp && !anyValue) || figure.picture == Picture::Phases);
    figure.unit = figure.options.asTime ? "µs" : join(units, " or ");
    if (reshaped && !options.asCurves && figure.x)
        figure.title += formatted(" · {}: {}", lowered(experiment->axisLabel), formatX(experiment->axis, *figure.x));

    Samples values;
    for (const auto& curve : figure.curves)
        for (const auto& point : curve.series->points)
            if (const auto reading = figure.readingOf(curve, point))
                values.push_back(reading->value);
    for (const auto& run : runs)
        if (experiment->role == role::roofline)
            append(figure.markers, rooflineMarkers(*run));
    const bool wide = !values.empty() && std::ranges::max(values) > 200 * std::ranges::min(values);
    figure.logarithmic =
        figure.picture == Picture::Curves &&
        options.logarithmic.value_or((wide && !figure.unit.starts_with('G')) || !figure.markers.empty());
    return figure;
}

bool endsTheCurve(const ExperimentInfo& experiment, const Series& series)
{
    return experiment.headline != Headline::Best || (experiment.axis == Axis::Size && series.unit == "GB/s");
}

const Point* headlineOf(const ExperimentInfo& experiment, const Series& series)
{
    const Point* chosen = nullptr;
    for (const auto& point : series.points)
        if (point.value &&
            (!chosen || endsTheCurve(experiment, series) || (point.value > chosen->value) == isRate(series.unit)))
            chosen = &point;
    return chosen && experiment.headline == Headline::Uncached && hasNote(chosen->notes, note::cached) ? nullptr
                                                                                                       : chosen;
}

const Series* bestHeadlineAmong(const ExperimentInfo& experiment, const std::vector<const Series*>& series)
{
    const Series* best = nullptr;
    std::optional<double> top;
    for (const auto* one : series)
        if (const auto* point = headlineOf(experiment, *one);
            point && (!best || (point->value > top) == isRate(one->unit)))
            std::tie(best, top) = std::pair(one, point->value);
    return best;
}

std::string runLabel(const Run& run)
{
    return oneLine(run.title.empty() ? replaced(replaced(run.started, "T", " "), "Z", " UTC") : run.title);
}

std::string devicesLabel(const Run& run, const Strings& ids)
{
    if (ids.size() > 1)
        return oneLine(join(ids, " → "));
    const auto& name = findBy(run.devices, &Device::id, ids.front())->name;
    return oneLine(std::ranges::count(run.devices, name, &Device::name) > 1 ? ids.front() + " " + name : name);
}

std::string formatReading(const Reading& reading, std::string_view unit)
{
    const auto text = formatValue(reading.value, unit);
    return reading.interval ? formatted("{} ({}{}–{}{})", text, reading.unsteady ? "unsteady: " : "",
                                        formatNumber(reading.interval->low), formatNumber(reading.interval->high),
                                        reading.unsteady ? " seen" : "")
                            : text;
}

std::string outcomeOf(const Series& series, const Point& point)
{
    if (const auto reading = readingAt(series, point))
        return formatReading(*reading, series.unit);
    if (const auto seconds = typicalSeconds(point))
        return (hasNote(point.notes, note::noRate) ? "no rate, " : "no-op, ") + formatSeconds(*seconds);
    if (point.status == Status::Ok)
        return "passed";
    return point.reason.empty() ? nameOf(point.status) : formatted("{}: {}", nameOf(point.status), point.reason);
}

} // namespace clscope
