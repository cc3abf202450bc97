#include "trace/recorder/capture_arguments.h"

#include "trace/recorder/objects.h"
#include "trace/recorder/program_sources.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <unistd.h>

namespace clscope::recorder {
namespace {

using Kind = CapturedArgument::Kind;

struct SetValue {
    Kind kind = Kind::Unknown; ///< Buffer for an SVM address, and Value for a handle too
    Word size = 0;
    std::string bytes;
};

struct FollowedKernel {
    std::map<cl_uint, SetValue> arguments;
    bool followsPointers = false;
};

struct Code {
    std::string source;
    std::string options;
};

struct Followed {
    std::mutex mutex;
    std::map<Word, FollowedKernel> kernels;
    std::map<Word, Code> compiled; ///< and what was linked from one of those alone, for that has no source of its own
    std::map<Word, Kind> handles;
    std::map<Word, Word> svm; ///< sizes, by address
    std::atomic<int> openUserEvents{0};
};

std::string binaryFor(cl_program program, cl_device_id device)
{
    const auto devices = askBytes(REAL(clGetProgramInfo), program, CL_PROGRAM_DEVICES);
    std::vector<std::size_t> sizes(devices.size() / sizeof(cl_device_id));
    REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t), sizes.data(), nullptr);
    std::vector<std::string> binaries(sizes.size());
    std::vector<char*> starts;
    std::size_t own = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        binaries[i].resize(sizes[i]);
        starts.push_back(binaries[i].data());
        own = reinterpret_cast<const cl_device_id*>(devices.data())[i] == device ? i : own;
    }
    REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, starts.size() * sizeof(char*),
                           static_cast<void*>(starts.data()), nullptr);
    return binaries.empty() ? "" : binaries[own];
}

bool saveProgram(const Followed& followed, CaptureFolder& folder, cl_kernel kernel, cl_device_id device)
{
    auto* program = ask<cl_program>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
    const auto linked = followed.compiled.find(reinterpret_cast<Word>(program));
    const auto [source, options] =
        linked != followed.compiled.end()
            ? linked->second
            : Code{sourceOf(program), askText(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_OPTIONS)};
    char working[4096] = "";
    return (source.empty() ? folder.save("binary", binaryFor(program, device)) : folder.save("source", source)) &&
           folder.save("options", options) && folder.save("folder", ::getcwd(working, sizeof working) ? working : "");
}

bool saveAllocations(const Followed& followed, CaptureFolder& folder)
{
    std::vector<Word> words;
    for (const auto& [start, size] : followed.svm)
        words.insert(words.end(), {start, size});
    return folder.save("svm", {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)});
}

void describeMemory(CapturedArgument& argument, cl_mem memory)
{
    const auto type = ask<cl_mem_object_type>(REAL(clGetMemObjectInfo), memory, CL_MEM_TYPE);
    argument.kind = type == CL_MEM_OBJECT_BUFFER ? Kind::Buffer
                    : type == CL_MEM_OBJECT_PIPE ? Kind::Unknown
                                                 : Kind::Image;
    argument.size = ask<std::size_t>(REAL(clGetMemObjectInfo), memory, CL_MEM_SIZE);
    if (argument.kind != Kind::Image)
        return;
    const auto of = [&](cl_image_info name) { return ask<std::size_t>(REAL(clGetImageInfo), memory, name); };
    const auto format = ask<cl_image_format>(REAL(clGetImageInfo), memory, CL_IMAGE_FORMAT);
    std::ranges::copy(std::array{type, format.image_channel_order, format.image_channel_data_type}, argument.codes);
    std::ranges::copy(
        std::array{of(CL_IMAGE_WIDTH),
                   std::max<Word>(1, of(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT)),
                   std::max<Word>(1, of(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH))},
        argument.extents);
    argument.size = of(CL_IMAGE_ELEMENT_SIZE) * argument.extents[0] * argument.extents[1] * argument.extents[2];
}

