// The trace as the tracer writes it: its head, and its own notes.
#pragma once

#include "system/child.h"
#include "trace/format/writing.h"
#include "trace/request/request.h"

namespace clscope::trace::start {

class OpenTrace {
public:
    /// A file that is there is only set aside, until the program has started. Throws LaunchError.
    OpenTrace(std::string path, const trace::Request& request);
    ~OpenTrace();
    OpenTrace(const OpenTrace&) = delete;
    OpenTrace& operator=(const OpenTrace&) = delete;

    trace::FileHead& head() { return *m_head; }
    /// Does nothing if there is no room.
    void note(trace::NoteKind note, const trace::NoteWords& words, std::string_view text = {});
    void commit();
    void end(const Ending& ending);
    /// Ahead of the processes, and for those that ask for it.
    void lengthen();
    /// Those that have begun a block since the last time.
    std::vector<std::uint32_t> newThreads();
    /// Nothing more will be added.
    void finish(const Census& ofProcesses);

private:
    void abandon();
    bool addBlock();
    void flush();
    void closeBlock();
    /// Gives back what was made ahead and not used.
    void trim();

    std::string m_path;
    std::string m_setAside;
    Bytes m_limit;
    int m_descriptor = -1;
    trace::FileHead* m_head = nullptr;
    bool m_committed = false;
    std::vector<trace::Word> m_block;
    std::size_t m_used = 0;
    Bytes m_offset = 0;
    Bytes m_seen = endOfReserve; ///< up to here, the blocks' threads are known
    Bytes m_lastNext = endOfReserve;
    Census m_own;
};

} // namespace clscope::trace::start
