#include "analysis/advice.h"

#include "analysis/dashboard.h"
#include "analysis/findings.h"
#include "analysis/frame_advice.h"
#include "analysis/link_findings.h"
#include "analysis/snippets.h"
#include "analysis/views.h"
#include "experiments/roles/roles.h"
#include "model/formatted.h"
#include "model/json_fields.h"
#include "model/selection.h"

namespace clscope {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 3> routeRoles{
    {{role::upload, "Uploading"}, {role::download, "Downloading"}, {role::endToEnd, "Upload, kernel and read-back"}}};

std::string readBackSetting(const Question& question)
{
    return question.readBack ? "read-back=yes" : "read-back=no";
}

/// The device's routes that cannot be trusted, with why.
Strings passedOver(const Run& run, const Device& device)
{
    Strings lines;
    for (const auto& series : run.series)
        if (series.devices == Strings{device.id} && isUnreliable(series) &&
            findBy(
                routeRoles, [](const auto& entry) { return std::string(entry.first); },
                run.experimentOf(series).role)) {
            const auto* point = findBy(series.points, &Point::status, Status::Failed);
            lines.push_back(formatted(
                "\"{}\" ({}) is passed over at every size, because it failed{}: {}.", run.variantOf(series).title,
                selectorOf(series), point && point->x ? " at " + formatBytes(*point->x) : "", oneLine(series.reason)));
        } else if (const auto* stays = findBy(series.notes, &Note::code, note::hostResident);
                   stays && series.devices == Strings{device.id}) {
            addOnce(lines, formatted("\"{}\" is passed over. {}", run.variantOf(series).title, stays->text));
        }
    return lines;
}

/// Why there is no answer, and what to run.
Paragraph lack(const Run& run, const Device& device, const Question& question)
{
    return {formatted("This run has no {} {}. To get an answer: {}",
                      question.isWholeJob() ? "end-to-end figure" : "upload figure",
                      question.size ? "at or around " + formatBytes(*question.size) : "over three or more sizes",
                      commandLine(planToAnswer(run, device.id, question))),
            true};
}

/// A warning, if any route has no figure at the question's size.
Document unreachedRoutes(const Run& run, const Device& device, const Question& question)
{
    Strings unreached;
    for (const auto* route : seriesInRole(run, device.id, question.routeRole()))
        if (!expectAt(*route, *question.size))
            unreached.push_back('"' + run.variantOf(*route).title + '"');
    if (unreached.empty())
        return {};
    return {Paragraph{formatted("This run has no figure at this size for {}, which may be faster. Measure this size to "
                                "find out (option --measure).",
                                sentenceList(unreached)),
                      true}};
}

Document answerFor(const Run& run, const Device& device, const Question& question)
{
    const auto ranking = rankRoutes(run, device.id, question);
    if (ranking.empty())
        return {lack(run, device, question)};
    const auto& best = recommendedOf(run, ranking);
    const auto timeOf = [](const RouteChoice& choice) {
        return formatSeconds(choice.time.seconds) + (choice.time.measured ? "" : " (estimate)");
    };
    Strings ties;
    Table table{{"Route", "Curve", "Time", "Against the best"}};
    for (const auto& choice : ranking) {
        const auto& title = run.variantOf(*choice.series).title;
        if (choice.tiesWithBest && &choice != &best)
            ties.push_back(title);
        table.rows.push_back({title + (hasNote(choice.series->notes, note::zeroCopy) ? " (zero-copy map)" : ""),
                              selectorOf(*choice.series), timeOf(choice),
                              &choice == &best ? "recommended"
                              : choice.tiesWithBest
                                  ? "tie"
                                  : formatNumber(choice.time.seconds / ranking.front().time.seconds) + "× as long"});
    }
    auto document = question.rate ? frameAdvice(run, device.id, question) : Document();
    document.push_back(Paragraph{
        formatted("For {} {}, use \"{}\": {}.{}", question.isWholeJob() ? "two inputs and a result of" : "an upload of",
                  formatBytes(*question.size), run.variantOf(*best.series).title, timeOf(best),
                  ties.empty() ? "" : " It ties with \"" + join(ties, "\", \"") + "\", and is the simplest.")});
    append(document, unreachedRoutes(run, device, question));
    document.push_back(Paragraph{"Calls: " + run.variantOf(*best.series).calls + "."});
    std::vector routes{best.series};
    if (const auto back = rankRoutes(run, device.id, question, role::download);
        question.rate && question.readBack && !back.empty())
        routes.push_back(recommendedOf(run, back).series);
    append(document, snippetsOf(run, routes));
    if (contains(run.variantOf(*best.series).traits, trait::pinned))
        if (const auto repayment = pinningFinding(run, device.id, *question.size); !repayment.empty())
            document.push_back(Paragraph{repayment});
    document.push_back(table);
    for (const auto* role : {role::stream, role::deadline})
        if (const auto verdict = streamFinding(run,
                                               question.rate && std::string_view(role) == role::deadline
                                                   ? pacedStreamsFor(run, device.id, question)
                                                   : seriesInRole(run, device.id, role),
                                               question.size);
            !verdict.empty())
            document.push_back(
                Paragraph{verdict + (std::string_view(role) == role::deadline && question.kernelSeconds == 0
                                         ? " Those frames include a sample kernel, since you gave no time for yours."
                                         : "")});
    if (!best.time.measured)
        append(document,
               {Paragraph{"An estimate lies between two measured sizes. Measure this size (option --measure), or run:"},
                Code{commandLine(planToAnswer(run, device.id, question))}});
    if (const auto paced = seriesInRole(run, device.id, role::deadline);
        !question.rate && (paced.empty() || !findBy(paced.front()->points, &Point::x, question.size))) {
        auto plan = planToAnswer(run, device.id, question);
        plan.selectors = {familyOf(firstInRole(role::stream))};
        plan.settings = {"rate=60", readBackSetting(question)};
        append(document, {Paragraph{"To learn whether frames of this size keep up, give the frames a second (option "
                                    "--rate) and the kernel's time (option --kernel-ms), or run:"},
                          Code{commandLine(plan)}});
    }
    return document;
}

Document overviewFor(const Run& run, const Device& device)
{
    Document document;
    for (const auto& [role, title] : routeRoles) {
        const auto routes = seriesInRole(run, device.id, role);
        Table table{{"Route", "Fixed cost", "Peak", "Half the peak at"}};
        for (const auto* route : routes)
            if (const auto fit = fitRoute(*route))
                table.rows.push_back({run.variantOf(*route).title,
                                      fit->fixedSeconds ? formatSeconds(*fit->fixedSeconds) : "needs smaller sizes",
                                      formatValue(fit->peak, route->unit),
                                      fit->halfPeakSize ? formatBytes(*fit->halfPeakSize) : "the smallest size"});
        if (table.rows.empty())
            continue;
        append(document, {Heading{3, title}, Paragraph{leadsFinding(run, routes)}, table});
        std::vector<const Series*> leaders;
        for (const auto& lead : leadsAmong(routes))
            addOnce(leaders, lead.winners.front());
        append(document, snippetsOf(run, leaders));
    }
    if (document.empty())
        document.push_back(lack(run, device, {}));
    if (const auto others = deviceFindings(run, device); !others.empty()) {
        document.push_back(Heading{3, "Limits"});
        document.insert(document.end(), others.begin(), others.end());
    }
    return document;
}

} // namespace

