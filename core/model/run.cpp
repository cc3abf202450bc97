#include "model/run.h"

#include <array>

namespace clscope {

const char* nameOf(Status status)
{
    return std::array{"pending", "ok", "unsupported", "skipped", "failed"}[static_cast<std::size_t>(status)];
}

const char* nameOf(RunStatus status)
{
    return std::array{"running", "complete", "cancelled", "interrupted"}[static_cast<std::size_t>(status)];
}

bool hasNote(const Notes& notes, std::string_view code)
{
    return findBy(notes, &Note::code, code) != nullptr;
}

Bytes cacheReach(const Properties& device)
{
    return std::clamp(4 * device.number("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE"), 256 * MiB, 4 * GiB);
}

Notes cacheNotes(const Properties& device, Bytes size)
{
    return size < cacheReach(device) ? Notes{{note::cached, "Caches may serve part of a working set of this size."}}
                                     : Notes{};
}

void setNote(Notes& notes, const Note& note)
{
    if (auto* existing = findBy(notes, &Note::code, note.code))
        *existing = note;
    else
        notes.push_back(note);
}

const ExperimentInfo& Run::experimentOf(const Series& one) const
{
    return *findBy(catalogue, &ExperimentInfo::id, one.experiment);
}

const VariantInfo& Run::variantOf(const Series& one) const
{
    return *findBy(experimentOf(one).variants, &VariantInfo::name, one.variant);
}

const Device& Run::deviceOf(const Series& one) const
{
    return *findBy(devices, &Device::id, one.devices.front());
}

Run Run::withoutSeries() const
{
    return {id, status, title, comment, tool, host, started, elapsedSeconds, plan, notes, devices, catalogue};
}

Numbers medians(const std::vector<Numbers>& lists)
{
    std::map<std::string, Samples> values;
    for (const auto& list : lists)
        for (const auto& [name, value] : list)
            values[name].push_back(value);
    Numbers result;
    for (const auto& [name, samples] : values)
        result[name] = median(samples);
    return result;
}

const char* toolVersion()
{
    return CLSCOPE_VERSION;
}

void summarise(const Series& series, Point& point)
{
    point.value = point.low = point.high = std::nullopt;
    const bool unrated =
        isRate(series.unit) && (hasNote(series.notes, note::noOp) || hasNote(point.notes, note::noRate));
    if (point.status != Status::Ok || point.seconds.empty() || unrated)
        return;
    if (const auto deadline = point.metrics.find(deadlineMetric); deadline != point.metrics.end()) {
        Samples all;
        for (const auto& pass : point.seconds)
            append(all, pass);
        point.metrics["frames"] = static_cast<double>(all.size());
        point.metrics["frames_missed"] =
            static_cast<double>(std::ranges::count_if(all, [&](double seconds) { return seconds > deadline->second; }));
        for (const auto& [name, fraction] :
             {std::pair{"p95_seconds", 0.95}, {"p99_seconds", 0.99}, {"worst_seconds", 1.0}})
            point.metrics[name] = quantile(all, fraction);
    }
    const auto time = estimate(point.seconds);
    point.value = valueOf(series.unit, point.work, time.value);
    if (time.interval) {
        const double fast = valueOf(series.unit, point.work, time.interval->low);
        const double slow = valueOf(series.unit, point.work, time.interval->high);
        point.low = std::min(fast, slow);
        point.high = std::max(fast, slow);
    }
}

void settle(Series& series)
{
    for (const Status status : {Status::Failed, Status::Ok, Status::Pending, Status::Skipped, Status::Unsupported})
        if (const auto* point = findBy(series.points, &Point::status, status)) {
            series.status = status;
            series.reason = point->reason;
            return;
        }
}

std::optional<double> typicalSeconds(const Point& point)
{
    if (point.status != Status::Ok || point.seconds.empty())
        return {};
    return median(mapped(point.seconds, median));
}

bool isUnreliable(const Series& series)
{
    const auto failed = [](const Point& point) { return point.status == Status::Failed; };
    return series.status == Status::Failed &&
           (std::ranges::none_of(series.points, failed) || std::ranges::any_of(series.points, [&](const Point& point) {
                return failed(point) && !hasNote(point.notes, note::outOfMemory);
            }));
}

bool hasFailure(const Run& run)
{
    return findBy(run.series, &Series::status, Status::Failed) != nullptr;
}

} // namespace clscope
