#include "kernel/setup/arguments.h"

#include "kernel/setup/expression.h"
#include "kernel/setup/images.h"
#include "kernel/setup/source_text.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace clscope {
namespace {

void checkMemory(const KernelSignature& kernel, const KernelArgument& argument, const BufferSetting& setting,
                 const Numbers& launch)
{
    const bool image = argument.kind == ArgumentKind::Image;
    const auto extents = split(setting.count, ',');
    if (extents.size() != (image ? imageExtents(argument.type) : 1))
        throw InputError(formatted("{} takes {} in its brackets.", argument.type,
                                   counted(image ? imageExtents(argument.type) : 1, "number")));
    for (const auto& extent : setting.count.empty() ? Strings() : extents)
        evaluate(extent, launch);
    if (image)
        parseImageFormat(setting.format);
    if (setting.filling == Filling::Same &&
        !std::any_of(kernel.arguments.data(), &argument, [&](const KernelArgument& earlier) {
            return isMemory(earlier) && givenFor({setting.file + "="}, kernel, earlier);
        }))
        throw InputError("same: takes the name of an earlier buffer.");
}

/// `form` is how one is written.
void checkNames(const Strings& settings, const KernelSignature& kernel, const char* form)
{
    for (const auto& given : settings)
        if (std::ranges::none_of(kernel.arguments,
                                 [&](const KernelArgument& one) { return givenFor({given}, kernel, one).has_value(); }))
            throw InputError(formatted("\"{}\" sets no argument of {}. Write {} for one of: {}.", oneLine(given),
                                       kernel.name, form, join(mapped(kernel.arguments, &KernelArgument::name))));
}

void checkExpectations(const KernelSetup& setup, const KernelSignature& kernel)
{
    checkNames(setup.expected, kernel, "NAME=FILE");
    for (const auto& argument : kernel.arguments) {
        const auto file = givenFor(setup.expected, kernel, argument);
        if (file && (!isMemory(argument) || (argument.readOnly && !sharesMemory(setup))))
            throw InputError(
                formatted("The kernel cannot write {}, so no output can be expected in it.", argument.name));
        if (file && contains(Strings{"txt", "csv", "npy", "json"}, split(lowered(*file), '.').back()))
            throw InputError(
                oneLine(*file) +
                " would be read as raw bytes, which it does not seem to hold. NumPy's tofile writes those.");
    }
    if (!setup.expected.empty() && !setup.reference.empty())
        throw InputError("Give files to expect (option --expect) or a reference (option --reference), not both.");
}

void checkArgument(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument,
                   const Numbers& launch)
try {
    const auto setting = settingOf(setup, kernel, argument);
    if (argument.kind == ArgumentKind::Scalar)
        valueBytes(argument, setting, launch);
    else if (argument.kind == ArgumentKind::Local)
        localBytes(argument, setting, launch);
    else if (argument.kind == ArgumentKind::Sampler)
        parseSampler(setting);
    else
        checkMemory(kernel, argument, memorySettingOf(setup, kernel, argument), launch);
} catch (const InputError& error) {
    throw InputError(formatted("The argument {}: {}", argument.name, error.what()));
}

} // namespace

BufferSetting parseBufferSetting(std::string_view text)
{
    text = trimmed(text);
    BufferSetting setting;
    if (const auto as = text.rfind(" as ");
        as != std::string_view::npos && text.find('.', as) == std::string_view::npos) {
        setting.format = trimmed(text.substr(as + 4));
        text = trimmed(text.substr(0, as));
    }
    const auto bracket = text.ends_with(']') ? text.rfind('[') : std::string_view::npos;
    if (bracket != std::string_view::npos)
        setting.count = text.substr(bracket + 1, text.size() - bracket - 2);
    const auto head = trimmed(text.substr(0, bracket));
    const auto word = lowered(head);
    if ((word.starts_with("file:") || word.starts_with("same:")) && word.size() > 5) {
        setting.filling = word.starts_with("file:") ? Filling::File : Filling::Same;
        setting.file = trimmed(head.substr(5));
    } else if (word == "null" || word == "hex:0000000000000000") { // a capture cannot tell that from a zero
        setting.filling = Filling::Null;
    } else if (word == "zero" || word == "zeros" || word == "sums") {
        setting.filling = word == "sums" ? Filling::Sums : Filling::Zero;
    } else if (word != "random" && !word.empty()) {
        if (bracket != std::string_view::npos || (isIdentifier(word) && word.size() > 1))
            throw InputError(formatted("\"{}\" is not a buffer's setting. Write random, zero, sums or file:PATH, "
                                       "with a count in brackets if it is not n: zero[n/4].",
                                       oneLine(text)));
        setting.count = head;
    }
    return setting;
}

std::string fileSettingText(const BufferSetting& setting)
{
    return "file:" + setting.file + (setting.count.empty() ? "" : "[" + setting.count + "]") +
           (setting.format.empty() ? "" : " as " + setting.format);
}

bool isMemory(const KernelArgument& argument)
{
    return argument.kind == ArgumentKind::Buffer || argument.kind == ArgumentKind::Image;
}

std::optional<std::string> givenFor(const Strings& settings, const KernelSignature& kernel,
                                    const KernelArgument& argument)
{
    const auto place =
        std::ranges::find(kernel.arguments, argument.name, &KernelArgument::name) - kernel.arguments.begin();
    std::optional<std::string> value;
    for (const auto& given : settings)
        if (const auto equals = given.find('=');
            equals != std::string::npos &&
            contains(Strings{argument.name, std::to_string(place)}, withoutRenaming(trimmed(given.substr(0, equals)))))
            value = trimmed(given.substr(equals + 1));
    return value;
}

