#include "analysis/phase_export.h"

#include "analysis/figure.h"
#include "display/labels.h"
#include "display/perfetto.h"
#include "experiments/roles/roles.h"
#include "model/errors.h"

#include <cmath>

namespace clscope {

double secondsIn(const Point& point, const std::string& phase)
{
    return point.phases.contains(phase) ? std::clamp(point.phases.at(phase), 0.0, 1e9) : 0;
}

std::string traceText(const Runs& runs)
{
    // Each curve is a process and each of its points a thread, all starting at zero so that they line up.
    PerfettoWriter writer;
    std::uint64_t process = 0;
    for (const auto& run : runs)
        for (const auto& series : run->series) {
            const auto& experiment = run->experimentOf(series);
            ++process;
            PerfettoWriter::Lane lane{process, 1024 * process};
            for (const auto& point : series.points) {
                if (point.status != Status::Ok || point.phases.empty())
                    continue;
                if (lane.thread++ % 1024 == 0)
                    writer.nameProcess(lane, join({experiment.title, run->variantOf(series).title,
                                                   devicesLabel(*run, series.devices)}));
                writer.nameThread(lane, formatX(experiment.axis, point.x.value_or(0)));
                std::int64_t start = 0; // whole nanoseconds, so that no phase overlaps the next
                for (const auto& phase : experiment.phases) {
                    const std::int64_t length = std::llround(1e9 * secondsIn(point, phase));
                    writer.slice(lane, "phase", jsonQuoted(phase), start, length);
                    start += length;
                }
            }
        }
    if (writer.isEmpty())
        throw InputError("A trace shows phases, and these results have none. Profile a kernel, or run " +
                         firstInRole(role::endToEnd) + ".");
    return writer.finish();
}

} // namespace clscope
