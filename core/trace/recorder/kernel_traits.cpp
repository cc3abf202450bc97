#include "trace/recorder/kernel_traits.h"

#include "trace/recorder/kernel_effects.h"
#include "trace/recorder/kernel_source.h"
#include "trace/recorder/program_sources.h"
#include "trace/recorder/read_only_use.h"
#include "trace/recorder/thread.h"

#include <map>
#include <mutex>
#include <optional>

namespace clscope::recorder {
namespace {

struct KnownProgram {
    bool discardsConst = false; ///< the compiler has warned of that
    std::optional<std::string> source;
    ArgumentBits onlyRead;
    Names castAway;
    Names printing;
    Names cooperating;
    Names feeding;
    Names updating;
    bool keepsVariables = false;
    std::map<std::string, KernelTraits> kernels;
};

struct KnownPrograms {
    std::mutex mutex;
    std::map<Word, KnownProgram> byHandle;
};

std::optional<Word> toldByDriver(cl_kernel kernel, cl_uint count, const Names& castAway)
{
    const auto query = REAL(clGetKernelArgInfo);
    Word bits = 0;
    for (cl_uint i = 0; i < std::min(count, 64U); ++i) {
        cl_kernel_arg_type_qualifier qualifier = 0;
        if (!query ||
            query(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, nullptr) != CL_SUCCESS)
            return {};
        const auto access = ask<cl_kernel_arg_access_qualifier>(query, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER);
        const bool isConst =
            qualifier & CL_KERNEL_ARG_TYPE_CONST && !castAway.contains(askText(query, kernel, i, CL_KERNEL_ARG_NAME));
        bits |= Word{isConst || access == CL_KERNEL_ARG_ACCESS_READ_ONLY} << i;
    }
    return bits;
}

/// This also sees into binaries and included files. PoCL 3 always answers 0.
bool hasStorageForVariables(cl_program program)
{
    return std::ranges::any_of(devicesOf(program), [&](cl_device_id device) {
        return ask<std::size_t>(REAL(clGetProgramBuildInfo), program, device,
                                CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) > 0;
    });
}

} // namespace

KernelTraits traitsOf(cl_kernel kernel, cl_program program, const std::string& name)
{
    auto& all = ofProcess<KnownPrograms>();
    const std::lock_guard lock(all.mutex);
    auto& known = all.byHandle[reinterpret_cast<Word>(program)];
    const auto [entry, isNew] = known.kernels.try_emplace(name);
    if (!isNew)
        return entry->second;
    if (!known.source) {
        std::string options;
        for (auto* device : devicesOf(program))
            options += askText(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_OPTIONS) + ' ';
        const CleanSource source(sourceOf(program), options);
        known.source = source.text;
        known.onlyRead = onlyReadIn(source);
        known.castAway = castAwayIn(*known.source);
        known.printing = kernelsThatPrint(*known.source);
        known.cooperating = kernelsThatCooperate(*known.source);
        known.feeding = kernelsThatFeedThemselves(*known.source);
        known.updating = kernelsThatUpdate(*known.source);
        known.keepsVariables = keepsVariables(*known.source) || hasStorageForVariables(program);
    }
    const auto count = ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS);
    const auto told = toldByDriver(kernel, count, known.castAway);
    const auto isAmong = [&](const Names& kernels) { return kernels.contains(name) || kernels.contains(""); };
    const Word declared = known.discardsConst ? 0
                          : told              ? *told
                                              : declaredIn(*known.source, name, count, known.castAway);
    const bool isUnseen = known.source->find(name) == std::string::npos;
    return entry->second = {declared | known.onlyRead[{name, count}],
                            isAmong(known.printing) * kernelPrints |
                                (isUnseen || isAmong(known.cooperating)) * kernelCooperates |
                                isAmong(known.feeding) * kernelFeedsItself | isAmong(known.updating) * kernelUpdates |
                                known.keepsVariables * kernelKeepsVariables};
}

void forgetTraits(Word program, std::string_view log)
{
    auto& all = ofProcess<KnownPrograms>();
    const std::lock_guard lock(all.mutex);
    all.byHandle[program] = {.discardsConst = log.find("discard") != std::string_view::npos};
}

} // namespace clscope::recorder
