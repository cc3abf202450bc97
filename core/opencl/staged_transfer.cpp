#include "staged_transfer.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <string>

#ifdef __SSE2__
#include <cstdint>
#include <emmintrin.h>
#endif

namespace clscope {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::size_t ahead = 3; ///< chunks that the device always has before it
constexpr std::size_t fewestSlots = 2 * ahead;
constexpr std::size_t largestChunk = 8 * mebibyte;
constexpr std::size_t smallestPiece = 32 * kibibyte;
constexpr std::size_t largestPiece = 64 * kibibyte;
constexpr std::size_t largestTuning = 256 * mebibyte;
constexpr unsigned threadLimit = 16;
constexpr unsigned wokenByEach = 4;
constexpr std::chrono::microseconds awakeFor(500);

using Event = std::unique_ptr<_cl_event, decltype([](cl_event event) { clReleaseEvent(event); })>;

void check(cl_int status, const char* call)
{
    if (status != CL_SUCCESS)
        throw StagedTransfer::Error(call, status);
}

void wait(const Event& event)
{
    cl_event handle = event.get();
    check(clWaitForEvents(1, &handle), "clWaitForEvents");
}

enum class Then { Flush, FlushWithEvent, Finish };

/// An event costs time, so there is one only if it will be waited for.
Event enqueue(cl_command_queue queue, bool upload, cl_mem buffer, std::size_t offset, std::size_t size, void* host,
              Then then)
{
    cl_event handle = nullptr;
    auto* wanted = then == Then::FlushWithEvent ? &handle : nullptr;
    if (upload)
        check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, host, 0, nullptr, wanted),
              "clEnqueueWriteBuffer");
    else
        check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, size, host, 0, nullptr, wanted),
              "clEnqueueReadBuffer");
    Event event(handle);
    // Never both: on rusticl 22, clFinish does not wait if everything was flushed before it.
    if (then == Then::Finish)
        check(clFinish(queue), "clFinish");
    else
        check(clFlush(queue), "clFlush");
    return event;
}

/// Streaming stores do not read the destination first, which saves a third of the memory traffic.
void copyStreaming(std::byte* to, const std::byte* from, std::size_t size)
{
    std::size_t done = 0;
#ifdef __SSE2__
    done = std::min(size, -reinterpret_cast<std::uintptr_t>(to) % 64);
    std::memcpy(to, from, done);
    for (; done + 64 <= size; done += 64) {
        const auto* in = reinterpret_cast<const __m128i*>(from + done);
        auto* out = reinterpret_cast<__m128i*>(to + done);
        _mm_prefetch(reinterpret_cast<const char*>(from + std::min(done + 2048, size)), _MM_HINT_T1);
        const __m128i line[]{_mm_loadu_si128(in), _mm_loadu_si128(in + 1), _mm_loadu_si128(in + 2),
                             _mm_loadu_si128(in + 3)};
        _mm_stream_si128(out, line[0]);
        _mm_stream_si128(out + 1, line[1]);
        _mm_stream_si128(out + 2, line[2]);
        _mm_stream_si128(out + 3, line[3]);
    }
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, size - done);
}

/// A device reads at its full speed from the shared cache, and at half from a core's own. Processors that cannot move a
/// line there ignore the instruction.
#ifdef __SSE2__
[[gnu::target("cldemote,prfchw")]]
#endif
void copyToSharedCache(std::byte* to, const std::byte* from, std::size_t size)
{
    std::size_t done = 0;
#ifdef __SSE2__
    for (; done + 64 <= size; done += 64) {
        const auto next = std::min(done + 1024, size - 1);
        __builtin_prefetch(to + next, 1);
        __builtin_prefetch(from + next);
        std::memcpy(to + done, from + done, 64);
        __builtin_ia32_cldemote(to + done);
    }
#endif
    std::memcpy(to + done, from + done, size - done);
}

/// Where each chunk starts, and where the last ends. The device is idle while an upload's first chunk is copied, and a
/// download's last, so those may be small.
std::vector<std::size_t> chunkBounds(bool upload, std::size_t size, const StagedTransfer::Settings& settings)
{
    std::vector<std::size_t> bounds{0};
    auto chunk = settings.firstChunk ? std::clamp(settings.firstChunk, smallestPiece, settings.chunk) : settings.chunk;
    while (bounds.back() < size) {
        // Each command costs the device microseconds, so a small rest joins the chunk before it.
        const bool isLast = size - bounds.back() <= std::min(settings.chunk, chunk + chunk / 2);
        bounds.push_back(isLast ? size : bounds.back() + chunk);
        // The threads copy an upload only half as fast again as the device takes it.
        const auto growth = upload ? std::max(smallestPiece, chunk / 2 / smallestPiece * smallestPiece) : chunk;
        chunk = std::min(chunk + growth, settings.chunk);
    }
    if (!upload && settings.firstChunk) {
        std::ranges::reverse(bounds);
        for (auto& bound : bounds)
            bound = size - bound;
    }
    return bounds;
}

