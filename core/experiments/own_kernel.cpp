#include "experiments/own_kernel.h"

#include "experiments/own_buffer.h"
#include "experiments/support.h"
#include "model/expression.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <cmath>

namespace clscope {
namespace {

using OwnBuffers = std::vector<OwnBuffer*>;

KernelSignature signatureOf(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration)
{
    auto kernel = chosenKernel(setup, bench.signatures(setup.source, configuration.options));
    completed(setup, kernel); // this driver, or these macros, may declare it differently
    return kernel;
}

/// Throws Unsupported for a work-group that the kernel or the device cannot have. All 0 is left to the driver.
Extent groupOf(DeviceBench& bench, const KernelSignature& kernel, const Configuration& configuration)
{
    const auto& group = configuration.group;
    if (const auto& required = kernel.requiredGroup; !required.empty()) {
        if (group[0] && !std::ranges::equal(group, required))
            throw Unsupported(
                formatted("the kernel requires a work-group of {}×{}×{}", required[0], required[1], required[2]));
        return {required[0], required[1], required[2]};
    }
    if (static_cast<double>(group[0] * group[1] * group[2]) > kernel.limits.at(limit::workGroup))
        throw Unsupported(formatted("the kernel's largest work-group is {}", kernel.limits.at(limit::workGroup)));
    const auto sides = cl::asList<std::size_t>(CL_INFO(clGetDeviceInfo, bench.device(), CL_DEVICE_MAX_WORK_ITEM_SIZES));
    for (std::size_t i = 0; i < std::min(sides.size(), group.size()); ++i)
        if (group[i] > sides[i])
            throw Unsupported(formatted("the device allows {} work-items in dimension {}", sides[i], i));
    return group;
}

std::uint64_t countOf(const std::string& expression, const Numbers& values)
{
    const double count = std::ceil(evaluate(expression, values));
    if (count < 1 || count > static_cast<double>(largestSize))
        throw Skipped(formatted("{} comes to {}", oneLine(expression), count));
    return static_cast<std::uint64_t>(count);
}

/// One configuration with its arguments set.
struct Launch {
    const cl::Kernel* kernel;
    cl::Range range;
    Numbers values;
    Numbers metrics;
};

/// Only a kernel that is told the problem's size can be trusted to stop at its end.
bool knowsItsBounds(const KernelSetup& setup, const KernelSignature& signature, const Numbers& values)
{
    auto larger = values;
    for (const char* name : {"n", "w", "h", "d"})
        larger[name] *= 2;
    return std::ranges::any_of(signature.arguments, [&](const KernelArgument& argument) {
        const auto setting = settingOf(setup, signature, argument);
        return argument.kind == ArgumentKind::Scalar && !argument.floating &&
               evaluate(setting, values) != evaluate(setting, larger);
    });
}

Launch launchFor(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration,
                 const Numbers& problem, const OwnBuffers& buffers)
{
    const auto signature = signatureOf(bench, setup, configuration);
    const auto group = groupOf(bench, signature, configuration);
    const auto sides = split(setup.global, ',');
    // Where the driver chooses, local memory has to do for the largest work-group that it might.
    const auto largest = static_cast<std::uint64_t>(signature.limits.at(limit::workGroup));
    Launch launch{bench.keep<cl::Kernel>(bench.program(setup.source, configuration.options + cl::withArgumentInfo),
                                         signature.name),
                  {.dimensions = static_cast<cl_uint>(sides.size())},
                  launchValues(problem, configuration, group[0] ? group : Extent{largest, 1, 1}),
                  signature.limits};
    double items = 1;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const auto count = countOf(sides[i], launch.values);
        if (group[i] && count % group[i] != 0 && !knowsItsBounds(setup, signature, launch.values))
            throw Skipped(formatted("{} does not divide {} work-items, and no argument tells the kernel where to stop",
                                    group[i], count));
        launch.range.global[i] = roundUp(count, std::max<std::uint64_t>(1, group[i]));
        launch.range.local[i] = group[i];
        items *= static_cast<double>(count);
    }
    if (!setup.operations.empty())
        launch.metrics[operationsMetric] = items * evaluate(setup.operations, launch.values);

