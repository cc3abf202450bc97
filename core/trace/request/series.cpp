#include "trace/request/series.h"

#include "model/errors.h"
#include "trace/read/trace_file.h"
#include "trace/request/head_field.h"

#include <filesystem>

namespace clscope::trace {
namespace {

/// Zeros for a file that is no trace.
FileHead headOf(const std::string& file)
try {
    return TraceFile(file).head();
} catch (const InputError&) {
    return {};
}

} // namespace

void markAsRepeats(const std::string& first, const std::string& later)
{
    const auto head = TraceFile(first).head();
    for (const auto* file : {&first, &later})
        storeInHead(*file, offsetof(FileHead, series), head.start ^ Word{head.pid} << 40);
}

Strings seriesOf(const std::string& file)
{
    const auto own = headOf(file);
    std::map<Word, std::string> byStart{{own.start, file}}; // so that a copy counts once
    std::error_code ignored;
    if (own.series != 0)
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::absolute(file).parent_path(), ignored))
            if (const auto head = entry.path().extension() == ".cltrace" ? headOf(entry.path()) : FileHead();
                head.series == own.series)
                byStart.emplace(head.start, entry.path());
    return mapped(byStart, [](const auto& entry) { return entry.second; });
}

} // namespace clscope::trace
