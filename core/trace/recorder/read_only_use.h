// Arguments that a kernel only reads, although they are not const.
#pragma once

#include "trace/format/records.h"
#include "trace/recorder/source_tokens.h"

#include <map>
#include <string>

namespace clscope::recorder {

/// By a kernel's name and its number of arguments, a bit for each of those.
using ArgumentBits = std::map<std::pair<std::string, std::size_t>, trace::Word>;

/// Those of which every use is plainly a read: of an element, by vload, or through a pointer that is declared from it.
/// Whatever a macro, an included file or a function could hide is a write.
ArgumentBits onlyReadIn(const CleanSource& source);

} // namespace clscope::recorder
