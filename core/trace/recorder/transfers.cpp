#include "trace/recorder/transfers.h"

#include "trace/recorder/hashes.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"

#include <map>
#include <span>

namespace clscope::recorder {
namespace {

constexpr std::size_t mostAwaitedDownloads = 16;

/// Rises with every call by which the program can learn that a command is done.
std::atomic<Word> lookCount{0};
std::atomic<bool> hasCallbacks{false};
std::atomic<bool> hasUserEvents{false};

struct WriteMappings {
    struct Mapping {
        Word buffer;
        Word size;
    };
    std::mutex mutex;
    std::map<Word, Mapping> byAddress;
};

/// Behind an event of the program's own, its data may not be there yet. The reader knows what commands may yet bring.
bool mayBeHeldBack(const Call& call)
{
    return call.get<cl_uint>('n') > 0 && hasUserEvents;
}

void storeHashes(Word* place, Crossing crossing, std::uint32_t site, Word host, Word size, Word buffer = 0)
{
    std::ranges::copy(hashesOf(crossing, site, {host, size}, buffer), place);
}

/// The record does not say where the rows go, or in what shape, so `place` goes into the hashes.
void hashRowsAt(Call& call, Crossing crossing, const HostRows& rows, Word place)
{
    std::ranges::transform(hashesOf(crossing, call.site, rows, call.get('d')), &call.word('H'),
                           [&](Word hash) { return hash ? hash ^ place << 1 : 0; });
}

/// Only of pixels that lie in one piece.
void hashNewImage(Call& call)
{
    constexpr std::array<cl_image_info, 6> queries{CL_IMAGE_WIDTH, CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_HEIGHT,
                                                   CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE,   CL_IMAGE_FORMAT};
    std::array<Word, queries.size()> shape{};
    std::ranges::transform(queries, shape.begin(), [&](cl_image_info query) {
        return ask<Word>(REAL(clGetImageInfo), reinterpret_cast<cl_mem>(call.returned), query);
    });
    const auto [width, element, height, depth, layers, format] = shape;
    const Word bytes = width * element * std::max<Word>(1, height) * std::max<Word>({1, depth, layers});
    if (const auto layout = layoutOfImage(call);
        bytes == call.word('Z') && layout.image_slice_pitch == 0 &&
        (layout.image_row_pitch == 0 || layout.image_row_pitch == width * element))
        hashRowsAt(call, Crossing::Upload, {call.get('h'), bytes}, hashOf(shape.data(), sizeof shape));
}

/// A pitch of 0 leaves no gaps.
HostRows rowsAt(Word first, Word width, const std::size_t* region, Word rowPitch, Word slicePitch)
{
    rowPitch = rowPitch ? rowPitch : width;
    return {first, width, region[1], region[2], rowPitch, slicePitch ? slicePitch : rowPitch * region[1]};
}

void hashPixels(Call& call, Crossing crossing)
{
    const auto* origin = call.at<const std::size_t*>(3);
    const auto* region = call.get<const std::size_t*>('p');
    const Word bytes = call.word('p');
    // The layers of a 1D array lie a slice apart, though its region counts them as rows.
    if (!origin || !bytes || (call.at<std::size_t>(6) && region[2] == 1))
        return;
    const auto rows =
        rowsAt(call.get('h'), bytes / region[1] / region[2], region, call.at<std::size_t>(5), call.at<std::size_t>(6));
    const bool isPacked = rows.slicePitch * rows.depth == bytes;
    if (!isPacked && crossing == Crossing::Download) // the reader takes a hashed image to fill just its size
        return;
    const auto format = ask<Word>(REAL(clGetImageInfo), call.get<cl_mem>(call.get('s') ? 's' : 'd'), CL_IMAGE_FORMAT);
    hashRowsAt(call, crossing, isPacked ? HostRows{rows.first, bytes} : rows,
               hashOf(origin, 3 * sizeof *origin, hashOf(region, 3 * sizeof *region, format)));
}

void hashRectangle(Call& call, Crossing crossing)
{
    const auto* inBuffer = call.at<const std::size_t*>(3);
    const auto* onHost = call.at<const std::size_t*>(4);
    const auto* region = call.get<const std::size_t*>('r');
    if (!inBuffer || !onHost)
        return;
    auto rows = rowsAt(call.get('h'), region[0], region, call.at<std::size_t>(8), call.at<std::size_t>(9));
    rows.first += onHost[0] + onHost[1] * rows.rowPitch + onHost[2] * rows.slicePitch;
    const std::array<Word, 8> place{inBuffer[0],
                                    inBuffer[1],
                                    inBuffer[2],
                                    region[0],
                                    region[1],
                                    region[2],
                                    call.at<std::size_t>(6),
                                    call.at<std::size_t>(7)};
    hashRowsAt(call, crossing, rows, hashOf(place.data(), sizeof place));
}

void hashData(Call& call, Crossing crossing)
{
    if (call.get('p'))
        hashPixels(call, crossing);
    else if (call.get('r'))
        hashRectangle(call, crossing);
    else
        storeHashes(&call.word('H'), crossing, call.site, call.get('h'), call.get('z'), call.get('s') | call.get('d'));
}

void hashMapped(Call& call)
{
    if (!call.get('s') || !call.get('z'))
        return;
    const auto flags = call.get<cl_map_flags>('f');
    if (flags != CL_MAP_READ) {
        auto& mappings = ofProcess<WriteMappings>();
        const std::lock_guard lock(mappings.mutex);
        mappings.byAddress[call.returned] = {call.get('s'), call.get('z')};
    }
    if (flags & CL_MAP_READ && call.get<cl_bool>('b'))
        storeHashes(&call.word('H'), Crossing::Download, call.site, call.returned, call.get('z'));
}

void awaitDownload(Call& call)
{
    auto& awaited = call.thread.downloads;
    const Word host = call.get('h');
    const Word size = call.get('z');
    // Of two into the same memory, only the later will be there. A rectangle's extent is not known.
    std::erase_if(awaited, [&](const AwaitedDownload& one) {
        return !size || (one.host < host + size && host < one.host + one.size);
    });
    if (size && !call.get<cl_bool>('b') && awaited.size() < mostAwaitedDownloads)
        awaited.push_back({&call.word('H'), call.thread.output.block(), call.site, call.get('q'),
                           call.get('e') ? *call.get<const Word*>('e') : 0, host, size, lookCount});
}

/// A download that did not block is hashed at the wait that delivers it, if that is the program's first look at it.
void hashDelivered(Call& call, Word looksBefore)
{
    const auto* queue = queueFor(call.get('q'));
    const bool drains =
        call.info.action == Action::Finish || (call.get<cl_bool>('b') && queue && !queue->backlog.isOutOfOrder());
    const std::span events(call.get<const Word*>('w'),
                           call.info.action == Action::WaitForEvents ? call.get<cl_uint>('n') : 0);
    for (const auto& one : call.thread.downloads)
        if (one.looksBefore == looksBefore && !hasCallbacks &&
            (drains ? one.queue == call.get('q') : std::ranges::find(events, one.event) != events.end()))
            storeHashes(one.hashes, Crossing::Download, one.site, one.host, one.size);
    call.thread.downloads.clear();
}

} // namespace

void hashUnmapped(Call& call)
{
    auto& mappings = ofProcess<WriteMappings>();
    std::unique_lock lock(mappings.mutex);
    const auto mapping = mappings.byAddress.extract(call.get('h'));
    lock.unlock();
    if (!mapping || mapping.mapped().buffer != call.get('d') || mayBeHeldBack(call))
        return;
    const auto start = call.thread.clock.read();
    call.hashesBefore = hashesOf(Crossing::Upload, call.site, {mapping.key(), mapping.mapped().size}, call.get('d'));
    call.thread.output.note(NoteKind::OwnTime, {call.thread.clock.read() - start});
}

void hashTransferred(Call& call)
{
    const bool blocks = call.get<cl_bool>('b');
    switch (call.info.action) {
    case Action::CreateBuffer:
        if (call.get('f') & CL_MEM_COPY_HOST_PTR)
            hashData(call, Crossing::Upload);
        return;
    case Action::CreateImage:
        if (call.get('f') & CL_MEM_COPY_HOST_PTR)
            hashNewImage(call);
        return;
    case Action::Write:
        if (blocks || !mayBeHeldBack(call))
            hashData(call, Crossing::Upload);
        break;
    case Action::Read:
        awaitDownload(call);
        if (blocks)
            hashData(call, Crossing::Download);
        break;
    case Action::Map: hashMapped(call); break;
    case Action::Unmap: std::ranges::copy(call.hashesBefore, &call.word('H')); return;
    case Action::CreateEvent: hasUserEvents = true; return;
    case Action::EventCallback: hasCallbacks = true; return;
    case Action::Finish:
    case Action::WaitForEvents:
    case Action::EventInfo:
    case Action::EventTimes: return hashDelivered(call, lookCount++);
    default: break;
    }
    if (blocks)
        hashDelivered(call, lookCount++);
}

} // namespace clscope::recorder
