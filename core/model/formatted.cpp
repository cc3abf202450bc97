#include "model/formatted.h"

namespace clscope {

std::string formattedFrom(fmt::string_view pattern, fmt::format_args arguments)
{
    return fmt::vformat(pattern, arguments);
}

} // namespace clscope
