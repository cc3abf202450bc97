// Changes one field of a trace's head, which its tracer may have mapped.
#pragma once

#include "model/errors.h"
#include "model/formatted.h"

#include <fstream>

namespace clscope::trace {

/// Throws SaveError.
template <class Value>
void storeInHead(const std::string& file, std::streamoff offset, Value value)
{
    std::fstream head(file, std::ios::in | std::ios::out | std::ios::binary);
    if (!head.seekp(offset).write(reinterpret_cast<const char*>(&value), sizeof value).flush())
        throw SaveError(formatted("Cannot write {}.", oneLine(file)));
}

} // namespace clscope::trace
