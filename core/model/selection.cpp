#include "model/selection.h"

#include "model/errors.h"
#include "model/formatted.h"

namespace clscope {
namespace {

struct Setting {
    std::string scope; ///< a family or an experiment; empty for all
    std::string name;
    std::string value;

    bool reaches(const ExperimentInfo& experiment) const
    {
        return scope.empty() || scope == experiment.id || scope == familyOf(experiment.id);
    }
};

Setting parseSetting(const std::string& text)
{
    const auto equals = text.find('=');
    if (equals == std::string::npos)
        throw InputError(formatted("\"{}\" is not a setting. Write NAME=VALUE or EXPERIMENT:NAME=VALUE, such as "
                                   "depth=4.",
                                   oneLine(text)));
    const auto left = lowered(text.substr(0, equals));
    const auto colon = left.find(':');
    return {std::string(colon == std::string::npos ? "" : trimmed(std::string_view(left).substr(0, colon))),
            std::string(trimmed(std::string_view(left).substr(colon + 1))), text.substr(equals + 1)};
}

void checkSetting(const Setting& setting, const Catalogue& chosen)
{
    Strings known;
    for (const auto& experiment : chosen)
        if (setting.reaches(experiment)) {
            addOnce(known, subDevicesParameter().name);
            for (const auto& parameter : experiment.parameters) {
                addOnce(known, parameter.name);
                if (parameter.name == setting.name)
                    parseParameter(parameter, setting.value);
            }
        }
    if (known.empty())
        throw InputError(formatted("The setting is for \"{}\", which is not among the chosen experiments: {}.",
                                   oneLine(setting.scope), join(mapped(chosen, &ExperimentInfo::id))));
    if (!contains(known, setting.name))
        throw InputError(formatted("There is no parameter \"{}\" in {}. Accepted: {}.", oneLine(setting.name),
                                   setting.scope.empty() ? "the chosen experiments" : setting.scope, join(known)));
}

/// A setting for the experiment outranks one for its family, which outranks one for all.
Numbers parametersFor(const ExperimentInfo& experiment, std::vector<Setting> settings)
{
    std::ranges::stable_sort(settings, {}, [](const Setting& setting) { return setting.scope.size(); });
    Numbers values;
    for (const auto& parameter : experiment.parameters) {
        values[parameter.name] = parameter.initial;
        for (const auto& setting : settings)
            if (setting.name == parameter.name && setting.reaches(experiment))
                values[parameter.name] = parseParameter(parameter, setting.value);
    }
    return values;
}

[[noreturn]] void refuseSelector(const std::string& selector, const Catalogue& catalogue)
{
    if (const auto* experiment = findBy(catalogue, &ExperimentInfo::id, selector.substr(0, selector.find('/'))))
        throw InputError(formatted("There is no curve \"{}\". The variants of {} are: {}.", oneLine(selector),
                                   experiment->id, join(mapped(experiment->variants, &VariantInfo::name))));
    Strings families;
    Strings siblings;
    for (const auto& experiment : catalogue) {
        addOnce(families, familyOf(experiment.id));
        if (familyOf(experiment.id) == familyOf(selector))
            siblings.push_back(experiment.id);
    }
    throw InputError(formatted("There is no experiment \"{}\". Accepted: {}. `clscope experiments` lists them all.",
                               oneLine(selector), join(siblings.empty() ? families : siblings)));
}

Catalogue withKernels(const Plan& plan, const Catalogue& builtIn)
{
    Catalogue all;
    for (const auto& kernel : plan.kernels) {
        const auto experiments = kernelExperiments(kernel);
        if (findBy(all, &ExperimentInfo::id, experiments.front().id))
            throw InputError(formatted("Two set-ups are for a kernel named {}. Run them apart, and compare the runs.",
                                       oneLine(kernel.kernel)));
        append(all, experiments);
    }
    append(all, builtIn);
    return all;
}

/// A search starts from the first configuration and the reference. Curves that are named take its place.
Plan withSearchesBegun(Plan plan)
{
    for (auto& kernel : plan.kernels) {
        if (!needsASearch(kernel, plan.budgetSeconds > 0))
            continue;
        Strings chosen{configurationsOf(kernel).front().info.name};
        addOnce(chosen, referenceConfigurationOf(kernel).info.name);
        const auto prefix = kernelExperimentId(kernel) + "/";
        for (const auto& selector : words(lowered(replaced(join(plan.selectors, " "), ",", " "))))
            if (selector.starts_with(prefix))
                addOnce(chosen, selector.substr(prefix.size()));
        kernel.chosen = chosen;
    }
    return plan;
}

bool shareContext(const Device& a, const Device& b)
{
    return a.address.library == b.address.library && a.address.platform == b.address.platform;
}

void addPairs(Run& run, Series series, const VariantInfo& variant, const std::vector<Device>& peers)
{
    const auto add = [&](Strings devices, const char* unsupported) {
        series.devices = std::move(devices);
        series.status = *unsupported ? Status::Unsupported : Status::Pending;
        series.reason = unsupported;
        run.series.push_back(series);
    };
    if (peers.size() == 1)
        add({peers.front().id}, "needs two devices, or one split into sub-devices (option --set sub-devices=2)");
    for (const auto& from : peers)
        for (const auto& to : peers)
            if (from.id != to.id)
                add({from.id, to.id}, shareContext(from, to) || contains(variant.traits, trait::spansPlatforms)
                                          ? ""
                                          : "devices of different platforms cannot share a context");
}

} // namespace

const ParameterInfo& subDevicesParameter()
{
    static const ParameterInfo parameter{.name = "sub-devices",
                                         .help = "Splits each device into this many, for the experiments on pairs.",
                                         .initial = 1,
                                         .least = 1,
                                         .most = 16};
    return parameter;
}

std::vector<Device> selectDevices(const Strings& patterns, const std::vector<Device>& devices, unsigned parts)
{
    if (patterns.empty())
        return devices;
    std::vector<Device> chosen;
    for (const auto& typed : patterns) {
        const auto pattern = lowered(trimmed(typed));
        const bool isId =
            pattern.find(':') != std::string::npos && pattern.find_first_not_of("0123456789:.") == std::string::npos;
        bool found = false;
        const auto consider = [&](const Device& device, bool matches) {
            if (matches)
                addOnce(chosen, device);
            found |= matches;
        };
        for (const auto& device : devices) {
            const bool named = lowered(device.name + '\n' + device.platform).find(pattern) != std::string::npos;
            consider(device, isId ? device.id == pattern : named && !pattern.empty());
            for (unsigned part = 0; isId && parts > 1 && part < parts; ++part) {
                const auto sub = subDevice(device, part, parts);
                consider(sub, sub.id == pattern);
            }
        }
        if (!found)
            throw InputError(formatted(
                "No device matches \"{}\". Give an id or part of a name: {}.{}", oneLine(typed),
                join(mapped(devices, [](const Device& device) { return device.id + " " + device.name; }), "; "),
                isId && pattern.find('.') != std::string::npos ? " A sub-device needs --set sub-devices=N." : ""));
    }
    return chosen;
}

Catalogue selectExperiments(const Plan& plan, const Catalogue& builtIn)
{
    const auto catalogue = withKernels(plan, builtIn);
    Strings selectors;
    for (const auto& typed : plan.selectors)
        append(selectors, words(lowered(replaced(typed, ",", " "))));
    if (!selectors.empty() && !plan.kernels.empty() && !findBy(selectors, familyOf, userFamily))
        selectors.emplace_back(userFamily);
    Strings used;
    Catalogue chosen;
    for (auto experiment : catalogue) {
        const bool included = !experiment.onlyIfNamed || (plan.preset == Preset::Thorough && !experiment.endures);
        std::erase_if(experiment.variants, [&](const VariantInfo& variant) {
            bool wanted = selectors.empty() && included;
            for (const auto& selector : selectors)
                if ((selector == familyOf(experiment.id) && !experiment.endures) || selector == experiment.id ||
                    selector == experiment.id + "/" + variant.name) {
                    used.push_back(selector);
                    wanted = true;
                }
            return !wanted;
        });
        if (!experiment.variants.empty())
            chosen.push_back(std::move(experiment));
    }
    for (const auto& selector : selectors)
        if (!contains(used, selector))
            refuseSelector(selector, catalogue);
    for (const auto& setting : plan.settings)
        checkSetting(parseSetting(setting), chosen);
    return chosen;
}

Run planRun(const Plan& wanted, const Catalogue& builtIn, const std::vector<Device>& devices)
{
    const auto plan = withSearchesBegun(wanted);
    const auto catalogue = withKernels(plan, builtIn);
    const auto chosen = selectExperiments(plan, builtIn);
    const auto settings = mapped(plan.settings, parseSetting);
    unsigned parts = 1;
    for (const auto& setting : settings)
        if (setting.name == subDevicesParameter().name)
            parts = static_cast<unsigned>(parseParameter(subDevicesParameter(), setting.value));

    const auto singles = selectDevices(plan.devices, devices, parts);
    std::vector<Device> peers;
    for (const auto& device : singles)
        for (unsigned part = 0; part < parts; ++part)
            addOnce(peers, parts == 1 || device.address.parts ? device : subDevice(device, part, parts));

    Run run{.tool = {.version = toolVersion()}, .plan = plan, .devices = singles};
    for (const auto& experiment : chosen) {
        // The whole entry, so that a variant keeps its place, and so its colour, whichever others were run.
        run.catalogue.push_back(*findBy(catalogue, &ExperimentInfo::id, experiment.id));
        for (const auto& variant : experiment.variants) {
            Series series{.experiment = experiment.id,
                          .variant = variant.name,
                          .parameters = parametersFor(experiment, settings),
                          .method = experiment.method,
                          .unit = variant.unit,
                          .counting = experiment.counting};
            if (experiment.pairs) {
                addPairs(run, series, variant, peers);
                for (const auto& peer : peers)
                    addOnce(run.devices, peer);
                continue;
            }
            for (const auto& device : singles) {
                series.devices = {device.id};
                run.series.push_back(series);
            }
        }
    }
    return run;
}

bool madeFrom(const Series& series, const KernelSetup& kernel)
{
    return (series.experiment + ".").starts_with(kernelExperimentId(kernel) + ".");
}

Strings yardsticksFor(const KernelSetup& kernel, const Catalogue& catalogue)
{
    const bool hasMany = hasManyConfigurations(kernel);
    Strings selectors;
    for (const auto& experiment : catalogue)
        if (experiment.role == role::memoryBandwidth ||
            (experiment.role == role::roofline && !kernel.operations.empty()))
            selectors.push_back(hasMany ? experiment.id + "/" + experiment.variants.front().name : experiment.id);
    return selectors;
}

std::string referenceAt(const Run& run, const Series& series, const KernelSetup& kernel, X x)
{
    const auto experiment = kernelExperiments(kernel).front();
    for (const auto& variant : experiment.variants) {
        const auto found = std::ranges::find_if(run.series, [&](const Series& other) {
            return other.experiment == experiment.id && other.variant == variant.name &&
                   other.devices == series.devices;
        });
        if (found == run.series.end() || &*found == &series)
            return variant.name;
        // A size that the preset's time did not reach counts as working, if the rest of the curve does.
        const auto* point = findBy(found->points, &Point::x, x);
        if (!hasNote(found->notes, note::eliminated) &&
            (point ? point->status == Status::Ok : found->status == Status::Ok))
            return variant.name;
    }
    return {};
}

std::string selectorOf(const Series& series)
{
    return series.experiment + "/" + series.variant;
}

Plan planToRepeat(const Run& run, const Series& series, X x)
{
    const auto& experiment = run.experimentOf(series);
    Plan plan = run.plan;
    plan.selectors = {selectorOf(series)};
    plan.devices = series.devices;
    plan.settings.clear();
    std::erase_if(plan.kernels, [&](const KernelSetup& kernel) { return !madeFrom(series, kernel); });
    for (auto& kernel : plan.kernels)
        kernel.dumpTo.clear();
    if (experiment.axis != Axis::Size)
        plan.sizes.clear();
    else if (x)
        plan.sizes = {*x};
    for (const auto& [name, value] : series.parameters)
        if (const auto* parameter = findBy(experiment.parameters, &ParameterInfo::name, name);
            parameter && value != parameter->initial)
            plan.settings.push_back(name + "=" + formatParameter(*parameter, value));
    if (const auto parts = run.deviceOf(series).address.parts)
        plan.settings.push_back(formatted("{}={}", subDevicesParameter().name, parts));
    return plan;
}

} // namespace clscope
