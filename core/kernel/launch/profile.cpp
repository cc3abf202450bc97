#include "kernel/launch/profile.h"

#include "kernel/launch/experiments.h"
#include "kernel/launch/problem.h"
#include "kernel/setup/macros.h"
#include "measure/device_clock.h"
#include "measure/own_program.h"
#include "model/formatted.h"
#include "model/kernel_profile.h"
#include "system/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace clscope {
namespace {

/// The names in #if lines that are a driver's to define, and that the source does not.
Strings driverMacrosIn(const KernelSetup& setup, const std::string& options)
{
    Strings names;
    for (auto line : split(setup.source, '\n')) {
        const bool isDirective = trimmed(line).starts_with('#');
        std::ranges::replace_if(line, [](char letter) { return !isIdentifier(std::string("_") + letter); }, ' ');
        const auto all = isDirective ? words(line) : Strings();
        for (const auto& word : all)
            if (contains(std::array{"if", "ifdef", "ifndef", "elif"}, all.front()) &&
                (word.starts_with("__") || word.starts_with("cl_")) && !word.starts_with("__OPENCL_") &&
                !word.starts_with("__has_") && setup.source.find("define " + word) == std::string::npos &&
                options.find(word) == std::string::npos)
                addOnce(names, word);
    }
    return names;
}

/// A kernel that only reports its work-group, and the macros. It is launched like the user's.
void probe(DeviceBench& bench, const Strings& macros, const cl::Range& range, Trial& trial)
{
    std::string source = "kernel void probe(global long* out) {\n"
                         "if (get_global_id(0) + get_global_id(1) + get_global_id(2)) return;\n"
                         "for (int i = 0; i < 3; ++i) out[i] = get_local_size(i);\n";
    for (std::size_t i = 0; i < macros.size(); ++i)
        source += formatted("#ifdef {0}\nout[{1}] = {0} + 0;\n#else\nout[{1}] = -1;\n#endif\n", macros[i], 3 + i);
    auto& found = *bench.keep<std::vector<cl_long>>(3 + macros.size());
    const auto* out = bench.buffer(sizeof(cl_long) * found.size());
    bench.queue().launch(bench.keep<cl::Kernel>(bench.program(source + "}\n"), "probe")->with(*out),
                         {range.global, range.local, range.dimensions});
    out->get(0, out->size(), found.data());
    bench.queue().finish();
    Strings values;
    for (std::size_t i = 0; i < macros.size(); ++i)
        values.push_back(macros[i] + (found[3 + i] == -1 ? "" : formatted("={}", found[3 + i])));
    trial.notes.push_back({profiled::macros, join(values, " ")});
    for (std::size_t i = 0; i < groupCoordinates.size(); ++i)
        trial.metrics[groupCoordinates[i]] = static_cast<double>(found[i]);
}

std::string logOf(DeviceBench& bench, cl_program program)
{
    return CL_INFO(clGetProgramBuildInfo, program, bench.device(), CL_PROGRAM_BUILD_LOG);
}

/// "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads", and then "Used 12 registers".
void askNvidia(DeviceBench& bench, const KernelSetup& setup, const std::string& options, Numbers& metrics)
{
    // A program from the driver's cache has no log, so this one is new each time.
    const auto log = logOf(
        bench, bench.program(sourceToBuild(setup) + formatted("\nconstant uint clscope_new = {}u;\n", freshSeed()),
                             options + " -cl-nv-verbose"));
    const auto start = log.find("Function properties for " + setup.kernel + '\n');
    const auto all = start == std::string::npos ? Strings() : words(replaced(log.substr(start, 400), ",", " "));
    for (std::size_t i = 2; i < all.size(); ++i)
        if (all[i] == "stack" || all[i] == "spill" || all[i] == "registers")
            metrics.emplace(all[i] == "stack"   ? profiled::frameBytes
                            : all[i] == "spill" ? profiled::spilledBytes
                                                : profiled::registers,
                            std::atof(all[i - (all[i] == "registers" ? 1 : 2)].c_str()));
}

/// PoCL compiles at the first launch. If its environment asks for that, it prints what LLVM has to say.
std::string printedDuring(const std::function<void()>& action)
{
    std::fflush(stdout);
    const int file = ::memfd_create("remarks", MFD_CLOEXEC);
    const std::shared_ptr<void> restore(nullptr, [file, before = ::dup(STDOUT_FILENO)](void*) {
        ::dup2(before, STDOUT_FILENO);
        ::close(before);
        ::close(file);
    });
    ::dup2(file, STDOUT_FILENO);
    action();
    std::fflush(stdout);
    return readFile(formatted("/proc/self/fd/{}", file), GiB);
}

Trial profileTrial(DeviceBench& bench, const std::shared_ptr<const KernelSetup>& setup, const Case& point)
{
    const bool isChecked = point.job.variant == profiled::checkedVariant;
    const auto configuration = isChecked ? configurationsOf(*setup).front() : referenceConfigurationOf(*setup);
    auto& problem = OwnProblem::at(bench, setup, point.x);
    std::optional<std::uint32_t> hash;
    const auto launchOnce = [&] {
        hash = isChecked ? problem.judge(configuration, {}).hash : problem.hashAfterTrying(configuration);
    };
    const auto remarks = printedDuring(launchOnce) + logOf(bench, programOf(bench, *setup, configuration.options));
    const auto launch = problem.launchOf(configuration);
    Trial trial{.before = [&problem] { problem.restore(); },
                .timed = launchOf(bench, launch.kernel, launch.range),
                .notes = {guessesIn(*setup, signatureOf(bench, *setup, configuration), launch.values)},
                .metrics = launch.metrics,
                .alwaysCold = true};
    if (hash)
        trial.metrics[outputHashMetric] = *hash;
    const auto says = [&](const std::string& words) { return remarks.find(words) != std::string::npos; };
    const bool someAre = says("vectorized loop") || says('"' + setup->kernel + "\" was successfully vectorized");
    // Where only some loops are, nothing says whether they are those that matter.
    if (someAre != (says("loop not vectorized") || says('"' + setup->kernel + "\" was not vectorized")))
        trial.metrics[profiled::vectorised] = someAre;
    try {
        if (const auto macros = driverMacrosIn(*setup, configuration.options);
            !macros.empty() || !launch.range.local[0])
            probe(bench, macros, launch.range, trial);
        if (bench.properties().contains("CL_DEVICE_WARP_SIZE_NV") && !setup->isBinary)
            askNvidia(bench, *setup, configuration.options, trial.metrics);
    } catch (const cl::BuildError&) { // a macro that is no number; the time stands without it
    }
    return trial;
}

} // namespace

Experiment kernelProfileExperiment(const KernelSetup& setup)
{
    auto experiment = ownKernelExperiments(setup).front();
    experiment.info.id = profiled::experiment;
    experiment.variants = mapped(std::array{profiled::variant, profiled::checkedVariant}, [&](const char* name) {
        return Variant{{name},
                       [shared = std::make_shared<const KernelSetup>(setup)](DeviceBench& bench, const Case& point) {
                           return profileTrial(bench, shared, point);
                       }};
    });
    return experiment;
}

} // namespace clscope
