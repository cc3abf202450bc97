#include "model/json_text.h"

#include "model/json_mapping.h"

namespace clscope {

std::string json::dump(const Out& out, int indent)
{
    return out.dump(indent, ' ', false, Out::error_handler_t::replace);
}

std::string jsonQuoted(const std::string& text)
{
    return json::dump(json::Out(text));
}

} // namespace clscope
