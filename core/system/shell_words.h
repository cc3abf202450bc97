// A command as a user types it.
#pragma once

#include "model/text.h"

namespace clscope {

/// Words are split as a shell would. Anything more of a shell's, such as a pipe, is left to sh. Throws InputError.
Strings shellWords(const std::string& typed);

} // namespace clscope
