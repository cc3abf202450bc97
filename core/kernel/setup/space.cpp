#include "kernel/setup/space.h"

#include "kernel/setup/arguments.h"
#include "kernel/setup/expression.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <charconv>
#include <cmath>
#include <random>

namespace clscope {
namespace {

constexpr std::size_t mostGroups = 2048;
constexpr std::size_t mostValues = 1024;
constexpr std::size_t mostCombinationsVisited = 65536;

/// "64", or the doubling range "32..256".
std::vector<std::uint64_t> parseSides(const std::string& text)
{
    const ParameterInfo side{.name = "A work-group's side", .least = 1, .most = 65536};
    const auto dots = text.find("..");
    const auto valueOf = [&](const std::string& part) {
        return parseParameter(side, part.find('(') == std::string::npos ? part : formatted("{}", evaluate(part, {})));
    };
    const auto first = valueOf(text.substr(0, dots));
    const auto last = dots == std::string::npos ? first : valueOf(text.substr(dots + 2));
    if (first > last)
        throw InputError(formatted("\"{}\" is reversed: the smaller work-group comes first.", oneLine(text)));
    return geometric(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(last));
}

std::size_t sidesOf(const KernelSetup& setup)
{
    return split(setup.global, ',').size();
}

/// The text with each macro's value in brackets in place of its name. "BXxBY" has two, so names are tried whole.
std::string withMacroValues(std::string_view text, const Numbers& macros)
{
    std::string result;
    while (!text.empty()) {
        const Numbers::value_type* longest = nullptr;
        for (const auto& macro : macros)
            if (text.starts_with(macro.first) && macro.first != "x" && !text.starts_with("auto"))
                longest = &macro; // a name sorts after its own beginnings
        const auto length = longest ? longest->first.size() : text.starts_with("auto") ? 4 : 1;
        result += longest ? formatted("({})", longest->second) : std::string(text.substr(0, length));
        text.remove_prefix(length);
    }
    return result;
}

/// All 0 is the driver's choice.
std::vector<Extent> parseGroups(const std::string& text, std::size_t dimensions)
{
    std::vector<Extent> groups;
    for (const auto& item : split(replaced(lowered(text), "×", "x"), ',')) {
        if (trimmed(item) == "auto")
            addOnce(groups, {});
        if (trimmed(item).empty() || trimmed(item) == "auto")
            continue;
        auto sides = mapped(split(item, 'x'), parseSides);
        if (sides.size() > dimensions)
            throw InputError(
                formatted("The work-group \"{}\" has more sides than the launch has dimensions.", oneLine(item)));
        sides.resize(3, {1});
        for (const auto z : sides[2])
            for (const auto y : sides[1])
                for (const auto x : sides[0]) {
                    addOnce(groups, {x, y, z});
                    if (groups.size() > mostGroups)
                        throw InputError(formatted("That is more than the limit of {} work-groups.", mostGroups));
                }
    }
    return groups;
}

/// First comes what the others gain over: the work-group of a captured launch, or else the driver's choice. That is
/// left out where the work-group follows a macro, for then the kernel depends on it.
std::vector<Configuration> withGroups(const KernelSetup& setup, const Configuration& combination)
{
    const auto dimensions = setup.global.empty() ? 3 : sidesOf(setup);
    const auto text = withMacroValues(setup.workGroups, combination.macros);
    const auto typed = parseGroups(text, dimensions);
    const bool captured = !setup.capturedGroup.empty();
    auto groups = parseGroups(captured ? setup.capturedGroup : text == setup.workGroups ? "auto" : "", dimensions);
    for (const auto& group : typed)
        addOnce(groups, group);
    return mapped(groups, [&](const Extent& group) {
        auto one = combination;
        one.group = group;
        one.offered = captured ? group != groups.front() : !contains(typed, group) && !typed.empty();
        return one;
    });
}

/// Nothing if it depends on a work-group that is not known.
std::optional<bool> meets(const Configuration& configuration, const std::string& condition)
{
    const auto& group = configuration.group;
    const bool met = evaluate(condition, launchValues({}, configuration, group[0] ? group : Extent{1, 1, 1})) != 0;
    try {
        return group[0] ? met : evaluate(condition, configuration.macros) != 0;
    } catch (const InputError&) {
        return {};
    }
}

void name(Configuration& configuration, std::size_t dimensions)
{
    auto& info = configuration.info;
    const auto& group = configuration.group;
    info.coordinates = configuration.macros;
    Strings sides;
    for (std::size_t i = 0; i < std::min(group.size(), dimensions) && group[0]; ++i) {
        sides.push_back(std::to_string(group[i]));
        info.coordinates[groupCoordinates[i]] = static_cast<double>(group[i]);
    }
    info.name.insert(0, sides.empty() ? "auto" : join(sides, "x"));
    info.title = (sides.empty() ? "driver's work-group" : "work-group " + join(sides, "×")) +
                 (info.panel.empty() ? "" : ", " + info.panel);
    info.calls = trimmed(configuration.options);
    info.unit = "GB/s";
}

std::string partOfName(const Space::Macro& macro, const std::string& value)
{
    return lowered(macro.name + "=" + value);
}

Space::Macro parseMacro(const std::string& define)
{
    const auto equals = define.find('=');
    Space::Macro macro{std::string(trimmed(define.substr(0, equals)))};
    const auto values = split(equals == std::string::npos ? "1" : define.substr(equals + 1), ',');
    if (values.size() > mostValues)
        throw InputError(formatted("{} has more than the limit of {} values.", oneLine(macro.name), mostValues));
    for (const auto& value : values)
        addOnce(macro.values, std::string(trimmed(value)));
    if (!isIdentifier(macro.name) ||
        std::ranges::any_of(macro.values, [](const std::string& value) { return words(value).size() != 1; }))
        throw InputError(formatted("\"{}\" is not a macro with its values. Write NAME=VALUE,VALUE, such as TILE=8,16.",
                                   oneLine(define)));
    auto names = mapped(macro.values, lowered);
    if (std::ranges::sort(names); std::ranges::adjacent_find(names) != names.end())
        throw InputError("Two -D values differ only in letter case, so their curves could not be told apart.");
    return macro;
}

/// A captured launch has the program's own values among its options.
std::string withoutDefinition(std::string options, const std::string& name)
{
    for (const auto& form : {" -D" + name, " -D " + name})
        for (auto at = (' ' + options).find(form); at != std::string::npos; at = (' ' + options).find(form, at + 1))
            if (const auto end = at + form.size() - 1;
                end == options.size() || options[end] == '=' || options[end] == ' ')
                options.erase(at, options.find(' ', end) - at);
    return options;
}

} // namespace

Space::Space(const KernelSetup& setup) : m_setup(setup)
{
    for (const auto& macro : mapped(setup.defines, parseMacro)) {
        if (findBy(m_macros, &Macro::name, macro.name))
            throw InputError(formatted("The macro {} is given twice. Write its values as one list.", macro.name));
        m_macros.push_back(macro);
    }
}

double Space::size() const
{
    auto plain = m_setup;
    plain.conditions.clear();
    auto size = static_cast<double>(Space(plain).at(Combination(m_macros.size())).size());
    for (const auto& macro : m_macros)
        size *= static_cast<double>(macro.values.size());
    return size;
}

std::optional<Configuration> Space::buildOf(const Combination& combination) const
{
    Configuration one{.options = m_setup.options};
    for (std::size_t i = 0; i < m_macros.size(); ++i) {
        const auto& [name, value] = std::tie(m_macros[i].name, m_macros[i].values[combination[i]]);
        one.options = withoutDefinition(one.options, name) + " -D" + name + "=" + value;
        one.info.name += "+" + partOfName(m_macros[i], value);
        one.info.panel += (i > 0 ? " " : "") + name + "=" + value;
        if (double number = 0; std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc() &&
                               std::isfinite(number))
            one.macros[name] = number;
    }
    if (std::ranges::any_of(m_setup.conditions, [&](const std::string& it) { return meets(one, it) == false; }))
        return {};
    return one;
}

std::vector<Configuration> Space::at(const Combination& combination) const
{
    const auto build = buildOf(combination);
    auto all = build ? withGroups(m_setup, *build) : std::vector<Configuration>();
    std::erase_if(all, [&](const Configuration& one) {
        return !std::ranges::all_of(m_setup.conditions, [&](const std::string& it) { return meets(one, it) == true; });
    });
    for (auto& one : all)
        name(one, sidesOf(m_setup));
    return all;
}

std::optional<Space::Combination> Space::combinationOf(std::string_view name) const
{
    Combination combination(m_macros.size());
    for (auto i = m_macros.size(); i-- > 0;) {
        const auto& macro = m_macros[i];
        const auto at = name.rfind("+" + partOfName(macro, ""));
        const auto* value =
            at == name.npos ? nullptr : findBy(macro.values, lowered, name.substr(at + macro.name.size() + 2));
        if (!value)
            return {};
        combination[i] = static_cast<std::size_t>(value - macro.values.data());
        name = name.substr(0, at);
    }
    return combination;
}

std::optional<Configuration> Space::named(const std::string& name) const
{
    if (const auto combination = combinationOf(name))
        for (const auto& one : at(*combination))
            if (one.info.name == name)
                return one;
    return {};
}

bool Space::forEach(const std::function<bool(const Combination&)>& visit) const
{
    double count = 1;
    for (const auto& macro : m_macros)
        count *= static_cast<double>(macro.values.size());
    const bool isWhole = count <= mostCombinationsVisited;
    std::mt19937_64 random; // NOLINT(cert-msc51-cpp): every process must come to the same ones
    for (std::size_t place = 0; static_cast<double>(place) < std::min<double>(count, mostCombinationsVisited);
         ++place) {
        Combination combination(m_macros.size());
        for (std::size_t i = m_macros.size(), rest = place; i-- > 0; rest /= m_macros[i].values.size())
            combination[i] = (isWhole || place == 0 ? rest : random()) % m_macros[i].values.size();
        if (!visit(combination))
            return false;
    }
    return isWhole;
}

KernelSetup narrowedTo(KernelSetup setup, const Strings& partsOfName)
{
    for (auto& define : setup.defines)
        for (const auto macro = parseMacro(define); const auto& value : macro.values)
            if (contains(partsOfName, partOfName(macro, value)))
                define = macro.name + "=" + value;
    return setup;
}

} // namespace clscope
