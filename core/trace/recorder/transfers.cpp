#include "trace/recorder/transfers.h"

#include "trace/recorder/hashes.h"
#include "trace/recorder/objects.h"
#include "trace/recorder/queues.h"

#include <map>
#include <optional>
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

void storeHashes(Word* hashes, Crossing crossing, std::uint32_t site, const HostData& data, Word buffer = 0)
{
    std::ranges::transform(hashesOf(crossing, site, data.rows, buffer), hashes,
                           [&](Word hash) { return hash ? hash ^ data.place << 1 : 0; });
}

void hashData(Call& call, Crossing crossing, const std::optional<HostData>& data)
{
    if (data)
        storeHashes(&call.word('H'), crossing, call.site, *data, call.get('s') | call.get('d'));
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
        hashData(call, Crossing::Upload, HostData{{call.get('h'), bytes}, hashOf(shape.data(), sizeof shape)});
}

/// A pitch of 0 leaves no gaps.
HostRows rowsAt(Word first, Word width, const std::size_t* region, Word rowPitch, Word slicePitch)
{
    rowPitch = rowPitch ? rowPitch : width;
    return {first, width, region[1], region[2], rowPitch, slicePitch ? slicePitch : rowPitch * region[1]};
}

std::optional<HostData> pixelsOf(const Call& call)
{
    const auto* origin = call.at<const std::size_t*>(3);
    const auto* region = call.get<const std::size_t*>('p');
    const Word bytes = call.word('p');
    // The layers of a 1D array lie a slice apart, though its region counts them as rows.
    if (!origin || !bytes || (call.at<std::size_t>(6) && region[2] == 1))
        return {};
    const auto rows =
        rowsAt(call.get('h'), bytes / region[1] / region[2], region, call.at<std::size_t>(5), call.at<std::size_t>(6));
    const bool isPacked = rows.slicePitch * rows.depth == bytes;
    const auto format = ask<Word>(REAL(clGetImageInfo), call.get<cl_mem>(call.get('s') ? 's' : 'd'), CL_IMAGE_FORMAT);
    return HostData{isPacked ? HostRows{rows.first, bytes} : rows,
                    hashOf(origin, 3 * sizeof *origin, hashOf(region, 3 * sizeof *region, format))};
}

std::optional<HostData> rectangleOf(const Call& call)
{
    const auto* inBuffer = call.at<const std::size_t*>(3);
    const auto* onHost = call.at<const std::size_t*>(4);
    const auto* region = call.get<const std::size_t*>('r');
    if (!inBuffer || !onHost)
        return {};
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
    return HostData{rows, hashOf(place.data(), sizeof place)};
}

/// Nothing where its extent is not known.
std::optional<HostData> dataOf(const Call& call)
{
    if (call.get('p'))
        return pixelsOf(call);
    return call.get('r') ? rectangleOf(call) : HostData{{call.get('h'), call.get('z')}};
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
        storeHashes(&call.word('H'), Crossing::Download, call.site, {{call.returned, call.get('z')}});
}

void hashOrAwaitDownload(Call& call, RecordHead& head)
{
    auto& awaited = call.thread.downloads;
    const auto data = dataOf(call);
    head.liesApart = data && data->rows.count() > 1;
    // Of two into the same memory, only the later will be there.
    std::erase_if(awaited, [&](const AwaitedDownload& one) {
        return !data || (one.data.rows.first < data->rows.end() && data->rows.first < one.data.rows.end());
    });
    if (call.get<cl_bool>('b'))
        hashData(call, Crossing::Download, data);
    else if (data && awaited.size() < mostAwaitedDownloads)
        awaited.push_back({&call.word('H'), call.thread.output.block(), call.site, call.get('q'),
                           call.get('e') ? *call.get<const Word*>('e') : 0, *data, lookCount});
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
            storeHashes(one.hashes, Crossing::Download, one.site, one.data);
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

void hashTransferred(Call& call, RecordHead& head)
{
    const bool blocks = call.get<cl_bool>('b');
    switch (call.info.action) {
    case Action::CreateBuffer:
        if (call.get('f') & CL_MEM_COPY_HOST_PTR)
            hashData(call, Crossing::Upload, dataOf(call));
        return;
    case Action::CreateImage:
        if (call.get('f') & CL_MEM_COPY_HOST_PTR)
            hashNewImage(call);
        return;
    case Action::Write:
        if (blocks || !mayBeHeldBack(call))
            hashData(call, Crossing::Upload, dataOf(call));
        break;
    case Action::Read: hashOrAwaitDownload(call, head); break;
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
