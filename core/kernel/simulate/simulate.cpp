#include "kernel/simulate/simulate.h"

#include "kernel/launch/launch.h"
#include "kernel/launch/sizing.h"
#include "kernel/setup/grid.h"
#include "kernel/setup/space.h"
#include "kernel/simulate/fitting.h"
#include "kernel/simulate/group_runner.h"
#include "kernel/simulate/interpreter.h"
#include "model/formatted.h"

#include <cmath>
#include <numbers>

namespace clscope::simulate {
namespace {

constexpr std::uint64_t mostGroups = 128;
constexpr Bytes usualSize = 64 * MiB;
constexpr std::uint64_t usualGroup = 256;

/// The middle first, then the two ends, where bounds go wrong, then a neighbour, where groups race. The rest are spread
/// by the golden ratio, which no shape of a grid is in step with.
std::vector<std::uint64_t> sampleOf(std::uint64_t groups)
{
    std::vector<std::uint64_t> sample;
    for (const auto group :
         {groups / 2 + static_cast<std::uint64_t>(std::sqrt(groups)) / 3, groups - 1, std::uint64_t{0}})
        addOnce(sample, std::min(group, groups - 1));
    addOnce(sample, (sample.front() + 1) % groups);
    for (double place = 0.5; sample.size() < std::min(groups, mostGroups);) {
        place = std::fmod(place + std::numbers::phi, 1);
        addOnce(sample, static_cast<std::uint64_t>(place * static_cast<double>(groups)));
    }
    return sample;
}

/// Oclgrind runs the groups that we choose, and we take each over as it begins.
class Listener : public oclgrind::Plugin {
public:
    Listener(const oclgrind::Context& context, GroupRunner& runner, std::uint64_t groups)
        : Plugin(&context), m_runner(runner), m_groups(groups), m_sample(sampleOf(groups))
    {
    }

    bool isThreadSafe() const override { return false; }

    void kernelBegin(const oclgrind::KernelInvocation* launch) override
    {
        m_launch = const_cast<oclgrind::KernelInvocation*>(launch);
        m_launch->m_workGroups =
            mapped(m_sample, [&](std::uint64_t group) { return oclgrind::Size3(group, launch->getNumGroups()); });
    }

    void workGroupBegin(const oclgrind::WorkGroup* group) override
    {
        try {
            const bool isAnEnd = m_groups > 2 && (m_sample[done] == 0 || m_sample[done] == m_groups - 1);
            m_runner.run(*m_launch, *const_cast<oclgrind::WorkGroup*>(group), isAnEnd);
            ends += isAnEnd;
            ++done;
        } catch (...) {
            failure = std::current_exception();
            const_cast<oclgrind::WorkGroup*>(group)->m_running.clear();
        }
        if (failure || !m_runner.hasRoomAfter(done))
            m_launch->m_workGroups.clear();
    }

    void memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem*, size_t address, size_t size) override
    {
        m_runner.touch({memory, address, size, AccessKind::Load}, false);
    }
    void memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkGroup*, size_t address, size_t size) override
    {
        m_runner.touch({memory, address, size, AccessKind::Load}, true);
    }
    void memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkItem*, size_t address, size_t size,
                     const uint8_t* data) override
    {
        m_runner.touch({memory, address, size, AccessKind::Store, data}, false);
    }
    void memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkGroup*, size_t address, size_t size,
                     const uint8_t* data) override
    {
        m_runner.touch({memory, address, size, AccessKind::Store, data}, true);
    }
    void memoryAtomicLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem*, oclgrind::AtomicOp, size_t address,
                          size_t size) override
    {
        m_runner.touch({memory, address, size, AccessKind::Atomic}, false);
    }

    std::uint64_t done = 0;
    std::uint64_t ends = 0;
    std::exception_ptr failure;

private:
    GroupRunner& m_runner;
    std::uint64_t m_groups;
    std::vector<std::uint64_t> m_sample;
    oclgrind::KernelInvocation* m_launch = nullptr;
};

/// Where no driver has chosen, the first dimension gets as much as divides it, and the others the rest.
Extent groupFor(const Simulation& simulation, const Configuration& configuration, const Numbers& problem)
{
    auto group = configuration.group;
    const auto& given = !simulation.kernel.requiredGroup.empty() ? simulation.kernel.requiredGroup : simulation.group;
    if (!given.empty() && (!group[0] || !simulation.kernel.requiredGroup.empty()))
        return {given.at(0), given.at(1), given.at(2)};
    if (group[0])
        return group;
    const auto range =
        rangeFor(simulation.setup, simulation.kernel, {}, launchValues(problem, configuration, {usualGroup, 1, 1}));
    for (std::size_t i = 0, room = usualGroup; i < group.size(); room /= group[i++])
        for (group[i] = room; range.global[i] % group[i] != 0;)
            --group[i];
    return group;
}

