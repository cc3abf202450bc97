// Most calls set an argument, ask a question or count a reference, and take the driver less time than our general path
// takes to find that nothing else has to be done. So each such function has a short path of its own.
#include "trace/recorder/host_work.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"
#include "trace/recorder/wrappers.h"

#include <utility>

namespace clscope::recorder {
namespace {

/// A call that took longer does not stand for others.
constexpr Word longestRepeated = 1000;
/// Reading the clock costs as much as all the rest. A call that came this soon after the last is taken to do so again.
constexpr Word longestLead = 1000;

/// It cannot wait for a command, or run a callback.
constexpr bool isRepeatable(Action action)
{
    using enum Action;
    return action == SetArgument || action == Query || action == CountedQuery || action == QueueInfo ||
           action == RetainMemory || action == RetainEvent;
}

constexpr bool hasShortPath(const FunctionInfo& info)
{
    using enum Action;
    return info.returns == Returns::Status &&
           (isRepeatable(info.action) ||
            std::ranges::count(std::array{ReleaseMemory, ReleaseKernel, ReleaseEvent}, info.action));
}

/// The words of its record after the head. What a kernel's argument holds is known only once the driver has accepted
/// it.
struct Payload {
    std::array<Word, 3> words{};

    explicit Payload(const Call& call)
    {
        call.keepArguments(words.data());
        if (const int word = call.info.wordOf('v'); word >= 0)
            words[static_cast<std::size_t>(word)] = 0;
    }
};

RecordHead headOf(const Call& call)
{
    return {.kind = static_cast<Word>(&call.info - functions),
            .words = callHeadWords + call.info.commandPart,
            .site = call.site};
}

Original& originalFor(const Call& call, const Payload& payload)
{
    constexpr Word spreading = 0x9e3779b97f4a7c15;
    Word key = (call.site + (static_cast<Word>(&call.info - functions) << siteBits)) * spreading;
    for (std::size_t i = 0; i < call.info.commandPart; ++i)
        key += std::rotl(payload.words[i], static_cast<int>(20 * i + 3));
    return call.thread.originals[key * spreading >> (64 - originalsBits)];
}

/// Null unless the record is in the thread's block still, and is of the same function and site.
const Word* recordOf(const Original& original, const Call& call)
{
    const Word* record = call.thread.output.recordAt(original.position);
    return record && record[0] == std::bit_cast<Word>(headOf(call)) ? record : nullptr;
}

bool holds(const Word* record, const Call& call, const Payload& payload)
{
    bool same = true;
    for (std::size_t i = 0; i < call.info.commandPart; ++i)
        same &= record[callHeadWords + i] == payload.words[i];
    return same;
}

/// A call's start is 0 while the clock has not been read.
Word laterThan(const Word* record, const Call& call)
{
    return call.start ? call.start - record[1] + 1 : 0;
}

bool isTooOld(const Word* record, const Call& call)
{
    return laterThan(record, call) >> repeatTimeBits;
}

Repeat repeatOf(const Word* record, const Word* place, const Call& call)
{
    return {.wordsBack = static_cast<Word>(place - record), .later = laterThan(record, call)};
}

void forward(Call& call, Payload& payload)
{
    call.returned = invoke(call.real, call.arguments, call.info.arity);
    call.status = static_cast<cl_int>(call.returned);
    if (call.info.action == Action::SetArgument && call.succeeded())
        keepArgument(call, payload.words.data());
}

Word* beginWhole(const Call& call, const Payload& payload)
{
    Word* record = call.thread.output.room(callHeadWords + call.info.commandPart);
    if (record) {
        std::copy_n(payload.words.begin(), call.info.commandPart, record + callHeadWords);
        record[1] = call.start;
        publish(record[0], headOf(call));
    }
    return record;
}

void endWhole(Word* record, Call& call, const Payload& payload, bool followsClosely)
{
    call.end = call.thread.clock.read();
    if (!record)
        return;
    std::copy_n(payload.words.begin(), call.info.commandPart, record + callHeadWords);
    publish(record[2], outcomeOf(call.end - call.start, call.status));
    if (!isRepeatable(call.info.action) || !call.succeeded() || call.end - call.start > longestRepeated ||
        !call.thread.output.isLatest(record + headOf(call).words - 1))
        return;
    for (const auto& key : {Payload(call), payload}) {
        auto& original = originalFor(call, key);
        original.position = call.thread.output.positionOf(record);
        original.followsClosely = followsClosely;
    }
}

void makeWhole(Call& call, Payload& payload)
{
    call.start = call.thread.clock.read();
    const bool followsClosely = call.start - call.thread.callEnd <= longestLead;
    Word* record = beginWhole(call, payload);
    forward(call, payload);
    endWhole(record, call, payload, followsClosely);
}

/// False if the call has yet to be made.
bool makeAsRepeat(Call& call, Payload& payload)
{
    auto& thread = call.thread;
    auto& original = originalFor(call, payload);
    const Word* record = recordOf(original, call);
    // The first calls are the slowest, so it is measured again, ever more seldom.
    if (const Word uses = ++original.uses; !record || (uses & (uses - 1)) == 0 || uses % 256 == 0)
        return false;
    // Among threads, the order of calls matters, and another may keep this one out of the driver.
    const bool isAmongOthers = hasThreads() || thread.depth > 1;
    call.start = isAmongOthers || !original.followsClosely ? thread.clock.read() : 0;
    if (isTooOld(record, call))
        return false;
    Word* place = thread.output.room(1);
    auto repeat = repeatOf(record, place, call);
    publish(*place, repeat);
    forward(call, payload);
    call.end = isAmongOthers ? thread.clock.read() : call.start;
    if (!holds(record, call, payload)) {
        record = recordOf(originalFor(call, payload), call);
        repeat = record && holds(record, call, payload) && !isTooOld(record, call) ? repeatOf(record, place, call)
                                                                                   : Repeat{};
    }
    if (repeat.wordsBack && call.succeeded() && call.end - call.start <= longestRepeated &&
        thread.output.isLatest(place)) {
        repeat.hasReturned = true;
        publish(*place, repeat);
        return true;
    }
    publish(*place, Repeat{});
    call.start = call.start ? std::max(call.start, thread.callEnd) : thread.clock.read();
    endWhole(beginWhole(call, payload), call, payload, original.followsClosely);
    return true;
}

template <Function Called>
[[gnu::flatten]] Word interceptQuickly(Function, void* real, Arguments& arguments, Caller caller)
{
    static_assert(infoOf(Called).commandPart <= sizeof(Payload) / sizeof(Word));
    auto& thread = thisThread();
    Call call{infoOf(Called), real ? real : realFunction(Called), arguments, thread};
    if (!thread.takesShortPaths || !call.real || windowNow() != Window::Open || thread.output.isNearlyFull() ||
        concernsOurEvents(call)) [[unlikely]]
        return intercept(Called, real, arguments, caller);
    if (hasThreads() && mayHaveSlept(thread, thread.clock.read())) [[unlikely]]
        return intercept(Called, real, arguments, caller);
    if (!thread.sites.isExpected(caller, call.site)) [[unlikely]]
        call.site = thread.sites.numberOf(caller, thread.depth > 0, thread.output);
    Payload payload(call);
    if (call.site == 0)
        return forward(call, payload), call.returned;

    thread.output.keepBlocks();
    ++thread.depth;
    if (!isRepeatable(call.info.action) || thread.output.isNearlyFull() || !makeAsRepeat(call, payload))
        makeWhole(call, payload);
    noteSleepWithin(thread, call.start, call.end);
    thread.callEnd = std::max(thread.callEnd, call.end);
    thread.pollingSince = 0;
    if (--thread.depth == 0)
        thread.output.stopKeepingBlocks();
    return call.returned;
}

template <Function Called>
constexpr Interceptor interceptorFor()
{
    if constexpr (hasShortPath(infoOf(Called)))
        return interceptQuickly<Called>;
    else
        return intercept;
}

} // namespace

constinit const std::array<Interceptor, functionCount> interceptors{
#define EXPORTED(name, ...) interceptorFor<Function::name>(),
#define EXTENSION(name, ...) interceptorFor<Function::name>(),
#include "trace/format/functions.def"
};

} // namespace clscope::recorder
