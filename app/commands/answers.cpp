// compare.
#include "commands/command.h"

#include "analysis/comparison.h"
#include "analysis/outliers.h"
#include "commands/traces.h"
#include "model/errors.h"
#include "model/sizes.h"
#include "runs/history.h"
#include "system/files.h"
#include "trace/views/difference.h"
#include "ui/reports/exports.h"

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

/// Two single traces prove no regression, so the status is never that of one.
int compareTraces(const AnswerOptions& options)
{
    if (options.files.size() != 2 || options.outliers)
        throw InputError("compare takes two traces: BASE.cltrace NEW.cltrace.");
    const auto base = options.reading.open({options.files[0]});
    const auto current = options.reading.open({options.files[1]});
    const auto document = differenceDocument(base, current);
    deliver(options, document, document, differenceJson(base, current));
    return base.trace->calls.empty() || current.trace->calls.empty() ? status::failed : status::fine;
}

int compare(AnswerOptions options)
{
    for (const auto& path : options.outputs)
        formatOf(path, answerFormats);
    if (areTraces(options.files))
        return compareTraces(options);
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
    const auto comparison = compareRuns(loadAll(options.base), loadAll(options.current), options.compare);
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
    comparing->add_option("--base", options->base, "Several base runs")->type_name("FILES");
    comparing->add_option("--new", options->current, "Several new runs")->type_name("FILES");
    addNumber(*comparing, "--threshold", options->compare.thresholdPercent, 0, 90,
              "The least change that matters, in percent (5)");
    addList(*comparing, "--pair", options->compare.pairs, "BASE=NEW", "Pair two devices, by id or part of a name");
    comparing->add_flag("--outliers", options->outliers,
                        "Name the devices that stand out from their like, over many files");
    comparing->add_flag("--strict", options->strict, "Exit with 4 if any curve is unclear, or could not be compared");
    comparing->add_flag("--points", options->everyPoint, "Print every point of every curve");
    addList(*comparing, "-o,--output", options->outputs, "FILE", ".html, .pdf, .md or .json");
    comparing->add_flag("--json", options->json, "Print JSON");
    return {{comparing, [=] { return compare(*options); }}, adviseCommand(app), explainCommand(app)};
}

} // namespace clscope