    for (cl_uint i = 0; i < signature.arguments.size(); ++i) {
        const auto& argument = signature.arguments[i];
        const auto setting = settingOf(setup, signature, argument);
        if (argument.kind == ArgumentKind::Local) {
            const Bytes size = countOf(setting, launch.values) * argument.size;
            launch.metrics[limit::localMemory] += static_cast<double>(size);
            launch.kernel->set(i, cl::LocalMemory{size});
        } else if (argument.kind == ArgumentKind::Scalar) {
            const auto bytes = scalarBytes(argument, evaluate(setting, launch.values));
            CL_CALL(clSetKernelArg, launch.kernel->get(), i, bytes.size(), bytes.data());
        } else if (const auto* buffer = findBy(
                       buffers, [](const OwnBuffer* one) { return one->argument().name; }, argument.name);
                   buffer && (*buffer)->argument().laneSize == argument.laneSize &&
                   (*buffer)->size() % argument.size == 0) {
            launch.kernel->set(i, (*buffer)->get());
        } else {
            throw Skipped(
                formatted("{} holds another type than in the first configuration, so their outputs cannot be compared",
                          argument.name));
        }
    }
    if (const auto room = bench.properties().number("CL_DEVICE_LOCAL_MEM_SIZE");
        room && launch.metrics[limit::localMemory] > static_cast<double>(room))
        throw Skipped(
            formatted("needs {} bytes of local memory; the device has {}", launch.metrics[limit::localMemory], room));
    return launch;
}

/// A size's buffers, holding as their right output what the reference configuration makes of them.
struct Problem {
    Numbers size;
    OwnBuffers buffers;
    Configuration reference;
    Launch launch; ///< the reference's
    OwnBuffers inputs;
    OwnBuffers outputs;
    double traffic = 0;

    void restore(DeviceBench& bench) const
    {
        std::ranges::for_each(buffers, &OwnBuffer::restore);
        bench.queue().finish();
    }