Word handleIn(const SetValue& value)
{
    Word handle = 0;
    if (value.bytes.size() == sizeof handle)
        std::memcpy(&handle, value.bytes.data(), sizeof handle);
    return handle;
}

CaptureState describeArgument(const Followed& followed, CaptureFolder& folder, cl_kernel kernel, cl_uint index,
                              const SetValue& value)
{
    auto& argument = folder.head->arguments[index];
    askText(REAL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_NAME).copy(argument.name, sizeof argument.name - 1);
    askText(REAL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_TYPE_NAME)
        .copy(argument.type, sizeof argument.type - 1);
    argument.kind = value.kind;
    argument.size = value.size;
    const Word handle = handleIn(value);
    const auto known = followed.handles.find(handle);

    if (value.kind == Kind::Buffer) {
        const auto after = followed.svm.upper_bound(handle);
        const auto [start, size] = after == followed.svm.begin() ? std::pair<const Word, Word>() : *std::prev(after);
        argument.kind = !handle ? Kind::Null : handle < start + size ? Kind::Buffer : Kind::Unknown;
        argument.size = size;
        if (argument.kind == Kind::Buffer && handle != start)
            return CaptureState::InsideSvm;
    } else if (value.kind == Kind::Local) {
        if (ask<cl_uint>(REAL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
            CL_KERNEL_ARG_ADDRESS_GLOBAL)
            argument.kind = Kind::Null;
    } else if (known != followed.handles.end() && known->second == Kind::Sampler) {
        argument.kind = Kind::Sampler;
        for (cl_uint i = 0; i < 3; ++i) // the three queries are numbered in a row
            argument.codes[i] = ask<cl_uint>(REAL(clGetSamplerInfo), reinterpret_cast<cl_sampler>(handle),
                                             CL_SAMPLER_NORMALIZED_COORDS + i);
    } else if (known != followed.handles.end()) {
        describeMemory(argument, reinterpret_cast<cl_mem>(handle));
    } else if (!folder.save(std::to_string(index) + ".in", value.bytes)) {
        return CaptureState::CannotWrite;
    }
    return argument.kind == Kind::Unknown ? CaptureState::UnknownArgument : CaptureState::Enqueued;
}

void followProgram(Followed& followed, const Call& call)
{
    const auto action = call.info.action;
    followed.compiled.erase(action == Action::Compile || action == Action::Build ? call.get('o') : call.returned);
    const std::string options = call.get('t') ? call.get<const char*>('t') : "";
    const auto inputs = call.at<cl_uint>(4); // headers to compile with, or programs to link
    if (action == Action::Compile && inputs == 0)
        followed.compiled[call.get('o')] = {
            askText(REAL(clGetProgramInfo), call.get<cl_program>('o'), CL_PROGRAM_SOURCE), options};
    else if (action == Action::Link && inputs == 1 && followed.compiled.contains(*call.at<const Word*>(5)))
        followed.compiled[call.returned] = followed.compiled[*call.at<const Word*>(5)];
}

} // namespace

bool isOrdered(Word kernel)
{
    const std::string_view name = captureOrder()->kernel;
    return kernelNameHash(kernel) && (name.empty() || isKernelNamed(kernel, name));
}

