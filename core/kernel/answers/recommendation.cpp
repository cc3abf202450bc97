#include "kernel/answers/recommendation.h"

#include "kernel/setup/macros.h"
#include "kernel/setup/space.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/selection.h"

namespace clscope {
namespace {

Strings linesToPaste(const KernelSetup& setup, const Configuration& configuration)
{
    Strings lines;
    Strings options;
    for (const auto& definition : words(configuration.info.panel))
        if (const auto equals = definition.find('='); isDefinedInSource(setup, definition.substr(0, equals)))
            lines.push_back(formatted("#define {} {}", definition.substr(0, equals), definition.substr(equals + 1)));
        else
            options.push_back("-D" + definition);
    if (!options.empty())
        lines.push_back(
            formatted("const char* options = \"{}\"; // for clBuildProgram, after your own", join(options, " ")));
    Strings sides;
    while (configuration.group[0] && sides.size() < std::min<std::size_t>(3, split(setup.global, ',').size()))
        sides.push_back(std::to_string(configuration.group[sides.size()]));
    lines.push_back(sides.empty() ? "const size_t* local = NULL; // the driver's choice"
                                  : formatted("const size_t local[] = {{{}}};", join(sides)));
    return lines;
}

std::string caveat(const KernelSetup& setup, const Configuration& configuration)
{
    const auto& [x, y, z] = configuration.group;
    std::string text = "Its output was checked on these inputs only.";
    if (!setup.defines.empty())
        text += formatted(" The global size was {}; keep whatever the host works out from these macros in step.",
                          setup.global);
    if (x * y * z > 1)
        text += " Each global size must be a multiple of the work-group's side.";
    return text;
}

Document adviceOn(const KernelSetup& setup, const Run& run, const Contenders& leaders)
{
    // What the program does today needs no change, unless another is faster beyond doubt.
    const auto* first = findBy(
        leaders, [&](const Contender& one) { return contains(run.variantOf(*one.series).traits, trait::baseline); },
        true);
    const auto& pick = first && !areFarApart(leaders) ? *first : leaders.front();
    const auto configuration = Space(setup).named(pick.series->variant);
    if (!configuration || std::ranges::any_of(std::array{note::outOfBounds, note::doubtful, note::unchecked},
                                              [&](const char* code) { return hasNote(pick.point->notes, code); }))
        return {};
    return {Paragraph{formatted("Use \"{}\": {} at {}{}. {}", configuration->info.title, formatSeconds(pick.seconds()),
                                formatBytes(*pick.point->x),
                                leaders.size() == 1    ? ""
                                : areFarApart(leaders) ? ", though its lead is not certain"
                                                       : ", and no other is clearly faster",
                                caveat(setup, *configuration))},
            Code{join(linesToPaste(setup, *configuration), "\n")}};
}

} // namespace

Document recommendationOf(const Run& run, const Configurations& configurations)
try {
    if (!winnerOf(configurations))
        return {};
    const auto setup = std::ranges::find_if(
        run.plan.kernels, [&](const KernelSetup& one) { return madeFrom(*configurations.front(), one); });
    if (setup == run.plan.kernels.end())
        return {};
    Document document;
    for (const auto& name : unusedMacros(*setup))
        document.push_back(Paragraph{formatted("Nothing uses {}, so its values change nothing.", name), true});
    if (const auto macros = setup->defines.empty() ? macrosToSweep(*setup) : Strings(); !macros.empty())
        document.push_back(
            Paragraph{formatted("It also has {} that may be worth tuning: {}. -D NAME=VALUE,VALUE tries others.",
                                macros.size() > 1 ? "macros" : "a macro", join(macros))});
    if (configurations.size() > 1)
        append(document, adviceOn(*setup, run, leadersOf(fieldOf(configurations))));
    return document;
} catch (const InputError&) {
    return {}; // a stored set-up may have been edited or made anonymous
}

} // namespace clscope
