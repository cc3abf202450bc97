#include "analysis/report.h"

#include "analysis/advice.h"
#include "analysis/dashboard.h"
#include "analysis/findings.h"
#include "display/labels.h"
#include "kernel/answers/findings.h"
#include "kernel/setup/arguments.h"
#include "model/formatted.h"
#include "model/properties.h"

#include <utility>

namespace clscope {
namespace {

constexpr std::size_t mostProblems = 12;
constexpr std::size_t curvesPerTable = 8;

std::string nameOfSeries(const Run& run, const Series& series)
{
    return formatted("{}/{}{}", series.experiment, series.variant,
                     run.devices.size() > 1 ? " on " + join(series.devices, " → ") : "");
}

Document problemsOf(const Run& run, std::size_t most)
{
    Document problems;
    if (run.status == RunStatus::Cancelled || run.status == RunStatus::Interrupted)
        problems.push_back(
            Paragraph{formatted("The run was {}; these are its results so far.", nameOf(run.status)), true});
    for (const auto& note : run.notes)
        problems.push_back(Paragraph{note.text, true});
    std::size_t failures = 0;
    for (const auto& series : run.series)
        if (series.status == Status::Failed && ++failures <= most) {
            const auto* point = findBy(series.points, &Point::status, Status::Failed);
            const auto lineEnd = series.reason.find('\n');
            problems.push_back(
                Paragraph{formatted("{} failed{}: {}", nameOfSeries(run, series),
                                    point && point->x ? " at " + formatX(run.experimentOf(series).axis, *point->x) : "",
                                    series.reason.substr(0, lineEnd)),
                          true});
            if (lineEnd != std::string::npos)
                problems.push_back(Code{series.reason.substr(lineEnd + 1)});
        }
    if (failures > most)
        problems.push_back(
            Paragraph{formatted("{} more failed; the tables list them.", counted(failures - most, "curve")), true});
    return problems;
}

Table headlinesOf(const Run& run, const Device& device)
{
    Table table{{"Experiment", "Best", "Variant", "At"}};
    for (const auto& experiment : run.catalogue) {
        std::vector<std::pair<const Series*, const Point*>> tops;
        bool noOp = false;
        for (const auto& series : run.series)
            if (series.experiment == experiment.id && series.devices.front() == device.id) {
                noOp |= hasNote(series.notes, note::noOp);
                if (const auto* point = headlineOf(experiment, series);
                    point && isContender(series) && !hasNote(series.notes, note::eliminated))
                    tops.emplace_back(&series, point);
            }
        // Where the variants are alternatives, the best speaks for them. Where curves end at different places, none
        // does.
        if (experiment.headline == Headline::Last || (tops.empty() && !noOp))
            continue;
        if (tops.empty()) {
            table.rows.push_back({experiment.title, "no-op", "", ""});
            continue;
        }
        const auto speed = [](const auto& top) {
            return isRate(top.first->unit) ? *top.second->value : -*top.second->value;
        };
        if (!experiment.listsVariants)
            tops = {std::ranges::max(tops, {}, speed)};
        for (const auto& [series, point] : tops)
            table.rows.push_back(
                {series == tops.front().first ? experiment.title : "", outcomeOf(*series, *point),
                 run.variantOf(*series).title + (experiment.pairs ? ", " + devicesLabel(run, series->devices) : ""),
                 !point->x ? ""
                 : experiment.axis == Axis::Size
                     ? formatBytes(*point->x)
                     : lowered(experiment.axisLabel) + " " + formatX(experiment.axis, *point->x)});
    }
    std::size_t checks = 0;
    std::size_t passed = 0;
    for (const auto& series : run.series)
        if (series.unit.empty() && series.devices.front() == device.id && series.status != Status::Pending) {
            ++checks;
            passed += series.status == Status::Ok;
        }
    if (checks)
        table.rows.push_back({"Driver checks", formatted("{} of {} passed", passed, checks), "", ""});
    return table;
}

/// Why curves have no figures, and what their notes say; each text once.
Document remarksOn(const Figure& figure)
{
    std::vector<std::pair<std::string, Strings>> remarks;
    const auto remark = [&](const Curve& curve, const std::string& text) {
        auto* entry = findBy(remarks, [](const auto& one) { return one.first; }, text);
        addOnce((entry ? *entry : remarks.emplace_back(text, Strings())).second, curve.label);
    };
    for (const auto& curve : figure.curves) {
        const auto& series = *curve.series;
        if (series.points.empty() && !series.reason.empty())
            remark(curve, formatted("{}: {}", nameOf(series.status), series.reason));
        for (const auto& note : series.notes)
            if (note.code != note::disturbed && note.code != note::guessed) // the kernel's answer has that
                remark(curve, note.text);
        if (hasNote(series.notes, note::disturbed))
            remark(curve, "disturbed: drifted by over a quarter between passes.");
        for (const auto& point : series.points)
            if (point.x && !point.reason.empty())
                remark(curve, formatted("{} {}: {}", formatX(figure.experiment.axis, *point.x), nameOf(point.status),
                                        point.reason));
    }
    return mapped(remarks, [](const auto& entry) -> Passage {
        return Paragraph{formatted("[{}] {}",
                                   entry.second.size() > curvesPerTable ? counted(entry.second.size(), "curve")
                                                                        : join(entry.second, "; "),
                                   entry.first)};
    });
}

Document tablesOf(const Figure& figure, bool withIntervals)
{
    auto curves = figure.curves;
    std::erase_if(curves, [](const Curve& curve) { return curve.series->points.empty(); });
    Document document;
    if (figure.xs.empty() && !curves.empty())
        document.push_back(Table{{}, mapped(curves, [](const Curve& curve) {
                                     return Strings{curve.label,
                                                    outcomeOf(*curve.series, curve.series->points.front())};
                                 })});
    const auto cell = [&](const Curve& curve, std::uint64_t x) -> std::string {
        const auto* point = findBy(curve.series->points, &Point::x, x);
        const auto reading = point ? figure.readingOf(curve, *point) : std::nullopt;
        return !point                        ? ""
               : point->status != Status::Ok ? nameOf(point->status)
               : !reading                    ? (hasNote(point->notes, note::noRate) ? "no rate" : note::noOp)
               : withIntervals               ? replaced(formatReading(*reading, ""), "  ", " ")
               : reading->unsteady
                   ? formatted("{} [{}–{}]", formatNumber(reading->value), formatNumber(reading->interval->low),
                               formatNumber(reading->interval->high))
                   : formatNumber(reading->value);
    };
    const auto places = mapped(figure.xs, [&](auto x) { return formatX(figure.experiment.axis, x); });
    // Many curves over few places read better with a row for each curve.
    if (curves.size() > curvesPerTable && !places.empty() && places.size() <= curvesPerTable) {
        Table table{{figure.unit}};
        append(table.header, places);
        for (const auto& curve : std::exchange(curves, {}))
            append(table.rows.emplace_back(Strings{curve.label}),
                   mapped(figure.xs, [&](auto x) { return cell(curve, x); }));
        document.push_back(table);
    }
    for (std::size_t first = 0; first < curves.size() && !figure.xs.empty(); first += curvesPerTable) {
        Table table{{formatted("{} ({})", figure.experiment.axisLabel, figure.unit)},
                    mapped(places, [](const std::string& place) { return Strings{place}; })};
        for (std::size_t i = first; i < std::min(curves.size(), first + curvesPerTable); ++i) {
            table.header.push_back(curves[i].label);
            for (std::size_t row = 0; row < figure.xs.size(); ++row)
                table.rows[row].push_back(cell(curves[i], figure.xs[row]));
        }
        document.push_back(table);
    }
    if (const auto noise = figure.noiseWarning(); !withIntervals && !noise.empty() && !figure.xs.empty())
        document.push_back(Paragraph{noise + "; brackets hold the range that was seen.", true});
    append(document, remarksOn(figure));
    return document;
}

Document methodOf(const Runs& runs)
{
    Document document{Heading{2, "Method"},
                      Paragraph{"Every figure is the median of its passes' medians, after a warm-up; its 95% interval "
                                "comes from the spread between passes. "
                                "Each pass uses fresh data and a poisoned destination, and checks all of the output; a "
                                "mismatch gives no figure. "
                                "GB/s is 10⁹ bytes a second. Transfers are timed on the host, from the first call "
                                "until the data is usable. "
                                "Kernels are timed by their events if the device's clock agrees with the host's."}};
    for (const auto& run : runs) {
        Table facts{{},
                    {{"Run", runLabel(*run)},
                     {"Preset", formatted("{}, {} passes", presetInfo(run->plan.preset).name,
                                          presetInfo(run->plan.preset).passes)},
                     {"CLScope", run->tool.version},
                     {"Host", run->host.name},
                     {"System", run->host.system},
                     {"Processor", run->host.processor},
                     {"Processors used", run->host.affinity},
                     {"Load at the start", run->host.load ? formatNumber(*run->host.load) : ""}}};
        std::erase_if(facts.rows, [](const Strings& row) { return row.back().empty(); });
        append(document, {facts, Code{commandLine(run->plan)}});
        for (const auto& kernel : run->plan.kernels)
            append(document, {Heading{3, "Source of " + kernel.kernel}, Code{kernel.source}});
    }
    return document;
}

} // namespace

const Strings& reportSections()
{
    static const Strings sections{"summary", "advice", "charts", "tables", "device", "method"};
    return sections;
}

Document summaryOf(const Run& run)
{
    Strings facts{runLabel({.started = run.started}), formatted("{} preset", presetInfo(run.plan.preset).name)};
    if (!run.host.name.empty())
        facts.push_back(run.host.name);
    facts.push_back(run.elapsedSeconds ? formatWait(*run.elapsedSeconds) : nameOf(run.status));
    Document document{Paragraph{join(facts, " · ")}};
    if (!run.comment.empty())
        document.push_back(Paragraph{run.comment});
    append(document, problemsOf(run, mostProblems));
    append(document, kernelsDocument(run));
    append(document, recommendationsDocument(run));
    for (const auto& device : run.devices)
        if (const auto table = headlinesOf(run, device); !table.rows.empty()) {
            append(document,
                   {Heading{2, devicesLabel(run, {device.id})},
                    Paragraph{formatted("{} · {}, driver {}", deviceBrief(device), device.platform, device.driver)},
                    table});
            for (const auto& finding : deviceFindings(run, device))
                if (finding.warning)
                    document.push_back(finding);
        }
    return document;
}

Document reportOf(const Runs& runs, const ReportOptions& options)
{
    const auto wanted = [&](const char* section) { return contains(options.sections, section); };
    Document document{
        Heading{1, runs.size() == 1 && !runs.front()->title.empty() ? runs.front()->title : "CLScope report"}};
    if (wanted("summary")) {
        for (const auto& run : runs)
            append(document, briefOf(*run));
        document.push_back(Heading{2, "Every headline and problem", true});
    }
    std::vector<Device> devices;
    for (const auto& run : runs) {
        if (wanted("summary"))
            append(document, summaryOf(*run));
        for (const auto& device : run->devices)
            if (!device.address.parts)
                addOnce(devices, device);
    }
    for (const auto& run : runs)
        if (wanted("advice"))
            append(document, adviceOn(*run, {}));
    const auto experiments = experimentsIn(runs);
    if (wanted("charts")) {
        document.push_back(Heading{2, "Charts", true});
        for (const auto& experiment : experiments) {
            const auto figure = figureOf(runs, experiment.id);
            append(document, {Heading{3, experiment.title},
                              Paragraph{join({experiment.measures, experiment.reading, experiment.counting}, " ")},
                              figure, Paragraph{captionOf(figure)}});
        }
    }
    if (wanted("tables")) {
        document.push_back(Heading{2, "Tables", true});
        for (const auto& experiment : experiments) {
            document.push_back(Heading{3, formatted("{} ({})", experiment.title, experiment.id)});
            append(document, tablesOf(figureOf(runs, experiment.id, {.asCurves = true}), true));
        }
    }
    if (wanted("device"))
        append(document, propertiesDocument(devices));
    if (wanted("method"))
        append(document, methodOf(runs));
    return document;
}

Document terminalReport(const RunPtr& run)
{
    Document document;
    for (const auto& device : run->devices)
        document.push_back(Paragraph{formatted("{} {} · {}", device.id, device.name, deviceBrief(device))});
    append(document, kernelsDocument(*run));
    for (const auto& experiment : experimentsIn({run})) {
        if (run->plan.hasYardsticks && !isUsersOwn(experiment))
            continue;
        auto figure = figureOf({run}, experiment.id, {.asCurves = true});
        for (auto& curve : figure.curves)
            if (figure.picture != Picture::Checks)
                curve.label =
                    curve.series->variant + (curve.source.empty() ? "" : " " + join(curve.series->devices, "→"));
        document.push_back(
            Heading{2, formatted("{} ({})", experiment.title,
                                 figure.picture == Picture::Checks ? familyOf(experiment.id) : experiment.id)});
        append(document, tablesOf(figure, false));
        if (const auto caption = captionOf(figure); !caption.empty() && !isUsersOwn(experiment))
            document.push_back(Paragraph{caption});
    }
    if (const auto problems = problemsOf(*run, run->series.size()); !problems.empty()) {
        document.push_back(Heading{2, "Problems"});
        append(document, problems);
    }
    return document;
}

Run anonymised(Run run)
{
    const auto scrub = [&](const std::string& secret, const std::string& standIn) {
        for (auto& note : run.notes)
            note.text = replaced(note.text, secret, standIn);
        for (auto& series : run.series) {
            series.reason = replaced(series.reason, secret, standIn);
            for (auto& point : series.points)
                point.reason = replaced(point.reason, secret, standIn);
            for (auto& note : series.notes)
                note.text = replaced(note.text, secret, standIn);
        }
    };
    const auto fileName = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
    if (!run.plan.host.empty())
        scrub(run.plan.host, "the host");
    for (const auto& driver : run.plan.drivers)
        scrub(driver, fileName(driver));
    for (auto& device : run.devices) {
        if (!device.address.library.empty())
            scrub(device.address.library, fileName(device.address.library));
        device.address.library = fileName(device.address.library);
        device.host.clear();
        device.key = formatted("name:{}#{}", device.name, device.address.device);
        std::erase_if(device.properties,
                      [](const auto& entry) { return entry.first.find("UID") != std::string::npos; });
    }
    for (auto& kernel : run.plan.kernels) {
        kernel.file = fileName(kernel.file);
        kernel.savedAs = fileName(kernel.savedAs);
        for (auto& expected : kernel.expected)
            expected = split(expected, '=').front() + "=" + fileName(expected.substr(expected.find('=') + 1));
        for (auto& argument : kernel.arguments)
            if (const auto at = lowered(argument).find("file:");
                at != std::string::npos && argument.find('/') != std::string::npos) {
                auto setting = parseBufferSetting(argument.substr(at));
                setting.file = fileName(setting.file);
                argument = argument.substr(0, at) + fileSettingText(setting);
            }
    }
    run.host = {};
    run.plan.host.clear();
    run.plan.drivers = mapped(run.plan.drivers, fileName);
    return run;
}

} // namespace clscope
