#include "trace/recorder/commands.h"

#include "trace/recorder/hashes.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"

namespace clscope::recorder {
namespace {

/// On NVIDIA, timing a command and collecting its times take 15 µs. Once in this long, that is 0.5%.
constexpr std::uint64_t timedOnceIn = 3'000'000;
constexpr std::uint64_t sparsest = 1024;
constexpr std::size_t placesTried = 4;

struct Likenesses {
    std::array<Likeness, 1021> table;
};

/// The reader estimates an untimed command from others of its site, and its kernel and global size or its bytes.
Likeness* likenessOf(const Call& call)
{
    Word key = reinterpret_cast<Word>(&call.info) + call.get('z');
    if (call.info.action == Action::Launch) {
        key = recentIdentity(call.get('o'));
        if (const auto dimensions = call.get<cl_uint>('D'); call.get('g') && dimensions <= 3)
            key = hashOf(call.get<const void*>('g'), dimensions * sizeof(std::size_t), key);
    } else if (const auto* region = call.get<const std::size_t*>(call.get('r') ? 'r' : 'p')) {
        key = hashOf(region, 3 * sizeof *region, key);
    } else if (call.info.argumentOf('z') < 0 && call.info.action != Action::Marker) {
        return nullptr;
    }
    key += call.site * Word{0x9e3779b9} + (call.get<cl_bool>('b') ? 1 : 0);
    auto& table = ofProcess<Likenesses>().table;
    for (std::size_t i = 0; i < placesTried; ++i)
        if (auto& likeness = table[(key + i) % table.size()]; likeness.key == key || likeness.key == 0) {
            likeness.key.store(key, std::memory_order_relaxed);
            return &likeness;
        }
    auto& likeness = table[key % table.size()];
    likeness.key = key;
    likeness.seen = 0;
    likeness.lastDuration = 0;
    return &likeness;
}

/// At random, so that no rhythm of the program's can bias the sample.
bool isLeftOut(Likeness* likeness, std::uint64_t& random)
{
    if (!likeness)
        return false;
    const std::uint64_t seen = likeness->seen.load(std::memory_order_relaxed) + 1; // a lost count does no harm
    likeness->seen.store(seen, std::memory_order_relaxed);
    if (seen <= timedBeforeSampling)
        return false;
    random = random * 6364136223846793005 + 1442695040888963407;
    // The sample thins out as their number grows, so that a short run has one from all of its length too.
    const auto oneIn = std::min({timedOnceIn / (likeness->lastDuration + 1), seen / 2, sparsest});
    return oneIn > 1 && (random >> 40) % oneIn != 0;
}

} // namespace

void enqueue(Call& call)
{
    if (!call.record) {
        call.forward();
        // It may be the first to wait for commands of a window that has just closed.
        if (auto* queue = call.succeeded() && call.get<cl_bool>('b') ? queueFor(call.get('q')) : nullptr)
            queue->backlog.collect();
        return;
    }
    auto* queue = queueFor(call.get('q'));
    auto* programsEvent = call.get<cl_event*>('e');
    const bool replays = call.info.action == Action::Replay;
    // clEnqueueMarker fails without an event, and must go on doing so.
    bool timed = replays ? fileHead()->timing != Timing::None
                         : queue && queue->timed && !queue->backlog.isFull() &&
                               (programsEvent || call.info.action != Action::Marker);
    auto* likeness = timed && queue && queue->sampled ? likenessOf(call) : nullptr;
    timed =
        timed && ((programsEvent && !(queue && queue->switchesProfiling)) || !isLeftOut(likeness, call.thread.random));

    auto block = timed ? call.thread.output.block() : nullptr;

    if (timed && likeness && likeness->lastDuration == 0 && likeness->seen == timedBeforeSampling)
        queue->backlog.collect(); // its length sets how often it is timed from here on

    cl_event event = nullptr;
    if (timed && !programsEvent)
        call.set('e', &event);
    if (timed && queue)
        queue->profile(true);
    call.forward();
    if (timed && queue)
        queue->profile(false);
    if (!call.succeeded())
        return;

    auto* part = reinterpret_cast<CommandPart*>(call.payload() + call.info.commandPart);
    if (programsEvent) {
        part->event = reinterpret_cast<Word>(event = *programsEvent);
        timed = timed && REAL(clRetainEvent)(event) == CL_SUCCESS;
    }
    if (timed && event && replays) // a command buffer may leave its queue unnamed
        queue = queueOf(event);
    if (timed && event && queue)
        queue->backlog.add({event, part, std::move(block), call.start, likeness, call.duration});
    else if (timed && event)
        REAL(clReleaseEvent)(event);
    if (queue && call.get<cl_bool>('b'))
        queue->backlog.collect();
}

void waitAndCollect(Call& call)
{
    call.forward();
    if (auto* queue = queueFor(call.get('q')); queue && call.succeeded())
        queue->backlog.collect(call.start);
    else
        collectEverywhere();
}

} // namespace clscope::recorder
