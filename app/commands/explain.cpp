// explain: why a kernel is slow, line by line.
#include "commands/command.h"

#include "commands/explaining.h"
#include "commands/kernel_options.h"
#include "kernel/files/files.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/selection.h"
#include "model/sizes.h"
#include "system/files.h"
#include "system/icd.h"
#include "ui/reports/exports.h"

namespace clscope {
namespace {

struct ExplainOptions {
    Whereabouts where;
    KernelOptions kernel;
    std::string vendor;
    std::string results;
    Strings outputs;
    bool json = false;
};

explain::Rates::Source deviceOfResults(const std::string& file, const Strings& patterns)
{
    const auto run = loadAll({file}).front();
    const auto devices = selectDevices(patterns, run->devices);
    if (devices.size() != 1)
        throw InputError(
            formatted("{} has {}. Choose one with -d: {}.", oneLine(file), counted(devices.size(), "device"),
                      oneLine(join(mapped(devices, [](const Device& one) { return one.id + " " + one.name; })))));
    return {run, devices.front().id};
}

/// Nothing if there is no device. For an absent one, any driver can tell the kernel's arguments.
std::optional<ExplainRequest> requestFor(ExplainOptions options)
{
    ExplainRequest request{.setup = options.kernel.open(), .vendor = options.vendor};
    auto& plan = options.where.plan;
    if (!options.vendor.empty())
        explain::architectureOf(options.vendor);
    if (!options.results.empty())
        request.results = deviceOfResults(options.results, std::exchange(plan.devices, {}));
    if (options.kernel.given.workGroups.empty() && request.setup.isCaptured())
        request.setup.workGroups.clear();
    const bool isAbsent = !options.vendor.empty() || request.results;
    const auto fallback =
        isAbsent && plan.host.empty() && listDrivers(plan.drivers).empty() ? simulatorsDrivers() : Strings();
    append(plan.drivers, fallback);
    request.inventory = options.where.discover(Discovery::Depth::Devices)->inventory();
    if (request.inventory.devices().empty())
        return {};
    request.device = deviceToExplainOn(selectDevices(plan.devices, request.inventory.devices()));
    request.plan = plan;
    return request;
}

int explainKernel(const ExplainOptions& options)
{
    for (const auto& path : options.outputs)
        formatOf(path, explanationFormats);
    std::ranges::for_each(options.outputs, checkWritable);
    if (!options.kernel.saveAs.empty())
        formatOf(options.kernel.saveAs, {FileFormat::Json});
    const auto request = requestFor(options);
    if (!request)
        return status::failed;
    if (options.kernel.list) {
        print(kernelListing(request->setup, request->plan, request->device));
        return status::fine;
    }
    const auto explanation = explained(*request);
    if (!options.kernel.saveAs.empty())
        saveSetup(options.kernel.saveAs, explanation.subject.setup);
    for (const auto& path : options.outputs)
        saveExplanation(path, explanation);
    print(options.json ? jsonOf(explanation) : plainText(documentOf(explanation)));
    const auto& subject = explanation.subject;
    return subject.seconds || subject.counts.problem.empty() || !subject.counts.errors.empty() ? status::fine
                                                                                               : status::failed;
}

} // namespace

Command explainCommand(CLI::App& app)
{
    const auto options = std::make_shared<ExplainOptions>();
    auto* parser =
        app.add_subcommand("explain", "Say why a kernel is slow, line by line, and what each fix would gain");
    auto& plan = options->where.plan;
    options->kernel.addTo(*parser);
    parser->add_option("--for", options->vendor, "Explain it for the GPUs of nvidia, amd or intel, with none present")
        ->type_name("VENDOR");
    parser->add_option("--with", options->results, "Explain it for the device of these results")->type_name("RESULTS");
    addList(*parser, "-d,--device", plan.devices, "DEVICE", "An id such as 0:0, or part of a name (the first GPU)");
    parser
        ->add_option_function<std::string>(
            "--sizes", [&plan](const std::string& text) { plan.sizes = parseSizes(text); },
            "The size of a buffer; of several, the largest")
        ->type_name("SIZES");
    parser->add_flag("--json", options->json, "Print JSON");
    addList(*parser, "-o,--output", options->outputs, "FILE", "Save as .json, .html, .pdf or .md");
    options->where.addTo(*parser);
    return {parser, [options] { return explainKernel(*options); }};
}

} // namespace clscope
