// What the user asks for: experiments, devices, effort and settings.
#pragma once

#include "model/catalogue.h"
#include "model/kernel_setup.h"
#include "model/units.h"

namespace clscope {

enum class Preset { Quick, Standard, Thorough };

struct PresetInfo {
    Preset preset;
    const char* name;
    int passes;
    double budgetSeconds;    ///< for everything, on one GPU
    std::size_t mostSamples; ///< per point and pass
};

const std::vector<PresetInfo>& presets();
const PresetInfo& presetInfo(Preset preset);
/// Throws InputError.
Preset parsePreset(std::string_view name);

inline constexpr double defaultTimeoutSeconds = 60;

struct Plan {
    Strings selectors; ///< families, experiments or curves; none means all
    Strings devices;   ///< ids or parts of names; none means all
    Preset preset = Preset::Quick;
    std::vector<Bytes> sizes; ///< none means the preset's own
    Strings settings;         ///< [EXPERIMENT:]NAME=VALUE
    double timeoutSeconds = defaultTimeoutSeconds;
    Strings drivers;                  ///< .icd files or libraries, in addition to the installed ones
    std::string host;                 ///< for ssh; none means this machine
    std::vector<KernelSetup> kernels; ///< the user's own
    double precision = 0;             ///< passes go on until each 95% interval is within this fraction; 0 for none
    double budgetSeconds = 0;         ///< the run ends by then; 0 for what the preset takes
    bool hasYardsticks =
        false; ///< the selectors are only what kernels are held against, so the history's curves will do
    bool operator==(const Plan&) const = default;
};

/// The preset's time, or this share of the plan's budget if that is less.
double presetSeconds(const Plan& plan, double shareOfBudget);
/// The command that runs this plan.
std::string commandLine(const Plan& plan);

} // namespace clscope