Configuration configurationOf(const Simulation& simulation)
{
    return simulation.configuration.empty() ? referenceConfigurationOf(simulation.setup)
                                            : clscope::Space(simulation.setup).named(simulation.configuration).value();
}

oclgrind::Context& newContext()
{
    ::setenv("OCLGRIND_QUICK", "1", 1); // or it would list every group, before we could choose
    auto& context = *new oclgrind::Context;
    context.m_plugins.clear();                // its own checks keep a shadow of whole buffers, and only print
    ::setenv("OCLGRIND_INTERACTIVE", "1", 1); // or it would strip debugging calls, and crash on inline assembly
    return context;
}

struct Program {
    Program(const Simulation& simulation, const std::string& options)
        : compiled(compile(context, simulation, options)),
          code(*compiled.kernel->getFunction(), contains(words(options), "-cl-fast-relaxed-math") ||
                                                    contains(words(options), "-cl-unsafe-math-optimizations"))
    {
    }

    oclgrind::Context& context = newContext();
    Compiled compiled;
    Code code;
};

void count(const Program& program, const Simulation& simulation, Counts& counts)
{
    const auto& [setup, signature] = std::tie(simulation.setup, simulation.kernel);
    const auto configuration = configurationOf(simulation);
    const auto stated = statedSize(setup, signature);
    counts.size = simulation.size ? simulation.size : ownSizeOf(setup, signature, configuration);
    counts.size = counts.size ? counts.size : std::max(stated, usualSize);
    const auto problem = sizeOfProblem(setup, signature, counts.size);
    const auto group = groupFor(simulation, configuration, problem);
    const auto values = launchValues(problem, configuration, group);
    const auto range = rangeFor(setup, signature, group, values);
    counts.groups = 1;
    for (std::size_t i = 0; i < range.dimensions; ++i) {
        counts.global.push_back(range.global[i]);
        counts.group.push_back(group[i]);
        counts.groups *= range.global[i] / group[i];
    }

    auto& [context, compiled, code] = program;
    context.m_plugins.clear(); // the last trial's listener
    Inputs inputs(context, simulation, *compiled.kernel, problem, values);
    GroupRunner runner(simulation, code, compiled.unset, inputs, range.dimensions);
    Listener listener(context, runner, counts.groups);
    context.registerPlugin(&listener);
    const auto sides = [](const auto& all) { return oclgrind::Size3(all[0], all[1], all[2]); };
    oclgrind::KernelInvocation::run(&context, compiled.kernel, range.dimensions, sides(range.offset),
                                    sides(range.global), sides(group));

    counts.notes = compiled.notes;
    if (runner.errors.needsLanesInStep)
        counts.notes.push_back(formatted(
            "Work-items share data with only a fence between them. That works only where {} lanes run in step.",
            simulation.architecture.lanes));
    counts.errors = runner.errors.all;
    counts.kernelLine = code.line;
    counts.simulatedGroups = listener.done;
    if (listener.done == 0)
        std::rethrow_exception(listener.failure);
    counts.localBytes = inputs.localBytes;
    counts.privateBytes = code.privateBytes;
    counts.storesDoubles = code.storesDoubles;
    runner.report(counts, static_cast<double>(counts.groups - listener.ends) /
                              static_cast<double>(listener.done - listener.ends));
    counts.buffers = inputs.uses(counts.loopsWereCut || (listener.ends < 2 && listener.done < counts.groups));
    if (listener.failure)
        std::rethrow_exception(listener.failure);
}

/// Whatever goes wrong is the counts' problem.
Counts attempt(const std::function<void(Counts&)>& action)
{
    Counts counts;
    try {
        action(counts);
    } catch (const CannotSimulate& error) {
        std::tie(counts.problem, counts.problemLine) = std::pair(error.what(), error.line);
    } catch (const oclgrind::FatalError& error) {
        counts.problem = formatted("Oclgrind lacks something that it uses: {}", error.what());
    } catch (const std::bad_alloc&) {
        counts.problem = "the simulator ran out of the memory that it may use";
    } catch (const std::runtime_error& error) {
        counts.problem = error.what();
    }
    return counts;
}

} // namespace

Counts simulate(const Simulation& simulation)
{
    return attempt([&](Counts& counts) {
        const Program program(simulation, configurationOf(simulation).options);
        const auto counter = [&](const Simulation& trial) {
            return attempt([&](Counts& its) { count(program, trial, its); });
        };
        counts = simulation.fitsGuesses ? fitGuesses(simulation, counter) : counter(simulation);
    });
}

} // namespace clscope::simulate
