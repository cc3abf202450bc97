#include "kernel/launch/launch.h"

#include "kernel/setup/expression.h"
#include "kernel/setup/grid.h"
#include "kernel/setup/images.h"
#include "kernel/setup/source_text.h"
#include "measure/own_program.h"
#include "model/formatted.h"
#include "model/run.h"
#include "model/sizes.h"

#include <cmath>

namespace clscope {
namespace {

Numbers doubled(Numbers values)
{
    for (const char* name : {"n", "w", "h", "d"})
        values[name] *= 2;
    return values;
}

bool isToldTheSize(const KernelSetup& setup, const KernelSignature& signature, const Numbers& values)
{
    return std::ranges::any_of(signature.arguments, [&](const KernelArgument& argument) {
        const auto setting = settingOf(setup, signature, argument);
        return argument.kind == ArgumentKind::Scalar && !argument.floating &&
               valueBytes(argument, setting, values) != valueBytes(argument, setting, doubled(values));
    });
}

/// Only a kernel that is told the problem's size can be trusted to stop at its end.
bool knowsItsBounds(const KernelSetup& setup, const KernelSignature& signature, const Numbers& values,
                    std::uint64_t count)
{
    return isToldTheSize(setup, signature, values) ||
           std::ranges::any_of(signature.arguments, [&](const KernelArgument& one) {
               return isInteger(one) && givenFor(setup.arguments, signature, one) == std::to_string(count);
           });
}

void setMemory(const cl::Kernel& kernel, cl_uint index, const KernelArgument& argument, const OwnBuffers& buffers)
{
    const auto found = buffers.find(argument.name);
    const auto* buffer = found == buffers.end() ? nullptr : found->second.get();
    const bool isOwn = buffer && buffer->argument().name == argument.name && argument.kind == ArgumentKind::Buffer;
    if (found == buffers.end() || (isOwn && (buffer->argument().laneSize != argument.laneSize ||
                                             buffer->argument().floating != argument.floating)))
        throw Skipped(
            formatted("{} holds another type than in the first configuration, so their outputs cannot be compared",
                      argument.name));
    kernel.set(index, buffer ? buffer->get() : nullptr);
}

void setSampler(DeviceBench& bench, const cl::Kernel& kernel, cl_uint index, const SamplerSetting& setting)
{
    using Sampler = std::unique_ptr<_cl_sampler, cl::Releaser<clReleaseSampler>>;
    kernel.set(index, bench
                          .keep<Sampler>(CL_MAKE(clCreateSampler, bench.context(), setting.normalised,
                                                 setting.addressing, setting.filter))
                          ->get());
}

void setArguments(DeviceBench& bench, const KernelSetup& setup, const KernelSignature& signature,
                  const OwnBuffers& buffers, OwnLaunch& launch)
{
    for (cl_uint i = 0; i < signature.arguments.size(); ++i) {
        const auto& argument = signature.arguments[i];
        const auto setting = settingOf(setup, signature, argument);
        if (argument.kind == ArgumentKind::Local) {
            const double size = localBytes(argument, setting, launch.values);
            const auto room = bench.properties().number("CL_DEVICE_LOCAL_MEM_SIZE");
            if (const double all = launch.metrics[limit::localMemory] += size;
                size < 1 || (room && all > static_cast<double>(room)))
                throw Skipped(formatted("needs {} bytes of local memory; the device has {}", all, room));
            launch.kernel->set(i, cl::LocalMemory{static_cast<std::size_t>(size)});
        } else if (argument.kind == ArgumentKind::Scalar) {
            const auto bytes = valueBytes(argument, setting, launch.values);
            CL_CALL(clSetKernelArg, launch.kernel->get(), i, bytes.size(), bytes.data());
        } else if (argument.kind == ArgumentKind::Sampler) {
            setSampler(bench, *launch.kernel, i, parseSampler(setting));
        } else {
            setMemory(*launch.kernel, i, argument, buffers);
        }
    }
}

/// "h (2,048)"
std::string withValue(const std::string& setting, const Numbers& values)
{
    return values.contains(setting) ? formatted("{} ({})", setting, values.at(setting)) : setting;
}

} // namespace

KernelSignature signatureOf(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration)
{
    auto kernel = chosenKernel(setup, kernelsOf(bench, setup, configuration.options));
    checkSettings(setup, kernel, configuration);
    return kernel;
}

Extent groupOf(DeviceBench& bench, const KernelSignature& kernel, const Configuration& configuration)
{
    const auto& group = configuration.group;
    if (const auto& required = kernel.requiredGroup; !required.empty()) {
        if (group[0] && !std::ranges::equal(group, required))
            throw Unsupported(
                formatted("the kernel requires a work-group of {}×{}×{}", required[0], required[1], required[2]));
        return {required[0], required[1], required[2]};
    }
    // NVIDIA's driver says 256 for any kernel, and runs larger groups too. Programs rely on that.
    const bool understates = !configuration.offered && bench.properties().contains("CL_DEVICE_WARP_SIZE_NV");
    const double largest = understates ? static_cast<double>(bench.properties().number("CL_DEVICE_MAX_WORK_GROUP_SIZE"))
                                       : kernel.limits.at(limit::workGroup);
    if (static_cast<double>(group[0] * group[1] * group[2]) > largest)
        throw Unsupported(formatted("the kernel's largest work-group is {}", largest));
    const auto sides = cl::asList<std::size_t>(CL_INFO(clGetDeviceInfo, bench.device(), CL_DEVICE_MAX_WORK_ITEM_SIZES));
    for (std::size_t i = 0; i < std::min(sides.size(), group.size()); ++i)
        if (group[i] > sides[i])
            throw Unsupported(formatted("the device allows {} work-items in dimension {}", sides[i], i));
    return group;
}

bool globalDependsOnSize(const KernelSetup& setup, const Numbers& values)
{
    return std::ranges::any_of(split(setup.global, ','), [&](const std::string& side) {
        return evaluate(side, values) != evaluate(side, doubled(values));
    });
}

bool dependsOnSize(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values)
{
    return isToldTheSize(setup, kernel, values) || globalDependsOnSize(setup, values);
}

Bytes sizeOfFixedBuffers(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values)
{
    double largest = 0;
    for (const auto& argument : kernel.arguments) {
        const auto count = argument.kind == ArgumentKind::Buffer ? memorySettingOf(setup, kernel, argument).count : "";
        if (isMemory(argument) && (count.empty() || evaluate(count, values) != evaluate(count, doubled(values))))
            return 0;
        largest = std::max(largest, count.empty() ? 0 : evaluate(count, values) * static_cast<double>(argument.size));
    }
    return dependsOnSize(setup, kernel, values)
               ? 0
               : static_cast<Bytes>(std::min(largest, static_cast<double>(largestSize)));
}

std::uint64_t countOf(const std::string& expression, const Numbers& values)
{
    const double count = std::ceil(evaluate(expression, values));
    if (count < 1 || count > static_cast<double>(largestSize))
        throw Skipped(formatted("{} comes to {}", oneLine(expression), count));
    return static_cast<std::uint64_t>(count);
}

cl::Range rangeFor(const KernelSetup& setup, const KernelSignature& signature, const Extent& group,
                   const Numbers& values)
{
    const auto sides = split(setup.global, ',');
    cl::Range range{.dimensions = static_cast<cl_uint>(sides.size())};
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const auto count = countOf(sides[i], values);
        const auto hint = roundingHint(sides[i], values);
        if (group[i] && count % group[i] != 0 && !knowsItsBounds(setup, signature, values, count))
            throw Skipped(formatted(
                "{} does not divide {} work-items, and no argument tells the kernel where to stop{}", group[i], count,
                hint.empty() ? ". If it stops by itself, round up: ceil(n/local)*local"
                             : "." + hint.substr(0, hint.size() - 1)));
        // Most of its work-items would be padding, and only a kernel that is seen to test its id is sure to stop them.
        if (count < group[i] && kernelText(setup.source, signature.name).boundOf(i).empty())
            throw Skipped(formatted("a work-group of {} is more than the {} work-items", group[i], count));
        range.global[i] = roundUp(count, std::max<std::uint64_t>(1, group[i]));
        range.local[i] = group[i];
    }
    const auto offsets = setup.offset.empty() ? Strings() : split(setup.offset, ',');
    for (std::size_t i = 0; i < std::min(offsets.size(), sides.size()); ++i)
        range.offset[i] = countOf("1+(" + offsets[i] + ")", values) - 1;
    return range;
}