std::string settingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    const auto given = givenFor(setup.arguments, kernel, argument);
    return given ? *given : defaultSetting(setup, kernel, argument);
}

BufferSetting memorySettingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    auto setting = parseBufferSetting(settingOf(setup, kernel, argument));
    if (argument.kind == ArgumentKind::Image) {
        const auto usual = parseBufferSetting(defaultSetting(setup, kernel, argument));
        setting.count = setting.count.empty() ? usual.count : setting.count;
        setting.format = setting.format.empty() ? usual.format : setting.format;
    }
    return setting;
}

std::string pictureOf(const KernelSetup& setup)
{
    for (const auto& given : setup.arguments)
        if (const auto setting = given.substr(given.find('=') + 1); lowered(trimmed(setting)).starts_with("file:"))
            if (const auto parsed = parseBufferSetting(setting); isPictureFile(parsed.file) && parsed.count.empty())
                return parsed.file;
    return {};
}

bool sharesMemory(const KernelSetup& setup)
{
    return std::ranges::any_of(setup.arguments, [](const std::string& one) {
        return lowered(trimmed(one.substr(one.find('=') + 1))).starts_with("same:");
    });
}

bool hasFixedSize(const KernelSetup& setup)
{
    return setup.isCaptured() || !pictureOf(setup).empty();
}

Numbers launchValues(Numbers problem, const Configuration& configuration, const Extent& group)
{
    problem.insert(configuration.macros.begin(), configuration.macros.end());
    problem.insert({{"local", group[0] * group[1] * group[2]}, {"lx", group[0]}, {"ly", group[1]}, {"lz", group[2]}});
    return problem;
}

void requireKernels(const KernelSetup& setup, const std::vector<KernelSignature>& kernels)
{
    if (kernels.empty())
        throw InputError(oneLine(setup.file) + " has no kernel.");
}

const KernelSignature& chosenKernel(const KernelSetup& setup, const std::vector<KernelSignature>& kernels)
{
    requireKernels(setup, kernels);
    const auto reference = referenceKernelOf(setup);
    if (!reference.empty() && !findBy(kernels, &KernelSignature::name, reference))
        throw InputError(formatted("The reference {} is neither a configuration nor a kernel of {}.", reference,
                                   oneLine(setup.file)));
    if (!reference.empty() && kernels.size() == 2 && setup.kernel.empty())
        return kernels[kernels[0].name == reference];
    if (const auto* named = findBy(
            kernels, [](const KernelSignature& one) { return withoutRenaming(one.name); },
            withoutRenaming(setup.kernel)))
        return *named;
    if (kernels.size() > 1 || !setup.kernel.empty())
        throw InputError(formatted("Choose a kernel of {} (option --name): {}.", oneLine(setup.file),
                                   oneLine(join(mapped(kernels, &KernelSignature::name)))));
    return kernels.front();
}

void checkSettings(const KernelSetup& setup, const KernelSignature& kernel, const Configuration& configuration)
{
    if (findBy(kernel.arguments, &KernelArgument::type, ""))
        throw InputError(formatted(
            "The driver gives no argument information, and the source does not show it plainly. Give the {} of {} "
            "(option --declare), such as 'global const float* in, global float* out, int n'.",
            counted(kernel.arguments.size(), "parameter"), kernel.name));
    Strings refused;
    for (const auto& argument : kernel.arguments)
        if (argument.kind == ArgumentKind::Unsupported)
            refused.push_back(formatted("{} ({})", argument.name, argument.type));
    if (!refused.empty())
        throw InputError(formatted("CLScope cannot supply {}. It supplies buffers, images, samplers, local memory, "
                                   "numbers, vectors and structures; a small kernel of those can call yours.",
                                   oneLine(sentenceList(refused))));
    checkNames(setup.arguments, kernel, "NAME=SETTING");
    checkExpectations(setup, kernel);
    const auto launch = launchValues(problemSize(setup, kernel, 256), configuration, {8, 1, 1});
    for (const auto& argument : kernel.arguments)
        checkArgument(setup, kernel, argument, launch);
    for (const auto& side : split(setup.global + (setup.offset.empty() ? "" : "," + setup.offset), ','))
        evaluate(side, launch);
    for (const auto& amount : {setup.operations, setup.traffic})
        if (!amount.empty() && evaluate(amount, launch) <= 0)
            throw InputError(
                formatted("Operations and traffic must be above zero, and \"{}\" is not.", oneLine(amount)));
}

KernelSetup completed(KernelSetup setup, const KernelSignature& kernel)
{
    setup.kernel = kernel.name;
    // As people write them elsewhere: 256x256, and 1MiB.
    if (const auto sides = replaced(lowered(setup.global), "×", "x");
        sides.find_first_not_of("0123456789x ") == sides.npos && !sides.starts_with("0x"))
        setup.global = replaced(sides, "x", ",");
    if (const auto bytes = lowered(trimmed(setup.traffic));
        bytes.ends_with('b') && bytes.find_first_not_of("0123456789. kmgib") == bytes.npos && !isIdentifier(bytes))
        setup.traffic = std::to_string(parseSize(bytes));
    if (trimmed(setup.global).empty())
        setup.global = defaultGlobal(setup, kernel);
    const auto dimensions = split(setup.global, ',').size();
    if (dimensions > 3)
        throw InputError("The global size takes one to three expressions, such as n or w,h.");
    if (trimmed(setup.workGroups).empty())
        setup.workGroups = kernel.requiredGroup.empty()
                               ? std::array{"32..1024", "8..64x2..16", "8..32x2..4x2..4"}[dimensions - 1]
                               : "auto";

    checkSettings(setup, kernel, referenceConfigurationOf(setup));
    return setup;
}

} // namespace clscope
