// Keeps a run in the history while it is under way, and tells other instances which devices it is using.
#pragma once

#include "runs/pass_queue.h"

#include <QLockFile>

#include <future>

namespace clscope {

class HistoryWriter {
public:
    /// Adds a note to the run if another instance is measuring one of its devices.
    explicit HistoryWriter(PassQueue& queue);

    /// Saves on another thread, turning only the series that changed into text. Skipped if the last is not done.
    void checkpoint();
    /// Saves everything, then calls `saved` on another thread.
    void finish(std::function<void()> saved);
    std::string problem() const;

private:
    void save(Run head, std::map<std::size_t, Series> changed, std::function<void()> saved);

    const PassQueue& m_queue;
    std::vector<std::unique_ptr<QLockFile>> m_locks;
    std::vector<std::optional<std::uint64_t>> m_revisions;
    Strings m_texts; ///< the saving thread's
    mutable std::mutex m_mutex;
    std::string m_problem;
    std::future<void> m_saving;
};

} // namespace clscope
