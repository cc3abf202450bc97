// From return addresses to files, lines and functions, through elfutils' libdw.
#pragma once

#include "trace/read/trace.h"

#include <map>

struct Dwfl;
struct Dwfl_Module;

namespace clscope::trace::start {

struct LoadedModule {
    trace::Word bias, first, last;
    std::string path;
};

class SourceLines {
public:
    SourceLines();
    /// The innermost frame that is the program's own, and not a wrapper's such as opencl.hpp; with its caller.
    trace::Site of(const std::vector<trace::Word>& frames, const std::vector<LoadedModule>& modules);

private:
    struct Opened {
        std::shared_ptr<Dwfl> handle;
        Dwfl_Module* module = nullptr;
        std::map<trace::Word, std::vector<trace::Site>> resolved;
    };

    /// The address itself, then each place that its function was inlined at.
    const std::vector<trace::Site>& chainAt(const std::string& path, trace::Word offset);

    std::map<std::string, Opened> m_modules;
};

} // namespace clscope::trace::start
