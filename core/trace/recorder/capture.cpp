#include "trace/recorder/capture.h"

#include "trace/format/capture.h"
#include "trace/recorder/commands.h"
#include "trace/recorder/objects.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace clscope::recorder {
namespace {

using Kind = CapturedArgument::Kind;

struct SetValue {
    Kind kind = Kind::Unknown; ///< Buffer for an SVM address, and Value for a handle too
    Word size = 0;
    std::string bytes;
};

struct Followed {
    std::mutex mutex;
    std::map<Word, std::map<cl_uint, SetValue>> arguments; ///< of the kernels with the wanted name
    std::map<Word, Kind> handles;
    std::map<Word, Word> svm; ///< sizes, by address
    bool hasUserEvents = false;
};

/// The file stays mapped, for the driver writes to it later. Null if there is no room.
void* mapCaptureFile(const std::string& name, Word size, bool create = true)
{
    static const std::string* const folder = new std::string(std::getenv(captureVariable));
    const KeptErrno kept;
    if (rlimit limit{}; create && ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return nullptr;
    const int file = ::open((*folder + "/" + name).c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    const bool fits = file >= 0 && (!create || ::posix_fallocate(file, 0, static_cast<off_t>(size)) == 0);
    void* mapped = fits ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    ::close(file);
    return mapped == MAP_FAILED ? nullptr : mapped;
}

CaptureHead* captureHead()
{
    static auto* const mapped = std::getenv(captureVariable)
                                    ? static_cast<CaptureHead*>(mapCaptureFile("head", sizeof(CaptureHead), false))
                                    : nullptr;
    return mapped;
}

bool isWanted(Word kernel)
{
    return isKernelNamed(kernel, captureHead()->kernel);
}

bool saveCaptured(const std::string& name, std::string_view bytes)
{
    void* mapped = bytes.empty() ? nullptr : mapCaptureFile(name, bytes.size());
    if (mapped)
        std::memcpy(mapped, bytes.data(), bytes.size());
    return mapped || bytes.empty();
}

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

bool saveProgram(cl_kernel kernel, cl_device_id device)
{
    auto* program = ask<cl_program>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
    const auto source = askText(REAL(clGetProgramInfo), program, CL_PROGRAM_SOURCE);
    char folder[4096] = "";
    return (source.empty() ? saveCaptured("binary", binaryFor(program, device)) : saveCaptured("source", source)) &&
           saveCaptured("options", askText(REAL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_OPTIONS)) &&
           saveCaptured("folder", ::getcwd(folder, sizeof folder) ? folder : "");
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

/// A buffer, an image or an SVM address.
struct MemoryArgument {
    cl_uint index;
    Word handle;
    bool isSvm;
};

/// A chain of our own commands on the program's queue, each waiting for the one before.
class Chain {
public:
    Chain(cl_command_queue queue, std::span<const cl_event> first)
        : m_queue(queue), m_context(ask<cl_context>(REAL(clGetCommandQueueInfo), queue, CL_QUEUE_CONTEXT))
    {
        follow(first);
    }
    ~Chain() { follow({}); }
    Chain(const Chain&) = delete;
    Chain& operator=(const Chain&) = delete;

    const std::vector<cl_event>& last() const { return m_last; }

    void follow(std::span<const cl_event> events)
    {
        std::ranges::for_each(events, REAL(clRetainEvent));
        std::ranges::for_each(std::exchange(m_last, {events.begin(), events.end()}), REAL(clReleaseEvent));
    }

    template <class Enqueue, class... Leading>
    bool add(Enqueue enqueue, Leading... leading)
    {
        cl_event event = nullptr;
        if (enqueue(m_queue, leading..., static_cast<cl_uint>(m_last.size()), m_last.empty() ? nullptr : m_last.data(),
                    &event) != CL_SUCCESS)
            return false;
        follow({&event, 1});
        REAL(clReleaseEvent)(event);
        return true;
    }

    bool read(const MemoryArgument& place, const CapturedArgument& argument, void* to)
    {
        auto* memory = reinterpret_cast<cl_mem>(place.handle);
        const std::size_t origin[3] = {};
        const bool image = argument.kind == Kind::Image;
        if (place.isSvm)
            return add(REAL(clEnqueueSVMMemcpy), CL_FALSE, to, memory, argument.size);
        if (!(ask<cl_mem_flags>(REAL(clGetMemObjectInfo), memory, CL_MEM_FLAGS) &
              (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
            return image ? add(REAL(clEnqueueReadImage), memory, CL_FALSE, origin, argument.extents, 0, 0, to)
                         : add(REAL(clEnqueueReadBuffer), memory, CL_FALSE, 0, argument.size, to);
        auto* copy = REAL(clCreateBuffer)(m_context, CL_MEM_READ_WRITE, argument.size, nullptr, nullptr);
        return (image ? add(REAL(clEnqueueCopyImageToBuffer), memory, copy, origin, argument.extents, 0)
                      : add(REAL(clEnqueueCopyBuffer), memory, copy, 0, 0, argument.size)) &&
               readAndRelease(copy, argument.size, to);
    }

    /// By a read, and not a callback, which may come only after the program has ended.
    bool raise(std::uint32_t& flag)
    {
        std::uint32_t one = 1;
        return readAndRelease(REAL(clCreateBuffer)(m_context, CL_MEM_COPY_HOST_PTR, sizeof one, &one, nullptr),
                              sizeof one, &flag);
    }

private:
    bool readAndRelease(cl_mem buffer, std::size_t size, void* to)
    {
        const bool added = add(REAL(clEnqueueReadBuffer), buffer, CL_FALSE, 0, size, to);
        REAL(clReleaseMemObject)(buffer);
        return added;
    }

    cl_command_queue m_queue;
    cl_context m_context;
    std::vector<cl_event> m_last;
};

/// Fills in the head's entry. Returns the memory that it names, if any.
std::optional<MemoryArgument> describeArgument(Followed& followed, cl_kernel kernel, cl_uint index)
{
    auto& argument = captureHead()->arguments[index];
    const auto& value = followed.arguments[reinterpret_cast<Word>(kernel)][index];
    askText(REAL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_NAME).copy(argument.name, sizeof argument.name - 1);
    askText(REAL(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_TYPE_NAME)
        .copy(argument.type, sizeof argument.type - 1);
    argument.kind = value.kind;
    argument.size = value.size;
    Word handle = 0;
    if (value.bytes.size() == sizeof handle)
        std::memcpy(&handle, value.bytes.data(), sizeof handle);
    const auto known = followed.handles.find(handle);

    if (value.kind == Kind::Buffer) {
        const auto after = followed.svm.upper_bound(handle);
        const Word end = after == followed.svm.begin() ? 0 : std::prev(after)->first + std::prev(after)->second;
        argument.kind = !handle ? Kind::Null : handle < end ? Kind::Buffer : Kind::Unknown;
        argument.size = end - handle;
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
    } else if (!saveCaptured(std::to_string(index) + ".in", value.bytes)) {
        argument.kind = Kind::Unknown;
    }
    return argument.kind == Kind::Buffer || argument.kind == Kind::Image
               ? std::optional(MemoryArgument{index, handle, value.kind == Kind::Buffer})
               : std::nullopt;
}

CaptureState describeLaunch(const Call& call, std::vector<MemoryArgument>& places)
{
    auto& launch = *captureHead();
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
    for (cl_uint i = 0; i < launch.argumentCount; ++i) {
        const auto place = describeArgument(followed, kernel, i);
        auto& argument = launch.arguments[i];
        if (argument.kind == Kind::Unknown)
            return CaptureState::UnknownArgument;
        if (const auto same = std::ranges::find(places, place ? place->handle : 0, &MemoryArgument::handle);
            same != places.end()) {
            argument.kind = Kind::Same;
            argument.codes[0] = same->index;
        } else if (place) {
            places.push_back(*place);
            launch.bytes += argument.size;
        }
    }
    return launch.bytes > largestCapture ? CaptureState::TooLarge
           : saveProgram(kernel, device) ? CaptureState::Enqueued
                                         : CaptureState::CannotWrite;
}

CaptureState readAll(Chain& chain, const std::vector<MemoryArgument>& places, const char* ending, std::uint32_t& done)
{
    for (const auto& place : places) {
        const auto& argument = captureHead()->arguments[place.index];
        void* file = mapCaptureFile(std::to_string(place.index) + ending, argument.size);
        if (!file || !chain.read(place, argument, file))
            return file ? CaptureState::CannotRead : CaptureState::CannotWrite;
    }
    return chain.raise(done) ? CaptureState::Enqueued : CaptureState::CannotRead;
}

/// The program may end as soon as its launch has. The wait is short, for the launch may hang on a user event.
void giveTheReadsAMoment()
{
    for (int tries = 0; tries < 200 && !std::atomic_ref(captureHead()->outputsDone).load(); ++tries)
        ::usleep(10'000);
}

/// The launch waits for our reads, which wait for what it would have.
void launchAfter(Call& call, Chain& chain)
{
    const auto original = call.arguments;
    cl_event own = nullptr;
    if (!call.get('e'))
        call.set('e', &own);
    call.arguments[static_cast<std::size_t>(call.info.argumentOf('n'))] = chain.last().size();
    call.set('w', chain.last().data());
    enqueue(call);
    if (call.succeeded())
        chain.follow({call.get<const cl_event*>('e'), 1});
    if (own)
        REAL(clReleaseEvent)(own);
    call.arguments = original;
}

} // namespace

bool isCapturing()
{
    return captureHead() != nullptr;
}

void followForCapture(const Call& call)
{
    const auto is = [&](Function function) { return &call.info == &infoOf(function); };
    const auto action = call.info.action;
    const bool setsWanted = action == Action::SetArgument && isWanted(call.get('o'));
    auto& followed = ofProcess<Followed>();
    const std::lock_guard lock(followed.mutex);
    if (setsWanted && is(Function::clSetKernelArg)) {
        const auto* bytes = call.get<const char*>('v');
        followed.arguments[call.get('o')][call.get<cl_uint>('i')] = {
            bytes ? Kind::Value : Kind::Local, call.arguments[2], bytes ? std::string(bytes, call.arguments[2]) : ""};
    } else if (setsWanted) {
        followed.arguments[call.get('o')][call.get<cl_uint>('i')] = {
            Kind::Buffer, 0, {reinterpret_cast<const char*>(&call.arguments[2]), sizeof(Word)}};
    } else if (is(Function::clCloneKernel)) {
        followed.arguments[call.returned] = followed.arguments[call.get('s')];
    } else if (action == Action::CreateBuffer || action == Action::CreateImage || action == Action::CreateView) {
        followed.handles[call.returned] = Kind::Buffer;
    } else if (is(Function::clCreateSampler) || is(Function::clCreateSamplerWithProperties)) {
        followed.handles[call.returned] = Kind::Sampler;
    } else if (action == Action::AllocateSvm) {
        followed.svm.erase(followed.svm.lower_bound(call.returned),
                           followed.svm.lower_bound(call.returned + call.get('z')));
        followed.svm[call.returned] = call.get('z');
    }
    followed.hasUserEvents |= action == Action::CreateEvent;
}

void launchAndCapture(Call& call)
{
    auto& launch = *captureHead();
    const bool hasValidList = (call.get('w') != 0) == (call.get<cl_uint>('n') != 0);
    if (!isWanted(call.get('o')) || !hasValidList || ++std::atomic_ref(launch.launches) != launch.wanted)
        return enqueue(call);
    std::vector<MemoryArgument> places;
    auto* queue = call.get<cl_command_queue>('q');
    Chain chain(queue, {call.get<const cl_event*>('w'), call.get<cl_uint>('n')});
    if ((launch.state = describeLaunch(call, places)) == CaptureState::Enqueued)
        launch.state = readAll(chain, places, ".in", launch.inputsDone);
    if (launch.state != CaptureState::Enqueued)
        return enqueue(call);
    launchAfter(call, chain);
    launch.state = call.succeeded() ? readAll(chain, places, ".out", launch.outputsDone) : CaptureState::LaunchFailed;
    // Out of order, later commands could overtake our reads. But one of them may be what a user event waits for.
    if (!ofProcess<Followed>().hasUserEvents)
        chain.add(REAL(clEnqueueBarrierWithWaitList));
    REAL(clFlush)(queue);
    if (launch.state == CaptureState::Enqueued)
        std::atexit(giveTheReadsAMoment);
}

} // namespace clscope::recorder
