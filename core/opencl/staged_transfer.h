// Fast transfers between ordinary host memory and an OpenCL buffer.
// Several threads copy chunks through a ring of pinned memory while the device moves the chunks before them.
// This file and staged_transfer.cpp need only C++20 and OpenCL 1.2: copy them into your own program.
#pragma once

#include <CL/cl.h>

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

namespace clscope {

/// For one in-order queue, and one transfer at a time. Transfers block until the data is usable.
/// The threads stay awake for half a millisecond after one, for waking them can take longer than moving 4 MiB.
class StagedTransfer {
public:
    enum class Direction { Upload, Download };

    struct Settings {
        unsigned threads = 0; ///< the caller's included; 0 leaves the transfer to the driver
        std::size_t chunk = std::size_t{2} << 20;
        bool streamingStores = false;
        std::size_t firstChunk = 0; ///< if not 0, chunks grow from this size; a download ends so, in reverse
        bool sharedCache = false;   ///< ordinary stores are passed on to the cache that the cores share
        bool operator==(const Settings&) const = default;
    };

    struct Error : std::runtime_error {
        Error(const char* function, cl_int code);
        const char* call;
        cl_int status;
    };

    StagedTransfer(cl_context context, cl_command_queue queue,
                   unsigned mostThreads = std::thread::hardware_concurrency());
    ~StagedTransfer();
    StagedTransfer(const StagedTransfer&) = delete;
    StagedTransfer& operator=(const StagedTransfer&) = delete;

    /// The first transfer of about each size is repeated a few dozen times, to find the fastest settings.
    void upload(cl_mem to, std::size_t offset, const void* from, std::size_t size);
    void download(cl_mem from, std::size_t offset, void* to, std::size_t size);

    /// The same in two steps, to keep tuning out of a timed path or to store its outcome.
    Settings tune(Direction direction, cl_mem buffer, std::size_t offset, void* host, std::size_t size);
    void transfer(Direction direction, cl_mem buffer, std::size_t offset, void* host, std::size_t size,
                  Settings settings);

private:
    struct Job;
    struct Mailbox;

    void serve(const std::stop_token& stop, unsigned index);
    void passOn(const std::shared_ptr<Job>& job, unsigned from);
    void send(const std::shared_ptr<Job>& job, cl_mem buffer, std::size_t offset);
    void fetch(const std::shared_ptr<Job>& job, cl_mem buffer, std::size_t offset);

    cl_command_queue m_queue;
    cl_mem m_pinned = nullptr;
    std::byte* m_ring = nullptr;
    std::size_t m_ringSize = 0;
    std::size_t m_ringUsed = 0; ///< where the last download ended
    std::map<std::pair<Direction, int>, Settings> m_tuned;
    std::vector<Mailbox> m_mailboxes; ///< by thread; the caller is 0
    std::vector<std::jthread> m_workers;
};

} // namespace clscope