Plan planToAnswer(const Run& run, const std::string& deviceId, const Question& question)
{
    Plan plan{.selectors = experimentsInRoles(
                  {question.routeRole(), role::setup, question.rate && question.readBack ? role::download : ""}),
              .devices = {deviceId},
              .drivers = run.plan.drivers,
              .host = run.plan.host};
    if (question.size)
        plan.sizes = {*question.size};
    return plan;
}

Plan planToAnswerWithStreams(const Run& run, const Question& question)
{
    auto plan = planToAnswer(run, {}, question);
    plan.selectors.push_back(familyOf(firstInRole(role::stream)));
    plan.settings = {readBackSetting(question)};
    if (question.rate)
        append(plan.settings, {formatted("rate={}", *question.rate),
                               formatted("frames={:.0f}", std::clamp(*question.rate / 2, 1.0, 60.0))});
    if (question.kernelSeconds > 0)
        plan.settings.push_back(formatted("kernel-ms={:g}", std::min(100.0, 1e3 * question.kernelSeconds)));
    return plan;
}

Document adviceOn(const Run& run, const Question& question)
{
    Document document;
    for (const auto& device : measuredDevices(run)) {
        document.push_back(Heading{2, "Advice for " + devicesLabel(run, {device.id})});
        if (run.status != RunStatus::Complete)
            document.push_back(Paragraph{"The run did not finish. Routes may be missing, and with few passes one route "
                                         "may seem faster by chance.",
                                         true});
        append(document, question.size ? answerFor(run, device, question) : overviewFor(run, device));
        for (const auto& line : passedOver(run, device))
            document.push_back(Paragraph{line, true});
    }
    return document;
}

