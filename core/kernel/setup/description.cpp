#include "model/kernel_setup.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace clscope {

std::string kernelExperimentId(const KernelSetup& setup)
{
    return formatted("{}.{}", userFamily, lowered(setup.kernel));
}

Catalogue kernelExperiments(const KernelSetup& setup)
{
    const auto id = kernelExperimentId(setup);
    const auto variants = mapped(configurationsOf(setup), &Configuration::info);
    const bool flat = split(setup.global, ',').size() == 2 && variants.back().coordinates.contains(groupCoordinates[1]);
    const std::string family = "Your kernels";
    return {{.id = id,
             .title = "Kernel " + setup.kernel,
             .measures = "Your kernel in each configuration, where x is the size of a buffer of n elements.",
             .reading = "Only configurations that are known to be right, or that all agree, can win.",
             .counting =
                 setup.traffic.empty()
                     ? "Distinct bytes that the kernel reads, plus those that it writes, as a simulation counts them."
                     : "Bytes per launch, as stated: " + setup.traffic + ".",
             .picture = flat ? Picture::HeatMap : Picture::Curves,
             .headline = Headline::Last,
             .role = role::ownKernel,
             .method = 3,
             .family = family,
             .variants = variants},
            {.id = id + ".timeline",
             .title = "Timeline of " + setup.kernel,
             .measures = "A whole job in the fastest configuration: upload what the kernel reads, run it, and "
                         "read back what it changes.",
             .reading = "If the kernel's phase is the short one, tune the transfers first.",
             .counting = "Bytes uploaded plus bytes read back.",
             .picture = Picture::Phases,
             .headline = Headline::Last,
             .role = role::timeline,
             .method = 3,
             .phases = {"upload", "kernel", "read-back"},
             .family = family,
             .variants = {{"paged", "paged", "from and to ordinary memory", "GB/s", {trait::baseline}},
                          {"pinned", "pinned", "from and to pinned memory", "GB/s", {trait::pinned}}}}};
}

Strings kernelArguments(const KernelSetup& setup)
{
    // What is particular to a capture has no options, and comes from its file.
    Strings all{setup.isCaptured() ? setup.file.substr(0, setup.file.rfind(".captured.")) + ".json" : setup.file};
    const auto option = [&](const std::string& name, const Strings& values) {
        for (const auto& value : values)
            if (!value.empty())
                append(all, value.starts_with('-') ? Strings{name + "=" + value} : Strings{name, value});
    };
    option("--name", {setup.kernel});
    option("--options", {setup.options});
    option("-D", setup.defines);
    option("--arg", setup.arguments);
    option("--global", {setup.global});
    option("--local", {setup.workGroups});
    option("--operations", {setup.operations});
    option("--traffic", {setup.traffic});
    option("--where", setup.conditions);
    option("--expect", setup.expected);
    option("--reference", {setup.reference});
    option("--declare", {setup.parameters});
    option("--offset", {setup.offset});
    if (setup.longestLaunch > 0)
        option("--longest-launch", {formatted("{}", setup.longestLaunch)});
    if (setup.tolerance != defaultTolerance)
        option("--tolerance", {formatted("{}", setup.tolerance)});
    return all;
}

} // namespace clscope
