// What a binding such as PyOpenCL does around a command, which goes when the command does.
#pragma once

#include "trace/replay/edit.h"

namespace clscope::trace {

class BindingWork {
public:
    explicit BindingWork(const Trace& trace);

    /// Adds to an edit what goes with the commands that it removes.
    void spare(Edit& edit) const;

private:
    const Trace& m_trace;
    std::map<Index, Amount> m_perCommand;                ///< by site
    std::vector<std::pair<Index, Index>> m_furtherWaits; ///< blocking commands, each with a wait for it alone
};

} // namespace clscope::trace
