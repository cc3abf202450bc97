#include "trace/recorder/objects.h"

#include <mutex>
#include <span>
#include <unordered_map>

namespace clscope::recorder {
namespace {

constexpr std::size_t longestText = 64 << 10;

struct KernelNames {
    std::mutex mutex;
    std::unordered_map<Word, Word> hashes;
};

/// A bit for each argument that the kernel cannot write, where the driver tells.
Word constArguments(cl_kernel kernel)
{
    const auto query = REAL(clGetKernelArgInfo);
    const auto count = std::min(ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS), 64U);
    Word bits = 0;
    for (cl_uint i = 0; query && i < count; ++i) {
        cl_kernel_arg_type_qualifier qualifier = 0;
        if (query(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, nullptr) != CL_SUCCESS)
            break;
        cl_kernel_arg_access_qualifier access = 0;
        query(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, nullptr);
        bits |= Word{qualifier & CL_KERNEL_ARG_TYPE_CONST || access == CL_KERNEL_ARG_ACCESS_READ_ONLY} << i;
    }
    return bits;
}

void noteKernel(Output& output, cl_kernel kernel)
{
    const auto name = askText(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME);
    const auto handle = reinterpret_cast<Word>(kernel);
    output.note(NoteKind::Kernel,
                {handle, ask<Word>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM), constArguments(kernel)}, name);
    auto& names = ofProcess<KernelNames>();
    const std::lock_guard lock(names.mutex);
    names.hashes[handle] = hashOf(name.data(), name.size());
}

void noteKernels(Call& call)
{
    auto* kernels = call.at<cl_kernel*>(2);
    cl_uint count = 0;
    if (kernels)
        REAL(clCreateKernelsInProgram)(call.get<cl_program>('o'), 0, nullptr, &count);
    for (auto* kernel : std::span(kernels, std::min(count, call.get<cl_uint>('i'))))
        noteKernel(call.thread.output, kernel);
}

void noteLog(Call& call)
{
    auto* program = reinterpret_cast<cl_program>(call.info.action == Action::Link ? call.returned : call.get('o'));
    const bool refused = call.status == CL_BUILD_PROGRAM_FAILURE || call.status == CL_COMPILE_PROGRAM_FAILURE ||
                         call.status == CL_LINK_PROGRAM_FAILURE;
    // With a callback the build may still be under way, and asking could wait for it.
    if (!program || !(refused || (call.succeeded() && !call.get('c'))))
        return;
    const auto devices = askBytes(REAL(clGetProgramInfo), program, CL_PROGRAM_DEVICES);
    std::string log;
    for (auto* device :
         std::span(reinterpret_cast<const cl_device_id*>(devices.data()), devices.size() / sizeof(cl_device_id)))
        log += askText(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_LOG);
    call.thread.output.note(NoteKind::Log, {}, std::string_view(log).substr(0, longestText));
}

/// A platform begins with its driver's table of functions, as the ICD extension requires.
void markDrivers(const Call& call)
{
    const auto* platforms = call.at<const Word* const* const*>(1);
    cl_uint count = 0;
    if (platforms)
        REAL(clGetPlatformIDs)(0, nullptr, &count);
    constexpr std::size_t getDeviceInfo = 3;
    for (const auto* platform : std::span(platforms, std::min(count, call.get<cl_uint>('i'))))
        if (*platform)
            markAsDriver((*platform)[getDeviceInfo]);
}

Word hashOfSource(const Call& call)
{
    const auto* pieces = call.at<const char* const*>(2);
    const auto* lengths = call.at<const std::size_t*>(3);
    Word hash = 0;
    for (cl_uint i = 0; i < call.get<cl_uint>('i'); ++i)
        hash = hashOf(pieces[i], lengths && lengths[i] ? lengths[i] : std::strlen(pieces[i]), hash);
    return hash;
}

void keepRegion(Call& call, char letter)
{
    const auto* region = call.get<const std::size_t*>(letter);
    if (!region)
        return;
    auto* image = call.get<cl_mem>(call.get('s') ? 's' : 'd');
    const Word element = letter == 'p' ? ask<std::size_t>(REAL(clGetImageInfo), image, CL_IMAGE_ELEMENT_SIZE) : 1;
    call.payload()[call.info.wordOf(letter)] = region[0] * region[1] * region[2] * element;
}

