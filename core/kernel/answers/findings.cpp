#include "kernel/answers/findings.h"

#include "analysis/advice.h"
#include "analysis/phase_export.h"
#include "display/labels.h"
#include "experiments/roles/roles.h"
#include "kernel/answers/ranking.h"
#include "kernel/answers/recommendation.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/selection.h"

namespace clscope {
namespace {

constexpr std::size_t mostNamed = 6;
/// A larger problem may turn round such a lead.
constexpr double closeEnoughToWin = 1.5;
/// How far a rate may pass the memory's measured one: by noise, and where caches serve it.
constexpr double plausibleShare = 1.15;
constexpr double plausibleCachedShare = 8;

double bandwidthFor(const Run& run, const Contender& one)
{
    double bandwidth = 0;
    for (const auto* series : seriesInRole(run, one.series->devices.front(), role::memoryBandwidth))
        if (const auto* point = headlineOf(run.experimentOf(*series), *series))
            bandwidth = std::max(bandwidth, *point->value);
    return bandwidth;
}

std::optional<double> rateOf(const Contender& one)
{
    return isRate(one.series->unit) ? one.point->value : std::nullopt;
}

struct Standing {
    Contenders ranked; ///< none if they disagree
    Contenders impossible;
    std::vector<Contenders> agreement;