void followForCapture(const Call& call)
{
    const auto is = [&](Function function) { return &call.info == &infoOf(function); };
    const auto action = call.info.action;
    const bool setsOrdered = action == Action::SetArgument && isOrdered(call.get('o'));
    auto& followed = ofProcess<Followed>();
    const std::lock_guard lock(followed.mutex);
    if (setsOrdered && is(Function::clSetKernelArg)) {
        const auto* bytes = call.get<const char*>('v');
        followed.kernels[call.get('o')].arguments[call.get<cl_uint>('i')] = {
            bytes ? Kind::Value : Kind::Local, call.arguments[2], bytes ? std::string(bytes, call.arguments[2]) : ""};
    } else if (setsOrdered) {
        followed.kernels[call.get('o')].arguments[call.get<cl_uint>('i')] = {
            Kind::Buffer, 0, {reinterpret_cast<const char*>(&call.arguments[2]), sizeof(Word)}};
    } else if (is(Function::clSetKernelExecInfo)) {
        followed.kernels[call.get('o')].followsPointers |= call.get<cl_uint>('i') == CL_KERNEL_EXEC_INFO_SVM_PTRS;
    } else if (action == Action::CreateKernel) {
        followed.kernels[call.returned] =
            is(Function::clCloneKernel) ? followed.kernels[call.get('s')] : FollowedKernel();
    } else if (action >= Action::CreateProgramFromSource && action <= Action::Link) {
        followProgram(followed, call);
    } else if (action == Action::CreateBuffer || action == Action::CreateImage || action == Action::CreateView) {
        followed.handles[call.returned] = Kind::Buffer;
    } else if (is(Function::clCreateSampler) || is(Function::clCreateSamplerWithProperties)) {
        followed.handles[call.returned] = Kind::Sampler;
    } else if (action == Action::AllocateSvm) {
        followed.svm.erase(followed.svm.lower_bound(call.returned),
                           followed.svm.lower_bound(call.returned + call.get('z')));
        followed.svm[call.returned] = call.get('z');
    } else if (action == Action::Free) {
        followed.svm.erase(call.get('o'));
    }
    followed.openUserEvents += (action == Action::CreateEvent) - is(Function::clSetUserEventStatus);
}

bool hasOpenUserEvents()
{
    return ofProcess<Followed>().openUserEvents > 0;
}

CaptureState describeLaunch(const Call& call, CaptureFolder& folder, std::vector<MemoryArgument>& places)
{
    auto& launch = *folder.head;
    auto* kernel = call.get<cl_kernel>('o');
    auto* device = ask<cl_device_id>(REAL(clGetCommandQueueInfo), call.get<cl_command_queue>('q'), CL_QUEUE_DEVICE);
    const bool isTask = call.info.argumentOf('D') < 0;
    launch.dimensions = isTask ? 1 : std::min(call.get<cl_uint>('D'), 3U);
    for (cl_uint i = 0; i < launch.dimensions; ++i) {
        const auto at = [&](const std::size_t* sizes) { return sizes ? sizes[i] : 0; };
        launch.global[i] = isTask ? 1 : at(call.get<const std::size_t*>('g'));
        launch.local[i] = isTask ? 1 : at(call.get<const std::size_t*>('l'));
        launch.offset[i] = isTask ? 0 : at(call.at<const std::size_t*>(3));
    }
    launch.localMemory = ask<cl_ulong>(REAL(clGetKernelWorkGroupInfo), kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    launch.argumentCount =
        std::min<cl_uint>(ask<cl_uint>(REAL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS), std::size(launch.arguments));

    auto& followed = ofProcess<Followed>();
    const std::lock_guard lock(followed.mutex);
    auto& given = followed.kernels[call.get('o')];
    askText(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME).copy(launch.kernel, sizeof launch.kernel - 1);
    if (given.followsPointers)
        return CaptureState::FollowsPointers;
    for (cl_uint i = 0; i < launch.argumentCount; ++i) {
        const auto& value = given.arguments[launch.culprit = i];
        if (const auto state = describeArgument(followed, folder, kernel, i, value); state != CaptureState::Enqueued)
            return state;
        auto& argument = launch.arguments[i];
        if (argument.kind != Kind::Buffer && argument.kind != Kind::Image)
            continue;
        if (const auto same = std::ranges::find(places, handleIn(value), &MemoryArgument::handle);
            same != places.end()) {
            argument.kind = Kind::Same;
            argument.codes[0] = same->index;
        } else {
            places.push_back({i, handleIn(value), value.kind == Kind::Buffer});
            launch.bytes += argument.size;
        }
    }
    return launch.bytes > largestCapture ? CaptureState::TooLarge
           : saveProgram(followed, folder, kernel, device) && saveAllocations(followed, folder)
               ? CaptureState::Enqueued
               : CaptureState::CannotWrite;
}

} // namespace clscope::recorder
