#include "analysis/series_updates.h"

#include "display/labels.h"
#include "model/formatted.h"

namespace clscope {
namespace {

constexpr double disturbingDrift = 1.25;

void addSamples(Point& point, event::Visit visit, std::vector<event::Visit>& visits)
{
    if (point.seconds.empty()) {
        point.work = visit.work;
        point.coldSeconds = visit.coldSeconds;
    }
    // A restarted engine may calibrate to another amount of work.
    point.seconds.push_back(mapped(visit.seconds, [&](double seconds) { return seconds * (point.work / visit.work); }));
    for (const auto& [name, value] : visit.passMetrics)
        point.passMetrics[name].push_back(value);
    visit.seconds.clear();
    visits.push_back(std::move(visit));
    point.phases = medians(mapped(visits, &event::Visit::phases));
    point.metrics = medians(mapped(visits, &event::Visit::metrics));
}

} // namespace

Earlier adoptClock(Series& series, const event::Visit& visit)
{
    if (visit.seconds.empty())
        return Earlier::Stand;
    const bool caughtOut = series.clock == timed_by::event && visit.clock != timed_by::event;
    series.clock = visit.clock;
    if (!caughtOut)
        return Earlier::Stand;
    for (auto& point : series.points)
        if (point.status == Status::Ok)
            point = {.x = point.x};
    return Earlier::Void;
}

void addVisit(Series& series, const VariantInfo& variant, const event::Visit& visit, std::vector<event::Visit>& visits)
{
    auto* point = findBy(series.points, &Point::x, visit.x);
    // Too little memory in a later pass does not undo the earlier ones.
    if (!point ||
        (visit.status == Status::Skipped && point->status == Status::Ok && !hasNote(visit.notes, note::unsuited)))
        return;
    if (visit.status != Status::Ok) {
        *point = {.x = visit.x, .status = visit.status, .reason = visit.reason, .notes = visit.notes};
    } else {
        point->status = Status::Ok;
        for (const auto& note : visit.notes)
            setNote(point->notes, note);
        if (!visit.seconds.empty()) // a pass/fail check has none
            addSamples(*point, visit, visits);
    }
    point->coordinates = variant.coordinates;
    summarise(series, *point);
    settle(series);
}

void dropPoint(Series& series, Axis axis, X x)
{
    constexpr std::string_view advice = ". A longer preset, or fewer experiments, goes further.";
    std::erase_if(series.points, [&](const Point& point) { return point.x == x; });
    const auto place = formatX(axis, x.value_or(0));
    if (auto* earlier = findBy(series.notes, &Note::code, note::budget))
        earlier->text.insert(earlier->text.size() - advice.size(), ", " + place);
    else
        series.notes.push_back({note::budget, formatted("The preset's time ran out before {}{}", place, advice)});
}

void endEarly(Series& series, Status status, const std::string& reason)
{
    const auto pending = std::ranges::count(series.points, Status::Pending, &Point::status);
    std::erase_if(series.points, [](const Point& point) { return point.status == Status::Pending; });
    settle(series);
    if (series.points.empty() || status == Status::Failed) {
        series.status = status;
        series.reason = reason;
    } else if (status == Status::Skipped) {
        setNote(
            series.notes,
            {"cut-short",
             formatted("Cut short{}: {}.",
                       pending ? ", with " + counted(static_cast<std::size_t>(pending), "point") + " not measured" : "",
                       reason)});
    }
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
            setNote(series.notes, {note::disturbed, formatted("Its longest point drifted by {:.0f}% between passes.",
                                                              (slowest / fastest - 1) * 100)});
        }
    }
    if (3 * disturbed > judged)
        setNote(run.notes,
                {note::disturbed,
                 formatted(
                     "{} of {} drifted by over a quarter between passes. Close other programs, or use a longer preset.",
                     disturbed, counted(judged, "curve"))});
}

} // namespace clscope
