// Where in the program a call came from.
#pragma once

#include "trace/recorder/word_table.h"

#include <deque>
#include <optional>

namespace clscope::recorder {

/// Where a wrapper's return address is, and what it holds.
struct Caller {
    const Word* slot;
    Word address;
};

/// Calls from the module at this address are the driver's own, not the program's.
void markAsDriver(Word address);

/// Looks for a Python interpreter in the process, once.
void findPython(Output& output);
bool runsPython();

/// A site is a stack: return addresses, and then Python's frames.
/// Unwinding takes microseconds. But a frame is as large each time, so it is done once for each return address, and
/// from then on the next one is a single load.
class CallSites {
public:
    CallSites();
    /// The site's number, noting it if it is new; 0 for a call from a driver. `nested` is within another OpenCL call.
    [[gnu::noinline]] std::uint32_t numberOf(Caller caller, bool nested, Output& output);
    /// In place of that, if the call follows the last as it did before.
    bool isExpected(Caller caller, std::uint32_t& number);

private:
    struct Frame {
        std::uint32_t words = 0; ///< from this return address's slot to the next; 0 where that cannot be told
        bool inDriver = false;
    };

    /// The return addresses of a stack, where they last lay. Programs loop, so one mostly has one of its last two
    /// successors, and comparing that with the stack is far quicker than a walk.
    struct KnownStack {
        Word key;
        std::vector<Caller> frames;
        std::array<KnownStack*, 2> next{};
        std::optional<std::uint32_t> number; ///< unless Python's frames follow

        bool begins(Caller caller) const;
    };

    KnownStack* successorFor(Caller caller) const;
    /// False if it meets an unknown frame.
    template <class Visit>
    bool walk(Caller caller, Visit visit);
    void unwind(Caller caller, bool nested, Output& output);
    KnownStack& stackOf(Caller caller, bool nested, Output& output);
    std::uint32_t lookUp(KnownStack& stack, Output& output);
    std::uint32_t noteSite(const KnownStack& stack, Output& output);

    const Word* m_stackLow = nullptr;
    const Word* m_stackHigh = nullptr;
    std::size_t m_depth = siteFrames;
    WordTable<Frame> m_frames;
    WordTable<bool> m_pythonFrames;
    std::deque<KnownStack> m_known{1}; ///< the first is that of no call
    KnownStack* m_last = &m_known.front();
    WordTable<KnownStack*> m_stacks;    ///< by a hash of the addresses
    WordTable<std::uint32_t> m_numbers; ///< by a hash of those, and of Python's frames
};

} // namespace clscope::recorder
