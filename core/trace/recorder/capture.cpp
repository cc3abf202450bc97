#include "trace/recorder/capture.h"

#include "trace/recorder/capture_choice.h"
#include "trace/recorder/commands.h"
#include "trace/recorder/hashes.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"

#include <mutex>

namespace clscope::recorder {
namespace {

/// Nothing is known of a kernel at its first launch, so that is captured in case it is the only one: up to this much.
constexpr Word mostOnSpeculation = largestCapture;
/// A kernel with less than this share of the heaviest one's time is not captured again.
constexpr double lightestShare = 0.05;

struct Captures {
    struct OfKernel {
        Tally tally;
        std::optional<CaptureFolder> held;
        bool isBusy = false;
    };

    std::mutex mutex;
    std::map<Word, OfKernel> kernels; ///< by name
    double heaviest = 0;
    Word heldBytes = 0;
    std::vector<CaptureHead*> unsettled;
    std::atomic<bool> mayWait{true};
};

/// Its number, if it is to be captured; or else 0.
Word countLaunch(Call& call)
{
    auto& order = *captureOrder();
    const Word number = ++std::atomic_ref(order.launches);
    if (order.wanted)
        return number == order.wanted ? number : 0;
    Word key = kernelIdentity(call.get('o'));
    double items = 1;
    const std::size_t dimensions = call.get('g') ? std::min(call.get<cl_uint>('D'), 3U) : 0;
    for (const auto side : std::span(call.get<const std::size_t*>('g'), dimensions))
        items *= static_cast<double>(std::max<std::size_t>(side, 1));
    for (const char sizes : {'g', 'l'})
        key = hashOf(call.get<const void*>(sizes), call.get(sizes) ? dimensions * sizeof(std::size_t) : 0, key);

    auto& captures = ofProcess<Captures>();
    const std::lock_guard lock(captures.mutex);
    auto& [tally, held, isBusy] = captures.kernels[kernelNameHash(call.get('o'))];
    auto& shape = tally.add(key, items);
    call.duration = &shape.duration;
    captures.heaviest = std::max(captures.heaviest, tally.time);
    if (held && held->head)
        held->head->weight = static_cast<Word>(tally.weightOf(*tally.held()));
    const bool matters = tally.launches == 1
                             ? captures.heldBytes < mostOnSpeculation
                             : std::max(tally.time, tally.weightOf(shape)) >= lightestShare * captures.heaviest;
    if (isBusy || !matters || !tally.wouldBeBetter(shape))
        return 0;
    isBusy = true;
    tally.hold(shape);
    return tally.launches;
}

/// The program may end as soon as its launch has. The wait is short, for the launch may hang on a user event.
void giveTheReadsAMoment()
{
    const auto isDone = [](CaptureHead* head) { return std::atomic_ref(head->outputsDone).load() != 0; };
    auto& captures = ofProcess<Captures>();
    const std::lock_guard lock(captures.mutex);
    for (int tries = 0; tries < 200 && !std::ranges::all_of(captures.unsettled, isDone); ++tries)
        ::usleep(10'000);
}

} // namespace

std::unique_ptr<Capture> Capture::before(Call& call)
{
    const bool hasValidList = (call.get('w') != 0) == (call.get<cl_uint>('n') != 0);
    const auto number = hasValidList && isOrdered(call.get('o')) ? countLaunch(call) : 0;
    if (!number)
        return nullptr;
    const Unnoticed unnoticed;
    const auto start = now();
    auto capture = std::make_unique<Capture>(call, number);
    if (!capture->m_folder.head)
        return nullptr;
    capture->settle(start);
    return capture;
}

Capture::Capture(Call& call, Word number)
    : m_call(call), m_chain(call.get<cl_command_queue>('q'), {call.get<const cl_event*>('w'), call.get<cl_uint>('n')})
{
    auto* head = m_folder.head;
    if (!head)
        return;
    head->number = number;
    if ((head->state = describeLaunch(call, m_folder, m_places)) == CaptureState::Enqueued)
        head->state = readAll(".in", head->inputsDone);
}

CaptureState Capture::readAll(const char* ending, std::uint32_t& done)
{
    for (const auto& place : m_places) {
        const auto& argument = m_folder.head->arguments[place.index];
        void* file = m_folder.map(std::to_string(place.index) + ending, argument.size);
        if (!file || !m_chain.read(place, argument, file))
            return file ? CaptureState::CannotRead : CaptureState::CannotWrite;
    }
    return m_chain.raise(done) ? CaptureState::Enqueued : CaptureState::CannotRead;
}

/// False if reads may still be under way.
bool Capture::settle(std::uint64_t since)
{
    auto& mayWait = ofProcess<Captures>().mayWait;
    const bool waits = m_folder.head->state == CaptureState::Enqueued && mayWait && !hasOpenUserEvents();
    const bool isDone = waits && (mayWait = m_chain.awaitLast());
    m_call.thread.callEnd = now();
    m_call.thread.output.note(NoteKind::Pause, {m_call.thread.callEnd - since});
    return isDone;
}

/// It waits for our reads, which wait for what it would have.
void Capture::launch()
{
    auto& call = m_call;
    if (m_folder.head->state != CaptureState::Enqueued)
        return enqueue(call);
    const auto original = call.arguments;
    cl_event own = nullptr;
    if (!call.get('e'))
        call.set('e', &own);
    call.arguments[static_cast<std::size_t>(call.info.argumentOf('n'))] = m_chain.last().size();
    call.set('w', m_chain.last().data());
    enqueue(call);
    if (call.succeeded())
        m_chain.follow({call.get<const cl_event*>('e'), 1});
    if (own)
        REAL(clReleaseEvent)(own);
    call.arguments = original;
    if (own && call.record) // the program never had it, and so does not owe its release
        reinterpret_cast<CommandPart*>(call.payload() + call.info.commandPart)->event = 0;
}

void Capture::after()
{
    const Unnoticed unnoticed;
    const auto start = now();
    auto& head = *m_folder.head;
    if (head.state == CaptureState::Enqueued) {
        head.state = m_call.succeeded() ? readAll(".out", head.outputsDone) : CaptureState::LaunchFailed;
        // Out of order, later commands could overtake our reads. But one of them may be what a user event waits for.
        if (!hasOpenUserEvents())
            m_chain.add(REAL(clEnqueueBarrierWithWaitList));
        REAL(clFlush)(m_call.get<cl_command_queue>('q'));
    }
    const bool isDone = settle(start);
    if (auto* queue = queueFor(m_call.get('q')))
        queue->backlog.collect();

    auto& captures = ofProcess<Captures>();
    const std::lock_guard lock(captures.mutex);
    auto& [tally, held, isBusy] = captures.kernels[kernelNameHash(m_call.get('o'))];
    if (!isDone && head.state == CaptureState::Enqueued) {
        captures.unsettled.push_back(&head);
        std::atexit(giveTheReadsAMoment);
    }
    // What was held stays while the new one may never run, and while the device may still write to it.
    if (held && isDone && held->head->outputsDone && std::ranges::count(captures.unsettled, held->head) == 0) {
        captures.heldBytes -= held->head->bytes;
        held->remove();
    }
    head.weight = tally.held() ? static_cast<Word>(tally.weightOf(*tally.held())) : 0;
    captures.heldBytes += head.state == CaptureState::Enqueued ? head.bytes : 0;
    held = m_folder;
    isBusy = false;
}

} // namespace clscope::recorder
