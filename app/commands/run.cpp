// run and kernel: they measure, with progress on standard error and results on standard output.
#include "commands/command.h"

#include "commands/explaining.h"
#include "commands/measuring.h"
#include "model/errors.h"
#include "model/results_format.h"
#include "model/selection.h"
#include "model/sizes.h"
#include "runs/earlier_runs.h"
#include "runs/history.h"
#include "system/files.h"
#include "ui/reports/exports.h"

#include "commands/kernel_options.h"
#include "experiments/roles/roles.h"
#include "kernel/answers/findings.h"
#include "kernel/files/files.h"
#include "model/formatted.h"
#include "trace/request/request.h"

#include <utility>

namespace clscope {
namespace {

struct RunOptions {
    Whereabouts where;
    Strings outputs;
    std::string title;
    Strings setups;
    KernelOptions kernel;
    std::string against;
    bool strict = false;
};

double parsePrecision(const std::string& text)
{
    const double percent = parseNumber(replaced(replaced(text, "%", ""), "±", ""), "--precision");
    if (text.find('%') == std::string::npos && percent < 1)
        throw InputError(
            formatted("--precision {0} could mean {0}% or {1:g}%. Write the percent sign.", percent, 100 * percent));
    if (percent < 0.01 || percent > 50)
        throw InputError("--precision takes from 0.01% to 50%.");
    return percent / 100;
}

double parseBudget(const std::string& text)
try {
    if (const double seconds = trace::inSeconds(trace::parseTime(text)); seconds >= 1)
        return seconds;
    throw InputError("");
} catch (const InputError&) {
    throw InputError(
        formatted("--budget takes a time from a second, such as 90s, 5min or 1h; not \"{}\".", oneLine(text)));
}

/// The old run's plan, with what is given now over it.
Plan repeated(Plan old, const Plan& given)
{
    for (const auto list : {&Plan::selectors, &Plan::devices, &Plan::settings, &Plan::drivers})
        if (!(given.*list).empty())
            old.*list = given.*list;
    old.sizes = given.sizes.empty() ? old.sizes : given.sizes;
    old.preset = given.preset == Preset::Quick ? old.preset : given.preset;
    old.host = given.host.empty() ? old.host : given.host;
    old.timeoutSeconds = std::max(old.timeoutSeconds, given.timeoutSeconds);
    old.hasYardsticks = false; // what is compared must be measured
    old.precision = given.precision;
    old.budgetSeconds = given.budgetSeconds;
    return old;
}

void addRunOptions(CLI::App& parser, RunOptions& options)
{
    auto& plan = options.where.plan;
    addList(parser, "-d,--device", plan.devices, "DEVICE", "An id such as 0:0, or part of a name (all)");
    parser
        .add_option_function<std::string>(
            "--preset", [&](const std::string& name) { plan.preset = parsePreset(name); },
            "quick, standard or thorough (quick)")
        ->type_name("PRESET");
    parser
        .add_option_function<std::string>(
            "--sizes", [&](const std::string& text) { plan.sizes = parseSizes(text); },
            "A list (1MiB,64MiB) or a doubling range (4KiB..256MiB)")
        ->type_name("SIZES");
    addList(parser, "--set", plan.settings, "[EXPERIMENT:]NAME=VALUE", "Set a parameter");
    addList(parser, "-o,--output", options.outputs, "FILE",
            "Save as .json, .html, .pdf, .md, .csv or .trace, or one experiment's chart as .png or .svg; {host} "
            "becomes the host's name");
    parser
        .add_option_function<std::string>(
            "--precision", [&](const std::string& text) { plan.precision = parsePrecision(text); },
            "Go on until each figure is known this well, such as 2%")
        ->type_name("PERCENT");
    parser
        .add_option_function<std::string>(
            "--budget", [&](const std::string& text) { plan.budgetSeconds = parseBudget(text); },
            "End by then, such as 90s or 5min (with --precision or --against, four times the preset's)")
        ->type_name("TIME");
    parser.add_option("--title", options.title, "A title for the run");
    options.where.addTo(parser);
}

FileFormat runFormatOf(const std::string& path)
{
    using enum FileFormat;
    return formatOf(path, {Json, Html, Pdf, Markdown, Csv, Perfetto, Png, Svg});
}

bool isImage(const std::string& path)
{
    return runFormatOf(path) == FileFormat::Png || runFormatOf(path) == FileFormat::Svg;
}

void save(const std::string& path, const RunPtr& run)
{
    if (isImage(path))
        saveChart(path, figureOf({run}, run->series.front().experiment));
    else if (runFormatOf(path) == FileFormat::Json)
        saveFile(path, resultsText(*run));
    else
        saveReport(path, {run});
}

/// Builds each kernel once, and chooses what a lone one is held against.
void completeKernels(Plan& plan, const RunOptions& options, const Inventory& inventory)
{
    for (auto& kernel : plan.kernels)
        kernel = inspected(kernel, plan, selectDevices(plan.devices, inventory.devices(), 16).front());
    if (options.kernel.file.empty())
        return;
    if (plan.hasYardsticks)
        plan.selectors = yardsticksFor(plan.kernels.front(), inventory.catalogue);
    if (!options.kernel.saveAs.empty())
        saveSetup(options.kernel.saveAs, plan.kernels.front());
}

/// A kernel that cannot be explained is still measured, and that says what is wrong with it.
void explainBest(ExplainRequest request)
try {
    print(plainText(briefOf(explained(std::move(request)))) + "\n");
    std::fflush(stdout);
} catch (const InputError&) {
}

int measure(RunOptions options)
{
    const auto base = options.against.empty() ? nullptr : loadAll({options.against}).front();
    if (base)
        options.where.plan = repeated(base->plan, options.where.plan);
    auto plan = options.where.plan;
    if (!base || !options.setups.empty())
        plan.kernels =
            options.kernel.file.empty() ? mapped(options.setups, openKernel) : std::vector{options.kernel.open()};
    if (!options.kernel.saveAs.empty())
        formatOf(options.kernel.saveAs, {FileFormat::Json});

    const bool wantsImage = std::ranges::count_if(options.outputs, isImage) > 0;
    const auto discovery = options.where.discover(Discovery::Depth::Devices);
    const auto& inventory = discovery->inventory();
    if (!inventory.catalogue.empty() && plan.kernels.empty())
        selectExperiments(plan, inventory.catalogue); // wrong usage is wrong with or without a device
    if (inventory.devices().empty())
        return status::failed;
    if (options.kernel.list) {
        print(kernelListing(plan.kernels.front(), plan, selectDevices(plan.devices, inventory.devices()).front()));
        return status::fine;
    }
    plan.hasYardsticks = !options.kernel.file.empty() && plan.selectors.empty();
    // A lone kernel's best configuration is explained: after an edit before all else, or else once it is known.
    std::optional<ExplainRequest> best;
    if (plan.hasYardsticks && plan.budgetSeconds == 0) {
        best = {plan.kernels.front(), plan, inventory,
                deviceToExplainOn(selectDevices(plan.devices, inventory.devices(), 16))};
        best->best = lastBestOf(best->setup, inventory.host.name, best->device);
        best->wasEdited = best->best.has_value();
        if (best->wasEdited)
            explainBest(*std::exchange(best, {}));
    }
    completeKernels(plan, options, inventory);
    auto planned = planRun(plan, inventory.catalogue, inventory.devices());
    planned.title = options.title;
    for (const auto& line : inventory.advice())
        planned.notes.push_back({"driver", line});
    if (wantsImage && options.kernel.file.empty() && experimentsIn({std::make_shared<Run>(planned)}).size() != 1)
        throw InputError("An image holds one experiment's chart. Name one, such as " + firstInRole(role::upload) +
                         ", or save .html or .pdf.");
    const auto outputs = mapped(options.outputs, [&](const std::string& path) {
        return replaced(path, "{host}", replaced(inventory.host.name, "/", "_"));
    });
    std::ranges::for_each(outputs, checkWritable);

    const auto [run, kept] = carryOut(std::move(planned), *discovery, base);
    bool saved = true;
    for (const auto& path : outputs)
        try {
            save(path, run);
        } catch (const std::runtime_error& error) {
            complain(error.what() + (kept ? " The results are in " + historyPath(run->id) + "." : ""));
            saved = false;
        }
    const auto comparison =
        base ? std::optional(compareRuns({base}, {run}, {.history = runsLike(*base)})) : std::nullopt;
    print(plainText(comparison ? comparisonDocument(*comparison, false) : terminalReport(run)));
    if (run->status != RunStatus::Complete)
        return status::interrupted;
    if (best && (best->best = bestOf(*run, best->device.id))) {
        print("\n");
        std::fflush(stdout);
        explainBest(*best);
    }
    if (const auto advice = comparison ? Document() : recommendationsDocument(*run); !advice.empty())
        print("\n" + plainText(advice));
    if (const int verdict = comparison ? statusOf(*comparison, options.strict) : status::fine; verdict != status::fine)
        return verdict;
    return hasFailure(*run) || !saved ? status::failed : status::fine;
}

} // namespace

std::vector<Command> runCommands(CLI::App& app)
{
    const auto options = std::make_shared<RunOptions>();
    auto* run = app.add_subcommand("run", "Run experiments");
    run->add_option("SELECTOR", options->where.plan.selectors,
                    formatted("A family ({0}), an experiment ({1}) or a curve ({1}/pinned-direct); none means all",
                              familyOf(firstInRole(role::upload)), firstInRole(role::upload)));
    addList(*run, "--kernel", options->setups, "SETUP", "Also run a kernel of your own, from its saved set-up");
    auto* against = run->add_option("--against", options->against,
                                    "Repeat that run, spend more time on the doubtful curves, and compare")
                        ->type_name("OLD.json");
    run->add_flag("--strict", options->strict, "Exit with 4 if the comparison leaves a curve unclear")->needs(against);
    auto* kernel = app.add_subcommand("kernel", "Profile a kernel of your own");
    options->kernel.addTo(*kernel);
    kernel->add_option("SELECTOR", options->where.plan.selectors,
                       "Experiments to run with it, in place of the memory's bandwidth and the roofline");
    return mapped(std::array{run, kernel}, [&](CLI::App* parser) {
        addRunOptions(*parser, *options);
        return Command{parser, [options] { return measure(*options); }};
    });
}

} // namespace clscope
