#include "kernel/setup/source_text.h"

#include "model/errors.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace clscope {
namespace {

using Tokens = std::span<const std::string>;

/// Stands among the tokens for any directive.
const std::string directiveMark = "#";

bool isWordCharacter(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

std::size_t tokenLength(std::string_view rest)
{
    const auto through = [&](std::string_view end, std::size_t from) {
        return std::min(rest.find(end, from), rest.size()) + end.size();
    };
    if (rest.starts_with("//"))
        return through("\n", 0) - 1;
    if (rest.starts_with("/*"))
        return through("*/", 2);
    if (rest.starts_with('"'))
        return std::min(through("\"", 1), through("\n", 1) - 1);
    if (isWordCharacter(rest[0]))
        return static_cast<std::size_t>(std::ranges::find_if_not(rest, isWordCharacter) - rest.begin());
    const bool pair = rest.size() > 1 && rest[1] == '=' && std::string_view("<>=!+-*/%&|^").find(rest[0]) != rest.npos;
    return pair || rest.starts_with("\\\n") || rest.starts_with("->") ? 2 : 1;
}

/// Without comments. The words of directives go to `macros`.
Strings tokensOf(std::string_view text, Strings& macros)
{
    Strings tokens;
    bool inDirective = false;
    while (!text.empty()) {
        const auto token = text.substr(0, tokenLength(text));
        text.remove_prefix(token.size());
        if (token == "\n")
            inDirective = false;
        else if (token == directiveMark && !std::exchange(inDirective, true))
            tokens.push_back(macros.emplace_back(directiveMark));
        else if (!trimmed(token).empty() && !token.starts_with("//") && !token.starts_with("/*") && token[0] != '\\')
            (inDirective ? macros : tokens).emplace_back(token);
    }
    return tokens;
}

/// The place of the bracket that closes the one at `open`, or the end.
std::size_t closing(Tokens tokens, std::size_t open)
{
    int depth = 0;
    for (; open < tokens.size(); ++open) {
        const auto& token = tokens[open];
        depth += (token == "(" || token == "[" || token == "{") - (token == ")" || token == "]" || token == "}");
        if (depth <= 0)
            break;
    }
    return open;
}

const std::string& tokenAt(Tokens tokens, std::size_t place)
{
    static const std::string nothing;
    return place < tokens.size() ? tokens[place] : nothing;
}

Tokens between(Tokens tokens, std::size_t open)
{
    return tokens.subspan(open + 1, std::max(open + 1, closing(tokens, open)) - open - 1);
}

std::vector<Tokens> piecesOf(Tokens tokens, std::string_view separator)
{
    std::vector<Tokens> pieces;
    for (std::size_t start = 0, at = 0; start < tokens.size(); at = std::min(closing(tokens, at) + 1, tokens.size()))
        if (at == tokens.size() || tokens[at] == separator) {
            pieces.push_back(tokens.subspan(start, at - start));
            start = at + 1;
        }
    return pieces;
}

/// The name is empty if there is only a type.
Declaration declarationOf(Tokens tokens)
{
    static const Strings qualifiers{"global",   "constant", "local",     "private",    "const",
                                    "volatile", "restrict", "read_only", "write_only", "read_write"};
    Declaration declaration;
    Strings names;
    std::string stars;
    for (std::size_t i = 0; i < tokens.size(); i = closing(tokens, i) + 1) {
        const auto bare = replaced(tokens[i], "__", "");
        if (contains(qualifiers, bare))
            declaration.qualifiers.push_back(stars.empty() ? bare : ""); // after a star it is of the pointer
        else if (bare == "*")
            stars += '*';
        else if (isIdentifier(bare) && bare != "attribute")
            names.push_back(tokens[i]);
    }
    if (names.size() > 1) {
        declaration.name = names.back();
        names.pop_back();
    }
    declaration.type = (names == Strings{"unsigned"} ? "uint" : join(names, " ")) + stars;
    return declaration;
}

std::vector<Declaration> parametersIn(Tokens tokens)
{
    return tokens.size() == 1 && tokens[0] == "void" ? std::vector<Declaration>()
                                                     : mapped(piecesOf(tokens, ","), declarationOf);
}

/// The words of `start`, and of the functions and macros that those name.
std::set<std::string> wordsReachedFrom(Strings start, Tokens code, Tokens macros)
{
    std::multimap<std::string_view, Tokens> definitions;
    for (std::size_t i = 0; i < code.size(); i = closing(code, i) + 1)
        if (const auto body = code[i] == "(" && i > 0 ? closing(code, i) + 1 : code.size(); tokenAt(code, body) == "{")
            definitions.emplace(code[i - 1], code.subspan(i, std::min(closing(code, body), code.size()) - i));
    for (auto at = macros.begin(); macros.end() - at > 2; ++at)
        if (*at == directiveMark && at[1] == "define")
            definitions.emplace(at[2], Tokens(at + 2, std::find(at + 2, macros.end(), directiveMark)));
    std::set<std::string> reached;
    for (std::size_t i = 0; i < start.size(); ++i)
        if (reached.insert(start[i]).second)
            for (auto [one, end] = definitions.equal_range(start[i]); one != end; ++one)
                start.insert(start.end(), one->second.begin(), one->second.end());
    return reached;
}

bool asksForId(Tokens tokens, std::size_t at, std::string_view query, std::size_t dimension)
{
    return tokens[at] == query && tokenAt(tokens, at + 2) == std::to_string(dimension);
}

} // namespace

KernelText::KernelText(const std::string& source, const std::string& kernel) : m_all(tokensOf(source, m_macros))
{
    // The preprocessor may choose among several definitions. Their bodies count together.
    for (std::size_t i = 1; i + 1 < m_all.size(); ++i) {
        if (m_all[i] != withoutRenaming(kernel) || m_all[i + 1] != "(" ||
            (m_all[i - 1] != "void" && m_all[i - 1] != ")"))
            continue;
        const auto open = closing(m_all, i + 1) + 1;
        if (tokenAt(m_all, open) != "{")
            continue;
        const auto parameters = between(m_all, i + 1);
        const auto body = between(m_all, open);
        m_body.insert(m_body.end(), body.begin(), body.end());
        m_parameters =
            m_found || contains(parameters, directiveMark) ? std::nullopt : std::optional(parametersIn(parameters));
        m_found = true;
    }
    m_reached = wordsReachedFrom(m_found ? m_body : m_all, m_all, m_macros);
}

std::vector<Declaration> KernelText::membersOf(const std::string& type) const
{
    const auto name = replaced(type, "struct ", "");
    for (std::size_t i = 0; i < m_all.size(); ++i) {
        if (m_all[i] != "struct")
            continue;
        auto open = i;
        while (open < m_all.size() && m_all[open] != "{" && m_all[open] != ";" && m_all[open] != "*")
            open = closing(m_all, open) + 1;
        if (tokenAt(m_all, open) != "{")
            continue;
        const auto rest = Tokens(m_all).subspan(std::min(closing(m_all, open), m_all.size()));
        const bool named =
            m_all[open - 1] == name || contains(Tokens(rest.begin(), std::ranges::find(rest, ";")), name);
        if (!named)
            continue;
        std::vector<Declaration> members;
        for (const auto& line : piecesOf(between(m_all, open), ";")) {
            const auto first = members.size();
            for (const auto& piece : piecesOf(line, ",")) // "float x, y"
                members.push_back(members.size() == first
                                      ? declarationOf(piece)
                                      : Declaration{declarationOf(piece).type, members[first].type});
        }
        return members;
    }
    return {};
}

std::size_t KernelText::dimensions() const
{
    std::size_t count = 0;
    // Macros count only for a body that asks nothing itself.
    for (const auto* tokens : {m_found ? &m_body : &m_all, &m_macros}) {
        for (std::size_t i = 0; i < tokens->size(); ++i)
            for (const std::size_t dimension : {0, 1, 2})
                if (asksForId(*tokens, i, "get_global_id", dimension) ||
                    asksForId(*tokens, i, "get_group_id", dimension))
                    count = std::max(count, dimension + 1);
        if (count > 0)
            break;
    }
    return count;
}

Strings KernelText::boundOf(std::size_t dimension) const
{
    std::string id;
    for (std::size_t i = 2; i < m_body.size() && id.empty(); ++i)
        if (asksForId(m_body, i, "get_global_id", dimension) && m_body[i - 1] == "=" &&
            contains(Strings{";", ","}, tokenAt(m_body, i + 4)))
            id = m_body[i - 2];
    int assignments = 0;
    for (std::size_t i = 0; i + 2 < m_body.size() && !id.empty(); ++i) {
        if (m_body[i] != id)
            continue;
        if (m_body[i + 1] == "=" && ++assignments > 1) // it is something else from here on
            break;
        if (contains(Strings{"(", "&", "|"}, tokenAt(m_body, i - 1)) &&
            (m_body[i + 1] == "<" || m_body[i + 1] == ">=") && isIdentifier(m_body[i + 2]))
            return tokenAt(m_body, i + 3) == "*" ? Strings{m_body[i + 2], tokenAt(m_body, i + 4)}
                                                 : Strings{m_body[i + 2]};
    }
    return {};
}

bool KernelText::loopsTo(const std::string& name) const
{
    return std::ranges::any_of(std::array{";", "/"}, [&](const char* end) {
        const Strings condition{"<", name, end};
        return !std::ranges::search(m_body, condition).empty();
    });
}

std::string_view withoutRenaming(std::string_view name)
{
    return name.substr(name.starts_with("_cl_") ? 4 : 0);
}

const KernelText& kernelText(const std::string& source, const std::string& kernel)
{
    thread_local std::pair<std::string, std::string> key;
    thread_local std::optional<KernelText> text;
    if (!text || key.second != kernel || key.first != source) {
        text.emplace(source, kernel);
        key = {source, kernel};
    }
    return *text;
}

std::vector<Declaration> parseParameters(const std::string& text)
{
    Strings macros;
    const auto tokens = tokensOf(text, macros);
    auto parameters = parametersIn(tokenAt(tokens, 0) == "(" ? between(tokens, 0) : tokens);
    if (findBy(parameters, &Declaration::name, ""))
        throw InputError("\"" + oneLine(text) +
                         "\" is not a list of parameters. Write it as in the source: global const float* in, int n.");
    return parameters;
}

} // namespace clscope
