// What a kernel's source says on its face. Macros are not expanded, so every answer may be "unknown".
#pragma once

#include "model/text.h"

#include <optional>
#include <set>

namespace clscope {

/// A parameter, or a member of a structure.
struct Declaration {
    std::string name;
    std::string type; ///< without qualifiers, and with its stars
    Strings qualifiers;
};

class KernelText {
public:
    KernelText(const std::string& source, const std::string& kernel);

    /// Nothing if the kernel was not found, or its parameters depend on the preprocessor.
    const std::optional<std::vector<Declaration>>& parameters() const { return m_parameters; }
    /// The structure's members; none if it was not found.
    std::vector<Declaration> membersOf(const std::string& type) const;

    /// Whether the body has this word, or a function or macro that it uses has; or without a body, the source.
    bool mentions(const std::string& word) const { return m_reached.contains(word); }
    /// One more than the highest dimension that the body asks about; 0 if it asks about none.
    std::size_t dimensions() const;
    /// What the work-item's id in a dimension is held against, as `rows` in `if (row >= rows)`; or nothing.
    Strings boundOf(std::size_t dimension) const;
    /// Whether a loop runs up to this variable, or to a part of it.
    bool loopsTo(const std::string& name) const;

private:
    Strings m_macros;
    Strings m_all;
    Strings m_body;
    std::set<std::string> m_reached;
    bool m_found = false;
    std::optional<std::vector<Declaration>> m_parameters;
};

/// PoCL puts "_cl_" before any name that a built-in function has too, such as step.
std::string_view withoutRenaming(std::string_view name);
/// Remembers the last one, for it is asked about every argument of every launch. Valid until the thread's next call.
const KernelText& kernelText(const std::string& source, const std::string& kernel);
/// "global const float* in, int n". Throws InputError.
std::vector<Declaration> parseParameters(const std::string& text);

} // namespace clscope
