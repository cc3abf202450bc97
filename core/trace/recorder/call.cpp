#include "trace/recorder/call.h"

#include "trace/recorder/capture.h"
#include "trace/recorder/commands.h"
#include "trace/recorder/early_calls.h"
#include "trace/recorder/extensions.h"
#include "trace/recorder/host_work.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"
#include "trace/recorder/transfers.h"

namespace clscope::recorder {
namespace {

constexpr cl_int noPlatform = -1001;

RecordHead headFor(const Call& call, Function function, std::uint32_t site)
{
    const auto& info = call.info;
    const Word waits = std::min(call.get<cl_uint>('n'), mostWaits);
    const Word dimensions = info.action == Action::Launch ? std::clamp(call.get<cl_uint>('D'), 1U, 3U) : 0;
    return {.kind = static_cast<Word>(function),
            .words = callHeadWords + info.commandPart + (info.enqueues() ? commandWords : 0) + dimensions + waits,
            .dimensions = dimensions,
            .blocking = call.get<cl_bool>('b') != CL_FALSE,
            .waits = waits,
            .site = site};
}

/// The record is there before the driver is called, so that a crash or a hang leaves the call that it happened in.
void begin(Call& call, RecordHead head)
{
    call.record = call.thread.output.room(head.words);
    if (!call.record) {
        ++std::atomic_ref(fileHead()->dropped);
        return;
    }
    call.keepArguments(call.payload());
    call.record[1] = call.start = call.thread.clock.read();
    publish(call.record[0], head);
}

void dispatch(Call& call)
{
    if (call.info.enqueues())
        return enqueue(call);
    switch (call.info.action) {
    case Action::CreateQueue:
    case Action::CreateQueueFromList: return createQueue(call);
    case Action::QueueInfo: return queueInfo(call);
    case Action::EventInfo: return eventInfo(call);
    case Action::EventTimes: return eventTimes(call);
    case Action::FindExtension: return findExtension(call);
    case Action::CountedQuery: return withoutOurEvents(call);
    case Action::ReleaseOwner: return releaseOwner(call);
    case Action::ReleaseMemory: return releaseMemory(call);
    case Action::Other: return followOwners(call);
    case Action::Finish:
    case Action::WaitForEvents: return waitAndCollect(call);
    default: return call.forward();
    }
}

/// Pointers among the arguments are followed only now, once the driver has accepted them.
void finish(Call& call, RecordHead head, bool isEarly)
{
    if (call.info.wordOf('R') >= 0)
        call.word('R') = call.returned;
    if (call.succeeded()) {
        std::copy_n(call.get<const Word*>('w'), call.get('w') ? head.waits : 0, call.record + head.words - head.waits);
        completeRecord(call, head);
        if (!isEarly) // what happens to the data next is not seen
            hashTransferred(call, head);
    }
    publish(call.record[2], outcomeOf(call.end - call.start, call.status));
    noteObjects(call);
    if (captureOrder() && call.succeeded())
        followForCapture(call);
    rememberWait(call);
    call.thread.callEnd = call.end;
    call.thread.output.makeRoom();
    head.site |= Word{ownTimeCodeOf(call.thread.clock.read() - call.end)} << siteBits;
    publish(call.record[0], head);
}

} // namespace

void Call::forward()
{
    if (!real)
        return answer(info.action == Action::Platforms ? noPlatform : CL_INVALID_OPERATION);
    auto* programsStatus = get<cl_int*>('x');
    status = CL_SUCCESS;
    if (info.returns == Returns::Handle && !programsStatus)
        set('x', &status);
    returned = invoke(real, arguments, info.arity);
    end = thread.clock.read();
    if (info.returns == Returns::Status)
        status = static_cast<cl_int>(returned);
    else if (programsStatus)
        status = *programsStatus;
    else if (info.action == Action::AllocateSvm && !returned)
        status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void Call::answer(cl_int code)
{
    end = thread.clock.read();
    status = code;
    returned = info.returns == Returns::Status ? static_cast<Word>(code) : 0;
    if (auto* programsStatus = get<cl_int*>('x'))
        *programsStatus = code;
}

[[gnu::noinline]] Word intercept(Function function, void* real, Arguments& arguments, Caller caller)
{
    auto& thread = thisThread();
    openLoader(caller.address);
    Call call{infoOf(function), real ? real : realFunction(function), arguments, thread};
    const auto window = windowNow();
    const bool isEarly = window == Window::Waiting;
    if (fileHead() && window != Window::Open && !(isEarly && isRecordedEarly(call.info))) [[unlikely]] {
        dispatch(call); // our events and profiling must stay hidden
        if (isEarly)
            followEarly(call);
        if (isEarly && captureOrder() && call.succeeded())
            followForCapture(call);
        return call.returned;
    }
    const auto site = fileHead() ? thread.sites.numberOf(caller, thread.depth > 0, thread.output) : 0;
    if (site == 0) {
        call.forward();
        return call.returned;
    }

    if (!isEarly && fileHead()->opened)
        recordEarlyArguments(thread);
    if (call.info.action >= Action::Build && call.info.action <= Action::Link)
        noteOptions(call);
    noteHostWork(thread, call.info.enqueues());
    call.site = site;
    thread.takesShortPaths = !isEarly && !captureOrder();
    if (call.info.action == Action::Unmap && !isEarly)
        hashUnmapped(call);
    const auto capture = call.info.action == Action::Launch && captureOrder() ? Capture::before(call) : nullptr;
    const auto head = headFor(call, function, site);
    if (call.get('c'))
        wrapCallback(call);
    begin(call, head);
    thread.output.keepBlocks();
    ++thread.depth;
    capture ? capture->launch() : dispatch(call);
    if (call.record)
        finish(call, head, isEarly);
    if (isEarly)
        followEarly(call);
    if (capture)
        capture->after();
    if (--thread.depth == 0)
        thread.output.stopKeepingBlocks();
    return call.returned;
}

} // namespace clscope::recorder
