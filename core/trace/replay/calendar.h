// When one engine is taken, in a replay.
#pragma once

#include "trace/read/trace.h"

namespace clscope::trace {

class Calendar {
public:
    struct Booking {
        double start;
        Index behind; ///< the command that it had to wait for, or none
    };

    /// The first free stretch of this length.
    [[gnu::noinline]] Booking book(double earliest, double length, Index command);
    /// Whatever is free, until that comes to this length. It starts as if it were all in one piece before its end.
    [[gnu::noinline]] Booking bookInPieces(double earliest, double length, Index command);

private:
    /// `to` is within a stretch that is taken, or at its start.
    void takeWhatIsFree(double from, double to);

    struct Taken {
        double end;
        Index last;
    };

    std::map<double, Taken> m_taken; ///< by start. Neighbours that touch are one.
};

} // namespace clscope::trace