/// Until `value` is past `least`, or a few microseconds. Yielding is a system call, and slow to come back from.
void linger(const std::atomic<std::size_t>& value, std::size_t least)
{
#ifdef __SSE2__
    for (int turn = 0; turn < 200 && value.load() <= least; ++turn)
        _mm_pause();
#endif
    if (value.load() <= least)
        std::this_thread::yield();
}

} // namespace

/// One transfer. The device moves chunks; threads copy the smaller pieces that make them up.
struct StagedTransfer::Job {
    bool upload;
    std::byte* host;
    std::byte* ring;
    std::size_t size;
    Settings settings;
    std::size_t slots;
    std::size_t firstSlot;
    std::vector<std::size_t> bounds = chunkBounds(upload, size, settings);
    std::vector<std::atomic<std::size_t>> copied = decltype(copied)(chunks());
    alignas(64) std::atomic<std::size_t> claimed{0}; ///< bytes that some thread has taken on
    alignas(64) std::atomic<std::size_t> open{0};    ///< chunks whose slots the device is not using
    alignas(64) std::atomic<unsigned> helpers{0};

    std::size_t chunks() const { return bounds.size() - 1; }
    std::size_t sizeOf(std::size_t chunk) const { return bounds[chunk + 1] - bounds[chunk]; }
    std::byte* slotOf(std::size_t chunk) const { return ring + (firstSlot + chunk) % slots * settings.chunk; }

    /// Copies a piece of the chunks up to `last`, or waits a moment for one. False once they are all taken.
    bool step(std::size_t last = SIZE_MAX)
    {
        auto at = claimed.load();
        const auto chunk = static_cast<std::size_t>(std::ranges::upper_bound(bounds, at) - bounds.begin()) - 1;
        if (at >= size || chunk > last)
            return false;
        if (chunk >= open.load()) {
            linger(open, chunk);
            return true;
        }
        const auto piece = std::clamp(std::bit_floor(sizeOf(chunk) / settings.threads), smallestPiece, largestPiece);
        const auto length = std::min(piece, bounds[chunk + 1] - at);
        if (!claimed.compare_exchange_weak(at, at + length))
            return true;
        auto* staged = slotOf(chunk) + (at - bounds[chunk]);
        auto* to = upload ? staged : host + at;
        const auto* from = upload ? host + at : staged;
        if (settings.streamingStores)
            copyStreaming(to, from, length);
        else if (settings.sharedCache)
            copyToSharedCache(to, from, length);
        else
            std::memcpy(to, from, length);
        copied[chunk] += length;
        return true;
    }

    /// Helps until the chunk is copied. It leaves later chunks to the others, for the device is waiting for this one.
    void complete(std::size_t chunk)
    {
        while (copied[chunk].load() < sizeOf(chunk))
            if (!step(chunk))
                linger(copied[chunk], sizeOf(chunk) - 1);
    }

    Event move(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t chunk, Then then) const
    {
        return enqueue(queue, upload, buffer, offset + bounds[chunk], sizeOf(chunk), slotOf(chunk), then);
    }
};

/// Each thread has its own, or they would all queue for one lock.
struct StagedTransfer::Mailbox {
    alignas(64) std::atomic<std::size_t> unread{0};
    std::mutex mutex;
    std::condition_variable_any wake;
    std::shared_ptr<Job> job;
};

StagedTransfer::Error::Error(const char* function, cl_int code)
    : std::runtime_error(function + (" failed with error " + std::to_string(code))), call(function), status(code)
{
}