    void runReference(DeviceBench& bench) const
    {
        restore(bench);
        bench.queue().launch(*launch.kernel, launch.range);
        bench.queue().finish();
        std::ranges::for_each(buffers, &OwnBuffer::checkGuards);
    }
};

/// The changed buffers that the kernel also reads: with other contents in one, it gives other output.
Strings readAndWritten(DeviceBench& bench, const Problem& problem)
{
    const auto adopt = [&] {
        problem.runReference(bench);
        return mapped(problem.buffers, &OwnBuffer::adoptOutput);
    };
    Strings names;
    const auto changed = adopt();
    for (std::size_t i = 0; i < changed.size(); ++i)
        if (auto* buffer = problem.buffers[i]; changed[i] && buffer->filling() == Filling::Random) {
            buffer->shuffle();
            problem.runReference(bench);
            if (std::ranges::any_of(problem.buffers, &OwnBuffer::outputMoved))
                names.push_back(buffer->argument().name);
            adopt();
        } else if (buffer->filling() != Filling::Random) {
            names.push_back(buffer->argument().name);
        }
    return names;
}

Problem problemAt(DeviceBench& bench, const KernelSetup& setup, const Case& point)
{
    const auto configurations = configurationsOf(setup);
    const auto named = point.job.references.find(std::to_string(point.x));
    const auto* reference =
        named == point.job.references.end()
            ? &configurations.front()
            : findBy(configurations, [](const Configuration& one) { return one.info.name; }, named->second);
    if (!reference)
        throw Skipped("no configuration works at this size");
    const auto signature = signatureOf(bench, setup, *reference);
    Problem problem{.size = problemSize(setup, signature, point.x), .reference = *reference};
    for (const auto& argument : signature.arguments)
        if (argument.kind == ArgumentKind::Buffer)
            problem.buffers.push_back(bench.keep<OwnBuffer>(
                bench, argument, parseBufferSetting(settingOf(setup, signature, argument)), problem.size));
    problem.launch = launchFor(bench, setup, *reference, problem.size, problem.buffers);

    const auto& alsoRead = bench.remember(formatted("read by {} {}", setup.kernel, point.x),
                                          [&] { return readAndWritten(bench, problem); });
    problem.runReference(bench);
    for (auto* buffer : problem.buffers) {
        const Bytes changed = buffer->adoptOutput();
        const bool read = !changed || contains(alsoRead, buffer->argument().name);
        if (read)
            problem.inputs.push_back(buffer);
        if (changed)
            problem.outputs.push_back(buffer);
        const bool readsItsOwn = read && (buffer->filling() == Filling::Random || buffer->filling() == Filling::File);
        problem.traffic += static_cast<double>(changed ? changed * (1 + readsItsOwn) : buffer->size());
    }
    if (problem.outputs.empty())
        throw Mismatch("the kernel changes no buffer, so nothing shows that it ran");
    return problem;
}

Trial kernelTrial(DeviceBench& bench, const KernelSetup& setup, const Configuration& configuration, const Case& point)
{
    const auto problem = problemAt(bench, setup, point);
    const auto launch = launchFor(bench, setup, configuration, problem.size, problem.buffers);
    const auto reference = configuration.info.name == problem.reference.info.name
                               ? "its own first launch"
                               : "\"" + problem.reference.info.title + "\"";
    const auto verify = [=, tolerance = setup.tolerance](bool whole) {
        for (const auto* buffer : problem.buffers) {
            if (whole)
                buffer->checkGuards();
            buffer->checkOutput(whole, tolerance, reference);
        }
    };
    Trial trial{.work = setup.traffic.empty() ? problem.traffic
                                              : static_cast<double>(countOf(setup.traffic, launch.values)),
                .checks = {{.verify = verify}},
                .before = [=, &bench] { problem.restore(bench); },
                .timed = launchOf(bench, launch.kernel, launch.range),
                .notes = cacheNotes(bench, static_cast<Bytes>(problem.traffic)),
                .metrics = launch.metrics};
    trial.notes.push_back({"reference", "Checked against " + reference + "."});
    return trial;
}

Trial timelineTrial(DeviceBench& bench, const KernelSetup& setup, bool pinned, const Case& point)
{
    const auto problem = problemAt(bench, setup, point);
    double moved = 0;
    const auto hostSide = [&](const OwnBuffer* buffer) {
        auto* data = (pinned ? bench.pinned(buffer->size()) : bench.paged(buffer->size()))->data;
        std::memcpy(data, buffer->initial(), buffer->size());
        moved += static_cast<double>(buffer->size());
        return std::pair(buffer, data);
    };
    const auto sources = mapped(problem.inputs, hostSide);
    const auto targets = mapped(problem.outputs, hostSide);
    // What is uploaded is spoilt on the device first, and what is read back on the host.
    const auto spoil = [=, &bench] {
        problem.restore(bench);
        std::ranges::for_each(problem.inputs, &OwnBuffer::spoil);
        for (const auto& [buffer, data] : targets)
            std::memcpy(data, buffer->initial(), buffer->size());
    };
    const auto verify = [=, tolerance = setup.tolerance](bool whole) {
        // The output alone proves nothing about input that the kernel does not depend on.
        for (const auto* buffer : problem.inputs)
            if (whole && !contains(problem.outputs, buffer))
                buffer->checkUploaded();

        for (const auto& [buffer, data] : targets)
            buffer->checkBytes(data, 0, buffer->size(), tolerance, "its own first launch");
    };
    return {.work = moved,
            .checks = {{.stamp = spoil, .verify = verify}},
            .timed =
                [=, &queue = bench.queue()](Stopwatch& watch) {
                    for (const auto& [buffer, data] : sources)
                        queue.write(buffer->get(), 0, buffer->size(), data);
                    queue.finish();
                    watch.lap("upload");
                    queue.launch(*problem.launch.kernel, problem.launch.range);
                    queue.finish();
                    watch.lap("kernel");
                    for (const auto& [buffer, data] : targets)
                        queue.read(buffer->get(), 0, buffer->size(), data);
                    queue.finish();
                    watch.lap("read-back");
                },
            .notes = {{"reference", "The kernel runs as \"" + problem.reference.info.title + "\"."}}};
}

Points sizesFor(DeviceBench& bench, const Job& job)
{
    // Every configuration gets every size, so that they can be compared; each point costs several whole checks.
    const bool quick = job.preset == Preset::Quick;
    const Bytes largest = workingSet(bench, job, (bench.sharesHostMemory() ? 16 * MiB : 128 * MiB) * (quick ? 1 : 2));
    return geometric(std::max(std::min(largest, KiB), largest >> (quick ? 6 : 10)), largest, quick ? 8 : 4);
}

} // namespace

Experiments ownKernelExperiments(const KernelSetup& setup)
{
    const auto infos = kernelExperiments(setup);
    const auto kernels = mapped(configurationsOf(setup), [&](const Configuration& configuration) {
        return Variant{
            configuration.info,
            [=](DeviceBench& bench, const Case& point) { return kernelTrial(bench, setup, configuration, point); },
            [=](DeviceBench& bench) { groupOf(bench, signatureOf(bench, setup, configuration), configuration); }};
    });
    const auto timelines = mapped(infos[1].variants, [&](const VariantInfo& info) {
        return Variant{info, [=](DeviceBench& bench, const Case& point) {
                           return timelineTrial(bench, setup, contains(info.traits, trait::pinned), point);
                       }};
    });
    return {{.info = infos[0], .points = sizesFor, .grows = false, .effort = 6, .variants = kernels},
            {.info = infos[1], .points = sizesFor, .effort = 6, .variants = timelines}};
}

} // namespace clscope
