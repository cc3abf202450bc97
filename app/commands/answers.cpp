// compare.
#include "commands/command.h"

#include "analysis/comparison.h"
#include "analysis/outliers.h"
#include "commands/traces.h"
#include "model/errors.h"
#include "model/sizes.h"
#include "runs/earlier_runs.h"
#include "runs/history.h"
#include "system/files.h"
#include "trace/views/difference.h"
#include "trace/views/repeats.h"
#include "ui/reports/exports.h"

#include <filesystem>

namespace clscope {
namespace {

const FileFormats answerFormats{FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown, FileFormat::Json};

struct AnswerOptions {
    Strings files;
    Strings base;
    Strings current;
    Strings outputs;

    CompareOptions compare;
    TraceReading reading;
    bool json = false;
    bool outliers = false;
    bool everyPoint = false;
    bool strict = false;
    bool withoutHistory = false;
};

void deliver(const AnswerOptions& options, const Document& brief, const Document& full, const std::string& json)
{
    print(options.json ? json : plainText(options.everyPoint ? full : brief));
    for (const auto& path : options.outputs)
        if (formatOf(path, answerFormats) == FileFormat::Json)
            saveFile(path, json);
        else
            saveDocument(path, full);
}

int compareTraces(const AnswerOptions& options)
{
    const auto open = [&](const std::string& file) { return options.reading.open({file}); };
    trace::RepeatedComparison sides{mapped(options.base, open), mapped(options.current, open),
                                    options.compare.thresholdPercent};
    const auto isEmpty = [](const trace::Profile& one) { return one.trace->calls.empty(); };
    const bool anyEmpty = std::ranges::any_of(sides.base, isEmpty) || std::ranges::any_of(sides.current, isEmpty);
    // Recording repeats stops at a run that fails, so a broken program may have left only one.
    if ((sides.base.size() == 1) != (sides.current.size() == 1) && sides.wholeRun().change != Change::Broken)
        throw InputError("Give one trace on each side, or at least two: one alone does not show how much runs vary.");
    if (sides.base.size() == 1 && sides.current.size() == 1) { // two single traces prove no regression
        const auto document = differenceDocument(sides.base[0], sides.current[0]);
        deliver(options, document, document, differenceJson(sides.base[0], sides.current[0]));
        return anyEmpty ? status::failed : options.strict ? status::unclear : status::fine;
    }
    sides.leaveOutColdRuns();
    const auto document = comparisonDocument(sides);
    deliver(options, document, document, comparisonJson(sides));
    const auto change = sides.wholeRun().change;
    return anyEmpty                                               ? status::failed
           : change == Change::Slower || change == Change::Broken ? status::regression
           : change == Change::Unclear && options.strict          ? status::unclear
                                                                  : status::fine;
}

/// Its copies would pass for repeats that agree perfectly.
void refuseTwice(const Strings& side)
{
    std::set<std::filesystem::path> seen;
    std::error_code ignored;
    for (const auto& file : side)
        if (!seen.insert(std::filesystem::weakly_canonical(file, ignored)).second && !ignored)
            throw InputError(oneLine(file) + " is named twice on one side.");
}

int compare(AnswerOptions options)
{
    for (const auto& path : options.outputs)
        formatOf(path, answerFormats);
    if (areTraces(options.files) && (options.files.size() != 2 || options.outliers))
        throw InputError("compare takes two traces, BASE NEW; or several a side, as --base TRACES --new TRACES.");
    if (options.outliers) {
        const auto outliers = findOutliers(loadAll(options.files), options.compare.thresholdPercent);
        deliver(options, outliersDocument(outliers), outliersDocument(outliers), outliersJson(outliers));
        return outliers.devices == 0 ? status::failed : outliers.anySlow() ? status::regression : status::fine;
    }
    const bool sidesNamed = !options.base.empty() || !options.current.empty();
    if (sidesNamed ? options.base.empty() || options.current.empty() || !options.files.empty()
                   : options.files.empty() || options.files.size() > 2)
        throw InputError(
            "compare takes BASE NEW; or --base FILES --new FILES; or one run of two drivers; or --outliers FILES.");
    if (!sidesNamed) {
        options.base.assign(options.files.begin(), options.files.end() - 1);
        options.current = {options.files.back()};
    }
    for (const auto* side : {&options.base, &options.current})
        refuseTwice(*side);
    auto all = options.base;
    append(all, options.current);
    if (areTraces(all))
        return compareTraces(options);
    const auto base = loadAll(options.base);
    if (!base.empty() && !options.withoutHistory)
        options.compare.history = runsLike(*base.front());
    const auto comparison = compareRuns(base, loadAll(options.current), options.compare);
    deliver(options, comparisonDocument(comparison, false), comparisonDocument(comparison, true),
            comparisonJson(comparison));
    return statusOf(comparison, options.strict);
}

} // namespace

std::vector<Command> answerCommands(CLI::App& app)
{
    const auto options = std::make_shared<AnswerOptions>();

    auto* comparing = app.add_subcommand("compare", "Find what got slower");
    comparing->add_option("FILES", options->files, "BASE NEW, as results or traces; or one run of two drivers");
    options->reading.addTo(*comparing);
    comparing->add_option("--base", options->base, "Several base runs or traces")->type_name("FILES");
    comparing->add_option("--new", options->current, "Several new runs or traces")->type_name("FILES");
    addNumber(*comparing, "--threshold", options->compare.thresholdPercent, 0, 90,
              "The least change that matters, in percent (5)");
    addList(*comparing, "--pair", options->compare.pairs, "BASE=NEW", "Pair two devices, by id or part of a name");
    comparing->add_flag("--outliers", options->outliers,
                        "Name the devices that stand out from others of their model, over many files");
    comparing->add_flag("--strict", options->strict, "Exit with 4 if any curve is unclear, or could not be compared");
    comparing->add_flag("--no-history", options->withoutHistory,
                        "Judge by these files alone, and learn no noise from the history");
    comparing->add_flag("--points", options->everyPoint, "Print every point of every curve");
    addList(*comparing, "-o,--output", options->outputs, "FILE", ".html, .pdf, .md or .json");
    comparing->add_flag("--json", options->json, "Print JSON");
    return {{comparing, [=] { return compare(*options); }}, adviseCommand(app), explainCommand(app)};
}

} // namespace clscope
