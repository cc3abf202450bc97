#include "commands/kernel_options.h"

#include "analysis/document.h"
#include "display/labels.h"
#include "kernel/files/files.h"
#include "kernel/setup/arguments.h"
#include "kernel/setup/macros.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "runs/inspector.h"

#include <CLI/CLI.hpp>

namespace clscope {
namespace {

Inspection inspect(const KernelSetup& setup, const Plan& plan, const Device& device)
{
    std::optional<Inspection> result;
    const Inspector inspector(plan, device, setup, [&](const Inspection& inspection) { result = inspection; });
    waitUntil([&] { return result.has_value(); }, [] { throw Interrupted(); });
    return *result;
}

[[noreturn]] void refuseBuild(const KernelSetup& setup, const Inspection& inspection)
{
    throw InputError(oneLine(setup.file) + " does not build. " +
                     join(mapped(split(inspection.problem, '\n'), oneLine), "\n"));
}

} // namespace

void KernelOptions::addTo(CLI::App& parser)
{
    parser.add_option("FILE", file, "OpenCL C source, or a saved set-up (.json)")->required();
    parser.add_option("--name", given.kernel, "The kernel, if the file has several")->type_name("KERNEL");
    parser.add_option("--options", given.options, "Build options, as in --options=-cl-mad-enable");
    addList(parser, "-D,--define", given.defines, "NAME=VALUE,...", "A macro, with each value to try");
    addList(parser, "--arg", given.arguments, "NAME=SETTING",
            "A number, expression or {list}; for a buffer or image random, zero, sums or file:PATH, and [COUNT] if it "
            "is not n");
    parser.add_option("--global", given.global, "Work-items in each dimension, such as n/4 or w,h")
        ->type_name("EXPRESSIONS");
    parser.add_option("--local", given.workGroups, "Work-groups to try, such as 64..512, 8..32x1..8 or TILExTILE")
        ->type_name("SIZES");
    addList(parser, "--where", given.conditions, "CONDITION",
            "Keep the configurations that meet it, such as 'TILE*ROWS<=local'");
    addList(parser, "--expect", given.expected, "NAME=FILE", "What a buffer or image must hold afterwards");
    parser
        .add_option("--reference", given.reference,
                    "The configuration that is right, such as 64+TILE=64; or a kernel that is")
        ->type_name("CONFIGURATION|KERNEL[:GLOBAL]");
    parser.add_option("--dump", given.dumpTo, "Save the outputs and the random inputs there, images also as PNG")
        ->type_name("FOLDER");
    parser.add_option("--offset", given.offset, "The global offset")->type_name("EXPRESSIONS");
    parser
        .add_option("--declare", given.parameters,
                    "The kernel's parameters, if neither the driver nor the source tells them")
        ->type_name("PARAMETERS");
    addNumber(parser, "--longest-launch", given.longestLaunch, 0.001, 3600,
              "Skip sizes that would take more seconds (0.5; on a CPU 1)");
    parser.add_option("--operations", given.operations, "Operations per work-item, for the roofline")
        ->type_name("EXPRESSION");
    parser.add_option("--traffic", given.traffic, "Bytes per launch, in place of those that are seen")
        ->type_name("EXPRESSION");
    addNumber(parser, "--tolerance", given.tolerance, 0, 1,
              "How far floats may differ between configurations, as a fraction (0.0001)");
    parser.add_option("--save", saveAs, "Save the set-up, to run it again or with run --kernel")
        ->type_name("FILE.json");
    parser.add_flag("--list", list, "List the kernels, their limits and their arguments, and run nothing");
}

KernelSetup KernelOptions::open() const
{
    const auto saved = openKernel(file);
    auto setup = saved;
    for (const auto member : {&KernelSetup::kernel, &KernelSetup::options, &KernelSetup::global,
                              &KernelSetup::workGroups, &KernelSetup::operations, &KernelSetup::traffic,
                              &KernelSetup::reference, &KernelSetup::parameters, &KernelSetup::offset})
        if (!(given.*member).empty())
            setup.*member = given.*member;
    const auto nameIn = [](const std::string& setting) { return split(setting, '=').front(); };
    for (const auto member : {&KernelSetup::defines, &KernelSetup::arguments, &KernelSetup::expected}) {
        std::erase_if(setup.*member,
                      [&](const std::string& old) { return findBy(given.*member, nameIn, nameIn(old)); });
        append(setup.*member, given.*member);
    }
    append(setup.conditions, given.conditions);
    if (!given.reference.empty() && given.expected.empty())
        setup.expected.clear();
    if (given.longestLaunch > 0)
        setup.longestLaunch = given.longestLaunch;
    if (given.tolerance >= 0)
        setup.tolerance = given.tolerance;
    if (setup != saved)
        setup.savedAs.clear();
    setup.dumpTo = given.dumpTo;
    return setup;
}

KernelSetup inspected(const KernelSetup& setup, const Plan& plan, const Device& device)
{
    const auto inspection = inspect(setup, plan, device);
    if (inspection.problem.empty())
        return completed(setup, chosenKernel(setup, inspection.kernels));
    // A saved set-up may be part of a comparison of drivers, in which a failed build is a result.
    if (setup.savedAs.empty() || setup.kernel.empty() || setup.global.empty())
        refuseBuild(setup, inspection);
    return setup;
}

std::string kernelListing(const KernelSetup& setup, const Plan& plan, const Device& device)
{
    const auto inspection = inspect(setup, plan, device);
    if (!inspection.problem.empty())
        refuseBuild(setup, inspection);
    requireKernels(setup, inspection.kernels);
    Document document;
    for (const auto& kernel : inspection.kernels)
        append(document,
               {Heading{2, kernel.name + ": " + describeLimits(kernel.limits)},
                Table{{"Argument", "Type", "Setting"}, mapped(kernel.arguments, [&](const KernelArgument& argument) {
                          return Strings{
                              argument.name, argument.type,
                              argument.type.empty() ? "the driver gives no argument information: see --declare"
                              : argument.kind == ArgumentKind::Unsupported ? "cannot be supplied"
                                                                           : settingOf(setup, kernel, argument)};
                      })}});
    auto one = setup;
    one.kernel = one.kernel.empty() ? inspection.kernels.front().name : one.kernel;
    if (const auto macros = macrosToSweep(one); !macros.empty())
        document.push_back(Paragraph{formatted("Macros of {} that -D can sweep: {}.", one.kernel, join(macros))});
    return plainText(document);
}

} // namespace clscope
