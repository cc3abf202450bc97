#include "model/plan.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

namespace clscope {

const std::vector<PresetInfo>& presets()
{
    static const std::vector<PresetInfo> all{{Preset::Quick, "quick", 3, 15, 15},
                                             {Preset::Standard, "standard", 5, 120, 25},
                                             {Preset::Thorough, "thorough", 9, 900, 41}};
    return all;
}

const PresetInfo& presetInfo(Preset preset)
{
    return presets()[static_cast<std::size_t>(preset)];
}

Preset parsePreset(std::string_view name)
{
    if (const auto* found = findBy(presets(), &PresetInfo::name, lowered(trimmed(name))))
        return found->preset;
    throw InputError(formatted("There is no preset \"{}\". Choose quick, standard or thorough.", oneLine(name)));
}

double presetSeconds(const Plan& plan, double shareOfBudget)
{
    const double preset = presetInfo(plan.preset).budgetSeconds;
    return plan.budgetSeconds > 0 ? std::min(preset, shareOfBudget * plan.budgetSeconds) : preset;
}

std::string commandLine(const Plan& plan)
{
    Strings words{"clscope", "run"};
    const bool typedOut = plan.kernels.size() == 1 && plan.kernels.front().savedAs.empty();
    if (typedOut) {
        words.back() = "kernel";
        append(words, kernelArguments(plan.kernels.front()));
    }
    append(words, plan.selectors);
    const auto option = [&](const char* name, const Strings& values) {
        for (const auto& value : values)
            append(words, {name, value});
    };
    if (!plan.host.empty())
        option("--host", {plan.host});
    if (!typedOut)
        option("--kernel", mapped(plan.kernels, &KernelSetup::savedAs));
    option("--driver", plan.drivers);
    option("-d", plan.devices);
    if (plan.preset != Preset::Quick)
        option("--preset", {presetInfo(plan.preset).name});
    if (!plan.sizes.empty())
        option("--sizes", {formatSizes(plan.sizes)});
    option("--set", plan.settings);
    if (plan.precision > 0)
        option("--precision", {formatted("{:g}%", 100 * plan.precision)});
    if (plan.budgetSeconds > 0)
        option("--budget", {formatted("{:g}s", plan.budgetSeconds)});
    if (plan.timeoutSeconds != defaultTimeoutSeconds)
        option("--timeout", {formatted("{}", plan.timeoutSeconds)});
    return join(mapped(words, shellQuoted), " ");
}

} // namespace clscope
