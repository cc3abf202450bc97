// A made-up loop, and what its findings tell the user.
#pragma once

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

namespace clscope::trace {

struct MadeUpRounds {
    using Step = std::function<void(MadeUpTrace&, Word round)>;
    static constexpr auto up = Direction::Upload;
    static constexpr auto down = Direction::Download;

    RunPtr curves = madeUpCurves();

    /// 200 rounds, over two buffers.
    Profile profileOf(const Step& step) const
    {
        MadeUpTrace run;
        run.at(3).buffer(MiB);
        run.buffer(MiB);
        return run.at(1).repeat(200, [&, round = Word{0}](auto& it) mutable { step(it, ++round); }).profile(curves);
    }

    bool says(const char* code, const char* words, const Step& step) const
    {
        return findingIn(profileOf(step), code).fix.find(words) != std::string::npos;
    }
};

} // namespace clscope::trace
