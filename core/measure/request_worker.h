// Answers an engine's requests on a worker thread, so that the caller stays free to cancel them.
#pragma once

#include "measure/series_pass.h"

#include <deque>

namespace clscope {

/// Makes the experiments of a job that brings its own kernel.
using FromKernel = std::function<Experiments(const KernelSetup&)>;

class RequestWorker {
public:
    /// `emit` is called on the worker thread. Every request but Cancel is answered in order, ending with Done.
    RequestWorker(Experiments experiments, Emit emit, FromKernel fromKernel = {});
    ~RequestWorker();
    RequestWorker(const RequestWorker&) = delete;
    RequestWorker& operator=(const RequestWorker&) = delete;

    /// Returns at once. Cancel ends every request submitted before it.
    void submit(Request request);

private:
    void work(const std::stop_token& stop);
    event::Done answer(const Request& request);
    void tick();

    Experiments m_experiments;
    Emit m_emit;
    FromKernel m_fromKernel;
    std::optional<KernelSetup> m_ownKernel; ///< of the last request that had one
    Experiments m_ownExperiments;
    std::optional<BenchRegistry> m_benches;
    Clock::time_point m_lastSign = Clock::now();
    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::deque<Request> m_requests;
    std::uint64_t m_submitted = 0;
    std::uint64_t m_begun = 0;
    std::atomic<std::uint64_t> m_cancelled{0}; ///< requests up to this number
    std::jthread m_worker;
};

} // namespace clscope
