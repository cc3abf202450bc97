#include "measure/own_program.h"

#include "kernel/setup/macros.h"
#include "opencl/signatures.h"
#include "system/files.h"

namespace clscope {
namespace {

/// So that a plain mistake in the source is told soon, however many macros there are.
constexpr std::size_t mostBuildsTried = 16;

} // namespace

cl_program programOf(DeviceBench& bench, const KernelSetup& setup, const std::string& options)
{
    if (!setup.isBinary)
        return bench.program(sourceToBuild(setup), options + cl::withArgumentInfo);
    return bench
        .remember("binary " + setup.file,
                  [&] {
                      const auto devices =
                          cl::as<cl_uint>(CL_INFO(clGetContextInfo, bench.context(), CL_CONTEXT_NUM_DEVICES));
                      return std::shared_ptr<_cl_program>(
                          cl::buildBinary(bench.context(), Strings(devices, readFile(setup.file, 256 * MiB)), options));
                  })
        .get();
}

const std::vector<KernelSignature>& kernelsOf(DeviceBench& bench, const KernelSetup& setup, const std::string& options)
{
    if (!setup.isBinary)
        return bench.signatures(sourceToBuild(setup), options, setup.parameters);
    return bench.remember("kernels of " + setup.file, [&] {
        return cl::signaturesOf(programOf(bench, setup, options), bench.queue(), "", options, setup.parameters);
    });
}

const std::vector<KernelSignature>& kernelsOf(DeviceBench& bench, const KernelSetup& setup)
{
    const auto options = buildOptionsOf(setup);
    const auto step = divideUp(options.size(), mostBuildsTried) | 1; // odd, so that every macro's value changes
    for (std::size_t i = 0; i < options.size(); i += step)
        try {
            return kernelsOf(bench, setup, options[i]);
        } catch (const cl::BuildError&) {
            bench.tick();
        }
    return kernelsOf(bench, setup, options.front());
}

} // namespace clscope
