// Saving a launch with all that it was given, and all that it left.
#pragma once

#include "trace/recorder/capture_chain.h"

#include <memory>

namespace clscope::recorder {

/// The program is held up while the reads are done, and the trace says for how long, so that the replay can leave that
/// out. Where the launch may be waiting for the program, nothing is waited for.
class Capture {
public:
    /// Counts the launch. If it is one to capture, reads its inputs; otherwise null.
    static std::unique_ptr<Capture> before(Call& call);
    Capture(Call& call, Word number);

    void launch();
    /// Once the launch is recorded.
    void after();

private:
    CaptureState readAll(const char* ending, std::uint32_t& done);
    bool settle(std::uint64_t since);

    Call& m_call;
    CaptureFolder m_folder;
    Chain m_chain;
    std::vector<MemoryArgument> m_places;
};

} // namespace clscope::recorder