/// Only of pixels that lie in one piece. The record has no origin, so that goes into the hashes.
void hashPixels(Call& call, Word* hashes)
{
    const auto* origin = call.at<const std::size_t*>(3);
    const auto* region = call.get<const std::size_t*>('p');
    const Word bytes = call.payload()[call.info.wordOf('p')];
    const auto rowPitch = call.at<std::size_t>(5);
    if (!origin || !region || (rowPitch && rowPitch * region[1] * region[2] != bytes) || call.at<std::size_t>(6))
        return;
    const Word place = hashOf(origin, 3 * sizeof *origin, hashOf(region, 3 * sizeof *region)) << 1;
    std::ranges::transform(call.thread.uploads.of(call.get('d'), place, call.get('h'), bytes), hashes,
                           [&](Word hash) { return hash ? hash ^ place : 0; });
}

void keepWorkSizes(Call& call, unsigned dimensions)
{
    const auto* global = call.get<const std::size_t*>('g');
    const auto* local = call.get<const std::size_t*>('l');
    for (unsigned i = 0; i < dimensions; ++i)
        call.payload()[call.info.commandPart + commandWords + i] =
            std::bit_cast<Word>(WorkSize{global ? global[i] : 1, local ? local[i] : 0});
}

void keepValue(Call& call)
{
    Word value = 0;
    if (const auto* bytes = call.get<const void*>('v'); bytes && call.arguments[2] == sizeof value)
        std::memcpy(&value, bytes, sizeof value);
    call.payload()[call.info.wordOf('v')] = value;
}

} // namespace

void noteOptions(Call& call)
{
    if (const auto* options = call.get<const char*>('t'))
        call.thread.output.note(NoteKind::Options, {}, std::string_view(options).substr(0, longestText));
}

void completeRecord(Call& call, RecordHead head)
{
    Word* extras = call.payload() + call.info.extras;
    switch (call.info.action) {
    case Action::SetArgument: return call.info.wordOf('v') < 0 ? void() : keepValue(call);
    case Action::Launch: return keepWorkSizes(call, head.dimensions);
    case Action::CreateProgramFromSource: *extras = hashOfSource(call); return;
    case Action::CreateCommandBuffer:
    case Action::Replay:
        call.payload()[call.info.wordOf('q')] = call.get('q') ? *call.get<const Word*>('q') : 0;
        return;
    case Action::CreateImage:
        *extras = ask<std::size_t>(REAL(clGetMemObjectInfo), reinterpret_cast<cl_mem>(call.returned), CL_MEM_SIZE);
        return;

    default: break;
    }
    if (call.info.enqueues()) {
        keepRegion(call, 'r');
        keepRegion(call, 'p');
    }
    if (call.info.action != Action::Write ||
        !(head.blocking || head.waits == 0)) // data that waits may not be there yet
        return;
    if (call.get('z'))
        std::ranges::copy(call.thread.uploads.of(call.get('d'), call.get('a'), call.get('h'), call.get('z')), extras);
    else if (call.get('p'))
        hashPixels(call, extras);
}

void noteObjects(Call& call)
{
    const auto action = call.info.action;
    if (action == Action::Build || action == Action::Compile || action == Action::Link)
        return noteLog(call);
    if (!call.succeeded())
        return;
    switch (action) {
    case Action::Platforms: return markDrivers(call);
    case Action::CreateKernel: return noteKernel(call.thread.output, reinterpret_cast<cl_kernel>(call.returned));
    case Action::CreateKernels: return noteKernels(call);
    case Action::AllocateSvm:
    case Action::AllocateUsm: return addDeviceAddresses(call.returned, call.get('z'));
    case Action::Free: return removeDeviceAddresses(call.get('o'));
    case Action::FreeSvmLater:
        for (const Word address : std::span(call.at<const Word*>(2), call.get<cl_uint>('i')))
            call.thread.output.note(NoteKind::Freed, {address});
        return;
    default: return;
    }
}

Word kernelIdentity(Word kernel)
{
    auto& names = ofProcess<KernelNames>();
    const std::lock_guard lock(names.mutex);
    const auto found = names.hashes.find(kernel);
    return found == names.hashes.end() ? kernel : found->second;
}

} // namespace clscope::recorder
