// Turns a plan, as typed, into the devices and series of a run.
#pragma once

#include "model/run.h"

namespace clscope {

/// The parameter that splits each device, so that experiments on pairs can run on one.
const ParameterInfo& subDevicesParameter();

/// The devices that the patterns name, by id or part of a name; all of them for no pattern. Throws InputError.
std::vector<Device> selectDevices(const Strings& patterns, const std::vector<Device>& devices, unsigned parts = 0);

/// The experiments and variants that the plan selects. Throws InputError for an unknown selector or setting.
Catalogue selectExperiments(const Plan& plan, const Catalogue& catalogue);

/// A run with its devices and catalogue, and every series pending or already known to be unsupported.
/// Throws InputError.
Run planRun(const Plan& wanted, const Catalogue& catalogue, const std::vector<Device>& devices);

bool madeFrom(const Series& series, const KernelSetup& kernel);

/// The selectors of the built-in experiments that a kernel is held against.
Strings yardsticksFor(const KernelSetup& kernel, const Catalogue& catalogue);

/// The kernel's first configuration that has not failed on the series' device at this size; empty if all have.
std::string referenceAt(const Run& run, const Series& series, const KernelSetup& kernel, X x);

/// The plan that measures one series again, at one size if `x` is one.
Plan planToRepeat(const Run& run, const Series& series, X x = {});

/// EXPERIMENT/VARIANT
std::string selectorOf(const Series& series);

} // namespace clscope
