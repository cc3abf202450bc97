// What the commands that read traces share.
#pragma once

#include "commands/command.h"
#include "trace/read/reader.h"
#include "trace/views/profile.h"

namespace clscope {

struct TraceReading {
    /// --with, --from and --to.
    void addTo(CLI::App& parser);
    /// Priced by --with, or else from the history. Throws InputError.
    trace::Profile open(const std::string& file, trace::Detail detail = trace::Detail::Summary) const;

    Strings curves;
    trace::Span span;
};

/// Whether they are traces. Throws InputError if only some are.
bool areTraces(const Strings& files);

} // namespace clscope
