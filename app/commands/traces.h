// What the commands that read traces share.
#pragma once

#include "commands/command.h"
#include "trace/read/reader.h"
#include "trace/views/profile.h"

namespace clscope {

struct TraceReading {
    /// --with, --from, --to and --phase.
    void addTo(CLI::App& parser);
    /// Priced by --with, or else from the history. Throws InputError.
    trace::Profile open(const Strings& files, trace::Detail detail = trace::Detail::Summary) const;
    /// Throws InputError.
    trace::Scope scopeIn(const trace::Trace& trace) const;

    Strings curves;
    trace::Span span;
    std::string phase;
};

/// Whether they are traces. Throws InputError if only some are.
bool areTraces(const Strings& files);

} // namespace clscope
