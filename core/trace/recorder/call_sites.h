// Where in the program a call came from.
#pragma once

#include "trace/recorder/output.h"

namespace clscope::recorder {

/// Where a wrapper's return address is, and what it holds.
struct Caller {
    const Word* slot;
    Word address;
};

/// Calls from the module at this address are the driver's own, not the program's.
void markAsDriver(Word address);

/// A site is the few innermost return addresses, so that the tracer can look past wrappers such as opencl.hpp's.
/// Unwinding takes microseconds. But a frame is as large each time, so it is done once for each return address, and
/// from then on the next one is a single load.
class CallSites {
public:
    CallSites();
    /// The site's number, noting it if it is new; 0 for a call from a driver. `nested` is within another OpenCL call.
    std::uint32_t numberOf(Caller caller, bool nested, Output& output);

private:
    using Frames = std::array<Word, siteFrames>;

    struct Frame {
        Word address = 0;
        std::uint32_t words = 0; ///< from this return address's slot to the next; 0 where that cannot be told
        bool inDriver = false;
    };

    struct Known {
        Frames frames{};
        std::uint32_t number = 0;
    };

    /// Null if it is unknown. With `make`, it is added.
    Frame* frameAt(Word address, bool make = false);
    /// False if it meets an unknown frame.
    bool walk(Caller caller, Frames& frames);
    void unwind(Caller caller, bool nested, Output& output);

    const Word* m_stackLow = nullptr;
    const Word* m_stackHigh = nullptr;
    std::array<Frame, 2048> m_frames;
    std::array<Known, 1024> m_known;
};

} // namespace clscope::recorder
