#include "runs/pricing.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "runs/history.h"

#include <QFileInfo>

namespace clscope {
namespace {

/// Each run may have other curves or sizes, so several are read. More would only slow a summary down. What --measure
/// leaves is small, so many of those fit.
constexpr std::size_t leastRunsRead = 8;
constexpr Bytes mostBytesRead = 4 * MiB;

bool measuredATracedDevice(const HistoryEntry& entry, const trace::Trace& trace)
{
    return entry.kind == EntryKind::Run && entry.host == trace.host &&
           std::ranges::any_of(entry.devices, [&](const std::string& name) {
               return std::ranges::any_of(trace.devices,
                                          [&](const trace::TracedDevice& traced) { return isNamed(name, traced); });
           });
}

} // namespace

trace::Pricing pricingFromHistory(const trace::Trace& trace)
{
    trace::Pricing pricing(trace.devices.size());
    std::size_t read = 0;
    Bytes bytes = 0;
    for (const auto& entry : trace.devices.empty() ? std::vector<HistoryEntry>() : listHistory())
        try {
            if ((read < leastRunsRead || bytes < mostBytesRead) && measuredATracedDevice(entry, trace) &&
                trace::hasPrices(loadResultsHead(entry.file).catalogue)) {
                addCurves(pricing, trace, loadResults(entry.file), false);
                ++read;
                bytes += static_cast<Bytes>(QFileInfo(QString::fromStdString(entry.file)).size());
            }
        } catch (const InputError&) {
            // The history's own listing names a damaged file.
        }
    return pricing;
}

std::optional<Plan> planForLackingPrices(const trace::Trace& trace, const trace::Pricing& pricing,
                                         const std::vector<Device>& devices)
{
    for (std::size_t i = 0; i < pricing.size(); ++i) {
        if (!pricing[i].lacksAny())
            continue;
        const auto* device = matchingDevice(devices, trace.devices[i]);
        if (!device)
            throw InputError(formatted("The trace was made on {}, which is not among the devices here. Measure where "
                                       "it is (option --host), or give its results (option --with).",
                                       oneLine(trace.devices[i].name)));
        auto plan = pricing[i].planForLacking();
        plan.devices = {device->id};
        return plan;
    }
    return {};
}

} // namespace clscope
