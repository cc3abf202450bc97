#include "kernel/setup/macros.h"

#include "kernel/setup/source_text.h"

namespace clscope {
namespace {

constexpr std::size_t mostOffered = 16;
constexpr const char* blanks = " \t";

struct Directive {
    std::string_view name;
    std::string_view rest; ///< of its line
    bool defines;
};

/// The #define and #undef lines, but for those of macros that take arguments.
std::vector<Directive> directivesIn(std::string_view source)
{
    std::vector<Directive> found;
    for (auto at = source.find('#'); at != source.npos; at = source.find('#', at + 1)) {
        auto line = source.substr(at + 1, source.find('\n', at) - at - 1);
        const auto take = [&] {
            line.remove_prefix(std::min(line.size(), line.find_first_not_of(blanks)));
            const auto word = line.substr(0, line.find_first_of(" \t(/\\"));
            line.remove_prefix(word.size());
            return word;
        };
        const auto before = at == 0 ? source.npos : source.find_last_not_of(blanks, at - 1);
        if (const auto kind = take();
            (before == source.npos || source[before] == '\n') && (kind == "define" || kind == "undef"))
            if (const auto name = take(); !line.starts_with('('))
                found.push_back({name, line, kind == "define"});
    }
    return found;
}

/// NAME=VALUE, for each -D.
Strings definitionsInOptions(const std::string& options)
{
    Strings found;
    for (const auto& word : words(replaced(options, "-D ", "-D")))
        if (word.starts_with("-D"))
            found.push_back(word.substr(2));
    return found;
}

std::string nameIn(const std::string& definition)
{
    return std::string(trimmed(definition.substr(0, definition.find('='))));
}

} // namespace

std::string sourceToBuild(const KernelSetup& setup)
{
    std::string text;
    std::string_view rest = setup.source;
    // Another name keeps the lines, their comments and their continuations as they are.
    for (const auto& one : setup.defines.empty() ? std::vector<Directive>() : directivesIn(rest))
        if (findBy(setup.defines, nameIn, one.name)) {
            const auto length = static_cast<std::size_t>(one.rest.data() - rest.data());
            text.append(rest.substr(0, length)).append("_OF_THE_SOURCE");
            rest.remove_prefix(length);
        }
    return text.append(rest);
}

bool isDefinedInSource(const KernelSetup& setup, const std::string& name)
{
    return !contains(mapped(definitionsInOptions(setup.options), nameIn), name) &&
           std::ranges::any_of(directivesIn(setup.source),
                               [&](const Directive& one) { return one.defines && one.name == name; });
}

Strings macrosToSweep(const KernelSetup& setup)
{
    auto definitions = definitionsInOptions(setup.options);
    for (const auto& one : directivesIn(setup.source))
        definitions.push_back(std::string(one.name) + "=" +
                              std::string(one.rest.substr(0, std::min(one.rest.find("//"), one.rest.find("/*")))));
    Strings offered;
    for (const auto& definition : definitions) {
        const auto name = nameIn(definition);
        const auto value = join(words(replaced(replaced(split(definition, '=').back(), "(", ""), ")", "")), " ");
        if (!value.empty() && value.size() < 6 && value.find_first_not_of("0123456789") == value.npos &&
            offered.size() < mostOffered && !findBy(setup.defines, nameIn, name) && !findBy(offered, nameIn, name) &&
            kernelText(setup.source, setup.kernel).mentions(name))
            offered.push_back(name + "=" + value);
    }
    return offered;
}

Strings unusedMacros(const KernelSetup& setup)
{
    const auto text = join(Strings{setup.source, setup.global, setup.workGroups, setup.options, join(setup.arguments)});
    Strings unused;
    for (const auto& definition : setup.defines)
        if (definition.find(',') != std::string::npos && !setup.source.empty() &&
            text.find(nameIn(definition)) == std::string::npos)
            unused.push_back(nameIn(definition));
    return unused;
}

} // namespace clscope
