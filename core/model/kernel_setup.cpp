#include "model/kernel_setup.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace clscope {
namespace {

void checkCount(std::size_t count)
{
    if (count > mostConfigurations)
        throw InputError(formatted("The work-groups and -D values make more than the limit of {} configurations.",
                                   mostConfigurations));
}

/// "64", or the doubling range "32..256".
std::vector<std::uint64_t> parseSides(const std::string& text)
{
    const ParameterInfo side{.name = "A work-group's side", .least = 1, .most = 65536};
    const auto dots = text.find("..");
    const auto first = parseParameter(side, text.substr(0, dots));
    const auto last = dots == std::string::npos ? first : parseParameter(side, text.substr(dots + 2));
    if (first > last)
        throw InputError(formatted("\"{}\" is reversed: the smaller work-group comes first.", oneLine(text)));
    return geometric(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(last));
}

std::size_t dimensionsOf(const KernelSetup& setup)
{
    return split(setup.global, ',').size();
}

/// The driver's choice always comes first: it is what the others gain over.
std::vector<Extent> parseGroups(const KernelSetup& setup)
{
    std::vector<Extent> groups{{}};
    for (const auto& item : split(replaced(lowered(setup.workGroups), "×", "x"), ',')) {
        if (trimmed(item).empty() || trimmed(item) == "auto")
            continue;
        auto sides = mapped(split(item, 'x'), parseSides);
        if (sides.size() > (setup.global.empty() ? 3 : dimensionsOf(setup)))
            throw InputError(
                formatted("The work-group \"{}\" has more sides than the launch has dimensions.", oneLine(item)));
        sides.resize(3, {1});
        for (const auto z : sides[2])
            for (const auto y : sides[1])
                for (const auto x : sides[0]) {
                    addOnce(groups, {x, y, z});
                    checkCount(groups.size());
                }
    }
    return groups;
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
    const auto groups = parseGroups(setup);
    const auto combinations = macroCombinations(setup);
    checkCount(groups.size() * combinations.size());
    std::vector<Configuration> all;
    for (const auto& combination : combinations)
        for (const auto& group : groups) {
            auto one = combination;
            auto& info = one.info;
            one.group = group;
            info.coordinates = one.macros;
            Strings sides;
            for (std::size_t i = 0; i < std::min(group.size(), dimensionsOf(setup)) && group[0]; ++i) {
                sides.push_back(std::to_string(group[i]));
                info.coordinates[groupCoordinates[i]] = static_cast<double>(group[i]);
            }
            info.name.insert(0, sides.empty() ? "auto" : join(sides, "x"));
            info.title = (sides.empty() ? "driver's work-group" : "work-group " + join(sides, "×")) +
                         (info.panel.empty() ? "" : ", " + info.panel);
            info.calls = trimmed(one.options);
            info.unit = "GB/s";
            if (all.empty())
                info.traits = {trait::baseline};
            if (findBy(all, [](const Configuration& other) { return other.info.name; }, info.name))
                throw InputError("Two -D values differ only in letter case, so their curves could not be told apart.");
            all.push_back(one);
        }
    return all;
}

Catalogue kernelExperiments(const KernelSetup& setup)
{
    const auto id = formatted("{}.{}", userFamily, lowered(setup.kernel));
    const auto variants = mapped(configurationsOf(setup), &Configuration::info);
    const bool flat = dimensionsOf(setup) == 2 && variants.back().coordinates.contains(groupCoordinates[1]);
    const std::string family = "Your kernels";
    return {
        {.id = id,
         .title = "Kernel " + setup.kernel,
         .measures = "Your kernel in each configuration, where x is the size of a buffer of n elements.",
         .reading = "A configuration whose output differs from the first one's fails, and gets no figure.",
         .counting = setup.traffic.empty()
                         ? "Each buffer that the kernel reads counts once, and so does each element that it changes."
                         : "Bytes per launch, as stated: " + setup.traffic + ".",
         .picture = flat ? Picture::HeatMap : Picture::Curves,
         .headline = Headline::Last,
         .role = role::ownKernel,
         .family = family,
         .variants = variants},
        {.id = id + ".timeline",
         .title = "Timeline of " + setup.kernel,
         .measures = "A whole job in the first configuration that works: upload what the kernel reads, run it, and "
                     "read back what it changes.",
         .reading = "If the kernel's phase is the short one, tune the transfers first.",
         .counting = "Bytes uploaded plus bytes read back.",
         .picture = Picture::Phases,
         .headline = Headline::Last,
         .role = role::timeline,
         .phases = {"upload", "kernel", "read-back"},
         .family = family,
         .variants = {{"paged", "paged", "from and to ordinary memory", "GB/s", {trait::baseline}},
                      {"pinned", "pinned", "from and to pinned memory", "GB/s", {trait::pinned}}}}};
}

Strings kernelArguments(const KernelSetup& setup)
{
    Strings all{setup.file};
    const auto option = [&](const std::string& name, const Strings& values) {
        for (const auto& value : values)
            if (!value.empty())
                append(all, value.starts_with('-') ? Strings{name + "=" + value} : Strings{name, value});
    };
    option("--name", {setup.kernel});
    option("--options", {setup.options});
    option("-D", setup.defines);
    option("--arg", setup.arguments);
    option("--global", {setup.global});
    option("--local", {setup.workGroups});
    option("--operations", {setup.operations});
    option("--traffic", {setup.traffic});
    if (setup.tolerance != defaultTolerance)
        option("--tolerance", {formatted("{}", setup.tolerance)});
    return all;
}

} // namespace clscope
