// Between the core's strings and Qt's.
#pragma once

#include "analysis/document.h"

#include <QString>

namespace clscope {

inline QString qt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Tooltips take markup, and cannot be told not to.
inline QString plainTip(std::string_view text)
{
    return text.empty() ? QString() : qt("<p>" + htmlEscaped(text) + "</p>");
}

} // namespace clscope
