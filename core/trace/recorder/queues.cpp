#include "trace/recorder/queues.h"

#include "trace/recorder/hashes.h"

#include <cstdlib>

namespace clscope::recorder {
namespace {

using PropertyList = std::vector<cl_queue_properties>;

/// A list that only grows, so that it is read without a lock. Drivers reuse handles, and then so do we.
struct Queues {
    std::atomic<Queue*> first{nullptr};
    std::atomic<bool> awaitsMemory{false}; ///< the program asks to be told when memory is freed
};

Queue& addQueue(Word handle)
{
    if (auto* known = queueFor(handle))
        return *known;
    auto& first = ofProcess<Queues>().first;
    auto* queue = new Queue{handle, first.load()};
    while (!first.compare_exchange_weak(queue->next, queue)) {
    }
    return *queue;
}

/// With its closing zero; empty for none.
PropertyList listAt(const cl_queue_properties* properties)
{
    PropertyList list;
    for (; properties && *properties; properties += 2)
        list.insert(list.end(), properties, properties + 2);
    if (properties)
        list.push_back(0);
    return list;
}

/// The list's bit field, which is added if it has none.
cl_queue_properties& bitsIn(PropertyList& list)
{
    for (std::size_t i = 0; i + 1 < list.size(); i += 2)
        if (list[i] == CL_QUEUE_PROPERTIES)
            return list[i + 1];
    if (list.empty())
        list.push_back(0);
    return *(list.insert(list.begin(), {CL_QUEUE_PROPERTIES, 0}) + 1);
}

/// The same in every process: where it sits on the bus, or else its place on its platform.
std::string identityOf(cl_device_id device, cl_platform_id platform)
{
    const auto query = REAL(clGetDeviceInfo);
    if (auto* parent = ask<cl_device_id>(query, device, CL_DEVICE_PARENT_DEVICE))
        return identityOf(parent, platform) + '/' + std::to_string(reinterpret_cast<Word>(device));
    if (cl_device_pci_bus_info_khr bus{};
        query(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, nullptr) == CL_SUCCESS)
        return "pci " + std::to_string(hashOf(&bus, sizeof bus));
    std::array<cl_device_id, 256> all{};
    REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    return std::to_string(std::ranges::find(all, device) - all.begin());
}

/// NVIDIA's driver times every transfer of a profiling queue, which doubles a small one. It also still has OpenCL 1.0's
/// switch for that. Other drivers may have a null pointer in its place.
bool canSwitchProfiling(cl_device_id device)
{
    constexpr cl_uint nvidia = 0x10DE;
    const auto query = REAL(clGetDeviceInfo);
    return ask<cl_uint>(query, device, CL_DEVICE_VENDOR_ID) == nvidia &&
           askText(REAL(clGetPlatformInfo), ask<cl_platform_id>(query, device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME) ==
               "NVIDIA CUDA" &&
           realFunction(Function::clSetCommandQueueProperty);
}

bool setProfiling(Word queue, bool on)
{
    return static_cast<cl_int>(invoke(realFunction(Function::clSetCommandQueueProperty),
                                      {queue, CL_QUEUE_PROFILING_ENABLE, on, 0}, 4)) == CL_SUCCESS;
}

cl_device_type noteDevice(Output& output, cl_device_id device)
{
    const auto query = REAL(clGetDeviceInfo);
    const auto type = ask<cl_device_type>(query, device, CL_DEVICE_TYPE);
    const auto platform = ask<cl_platform_id>(query, device, CL_DEVICE_PLATFORM);
    output.note(NoteKind::Device,
                {reinterpret_cast<Word>(device), type, ask<cl_uint>(query, device, CL_DEVICE_MAX_COMPUTE_UNITS),
                 ask<cl_bool>(query, device, CL_DEVICE_HOST_UNIFIED_MEMORY)},
                askText(query, device, CL_DEVICE_NAME) + '\0' +
                    askText(REAL(clGetPlatformInfo), platform, CL_PLATFORM_NAME) + '\0' +
                    askText(query, device, CL_DRIVER_VERSION) + '\0' + identityOf(device, platform));
    return type;
}

/// False if the driver refuses. It then gets the program's own arguments, so that the error is the program's too.
bool createProfiling(Call& call, const PropertyList& list)
{
    const Word asked = call.arguments[2];
    auto ours = list;
    bitsIn(ours) |= CL_QUEUE_PROFILING_ENABLE;
    call.arguments[2] = call.info.action == Action::CreateQueue ? asked | CL_QUEUE_PROFILING_ENABLE
                                                                : reinterpret_cast<Word>(ours.data());
    call.forward();
    call.arguments[2] = asked;
    return call.succeeded();
}

/// Handlers run in reverse order, so this one, registered once the driver is up, runs while it still is.
void collectAtExit()
{
    static std::atomic_flag registered;
    if (!registered.test_and_set())
        std::atexit(collectEverywhere);
}

bool asksForReferences(const Call& call)
{
    const auto name = call.get<cl_uint>('i');
    return name == CL_CONTEXT_REFERENCE_COUNT || name == CL_QUEUE_REFERENCE_COUNT || name == CL_MEM_REFERENCE_COUNT ||
           name == CL_KERNEL_REFERENCE_COUNT;
}

void answerWithList(Call& call, const PropertyList& list)
{
    const std::size_t size = list.size() * sizeof(cl_queue_properties);
    auto* value = call.at<cl_queue_properties*>(3);
    if (value && call.arguments[2] < size)
        return call.answer(CL_INVALID_VALUE);
    if (value)
        std::ranges::copy(list, value);
    if (auto* sizeOut = call.at<std::size_t*>(4))
        *sizeOut = size;
    call.answer(CL_SUCCESS);
}

} // namespace

void Queue::profile(bool on)
{
    if (!switchesProfiling)
        return;
    const std::lock_guard lock(switching);
    if (on ? beingTimed++ == 0 : --beingTimed == 0)
        setProfiling(handle, on);
}

Queue* queueFor(Word handle)
{
    auto* queue = ofProcess<Queues>().first.load(std::memory_order_acquire);
    while (queue && queue->handle != handle)
        queue = queue->next;
    return queue;
}

Queue* queueOf(cl_event event)
{
    return queueFor(ask<Word>(REAL(clGetEventInfo), event, CL_EVENT_COMMAND_QUEUE));
}

void collectEverywhere()
{
    for (auto* queue = ofProcess<Queues>().first.load(); queue; queue = queue->next)
        queue->backlog.collect();
}

void createQueue(Call& call)
{
    const bool fromList = call.info.action == Action::CreateQueueFromList;
    const auto list = listAt(fromList ? call.at<const cl_queue_properties*>(2) : nullptr);
    auto scratch = list;
    const Word bits = fromList ? bitsIn(scratch) : call.get('f');
    const auto timing = windowNow() == Window::Closed ? Timing::None : fileHead()->timing;
    const bool wanted = timing != Timing::None && !(bits & CL_QUEUE_ON_DEVICE);
    const bool inSecret = wanted && !(bits & CL_QUEUE_PROFILING_ENABLE) && createProfiling(call, list);
    if (!inSecret)
        call.forward();
    if (!call.succeeded())
        return;

    const auto type = noteDevice(call.thread.output, call.get<cl_device_id>('o'));
    if (type & CL_DEVICE_TYPE_CPU)
        hashGenerously();
    auto& queue = addQueue(call.returned);
    queue.timed = inSecret || (wanted && bits & CL_QUEUE_PROFILING_ENABLE);
    queue.sampled = timing == Timing::Sampled || (timing == Timing::Automatic && !(type & CL_DEVICE_TYPE_CPU));
    queue.profilesInSecret = inSecret;
    queue.switchesProfiling = inSecret && queue.sampled && canSwitchProfiling(call.get<cl_device_id>('o')) &&
                              setProfiling(call.returned, false);
    call.thread.output.note(NoteKind::Queue, {call.returned, call.get('o'), bits, queue.switchesProfiling});
    queue.askedFor = list;
    queue.references = 1;
    queue.backlog.setOutOfOrder(bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    collectAtExit();
}

void queueInfo(Call& call)
{
    const auto* queue = queueFor(call.get('q'));
    const auto name = call.get<cl_uint>('i');
    const bool secret = queue && queue->profilesInSecret;
    std::size_t size = 0;
    // Only where the driver knows the query and the queue: otherwise its own error is the right answer.
    if (secret && name == CL_QUEUE_PROPERTIES_ARRAY &&
        REAL(clGetCommandQueueInfo)(call.get<cl_command_queue>('q'), name, 0, nullptr, &size) == CL_SUCCESS && size > 0)
        return answerWithList(call, queue->askedFor);
    withoutOurEvents(call);
    if (auto* bits = call.at<cl_command_queue_properties*>(3);
        secret && name == CL_QUEUE_PROPERTIES && call.succeeded() && bits)
        *bits &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
}

std::optional<cl_int> polledStatus(const Call& call)
{
    if (call.info.action != Action::EventInfo || call.get<cl_uint>('i') != CL_EVENT_COMMAND_EXECUTION_STATUS ||
        !call.succeeded() || !call.at<cl_int*>(3))
        return {};
    return *call.at<cl_int*>(3);
}

void eventInfo(Call& call)
{
    auto* event = call.get<cl_event>('o');
    auto* value = call.at<cl_int*>(3);
    const auto name = call.get<cl_uint>('i');
    auto* queue = value && name == CL_EVENT_REFERENCE_COUNT ? queueOf(event) : nullptr;
    if (queue)
        return queue->backlog.withHoldOn(event, [&](bool held) {
            call.forward();
            *value -= held && call.succeeded();
        });
    call.forward();
    // Polling is how some programs wait.
    if (const auto status = polledStatus(call); status && *status <= CL_COMPLETE)
        collectEverywhere();
}

void eventTimes(Call& call)
{
    const auto* queue = queueOf(call.get<cl_event>('o'));
    if (queue && queue->profilesInSecret)
        call.answer(CL_PROFILING_INFO_NOT_AVAILABLE);
    else
        call.forward();
}

bool concernsOurEvents(const Call& call)
{
    const auto name = call.get<cl_uint>('i');
    switch (call.info.action) {
    case Action::CountedQuery: return asksForReferences(call);
    case Action::QueueInfo:
        return asksForReferences(call) || name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY;
    case Action::ReleaseMemory: return ofProcess<Queues>().awaitsMemory;
    default: return false;
    }
}

void withoutOurEvents(Call& call)
{
    if (asksForReferences(call))
        collectEverywhere();
    call.forward();
}

void followOwners(Call& call)
{
    call.forward();
    if (auto* queue = &call.info == &infoOf(Function::clRetainCommandQueue) ? queueFor(call.get('q')) : nullptr)
        queue->references += call.succeeded();
    if (&call.info == &infoOf(Function::clSetMemObjectDestructorCallback))
        ofProcess<Queues>().awaitsMemory = true;
}

void releaseOwner(Call& call)
{
    collectEverywhere();
    if (auto* queue = queueFor(call.get('q')); queue && --queue->references == 0)
        queue->backlog.collectOnceDone();
    call.forward();
}

void releaseMemory(Call& call)
{
    if (auto& queues = ofProcess<Queues>(); queues.awaitsMemory)
        for (auto* queue = queues.first.load(); queue; queue = queue->next)
            queue->backlog.collectOnceDone();
    call.forward();
}

} // namespace clscope::recorder