std::string adviceJson(const Run& run, const Question& question)
{
    auto devices = json::Out::array();
    for (const auto& device : measuredDevices(run)) {
        json::Out out{{"id", device.id},
                      {"name", device.name},
                      {"routes", json::Out::array()},
                      {"leads", json::Out::array()},
                      {"cache_levels", json::Out::array()}};
        for (const auto& [role, title] : routeRoles) {
            const auto routes = seriesInRole(run, device.id, role);
            for (const auto* route : routes)
                if (const auto fit = fitRoute(*route))
                    out["routes"].push_back({{"role", role},
                                             {"route", selectorOf(*route)},
                                             {"fixed_seconds", json::write(fit->fixedSeconds)},
                                             {"peak", fit->peak},
                                             {"unit", route->unit},
                                             {"half_peak_size", json::write(fit->halfPeakSize)}});
            for (const auto& lead : leadsAmong(routes))
                out["leads"].push_back(
                    {{"role", role},
                     {"from", lead.from},
                     {"to", lead.to},
                     {"winners", mapped(lead.winners, [](const Series* one) { return selectorOf(*one); })}});
        }
        for (const auto* latency : seriesInRole(run, device.id, role::memoryLatency))
            for (const auto& level : cacheLevels(*latency))
                out["cache_levels"].push_back(
                    {{"up_to", level.upTo}, {"nanoseconds", level.nanoseconds}, {"is_memory", level.isMemory}});
        out["link_limit"] = json::write(sharesHostMemory(device.properties) ? std::nullopt
                                        : loadedLinkLimit(run, device)      ? loadedLinkLimit(run, device)
                                                                            : linkLimit(device, true));
        out["findings"] = mapped(deviceFindings(run, device), &Paragraph::text);
        out["ranking"] = json::Out::array();
        const auto ranking = rankRoutes(run, device.id, question);
        for (const auto& choice : ranking)
            out["ranking"].push_back(
                {{"route", selectorOf(*choice.series)},
                 {"seconds", choice.time.seconds},
                 {"estimate", !choice.time.measured},
                 {"ties_with_best", choice.tiesWithBest},
                 {"calls", run.variantOf(*choice.series).calls},
                 {"snippet", snippetOf(run.experimentOf(*choice.series).role, choice.series->variant)}});
        if (!ranking.empty())
            out["recommended"] = selectorOf(*recommendedOf(run, ranking).series);
        out["passed_over"] = passedOver(run, device);
        if (const auto frame = frameOf(run, device.id, question))
            out["frame"] = {{"period_seconds", 1 / *question.rate},
                            {"fits", nameOf(frame->fit)},
                            {"serial_seconds", frame->serial.seconds},
                            {"overlapped_seconds", json::write(frame->overlapped)},
                            {"spare_seconds", 1 / *question.rate - frame->needed()},
                            {"missed_deadlines", frame->misses ? json::Out(frame->misses->missed) : json::Out()},
                            {"overlaps", json::write(frame->overlaps)}};
        out["measure"] = commandLine(planToAnswer(run, device.id, question));
        devices.push_back(out);
    }
    return json::dump({{"size", json::write(question.size)}, {"devices", devices}}, 2) + '\n';
}

} // namespace clscope
