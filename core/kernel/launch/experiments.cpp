#include "kernel/launch/experiments.h"

#include "experiments/support.h"
#include "kernel/launch/problem.h"
#include "kernel/launch/sizing.h"
#include "kernel/setup/grid.h"
#include "measure/device_clock.h"
#include "measure/own_program.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <cstring>

namespace clscope {
namespace {

using SharedSetup = std::shared_ptr<const KernelSetup>;

Strings referencesAt(const Case& point)
{
    const auto named = point.job.references.find(std::to_string(point.x));
    return named == point.job.references.end() ? Strings() : words(named->second);
}

/// A work-group that the user did not ask for need not suit the kernel.
template <class Step>
decltype(auto) excusingOffered(const Configuration& configuration, Step step)
try {
    return step();
} catch (const OutOfBounds&) {
    throw;
} catch (const Mismatch& mismatch) {
    if (!configuration.offered)
        throw;
    throw Unsuited(
        formatted("you did not ask for this work-group, so it is skipped and has not failed: {}", mismatch.what()));
}

/// The configuration has given this output before.
void checkAgain(const OwnProblem& problem, const Witness& witness, bool whole)
try {
    problem.check(witness, whole);
} catch (const OutOfBounds&) {
    throw;
} catch (const Mismatch& mismatch) {
    throw Mismatch(
        formatted("{}. It changes from launch to launch: look for a race or a read out of bounds. If only "
                  "its order changes, set the argument to sums, which compares its total (option --arg NAME=sums)",
                  mismatch.what()));
}

Trial kernelTrial(DeviceBench& bench, const SharedSetup& setup, const Configuration& configuration, const Case& point)
{
    const auto signature = signatureOf(bench, *setup, configuration);
    auto& problem = OwnProblem::at(bench, setup, point.x);
    const auto launch = problem.launchOf(configuration);
    const auto* witness =
        excusingOffered(configuration, [&] { return &problem.judge(configuration, referencesAt(point)); });
    Trial trial{.checks = {{.verify =
                                [=, &problem](bool whole) {
                                    excusingOffered(configuration, [&] { checkAgain(problem, *witness, whole); });
                                }}},
                .before = [&problem] { problem.restore(); },
                .timed = launchOf(bench, launch.kernel, launch.range),
                .notes = {{"reference", "Its output is that of " + replaced(witness->title + ".", ",.", ".")},
                          guessesIn(*setup, signature, launch.values)},
                .metrics = launch.metrics};
    // Judging it has warmed it up. Among many configurations, there is time for no more of that.
    trial.alwaysCold = problem.hasManyConfigurations();
    trial.metrics[outputGroupMetric] = static_cast<double>(witness->group);
    trial.metrics[outputHashMetric] = *witness->hash;
    append(trial.notes, problem.notes(*witness));
    if (!setup->traffic.empty()) // or else the simulator counts it
        trial.metrics[trafficMetric] = static_cast<double>(countOf(setup->traffic, launch.values));
    return trial;
}

/// The one that the job names.
Configuration configurationForTimeline(const KernelSetup& setup, const Case& point)
{
    const auto all = configurationsOf(setup);
    const auto named = point.job.references.find(std::to_string(point.x));
    const auto* found = named == point.job.references.end()
                            ? &all.front()
                            : findBy(all, [](const Configuration& one) { return one.info.name; }, named->second);
    if (!found)
        throw Skipped("no configuration works at this size");
    return *found;
}

Trial timelineTrial(DeviceBench& bench, const SharedSetup& setup, bool pinned, const Case& point)
{
    const auto configuration = configurationForTimeline(*setup, point);
    auto& problem = OwnProblem::at(bench, setup, point.x);
    const auto& witness = problem.judge(configuration, {});
    double moved = 0;
    std::vector<std::pair<const OwnBuffer*, std::byte*>> sources, targets;
    for (const auto* buffer : problem.buffers())
        for (auto* side : {&sources, &targets})
            if (side == &sources ? !buffer->argument().writeOnly && !contains(point.job.unread, buffer->argument().name)
                                 : buffer->expected().changed > 0) {
                side->emplace_back(buffer, (pinned ? bench.pinned(buffer->size()) : bench.paged(buffer->size()))->data);
                std::memcpy(side->back().second, buffer->initial(), buffer->size());
                moved += static_cast<double>(buffer->size());
            }

    // What is uploaded is spoilt on the device first, and what is read back on the host.
    const auto spoil = [=, &problem] {
        problem.restore();
        for (const auto& [buffer, data] : sources)
            buffer->spoil();
        for (const auto& [buffer, data] : targets)
            std::memcpy(data, buffer->initial(), buffer->size());
    };
    const auto verify = [=, &witness](bool whole) {
        // The output alone proves nothing about input that the kernel does not depend on.
        for (const auto& [buffer, data] : sources)
            if (whole && buffer->expected().changed == 0 && (buffer->argument().readOnly || buffer->expected().bytes))
                buffer->checkUploaded();
        for (const auto& [buffer, data] : targets)
            buffer->checkBytes(data, 0, buffer->size(), witness.tolerance, witness.title);
    };
    const auto job = [=, launch = problem.launchOf(configuration), &queue = bench.queue()](Stopwatch& watch) {
        for (const auto& [buffer, data] : sources)
            buffer->write(data);
        queue.finish();
        watch.lap("upload");
        queue.launch(*launch.kernel, launch.range);
        queue.finish();
        watch.lap("kernel");
        for (const auto& [buffer, data] : targets)
            buffer->read(data);
        queue.finish();
        watch.lap("read-back");
    };
    return {.work = moved,
            .checks = {{.stamp = spoil, .verify = verify}},
            .timed = job,
            .notes = {{"reference", "The kernel runs as \"" + configuration.info.title + "\"."}}};
}

Points sizesFor(DeviceBench& bench, const KernelSetup& setup, const Job& job,
                const std::vector<Configuration>& configurations)
{
    if (setup.isCaptured())
        return {setup.capturedSize};
    const auto& kernel = chosenKernel(setup, kernelsOf(bench, setup));
    if (const auto own = ownSizeOf(setup, kernel, configurations.front()))
        return {own};
    // Each point costs several whole checks, so there are few.
    const bool quick = job.preset == Preset::Quick;
    const bool many = hasManyConfigurations(setup);
    const Bytes largest = workingSet(bench, job, (bench.sharesHostMemory() ? 16 * MiB : 128 * MiB) * (quick ? 1 : 2));
    const Bytes span = !quick ? 1024 : many ? 256 : 64;
    auto sizes = geometric(std::max(std::min(largest, KiB), largest / span), largest, quick && !many ? 8 : 4);
    // A problem whose sides are given is the same at every size. Spare room is kept where it is at hand, for a kernel
    // may have several elements for each work-item.
    const Bytes stated = statedSize(setup, kernel);
    if (stated > 0 && many)
        return {std::max(stated, largest)};
    return stated > sizes.front() ? Points{stated} : sizes;
}

} // namespace

Experiments ownKernelExperiments(const KernelSetup& setup)
{
    const auto shared = std::make_shared<const KernelSetup>(setup);
    const auto infos = kernelExperiments(setup);
    const auto configurations = configurationsOf(setup);
    const auto kernels = mapped(configurations, [&](const Configuration& configuration) {
        return Variant{
            configuration.info,
            [=](DeviceBench& bench, const Case& point) { return kernelTrial(bench, shared, configuration, point); },
            [=](DeviceBench& bench) { groupOf(bench, signatureOf(bench, *shared, configuration), configuration); },
            // So that they are known even if no launch comes back.
            [=](DeviceBench& bench) {
                return contains(configuration.info.traits, trait::baseline)
                           ? Notes{guessesIn(*shared, signatureOf(bench, *shared, configuration), {})}
                           : Notes();
            }};
    });
    const auto timelines = mapped(infos[1].variants, [&](const VariantInfo& info) {
        return Variant{info, [=](DeviceBench& bench, const Case& point) {
                           return timelineTrial(bench, shared, contains(info.traits, trait::pinned), point);
                       }};
    });
    const auto sizes = [=](DeviceBench& bench, const Job& job) {
        return sizesFor(bench, *shared, job, configurations);
    };
    // Many configurations share the time of a few.
    const double effort = !setup.chosen.empty() ? 1 : std::clamp(100.0 / static_cast<double>(kernels.size()), 1.0, 6.0);
    return {{.info = infos[0], .points = sizes, .grows = false, .effort = effort, .variants = kernels},
            {.info = infos[1], .points = sizes, .grows = false, .effort = effort, .variants = timelines}};
}

} // namespace clscope
