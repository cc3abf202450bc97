// report and chart: files made from saved results.
#include "commands/command.h"

#include "commands/traces.h"
#include "experiments/roles/roles.h"
#include "model/errors.h"
#include "model/sizes.h"
#include "ui/reports/exports.h"
#include "ui/reports/trace_exports.h"

namespace clscope {
namespace {

struct ExportOptions {
    Strings results;
    Strings outputs;
    ReportOptions report;
    std::string experiment;
    FigureOptions figure;
    TraceReading reading;
    double scale = 2;
};

Strings parseSections(const std::string& text)
{
    const auto sections = words(lowered(replaced(text, ",", " ")));
    if (sections.empty() ||
        !std::ranges::all_of(sections, [](const std::string& one) { return contains(reportSections(), one); }))
        throw InputError("--sections takes some of " + join(reportSections()) + ", not \"" + oneLine(text) + "\".");
    return sections;
}

int saveEach(const ExportOptions& options, const FileFormats& formats,
             const std::function<void(const std::string&, const Runs&)>& save)
{
    for (const auto& path : options.outputs)
        formatOf(path, formats);
    const auto runs = loadAll(options.results);
    for (const auto& path : options.outputs)
        save(path, runs);
    return status::fine;
}

int reportOnTraceFile(const ExportOptions& options)
{
    if (options.report.sections != reportSections())
        throw InputError("--sections is for results, and not for traces.");
    for (const auto& path : options.outputs)
        formatOf(path, traceFormats);
    const auto profile = options.reading.open(options.results, trace::Detail::Full);
    for (const auto& path : options.outputs)
        (options.report.anonymous ? saveAnonymousProfile : saveProfile)(path, profile);
    return status::fine;
}

} // namespace

std::vector<Command> exportCommands(CLI::App& app)
{
    const auto options = std::make_shared<ExportOptions>();
    const auto add = [&](const char* name, const char* help, const FileFormats& formats) {
        auto* parser = app.add_subcommand(name, help);
        parser->add_option("RESULTS", options->results, "Results files; several are overlaid")->required();
        addList(*parser, "-o,--output", options->outputs, "FILE", extensionList(formats))->required();
        return parser;
    };
    auto* report = add("report", "Write a report on results, or on a trace", reportFormats);
    options->reading.addTo(*report);
    report->add_option_function<std::string>(
        "--sections", [=](const std::string& text) { options->report.sections = parseSections(text); },
        "Some of " + join(reportSections(), ",") + " (all)");
    report->add_flag("--anonymous", options->report.anonymous,
                     "Leave out the host's details; of a trace also its arguments, folders and logs");

    auto* chart = add("chart", "Draw one experiment's chart", chartFormats);
    chart->add_option("--experiment", options->experiment, "Such as " + firstInRole(role::upload))
        ->type_name("ID")
        ->required();
    addNumber(*chart, "--scale", options->scale, 0.25, 16, "Pixels per point in a PNG (2)");
    chart->add_flag("--time", options->figure.asTime, "Show time in place of rate");
    chart->add_flag_function(
        "--log,!--linear", [=](std::int64_t count) { options->figure.logarithmic = count > 0; },
        "Choose the scale of the values");
    chart->add_flag("--curves", options->figure.asCurves, "Show curves in place of phases or a matrix");
    chart->add_option_function<std::string>(
        "--at", [=](const std::string& text) { options->figure.x = parseSize(text); },
        "The x that phases or a matrix show");

    return {{report,
             [=] {
                 if (areTraces(options->results))
                     return reportOnTraceFile(*options);
                 return saveEach(*options, reportFormats, [&](const std::string& path, const Runs& runs) {
                     saveReport(path, runs, options->report);
                 });
             }},
            {chart, [=] {
                 return saveEach(*options, chartFormats, [&](const std::string& path, const Runs& runs) {
                     const auto figure = figureOf(runs, options->experiment, options->figure);
                     if (options->figure.x && options->figure.x != figure.x)
                         throw InputError("--at takes one of the measured places: " + formatSizes(figure.xs) + ".");
                     saveChart(path, figure, options->scale);
                 });
             }}};
}

} // namespace clscope
