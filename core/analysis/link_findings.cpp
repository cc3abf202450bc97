#include "analysis/link_findings.h"

#include "analysis/advice.h"
#include "model/formatted.h"

namespace clscope {
namespace {

double fastestTransfer(const Run& run, const Device& device)
{
    double peak = 0;
    for (const auto* role : {role::upload, role::download})
        for (const auto* series : seriesInRole(run, device.id, role))
            if (const auto* point = headlineOf(run.experimentOf(*series), *series);
                point && !hasNote(series->notes, note::zeroCopy) &&
                point->value <= linkLimit(device, true).value_or(*point->value))
                peak = std::max(peak, *point->value);
    return peak;
}

/// The device with its link as it was under load; nothing if that is not known.
std::optional<Device> underLoad(const Run& run, Device device)
{
    const auto idle = linkLimit(device);
    if (!idle || sharesHostMemory(device.properties))
        return {};
    std::pair<double, double> read;
    for (const auto& series : run.series)
        for (const auto& point : series.points)
            if (series.devices == Strings{device.id} && point.metrics.contains(linkSpeedMetric) &&
                point.metrics.contains(linkWidthMetric))
                read = std::max(read, {point.metrics.at(linkSpeedMetric), point.metrics.at(linkWidthMetric)});
    auto& link = device.properties;
    if (read.first > 0 && read.second >= 1 && read.second <= 64) {
        link["PCIE_LINK_SPEED"] = formatted("{:.1f} GT/s", read.first);
        link["PCIE_LINK_WIDTH"] = static_cast<std::uint64_t>(read.second);
    }
    // A rate above the link's limit shows that it sped up unseen. One near that limit shows that it did not.
    const double peak = fastestTransfer(run, device);
    if (peak > linkLimit(device))
        return {};
    return read.first > 0 || idle >= linkLimit(device, true) || peak > 0.6 * *idle ? std::optional(device)
                                                                                   : std::nullopt;
}

std::string linkName(const Device& device, const std::string& which)
{
    return formatted("{} ×{}", replaced(device.properties.text(which + "_SPEED"), " PCIe", ""),
                     device.properties.number(which + "_WIDTH"));
}

} // namespace

std::optional<double> loadedLinkLimit(const Run& run, const Device& device)
{
    const auto loaded = underLoad(run, device);
    return loaded ? linkLimit(*loaded) : std::nullopt;
}

std::vector<Paragraph> linkFindings(const Run& run, const Device& device)
{
    const double peak = fastestTransfer(run, device);
    if (sharesHostMemory(device.properties) || peak == 0 ||
        (!device.properties.contains("PCI_ADDRESS") && !linkLimit(device)))
        return {};
    const auto loaded = underLoad(run, device);
    const auto most = linkLimit(device, true);
    const auto share = [&](double limit, const char* when) {
        return formatted("The fastest transfer, {}, is {:.0f}% of the {} that the PCIe link can carry{}.",
                         formatValue(peak, "GB/s"), 100 * peak / limit, formatValue(limit, "GB/s"), when);
    };
    if (!loaded)
        return {{most ? share(*most, " at best; its speed under load is unknown")
                      : "The speed of the PCIe link is unknown, for the system does not show it."}};
    std::vector<Paragraph> findings{{share(*linkLimit(*loaded), "")}};
    if (most > linkLimit(*loaded))
        findings.push_back({formatted("Under load the PCIe link ran at {}, below the {} that the device and its slot "
                                      "can do. Check the seating, the riser and power saving.",
                                      linkName(*loaded, "PCIE_LINK"), linkName(device, "PCIE_MAX_LINK")),
                            true});
    else if (device.properties.contains("PCIE_CARD_LINK_SPEED") &&
             linkName(device, "PCIE_CARD_LINK") != linkName(device, "PCIE_MAX_LINK"))
        findings.push_back({formatted("The slot allows {}; in a faster one the card could do {}.",
                                      linkName(device, "PCIE_MAX_LINK"), linkName(device, "PCIE_CARD_LINK"))});
    return findings;
}

} // namespace clscope
