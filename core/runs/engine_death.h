// How an engine ended before its work was done.
#pragma once

#include <string>

namespace clscope {

struct EngineDeath {
    enum class Cause {
        Crashed,      ///< or exited, or could not be run
        Hung,         ///< it made no progress, and was ended
        LostContext,  ///< a point has already failed for that
        Unreachable,  ///< the connection's fault, and not the driver's
        NotInstalled, ///< on the remote host
        OtherVersion,
    };

    Cause cause;
    std::string text; ///< what follows "The engine": "crashed (Segmentation fault)"
};

} // namespace clscope