    Contender best() const { return ranked.empty() ? Contender() : ranked.front(); }
};

Standing standingOf(const Run& run, const Configurations& configurations)
{
    Standing standing{.agreement = agreementOf(configurations)};
    const auto field = fieldOf(configurations);
    const double bandwidth = field.empty() ? 0 : bandwidthFor(run, field.front());
    for (const auto& one : field)
        if (bandwidth > 0 &&
            rateOf(one) > bandwidth * (hasNote(one.point->notes, note::cached) ? plausibleCachedShare : plausibleShare))
            standing.impossible.push_back(one);
        else if (standing.agreement.size() == 1)
            standing.ranked.push_back(one);
    return standing;
}

std::string namesOf(const Run& run, const Contenders& some)
{
    auto names = mapped(some, [&](const Contender& one) { return "\"" + run.variantOf(*one.series).title + "\""; });
    if (names.size() > mostNamed) {
        names.resize(mostNamed - 1);
        names.push_back(formatted("{} more", some.size() - names.size()));
    }
    return sentenceList(names);
}

std::string figureText(const Contender& one)
{
    return (rateOf(one) ? formatValue(*rateOf(one), one.series->unit) + " in " : "") + formatSeconds(one.seconds());
}

std::string bestConfiguration(const Run& run, const Contenders& ranked)
{
    const auto leaders = leadersOf(ranked);
    const auto& best = ranked.front();
    auto text = areFarApart(leaders) ? formatted("Best at {}: the passes scatter too much to tell among {}, which took "
                                                 "up to {}. Close other programs, or use a longer preset. At best {}",
                                                 formatBytes(*best.point->x), namesOf(run, leaders),
                                                 formatSeconds(leaders.back().seconds()), figureText(best))
                                     : formatted("Best at {}: {}{}, {}{}", formatBytes(*best.point->x),
                                                 leaders.size() > 1 ? "a tie between " : "", namesOf(run, leaders),
                                                 leaders.size() > 1 ? "at best " : "", figureText(best));
    for (const auto& one : ranked)
        if (contains(run.variantOf(*one.series).traits, trait::baseline) &&
            !findBy(leaders, &Contender::series, one.series))
            text += formatted(", {:.2f}× as fast as {}", one.seconds() / best.seconds(), namesOf(run, {one}));
    return text + ".";
}

std::string lastSurvivor(const Run& run, const Contender& one)
{
    return formatted("No winner: only {} is left, with {} at {}. The others fail, so the settings are probably wrong.",
                     namesOf(run, {one}), figureText(one), formatBytes(*one.point->x));
}

/// It follows the figure in the same breath.
std::string doubtsAbout(const Contender& one)
{
    std::string text;
    for (const auto* code : {note::outOfBounds, note::doubtful})
        if (const auto* found = findBy(one.point->notes, &Note::code, code))
            text += " " + found->text;
    return text;
}

Strings disagreement(const Run& run, const std::vector<Contenders>& groups)
{
    Strings lines{formatted(
        "No winner: at {} the configurations give {} different outputs. Name the right one as the reference (option "
        "--reference), or give the file to expect (option --expect ARGUMENT=FILE; --dump saves the outputs).",
        formatBytes(*groups[0][0].point->x), groups.size())};
    for (const auto& group : groups)
        if (lines.size() <= mostNamed)
            lines.push_back(formatted("Output {} is from {}, {}{}.", lines.size(), namesOf(run, group),
                                      group.size() > 1 ? "which agree, at best " : "", figureText(group.front())));
    return lines;
}

std::string bandwidthShare(const Run& run, const Contender& best)
{
    const double bandwidth = bandwidthFor(run, best);
    if (!rateOf(best))
        return {};
    if (bandwidth == 0)
        return "Run " + firstInRole(role::memoryBandwidth) + " with it to see its share of the memory's bandwidth.";
    const bool cached = hasNote(best.point->notes, note::cached);
    if (cached && rateOf(best) > bandwidth)
        return formatted(
            "The best rate is above the memory's measured {}, because caches serve a problem of this size. A "
            "larger one shows its share.",
            formatValue(bandwidth, "GB/s"));
    return formatted("The best rate is {:.0f}% of the memory's measured {}{}.", 100 * *rateOf(best) / bandwidth,
                     formatValue(bandwidth, "GB/s"),
                     cached ? ", but caches may serve part of a problem of this size" : "");
}

std::string impossibility(const Run& run, const Contenders& impossible)
{
    return formatted("Not ranked: {}. At up to {} that is past the device's limit, for its memory was measured at {}. "
                     "So not all of the counted bytes move. Give the true bytes per launch (option --traffic).",
                     namesOf(run, impossible), figureText(impossible.front()),
                     formatValue(bandwidthFor(run, impossible.front()), "GB/s"));
}

std::string untried(const Configurations& configurations)
{
    auto some = configurations;
    std::erase_if(some, [](const Series* one) { return one->status != Status::Skipped || !one->points.empty(); });
    return some.empty() ? ""
                        : formatted("{} of {} configurations had no launch: {}.", some.size(), configurations.size(),
                                    some.front()->reason);
}

/// What the figures rest on; or with none, what may be to blame.
Strings assumptions(const Configurations& configurations, const Contenders& field)
{
    Strings texts;
    for (const auto& one : field)
        for (const auto& [code, text] : one.point->notes)
            if (code == note::assumed || (one.point == field.front().point &&
                                          (code == note::guessed || code == note::fitted || code == note::unchecked ||
                                           (code == note::noRate && !isRate(one.series->unit)))))
                addOnce(texts, text);
    for (const auto* series : configurations)
        if (const auto* guesses = findBy(series->notes, &Note::code, note::guessed);
            guesses && field.empty() && untried(configurations).empty())
            texts.push_back(
                "No configuration works at every size, so check the settings first. " + guesses->text +
                " A buffer that needs more than n elements takes a count, such as random[3*n] (option --arg).");
    return texts;
}

/// The first size that was too slow to try, and the like.
std::string firstSkipped(const Configurations& configurations)
{
    for (const auto* series : configurations)
        if (const auto* point = findBy(series->points, &Point::status, Status::Skipped); point && point->x)
            return formatted("\"{}\" was skipped at {}: {}.", series->variant, formatBytes(*point->x), point->reason);
    return {};
}

std::string elimination(const Configurations& configurations)
{
    const auto gap = narrowestElimination(configurations);
    const auto count =
        std::ranges::count_if(configurations, [](const Series* one) { return hasNote(one->notes, note::eliminated); });
    if (!gap)
        return {};
    return formatted(
        "To save time, {} of {} configurations stopped at a small size. At {}, the best of those took {:.2f}× as long "
        "as the fastest{}",
        count, configurations.size(), formatBytes(*gap->x), gap->ratio,
        gap->ratio < closeEnoughToWin ? ", so it might have won. A longer preset takes more of them further." : ".");
}

std::optional<Marker> markerOf(const Run& run, const Contender& best)
{
    if (!best.point || !rateOf(best) || !best.point->metrics.contains(operationsMetric))
        return {};
    const double operations = best.point->metrics.at(operationsMetric);
    const Marker marker{operations / best.point->work, valueOf("GFLOP/s", operations, *typicalSeconds(*best.point)),
                        run.experimentOf(*best.series).title};
    return marker.x > 1e-6 && marker.x < 1e9 ? std::optional(marker) : std::nullopt;
}

std::string rooflinePlace(const Run& run, const Contender& best)
{
    const auto marker = markerOf(run, best);
    const auto rooflines = seriesInRole(run, best.series->devices.front(), role::roofline);
    if (!marker || rooflines.empty())
        return {};
    double peak = 0;
    double slope = 0;
    for (const auto& point : rooflines.front()->points)
        if (point.value && point.x) {
            peak = std::max(peak, *point.value);
            slope = slope > 0 ? slope : *point.value / static_cast<double>(*point.x);
        }
    const double roof = std::min(peak, slope * marker->x);
    return formatted(
        "With {} operations per byte it is bound by {}, and its {} are {:.0f}% of the roofline's {} there.",
        formatNumber(marker->x), roof < peak ? "memory" : "arithmetic", formatValue(marker->value, "GFLOP/s"),
        100 * marker->value / roof, formatNumber(roof));
}

Configurations seriesOf(const Run& run, const KernelSetup& kernel, const Device& device, std::string_view role)
{
    Configurations found;
    for (const auto& series : run.series)
        if (series.devices.front() == device.id && madeFrom(series, kernel) && run.experimentOf(series).role == role)
            found.push_back(&series);
    return found;
}

} // namespace

Strings kernelFindings(const Run& run, const Configurations& configurations)
{
    const auto standing = standingOf(run, configurations);
    Strings findings;
    if (standing.agreement.size() > 1)
        findings = disagreement(run, standing.agreement);
    else if (const auto best = standing.best(); best.series)
        findings = {
            (isLastSurvivor(configurations) ? lastSurvivor(run, best) : bestConfiguration(run, standing.ranked)) +
                doubtsAbout(best),
            bandwidthShare(run, best), rooflinePlace(run, best)};
    if (!standing.impossible.empty())
        findings.push_back(impossibility(run, standing.impossible));
    append(findings, assumptions(configurations, standing.agreement.back()));
    if (standing.agreement.size() > 1)
        findings.emplace_back(
            "A kernel that is right with only one work-group size needs that size given (option --local).");
    if (const auto* searched =
            configurations.empty() ? nullptr : findBy(configurations.front()->notes, &Note::code, note::searched))
        findings.push_back(searched->text);
    findings.push_back(firstSkipped(configurations));
    findings.push_back(elimination(configurations));
    findings.push_back(untried(configurations));
    if (const auto outpaced = std::ranges::count_if(
            configurations, [](const Series* one) { return hasNote(one->notes, note::outpaced); }))
        findings.push_back("Not among the fastest at first, " +
                           counted(static_cast<std::size_t>(outpaced), "configuration") + " got fewer passes.");
    if (const auto failed = std::ranges::count(configurations, Status::Failed, &Series::status))
        findings.push_back(counted(static_cast<std::size_t>(failed), "configuration") + " failed, and cannot win.");
    std::erase(findings, "");
    return findings;
}

std::string timelineFinding(const Run& run, const Configurations& timelines)
{
    Strings sentences;
    for (const auto* series : timelines)
        if (const auto* point = headlineOf(run.experimentOf(*series), *series); point && point->x) {
            const auto& phases = run.experimentOf(*series).phases;
            double total = 1e-12;
            for (const auto& phase : phases)
                total += secondsIn(*point, phase);
            sentences.push_back(formatted(
                "From {} memory, a job of {} takes {}: {}.", run.variantOf(*series).title, formatBytes(*point->x),
                formatSeconds(total), join(mapped(phases, [&](const std::string& phase) {
                    return formatted("{} {:.0f}%", phase, 100 * secondsIn(*point, phase) / total);
                }))));
        }
    return join(sentences, " ");
}

std::vector<Paragraph> kernelAnswers(const Run& run, const Device& device)
{
    std::vector<Paragraph> answers;
    for (const auto& kernel : run.plan.kernels) {
        const auto configurations = seriesOf(run, kernel, device, role::ownKernel);
        if (const auto findings = kernelFindings(run, configurations); !findings.empty())
            answers.push_back({run.experimentOf(*configurations.front()).title + ". " + findings.front()});
    }
    return answers;
}

Document kernelsDocument(const Run& run)
{
    Document document;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices) {
            const auto configurations = seriesOf(run, kernel, device, role::ownKernel);
            auto findings = kernelFindings(run, configurations);
            findings.push_back(timelineFinding(run, seriesOf(run, kernel, device, role::timeline)));
            if (const auto best = standingOf(run, configurations).best(); best.point)
                findings.push_back("The driver reports " + describeLimits(best.point->metrics) + ".");
            std::erase(findings, "");
            if (!findings.empty())
                document.push_back(
                    Heading{2, formatted("Kernel {} on {}", kernel.kernel, devicesLabel(run, {device.id}))});
            for (const auto& finding : findings)
                document.push_back(Paragraph{finding});
        }
    return document;
}

Document recommendationsDocument(const Run& run)
{
    Document document;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices)
            if (const auto advice = recommendationOf(run, seriesOf(run, kernel, device, role::ownKernel));
                !advice.empty()) {
                document.push_back(
                    Heading{2, formatted("Recommended for {} on {}", kernel.kernel, devicesLabel(run, {device.id}))});
                append(document, advice);
            }
    return document;
}

std::vector<Marker> rooflineMarkers(const Run& run)
{
    std::vector<Marker> markers;
    for (const auto& kernel : run.plan.kernels)
        for (const auto& device : run.devices)
            if (auto marker = markerOf(run, standingOf(run, seriesOf(run, kernel, device, role::ownKernel)).best())) {
                marker->label += run.devices.size() > 1 ? " on " + device.id : "";
                markers.push_back(*marker);
            }
    return markers;
}

} // namespace clscope
