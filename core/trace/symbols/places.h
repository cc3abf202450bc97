// The places of the addresses in a trace's sites. They can be found only where the program ran.
#pragma once

#include "trace/read/reader.h"

namespace clscope::trace {

class Binaries;

/// What the notes of a trace's processes say.
struct Recorded {
    struct Process {
        Word pid = 0;
        bool exited = false;
    };

    std::map<Word, Process> processes; ///< by number
    Strings modules;
    Places places;
    Census census;
    bool usesACpu = false; ///< as a device
};

/// Throws InputError.
Recorded recordedIn(const std::string& path, Binaries& binaries);
/// For a trace that its tracer has yet to finish. It remembers the binaries that it has read.
Places placesSoFar(const std::string& path);

} // namespace clscope::trace