StagedTransfer::StagedTransfer(cl_context context, cl_command_queue queue, unsigned mostThreads)
    : m_queue(queue), m_mailboxes(std::min(mostThreads, threadLimit))
{
    cl_int status = CL_INVALID_BUFFER_SIZE;
    for (auto chunk = largestChunk; status == CL_INVALID_BUFFER_SIZE && chunk >= smallestPiece; chunk /= 2) {
        m_ringSize = fewestSlots * chunk;
        m_pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, m_ringSize, nullptr, &status);
    }
    check(status, "clCreateBuffer");
    m_ring = static_cast<std::byte*>(clEnqueueMapBuffer(queue, m_pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                        m_ringSize, 0, nullptr, nullptr, &status));
    if (status != CL_SUCCESS)
        clReleaseMemObject(m_pinned);
    check(status, "clEnqueueMapBuffer");
    for (unsigned index = 1; index < m_mailboxes.size(); ++index)
        m_workers.emplace_back([this, index](const std::stop_token& stop) { serve(stop, index); });
}

StagedTransfer::~StagedTransfer()
{
    m_workers.clear();
    clEnqueueUnmapMemObject(m_queue, m_pinned, m_ring, 0, nullptr, nullptr);
    clFinish(m_queue);
    clReleaseMemObject(m_pinned);
}

void StagedTransfer::serve(const std::stop_token& stop, unsigned index)
{
    auto& mailbox = m_mailboxes[index];
    std::unique_lock lock(mailbox.mutex);
    while (mailbox.wake.wait(lock, stop, [&] { return mailbox.job != nullptr; })) {
        const auto job = std::move(mailbox.job);
        mailbox.unread = 0;
        lock.unlock();
        passOn(job, index);
        ++job->helpers;
        while (job->step()) {
        }
        --job->helpers;
        for (const auto end = std::chrono::steady_clock::now() + awakeFor;
             mailbox.unread.load() == 0 && std::chrono::steady_clock::now() < end;)
            linger(mailbox.unread, 0);
        lock.lock();
    }
}

/// Waking a thread takes microseconds of the waker's time, so each wakes only a few.
void StagedTransfer::passOn(const std::shared_ptr<Job>& job, unsigned from)
{
    const auto end = std::min<std::size_t>({(from + 1) * wokenByEach + 1, job->settings.threads, m_mailboxes.size()});
    for (auto index = from * wokenByEach + 1; index < end; ++index) {
        auto& mailbox = m_mailboxes[index];
        {
            const std::lock_guard lock(mailbox.mutex);
            mailbox.job = job;
        }
        mailbox.unread = 1;
        mailbox.wake.notify_one();
    }
}

void StagedTransfer::send(const std::shared_ptr<Job>& job, cl_mem buffer, std::size_t offset)
{
    std::array<Event, fewestSlots> events;
    const auto chunks = job->chunks();
    job->open = fewestSlots;
    passOn(job, 0);
    for (std::size_t chunk = 0; chunk + 1 < chunks; ++chunk) {
        job->complete(chunk);
        events[chunk % fewestSlots] = job->move(m_queue, buffer, offset, chunk,
                                                chunk + fewestSlots < chunks ? Then::FlushWithEvent : Then::Flush);
        if (chunk >= ahead && job->open.load() < chunks) {
            wait(events[(chunk - ahead) % fewestSlots]);
            ++job->open;
        }
    }
    job->complete(chunks - 1);
    job->move(m_queue, buffer, offset, chunks - 1, Then::Finish);
}

void StagedTransfer::fetch(const std::shared_ptr<Job>& job, cl_mem buffer, std::size_t offset)
{
    const auto chunks = job->chunks();
    std::array<Event, ahead> events{job->move(m_queue, buffer, offset, 0, Then::FlushWithEvent)};
    passOn(job, 0);
    for (std::size_t chunk = 0, asked = 1; chunk < chunks; ++chunk) {
        for (; asked < std::min(chunks, chunk + ahead); ++asked) {
            if (asked >= job->slots)
                job->complete(asked - job->slots);
            events[asked % ahead] = job->move(m_queue, buffer, offset, asked, Then::FlushWithEvent);
        }
        wait(events[chunk % ahead]);
        ++job->open;
        // Among many threads, the caller does more good by keeping the device fed.
        if (job->settings.threads <= wokenByEach && chunk > 0)
            job->complete(chunk - 1);
    }
    for (std::size_t chunk = 0; chunk < chunks; ++chunk)
        job->complete(chunk);
}

