// The configurations that a set-up's work-groups, macros and conditions make.
#include "model/kernel_setup.h"

#include "kernel/setup/arguments.h"
#include "kernel/setup/expression.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace clscope {
namespace {

/// Before the conditions prune them.
constexpr std::size_t mostCombinations = 65536;

void checkCount(std::size_t count, std::size_t limit = mostCombinations)
{
    if (count > limit)
        throw InputError(formatted("The work-groups and -D values make more than the limit of {} configurations. "
                                   "Try fewer, or prune them with --where.",
                                   mostConfigurations));
}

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
                    checkCount(groups.size(), 8 * mostConfigurations);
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

std::vector<Configuration> macroCombinations(const KernelSetup& setup)
{
    std::vector<Configuration> combinations{{.options = setup.options}};
    Strings names;
    for (const auto& define : setup.defines) {
        const auto equals = define.find('=');
        const std::string name(trimmed(define.substr(0, equals)));
        Strings values;
        for (const auto& value : split(equals == std::string::npos ? "1" : define.substr(equals + 1), ','))
            addOnce(values, std::string(trimmed(value)));
        if (!isIdentifier(name) ||
            std::ranges::any_of(values, [](const std::string& value) { return words(value).size() != 1; }))
            throw InputError(formatted(
                "\"{}\" is not a macro with its values. Write NAME=VALUE,VALUE, such as TILE=8,16.", oneLine(define)));
        if (contains(names, name))
            throw InputError(formatted("The macro {} is given twice. Write its values as one list.", name));
        names.push_back(name);
        checkCount(combinations.size() * values.size());
        for (const auto& earlier : std::exchange(combinations, {}))
            for (const auto& value : values) {
                auto& one = combinations.emplace_back(earlier);
                one.options += formatted(" -D{}={}", name, value);
                one.info.name += lowered(formatted("+{}={}", name, value));
                one.info.panel += formatted("{}{}={}", one.info.panel.empty() ? "" : " ", name, value);
                if (double number = 0;
                    std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc() &&
                    std::isfinite(number))
                    one.macros[name] = number;
            }
    }
    return combinations;
}

} // namespace

std::vector<Configuration> configurationsOf(const KernelSetup& setup)
{
    std::vector<Configuration> all;
    std::size_t tried = 0;
    for (const auto& combination : macroCombinations(setup))
        for (auto& one : withGroups(setup, combination)) {
            checkCount(++tried);
            if (!std::ranges::all_of(setup.conditions, [&](const std::string& it) { return meets(one, it) == true; }))
                continue;
            name(one, sidesOf(setup));
            if (findBy(all, [](const Configuration& other) -> const auto& { return other.info.name; }, one.info.name))
                throw InputError("Two -D values differ only in letter case, so their curves could not be told apart.");
            all.push_back(one);
            checkCount(all.size(), mostConfigurations);
        }
    if (all.empty())
        throw InputError("No configuration meets the conditions of --where.");
    all.front().info.traits = {trait::baseline};
    return all;
}

Strings buildOptionsOf(const KernelSetup& setup)
{
    auto combinations = macroCombinations(setup);
    std::erase_if(combinations, [&](const Configuration& one) {
        return std::ranges::any_of(setup.conditions, [&](const std::string& it) { return meets(one, it) == false; });
    });
    if (combinations.empty())
        throw InputError("No configuration meets the conditions of --where.");
    return mapped(combinations, &Configuration::options);
}

std::string referenceKernelOf(const KernelSetup& setup)
{
    const std::string head(trimmed(split(setup.reference, ':').front()));
    return isIdentifier(head) && lowered(head) != "auto" ? head : "";
}

Configuration referenceConfigurationOf(const KernelSetup& setup)
{
    const auto all = configurationsOf(setup);
    if (!referenceKernelOf(setup).empty())
        return all.front();
    auto wanted = lowered(setup.reference);
    for (const auto& [from, to] : {std::pair{"×", "x"}, {"+", " "}, {",", " "}, {"work-group", ""}, {"local=", ""}})
        wanted = replaced(wanted, from, to);
    // Of several that match, one that the user asked for.
    for (const bool offered : {false, true})
        for (const auto& one : all)
            if (const auto parts = split(one.info.name, '+');
                one.offered == offered &&
                std::ranges::all_of(words(wanted), [&](const std::string& part) { return contains(parts, part); }))
                return one;
    throw InputError(
        formatted("The reference \"{}\" is none of the configurations. Write one such as {}, or a kernel's name.",
                  oneLine(setup.reference), all.back().info.name));
}

} // namespace clscope
