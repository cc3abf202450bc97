// The configurations that a set-up runs.
#include "model/kernel_setup.h"

#include "kernel/setup/space.h"
#include "model/errors.h"
#include "model/formatted.h"

#include <set>

namespace clscope {
namespace {

constexpr const char* noneIsLeft = "No configuration meets the conditions (option --where).";

/// False if there are more.
bool list(const KernelSetup& setup, std::vector<Configuration>& all)
{
    const Space space(setup);
    for (const auto& name : setup.chosen)
        if (const auto one = space.named(name))
            all.push_back(*one);
        else
            throw InputError(formatted("\"{}\" is none of the configurations.", oneLine(name)));
    std::set<Space::Combination> seen;
    const bool isWhole = !all.empty() || space.forEach([&](const Space::Combination& combination) {
        if (seen.insert(combination).second)
            append(all, space.at(combination));
        return all.size() <= mostConfigurations;
    });
    if (all.empty())
        throw InputError(noneIsLeft);
    all.front().info.traits = {trait::baseline};
    return isWhole;
}

} // namespace

std::vector<Configuration> configurationsOf(const KernelSetup& setup)
{
    std::vector<Configuration> all;
    list(setup, all);
    return all;
}

bool hasManyConfigurations(const KernelSetup& setup)
{
    return !setup.chosen.empty() || needsASearch(setup, true);
}

bool needsASearch(const KernelSetup& setup, bool hasBudget)
{
    std::vector<Configuration> all;
    return setup.chosen.empty() && (!list(setup, all) || (hasBudget && all.size() > fewConfigurations));
}

Strings buildOptionsOf(const KernelSetup& setup)
{
    if (!setup.chosen.empty())
        return mapped(configurationsOf(setup), &Configuration::options);
    const Space space(setup);
    Strings options;
    space.forEach([&](const Space::Combination& combination) {
        if (const auto build = space.buildOf(combination))
            options.push_back(build->options);
        return options.size() < mostConfigurations;
    });
    if (options.empty())
        throw InputError(noneIsLeft);
    return options;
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
    const auto near =
        setup.chosen.empty() && !wanted.empty() ? configurationsOf(narrowedTo(setup, words(wanted))) : all;
    // Of several that match, one that the user asked for.
    for (const bool offered : {false, true})
        for (const auto& one : near)
            if (const auto parts = split(one.info.name, '+');
                one.offered == offered &&
                std::ranges::all_of(words(wanted), [&](const std::string& part) { return contains(parts, part); }))
                return one;
    throw InputError(
        formatted("The reference \"{}\" is none of the configurations. Write one such as {}, or a kernel's name.",
                  oneLine(setup.reference), all.back().info.name));
}

} // namespace clscope
