#include "kernel/answers/change.h"

#include "kernel/answers/findings.h"
#include "kernel/answers/ranking.h"
#include "kernel/answers/recommendation.h"
#include "model/formatted.h"

namespace clscope {
namespace {

Configurations configurationsIn(const Run& run)
{
    for (const auto& series : run.series)
        if (run.experimentOf(series).role == role::ownKernel)
            return rivalsOf(run, series);
    return {};
}

/// Those of the last run that ran the same kernel on the same device, at this size.
Contenders earlierField(const Run* last, const Run& now, const Contender& like)
{
    Contenders field;
    for (const auto* series : last ? configurationsIn(*last) : Configurations())
        if (const auto* point = findBy(series->points, &Point::x, like.point->x);
            point && typicalSeconds(*point) && series->experiment == like.series->experiment &&
            last->deviceOf(*series).key == now.deviceOf(*like.series).key)
            field.push_back({series, point});
    return field;
}

std::string changeBetween(const Contender& before, const Contender& after)
{
    const bool faster = after.seconds() < before.seconds();
    if (leadersOf(faster ? Contenders{after, before} : Contenders{before, after}).size() > 1)
        return "within the noise";
    return faster ? formatted("{:.2f}× as fast", before.seconds() / after.seconds())
                  : formatted("{:.2f}× as slow", after.seconds() / before.seconds());
}

/// Nothing if either output is unknown.
std::optional<bool> outputChanged(const Contender& before, const Contender& after)
{
    if (!before.point->metrics.contains(outputHashMetric) || !after.point->metrics.contains(outputHashMetric))
        return {};
    return before.point->metrics.at(outputHashMetric) != after.point->metrics.at(outputHashMetric);
}

} // namespace

Document kernelChangeDocument(const Run* last, const Run& now)
{
    const auto configurations = configurationsIn(now);
    const auto field = fieldOf(configurations);
    const auto earlier = field.empty() ? Contenders() : earlierField(last, now, field.front());
    Document document;
    std::optional<bool> changed;
    if (!earlier.empty()) {
        const auto best = std::ranges::min(earlier, {}, &Contender::seconds);
        changed = outputChanged(best, field.front());
        document.push_back(Paragraph{formatted("At its fastest it now takes {}, and last time {}: {}.{}",
                                               formatSeconds(field.front().seconds()), formatSeconds(best.seconds()),
                                               changeBetween(best, field.front()),
                                               changed == false ? " The output is the same to the last bit." : "")});
    }
    for (const auto& finding : kernelFindings(now, configurations))
        document.push_back(Paragraph{finding});
    if (const auto* failed = findBy(configurations, &Series::status, Status::Failed))
        document.push_back(Paragraph{formatted("{}: {}", now.variantOf(**failed).title, (*failed)->reason), true});

    Table table{{"Configuration", "Now", "Last time", "Change"}};
    for (const auto& one : field) {
        const auto* before =
            findBy(earlier, [](const Contender& it) { return it.series->variant; }, one.series->variant);
        table.rows.push_back({now.variantOf(*one.series).title, formatSeconds(one.seconds()),
                              before ? formatSeconds(before->seconds()) : "",
                              before ? changeBetween(*before, one) : ""});
    }
    if (!field.empty())
        document.insert(document.begin() + 1, table);
    append(document, recommendationOf(now, configurations));
    if (!configurations.empty())
        document.insert(document.begin(),
                        Heading{3, formatted("{} on {}, {}", now.experimentOf(*configurations[0]).title,
                                             devicesLabel(now, configurations[0]->devices), runLabel(now))});
    if (changed == true)
        document.insert(document.begin(), Paragraph{"⚠ The output has changed. Unless the edit meant that, the kernel "
                                                    "is now wrong, and its speed means nothing.",
                                                    true});
    return document;
}

} // namespace clscope