void StagedTransfer::transfer(Direction direction, cl_mem buffer, std::size_t offset, void* host, std::size_t size,
                              Settings settings)
{
    const bool upload = direction == Direction::Upload;
    if (size == 0)
        return;
    if (settings.threads == 0) {
        enqueue(m_queue, upload, buffer, offset, size, host, Then::Finish);
        return;
    }
    settings.chunk = std::bit_floor(std::clamp(settings.chunk, smallestPiece, m_ringSize / fewestSlots));
    // An upload's few slots may stay in the caches. But a device writes at half its speed to memory that cores have
    // just read, so downloads go round the whole ring, each from where the last ended.
    const auto slots = upload ? fewestSlots : m_ringSize / settings.chunk;
    const auto job = std::make_shared<Job>(upload, static_cast<std::byte*>(host), m_ring, size, settings, slots,
                                           upload ? 0 : (m_ringUsed + settings.chunk - 1) / settings.chunk);
    if (!upload)
        m_ringUsed = (job->firstSlot + job->chunks()) % slots * settings.chunk;
    try {
        upload ? send(job, buffer, offset) : fetch(job, buffer, offset);
    } catch (...) {
        // Nothing may touch the caller's memory once the error reaches it.
        job->claimed = size;
        while (job->helpers.load() != 0)
            std::this_thread::yield();
        clFinish(m_queue);
        throw;
    }
}

StagedTransfer::Settings StagedTransfer::tune(Direction direction, cl_mem buffer, std::size_t offset, void* host,
                                              std::size_t size)
{
    size = std::min(size, largestTuning);
    const std::pair key{direction, static_cast<int>(std::bit_width(size))};
    if (const auto found = m_tuned.find(key); found != m_tuned.end())
        return found->second;

    // The median of a few tries, or the first two of them if the settings are plainly behind.
    const auto timeOf = [&](Settings settings, double toBeat) {
        std::vector<double> times;
        while (times.size() < (size <= 4 * mebibyte ? 7U : 3U) && (times.size() < 2 || times.front() < toBeat)) {
            const auto start = std::chrono::steady_clock::now();
            transfer(direction, buffer, offset, host, size, settings);
            times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
            std::ranges::sort(times);
        }
        return times[(times.size() - 1) / 2];
    };
    const auto mostThreads =
        static_cast<unsigned>(std::clamp<std::size_t>(size / (128 * kibibyte), 1, m_workers.size() + 1));
    const bool upload = direction == Direction::Upload;
    const bool isLarge = size > mebibyte;
    Settings best{.threads = mostThreads,
                  .chunk =
                      std::clamp(std::bit_floor(upload && isLarge ? size : size / 4), 256 * kibibyte, 4 * mebibyte),
                  .streamingStores = isLarge && !upload,
                  .firstChunk = isLarge ? 384 * kibibyte : 0,
                  .sharedCache = upload};
    double bestTime = timeOf(best, 1e9);
    std::vector<Settings> tried{best};
    const auto consider = [&](Settings settings, double handicap = 0.98) {
        if (std::ranges::count(tried, settings) || settings.threads > mostThreads || settings.chunk > largestChunk)
            return;
        tried.push_back(settings);
        if (const double time = timeOf(settings, bestTime * handicap); time < bestTime * handicap) {
            best = settings;
            bestTime = time;
        }
    };
    const auto vary = [&](auto setting, auto value) {
        auto settings = best;
        settings.*setting = value;
        consider(settings);
    };
    const auto varyStores = [&] {
        for (const auto& [streaming, shared] : {std::pair{true, false}, {false, false}, {false, upload}})
            consider({best.threads, best.chunk, streaming, best.firstChunk, shared});
    };
    varyStores();
    for (const unsigned threads : {mostThreads * 3 / 4, mostThreads / 2, mostThreads / 4})
        if (best.threads <= 2 * threads + 1)
            vary(&Settings::threads, std::max(threads, 1U));
    for (const auto chunk : {best.chunk * 2, best.chunk / 2, best.chunk / 4})
        if (chunk < 2 * size)
            vary(&Settings::chunk, chunk);
    vary(&Settings::firstChunk, std::size_t{0});
    varyStores();
    consider({}, 1.15); // staging has to earn its threads
    return m_tuned[key] = best;
}

void StagedTransfer::upload(cl_mem to, std::size_t offset, const void* from, std::size_t size)
{
    auto* host = const_cast<void*>(from); // an upload only reads it
    transfer(Direction::Upload, to, offset, host, size, tune(Direction::Upload, to, offset, host, size));
}

void StagedTransfer::download(cl_mem from, std::size_t offset, void* to, std::size_t size)
{
    transfer(Direction::Download, from, offset, to, size, tune(Direction::Download, from, offset, to, size));
}

} // namespace clscope
