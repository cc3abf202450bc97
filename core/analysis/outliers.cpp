#include "analysis/outliers.h"

#include "model/formatted.h"
#include "model/json_fields.h"
#include "model/selection.h"

#include <cmath>
#include <set>

namespace clscope {
namespace {

constexpr std::size_t smallestGroup = 3;
/// In robust standard deviations. It is high because a cluster has many curves on many devices.
constexpr double standsOut = 6;

struct Member {
    const Run* run;
    const Series* series;
};

void examine(const std::vector<Member>& group, double threshold, Outliers& outliers)
{
    const auto report = [&](const Member& member, std::optional<double> ratio) {
        const auto& device = member.run->deviceOf(*member.series);
        outliers.found.push_back({device.host, join(member.series->devices, " → ") + " " + device.name,
                                  selectorOf(*member.series), ratio, member.series->reason});
    };
    const auto logSpeed = [&](double value) {
        return isRate(group.front().series->unit) ? std::log(value) : -std::log(value);
    };
    std::map<X, Samples> speeds;
    for (const auto& member : group)
        for (const auto& point : member.series->points)
            if (point.value)
                speeds[point.x].push_back(logSpeed(*point.value));
    std::map<X, double> usual;
    for (const auto& [x, values] : speeds)
        if (values.size() >= smallestGroup)
            usual[x] = median(values);

    // A slow link or slow memory shows at the large sizes, so each device is judged on the upper half of its curve.
    std::vector<std::pair<const Member*, double>> offsets;
    Samples uncertainties;
    const auto failures =
        std::ranges::count(group, Status::Failed, [](const Member& member) { return member.series->status; });
    for (const auto& member : group) {
        Samples differences;
        for (const auto& point : member.series->points)
            if (point.value && usual.contains(point.x)) {
                differences.push_back(logSpeed(*point.value) - usual[point.x]);
                uncertainties.push_back(point.low ? std::log(*point.high / *point.low) / 8 : 0);
            }
        if (member.series->status == Status::Failed && 2 * failures < std::ssize(group))
            report(member, {});
        else if (!differences.empty())
            offsets.emplace_back(&member,
                                 median({differences.begin() + std::ssize(differences) / 2, differences.end()}));
    }
    if (offsets.size() < smallestGroup)
        return;
    const double spread =
        std::max(median(uncertainties),
                 1.4826 * median(mapped(offsets, [](const auto& entry) { return std::abs(entry.second); })));
    for (const auto& [member, offset] : offsets)
        if (std::abs(offset) > std::max(standsOut * spread, std::log1p(threshold)))
            report(*member, std::exp(offset));
}

} // namespace

bool Outliers::anySlow() const
{
    return std::ranges::any_of(found, [](const Outlier& outlier) { return outlier.ratio.value_or(0) < 1; });
}

Outliers findOutliers(const Runs& runs, double thresholdPercent)
{
    // Event times are never held against the host's. A curve that failed has timed nothing, and joins the first that
    // did.
    std::map<std::string, std::string> clocks;
    for (const auto& run : runs)
        for (const auto& series : run->series)
            if (series.status == Status::Ok)
                clocks.emplace(series.experiment + series.variant, series.clock);
    const auto usualClock = [&](const Series& series) { return clocks[series.experiment + series.variant]; };
    std::map<std::tuple<std::string, std::string, std::string, int, Numbers, std::string>, std::vector<Member>> groups;
    for (const auto& run : runs)
        for (const auto& series : run->series)
            if (series.status == Status::Ok || series.status == Status::Failed)
                groups[{run->deviceOf(series).name, series.experiment, series.variant, series.method, series.parameters,
                        series.status == Status::Ok ? series.clock : usualClock(series)}]
                    .push_back({run.get(), &series});
    Outliers outliers;
    std::set<const Device*> compared;
    for (const auto& [key, group] : groups)
        if (group.size() >= smallestGroup) {
            examine(group, thresholdPercent / 100, outliers);
            for (const auto& member : group)
                compared.insert(&member.run->deviceOf(*member.series));
        }
    outliers.devices = compared.size();
    std::ranges::stable_sort(outliers.found, {}, &Outlier::ratio);
    return outliers;
}

Document outliersDocument(const Outliers& outliers)
{
    const Heading heading{1, "Outliers"};
    if (outliers.devices == 0)
        return {heading,
                Paragraph{"Nothing could be compared: it takes the same curve from three devices of one model.", true}};
    if (outliers.found.empty())
        return {heading, Paragraph{formatted("None of {} stands out from others of its model.",
                                             counted(outliers.devices, "device"))}};
    return {heading,
            Paragraph{
                formatted("Among {}, these stand out from others of their model:", counted(outliers.devices, "device")),
                outliers.anySlow()},
            Table{{"Host", "Device", "Curve", "Speed"}, mapped(outliers.found, [](const Outlier& outlier) {
                      return Strings{outlier.host, outlier.device, outlier.curve,
                                     outlier.ratio ? formatted("{:.2f}× the others'", *outlier.ratio)
                                                   : "failed: " + outlier.reason};
                  })}};
}

void fields(auto& io, Outlier& outlier)
{
    io("host", outlier.host);
    io("device", outlier.device);
    io("curve", outlier.curve);
    io("ratio", outlier.ratio);
    io("reason", outlier.reason);
}

std::string outliersJson(const Outliers& outliers)
{
    return json::dump({{"devices", outliers.devices}, {"outliers", json::write(outliers.found)}}, 2) + '\n';
}

} // namespace clscope
