#include "trace/recorder/objects.h"

#include "trace/recorder/hashes.h"
#include "trace/recorder/kernel_traits.h"
#include "trace/recorder/program_sources.h"
#include "trace/recorder/queues.h"

#include <mutex>
#include <span>
#include <unordered_map>

namespace clscope::recorder {
namespace {

constexpr std::size_t longestText = 64 << 10;

struct KernelNames {
    std::mutex mutex;
    struct Hashes {
        Word name;
        Word identity;
    };

    std::unordered_map<Word, Hashes> hashes;
};

struct RecentKernel {
    std::atomic<Word> handle;
    std::atomic<Word> identity;
};

RecentKernel& recentKernel(Word handle)
{
    static std::array<RecentKernel, 1024> table;
    return table[handle * 0x9e3779b97f4a7c15 >> 54];
}

void noteKernel(Output& output, cl_kernel kernel)
{
    const auto name = askText(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME);
    const auto handle = reinterpret_cast<Word>(kernel);
    auto* program = ask<cl_program>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
    const auto traits = traitsOf(kernel, program, name);
    output.note(NoteKind::Kernel, {handle, reinterpret_cast<Word>(program), traits.constArguments, traits.flags}, name);
    auto& names = ofProcess<KernelNames>();
    const std::lock_guard lock(names.mutex);
    names.hashes[handle] = {hashOf(name.data(), name.size()),
                            hashOf(name.data(), name.size(), reinterpret_cast<Word>(program))};
    recentKernel(handle).handle.store(0, std::memory_order_relaxed);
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

/// Returns it.
std::string noteLog(Call& call)
{
    auto* program = reinterpret_cast<cl_program>(call.info.action == Action::Link ? call.returned : call.get('o'));
    const bool refused = call.status == CL_BUILD_PROGRAM_FAILURE || call.status == CL_COMPILE_PROGRAM_FAILURE ||
                         call.status == CL_LINK_PROGRAM_FAILURE;
    // With a callback the build may still be under way, and asking could wait for it.
    if (!program || !(refused || (call.succeeded() && !call.get('c'))))
        return {};
    std::string log;
    for (auto* device : devicesOf(program))
        log += askText(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_LOG);
    call.thread.output.note(NoteKind::Log, {}, std::string_view(log).substr(0, longestText));
    return log;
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

/// Of those that a compilation is handed, with their names; 0 for none.
Word hashOfHeaders(const Call& call)
{
    const auto* headers = call.at<const cl_program*>(5);
    const auto* names = call.at<const char* const*>(6);
    Word hash = 0;
    for (cl_uint i = 0; call.info.action == Action::Compile && headers && names && i < call.at<cl_uint>(4); ++i) {
        const auto text = sourceOf(headers[i]) + (names[i] ? names[i] : "");
        hash = hashOf(text.data(), text.size(), hash);
    }
    return hash;
}

/// The first device's; empty for any other call.
std::string_view binaryIn(const Call& call)
{
    if (&call.info != &infoOf(Function::clCreateProgramWithBinary))
        return {};
    return {*call.at<const char* const*>(4), *call.at<const std::size_t*>(3)};
}

Word hashOfBinary(const Call& call)
{
    if (const auto binary = binaryIn(call); !binary.empty())
        return hashOf(binary.data(), binary.size());
    return call.get('z') ? hashOf(call.at<const void*>(1), call.get('z')) : 0;
}

void keepRegion(Call& call, char letter)
{
    const auto* region = call.get<const std::size_t*>(letter);
    if (!region)
        return;
    auto* image = call.get<cl_mem>(call.get('s') ? 's' : 'd');
    const Word element = letter == 'p' ? ask<std::size_t>(REAL(clGetImageInfo), image, CL_IMAGE_ELEMENT_SIZE) : 1;
    call.word(letter) = region[0] * region[1] * region[2] * element;
}

void keepRange(Call& call, RecordHead& head)
{
    const unsigned dimensions = head.dimensions;
    const auto* offset = call.get<const std::size_t*>('G');
    const auto kept = call.thread.launchValues.keptIn(call.get('o'), {offset, offset ? dimensions : 0});
    head.repeatsValues = kept.scalars && kept.offset;
    head.liesApart = !kept.offset;
    head.onlyShifts = kept.scalars && !kept.offset;
    const auto* global = call.get<const std::size_t*>('g');
    const auto* local = call.get<const std::size_t*>('l');
    for (unsigned i = 0; i < dimensions; ++i)
        call.payload()[call.info.commandPart + commandWords + i] =
            std::bit_cast<Word>(WorkSize{global ? global[i] : 1, local ? local[i] : 0});
}

/// A Bloom filter of the memory objects that have been made. The child of a fork keeps its parent's.
std::array<std::atomic<Word>, 1 << 14> madeMemory;

std::pair<std::atomic<Word>&, Word> bitsOfMemory(Word handle)
{
    const Word hash = handle * 0x9e3779b97f4a7c15;
    return {madeMemory[hash >> 50],
            Word{1} << (hash >> 44 & 63) | Word{1} << (hash >> 38 & 63) | Word{1} << (hash >> 32 & 63)};
}

} // namespace

cl_image_desc layoutOfImage(const Call& call)
{
    if (&call.info == &infoOf(Function::clCreateImage2D))
        return {.image_row_pitch = call.at<std::size_t>(5)};
    if (&call.info == &infoOf(Function::clCreateImage3D))
        return {.image_row_pitch = call.at<std::size_t>(6), .image_slice_pitch = call.at<std::size_t>(7)};
    const auto* given = call.at<const cl_image_desc*>(&call.info == &infoOf(Function::clCreateImage) ? 3 : 4);
    return given ? *given : cl_image_desc{};
}

Word memoryArgumentOf(const Call& call)
{
    Word value = 0;
    if (const auto* bytes = call.get<const void*>('v'); bytes && call.arguments[2] == sizeof value)
        std::memcpy(&value, bytes, sizeof value);
    const auto [word, bits] = bitsOfMemory(value);
    return (word.load(std::memory_order_relaxed) & bits) == bits && value % sizeof(Word) == 0 && value >> 56 == 0
               ? value
               : 0;
}

void keepArgument(const Call& call, Word* payload)
{
    const auto place = call.get<cl_uint>('i');
    if (const int word = call.info.wordOf('v'); word < 0)
        call.thread.launchValues.set(place, &call.arguments[2], sizeof(Word)); // an address
    else if (payload[word] = memoryArgumentOf(call); payload[word] == 0)
        call.thread.launchValues.set(place, call.get<const void*>('v'), call.arguments[2]);
}

void noteOptions(Call& call)
{
    const auto* given = call.get<const char*>('t');
    std::string options(given ? given : "");
    // Builds that differ only past the cut, or in their headers, must not pass for the same.
    if (options.size() > longestText)
        options = options.substr(0, longestText) + "… " + std::to_string(hashOf(given, options.size()));
    if (const Word headers = hashOfHeaders(call))
        options += (options.empty() ? "(headers " : " (headers ") + std::to_string(headers) + ')';
    if (!options.empty())
        call.thread.output.note(NoteKind::Options, {}, options);
}

void completeRecord(Call& call, RecordHead& head)
{
    const auto made = [&] { return reinterpret_cast<cl_mem>(call.returned); };
    switch (call.info.action) {
    case Action::SetArgument: return keepArgument(call, call.payload());
    case Action::Launch: return keepRange(call, head);
    case Action::CreateProgramFromSource: call.word('S') = hashOfSource(call); return;
    case Action::CreateProgram: call.word('S') = hashOfBinary(call); return;
    case Action::CreateCommandBuffer:
    case Action::Replay: call.word('q') = call.get('q') ? *call.get<const Word*>('q') : 0; return;
    case Action::EventInfo:
        call.word('V') = static_cast<Word>(std::max(0, polledStatus(call).value_or(CL_QUEUED))) + 1;
        return;
    case Action::CreateView:
        if (&call.info == &infoOf(Function::clCreateSubBuffer)) {
            call.word('Z') = call.at<const cl_buffer_region*>(3)->size;
            call.word('O') = call.at<const cl_buffer_region*>(3)->origin;
        }
        return;
    case Action::OtherCommand:
        if (call.info.wordOf('d') >= 0)
            call.word('d') = call.get<cl_uint>('i') == 1 ? *call.get<const Word*>('d') : 0;
        return;
    case Action::CreateImage:
        call.word('Z') = ask<std::size_t>(REAL(clGetMemObjectInfo), made(), CL_MEM_SIZE);
        call.word('P') = reinterpret_cast<Word>(layoutOfImage(call).buffer);
        return;
    default: break;
    }
    if (call.info.enqueues()) {
        keepRegion(call, 'r');
        keepRegion(call, 'p');
    }
}

void noteObjects(Call& call)
{
    const auto action = call.info.action;
    if (action == Action::Link || (action == Action::CreateProgram && call.succeeded()))
        noteProgram(call.returned, binaryIn(call));
    if (action == Action::Build || action == Action::Compile || action == Action::Link)
        return forgetTraits(action == Action::Link ? call.returned : call.get('o'), noteLog(call));
    if (!call.succeeded())
        return;
    switch (action) {
    case Action::Platforms: return markDrivers(call);
    case Action::CreateBuffer:
    case Action::CreateImage:
    case Action::CreateView: {
        const auto [word, bits] = bitsOfMemory(call.returned);
        word |= bits;
        return;
    }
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
    return found == names.hashes.end() ? kernel : found->second.identity;
}

Word recentIdentity(Word kernel)
{
    auto& recent = recentKernel(kernel);
    if (recent.handle.load(std::memory_order_acquire) != kernel) {
        recent.identity.store(kernelIdentity(kernel), std::memory_order_relaxed);
        recent.handle.store(kernel, std::memory_order_release);
    }
    return recent.identity.load(std::memory_order_relaxed);
}

Word kernelNameHash(Word kernel)
{
    auto& names = ofProcess<KernelNames>();
    const std::lock_guard lock(names.mutex);
    const auto found = names.hashes.find(kernel);
    return found == names.hashes.end() ? 0 : found->second.name;
}

bool isKernelNamed(Word kernel, std::string_view name)
{
    return kernelNameHash(kernel) == hashOf(name.data(), name.size());
}

} // namespace clscope::recorder
