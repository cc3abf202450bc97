// Arguments that a kernel only reads, although they are not const.
#pragma once

#include "trace/format/records.h"

#include <string_view>

namespace clscope::recorder {

/// A bit for each of the kernel's `count` arguments of which every use is plainly a read: of an element, by vload, or
/// through a pointer that is declared from it. Whatever a macro, an included file or a function could hide is a write.
trace::Word onlyReadIn(std::string_view source, std::string_view options, std::string_view kernel, std::uint32_t count);

} // namespace clscope::recorder
