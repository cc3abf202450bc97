// What to trace and how, and its form as the engine's arguments.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

inline constexpr Bytes defaultSizeLimit = 2 * GiB;

struct Request {
    Strings command;
    std::string file;
    Timing timing = Timing::Automatic;
    Bytes sizeLimit = defaultSizeLimit;
    bool quiet = false;  ///< the engine prints no summary
    std::string capture; ///< KERNEL[:N]
    std::string captureTo;
    bool explain = false; ///< without `capture`, a typical launch of each kernel that matters is captured
    Time delay = 0;
    Time duration = 0; ///< 0 for until the program ends
    bool samplesHost = true;
};

struct TimingFlag {
    const char* flag;
    Timing timing;
    const char* help;
};
inline constexpr TimingFlag timingFlags[]{
    {"--time-all", Timing::All, "Time every command, even in a storm of tiny ones on a GPU"},
    {"--sample", Timing::Sampled, "Time a sample of tiny commands, on a CPU too"},
    {"--calls-only", Timing::None, "Add no events, and so get no device times"}};

struct WantedLaunch {
    std::string kernel;
    std::uint64_t number = 0; ///< 0 for a typical one
};

/// "blur", or "blur:3" for its third launch. Throws InputError.
WantedLaunch parseCapture(std::string_view text);
/// Throws InputError.
Bytes parseSizeLimit(std::string_view text);
/// "1.5s", "200 ms", or a bare number of seconds. Throws InputError.
Time parseTime(std::string_view text);
/// Asks the tracer of a trace that is being written to open or close its window. Throws SaveError.
void askForWindow(const std::string& file, Window window);
/// The words after "trace". The engine then takes the files' names as they are.
Strings argumentsFor(const Request& request);

} // namespace clscope::trace