OwnLaunch launchFor(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration,
                    const Numbers& problem, const OwnBuffers& buffers)
{
    const auto signature = signatureOf(bench, setup, configuration);
    const auto group = groupOf(bench, signature, configuration);
    // Where the driver chooses, local memory has to do for the largest work-group that it might.
    const auto largest = static_cast<std::uint64_t>(signature.limits.at(limit::workGroup));
    const auto values = launchValues(problem, configuration, group[0] ? group : Extent{largest, 1, 1});
    OwnLaunch launch{bench.keep<cl::Kernel>(programOf(bench, setup, configuration.options), signature.name),
                     rangeFor(setup, signature, group, values), values, signature.limits};
    if (!setup.operations.empty()) {
        auto& operations = launch.metrics[operationsMetric] = evaluate(setup.operations, launch.values);
        for (const auto& side : split(setup.global, ','))
            operations *= static_cast<double>(countOf(side, launch.values));
    }
    setArguments(bench, setup, signature, buffers, launch);
    return launch;
}

Note guessesIn(const KernelSetup& setup, const KernelSignature& kernel, const Numbers& values)
{
    Strings guesses;
    for (const auto& argument : kernel.arguments)
        if (!givenFor(setup.arguments, kernel, argument))
            guesses.push_back(argument.name + " = " + withValue(defaultSetting(setup, kernel, argument), values));
    const auto sides =
        mapped(split(setup.global, ','), [&](const std::string& side) { return withValue(side, values); });
    auto text = formatted("The global size is {}.", join(sides, " × "));
    for (const auto& side : values.empty() ? Strings() : split(setup.global, ','))
        text += roundingHint(side, values);
    if (!guesses.empty())
        text += formatted(" Guessed, for you to change (option --arg): {}.", join(guesses));
    if (!kernel.fromDriver && setup.parameters.empty())
        text += " The driver gives no argument information, so the arguments are as the source shows them. You can "
                "give the parameters yourself (option --declare).";
    return {note::guessed, text};
}

} // namespace clscope
