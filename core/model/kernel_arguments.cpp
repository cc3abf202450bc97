#include "model/kernel_arguments.h"

#include "model/errors.h"
#include "model/expression.h"
#include "model/formatted.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace clscope {
namespace {

/// The highest dimension that the kernel's body asks about.
std::size_t dimensionsUsed(const std::string& source, const std::string& kernel)
{
    const auto text = join(words(source), "");
    const auto start = text.rfind("void" + kernel + "(");
    auto body = std::string_view(text).substr(start == std::string::npos ? 0 : start);
    int depth = 0;
    for (std::size_t i = 0; start != std::string::npos && i < body.size(); ++i)
        if (depth += (body[i] == '{') - (body[i] == '}'); body[i] == '}' && depth == 0)
            body = body.substr(0, i);
    for (const std::size_t dimension : {2, 1})
        for (const auto* query : {"get_global_id", "get_group_id"})
            if (body.find(formatted("{}({})", query, dimension)) != std::string_view::npos)
                return dimension + 1;
    return 1;
}

std::size_t dimensionsOf(const KernelSetup& setup, const KernelSignature& kernel)
{
    return trimmed(setup.global).empty() ? dimensionsUsed(setup.source, kernel.name) : split(setup.global, ',').size();
}

/// The size that an integer's name asks for, or nothing.
std::string sizeNamed(const KernelArgument& argument, std::size_t dimensions)
{
    const auto name = lowered(argument.name);
    if (dimensions == 1)
        return contains(Strings{"n", "count", "size", "len", "length", "total", "elements"}, name) ||
                       name.starts_with("num")
                   ? "n"
                   : "";
    return contains(Strings{"w", "width", "cols", "columns", "nx", "pitch", "stride"}, name) ? "w"
           : contains(Strings{"h", "height", "rows", "ny"}, name)                            ? "h"
           : contains(Strings{"d", "depth", "nz"}, name)                                     ? "d"
                                                                                             : "";
}

std::uint16_t halfBits(double value)
{
    int exponent = 0;
    std::frexp(value, &exponent);
    exponent = value == 0 ? -13 : std::max(exponent, -13);
    return static_cast<std::uint16_t>((value < 0 ? 0x8000 : 0) + ((exponent + 13) << 10) +
                                      std::lround(std::ldexp(std::abs(value), 11 - exponent)));
}

void checkArgument(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument,
                   const Numbers& problem, const Numbers& launch)
try {
    const auto setting = settingOf(setup, kernel, argument);
    if (argument.kind == ArgumentKind::Scalar)
        scalarBytes(argument, evaluate(setting, launch));
    else if (argument.kind == ArgumentKind::Local)
        evaluate(setting, launch);
    else if (const auto count = parseBufferSetting(setting).count; !count.empty())
        evaluate(count, problem);
} catch (const InputError& error) {
    throw InputError(formatted("The argument {}: {}", argument.name, error.what()));
}

} // namespace

BufferSetting parseBufferSetting(std::string_view text)
{
    text = trimmed(text);
    BufferSetting setting;
    const auto bracket = text.ends_with(']') ? text.rfind('[') : std::string_view::npos;
    if (bracket != std::string_view::npos)
        setting.count = text.substr(bracket + 1, text.size() - bracket - 2);
    const auto head = trimmed(text.substr(0, bracket));
    const auto word = lowered(head);
    if (word.starts_with("file:") && word.size() > 5) {
        setting.filling = Filling::File;
        setting.file = trimmed(head.substr(5));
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

std::string defaultSetting(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    if (argument.kind == ArgumentKind::Buffer)
        return argument.laneSize ? "random[n]" : "zero[n]";
    if (argument.kind != ArgumentKind::Scalar)
        return argument.kind == ArgumentKind::Local ? "local" : "";
    if (argument.floating)
        return "2";
    const auto dimensions = dimensionsOf(setup, kernel);
    if (auto named = sizeNamed(argument, dimensions); !named.empty())
        return named;
    // Sizes that no name asks for go to the remaining integers in order.
    auto unclaimed = dimensions == 1 ? Strings{"n"} : dimensions == 2 ? Strings{"w", "h"} : Strings{"w", "h", "d"};
    Strings takers;
    for (const auto& other : kernel.arguments)
        if (other.kind == ArgumentKind::Scalar && !other.floating && other.laneSize >= 4 &&
            !std::erase(unclaimed, sizeNamed(other, dimensions)))
            takers.push_back(other.name);
    const auto place = static_cast<std::size_t>(std::ranges::find(takers, argument.name) - takers.begin());
    return place < std::min(takers.size(), unclaimed.size()) ? unclaimed[place] : "1";
}

std::string settingOf(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    auto setting = defaultSetting(setup, kernel, argument);
    for (const auto& given : setup.arguments)
        if (const auto equals = given.find('=');
            equals != std::string::npos && trimmed(given.substr(0, equals)) == argument.name)
            setting = trimmed(given.substr(equals + 1));
    return setting;
}

Numbers problemSize(const KernelSetup& setup, const KernelSignature& kernel, Bytes size)
{
    Bytes widest = 0;
    for (const auto& argument : kernel.arguments)
        widest = std::max(widest, argument.kind == ArgumentKind::Buffer ? argument.size : 0);
    const auto elements = std::max<Bytes>(1, size / (widest ? widest : 4));
    const auto dimensions = dimensionsOf(setup, kernel);
    // Rows are a power of two long, so that work-groups divide them; and no side is longer than a later one.
    const Bytes side = Bytes{1} << (std::bit_width(elements) - 1) / dimensions;
    const Bytes w = dimensions == 1 ? elements : side;
    const Bytes h = dimensions == 3 ? side : elements / w;
    const Bytes d = elements / w / h;
    return {{"n", w * h * d}, {"w", w}, {"h", h}, {"d", d}};
}

Numbers launchValues(Numbers problem, const Configuration& configuration, const Extent& group)
{
    problem.insert(configuration.macros.begin(), configuration.macros.end());
    problem.insert({{"local", group[0] * group[1] * group[2]}, {"lx", group[0]}, {"ly", group[1]}, {"lz", group[2]}});
    return problem;
}

std::string scalarBytes(const KernelArgument& argument, double value)
{
    const int bits = 8 * static_cast<int>(argument.laneSize);
    const bool isSigned = !argument.type.starts_with('u');
    const double most = !argument.floating ? std::ldexp(1, bits - isSigned)
                        : bits == 16       ? 65505
                        : bits == 32       ? 3.4e38
                                           : 1e308;
    if (value >= most || value < (isSigned ? -most : 0))
        throw InputError(formatted("{} does not fit its type, {}.", value, argument.type));
    const std::uint64_t lane = !argument.floating
                                   ? (value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                                : static_cast<std::uint64_t>(value))
                               : bits == 16 ? halfBits(value)
                               : bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                            : std::bit_cast<std::uint64_t>(value);
    std::string bytes(argument.size, '\0');
    for (Bytes at = 0; at < bytes.size(); at += argument.laneSize)
        std::memcpy(&bytes[at], &lane, argument.laneSize);
    return bytes;
}

void requireKernels(const KernelSetup& setup, const std::vector<KernelSignature>& kernels)
{
    if (kernels.empty())
        throw InputError(oneLine(setup.file) + " has no kernel.");
}

const KernelSignature& chosenKernel(const KernelSetup& setup, const std::vector<KernelSignature>& kernels)
{
    requireKernels(setup, kernels);
    if (const auto* named = findBy(kernels, &KernelSignature::name, setup.kernel))
        return *named;
    if (kernels.size() > 1 || !setup.kernel.empty())
        throw InputError(formatted("Choose a kernel of {} with --name: {}.", oneLine(setup.file),
                                   oneLine(join(mapped(kernels, &KernelSignature::name)))));
    return kernels.front();
}

KernelSetup completed(KernelSetup setup, const KernelSignature& kernel)
{
    setup.kernel = kernel.name;
    const auto dimensions = dimensionsOf(setup, kernel);
    if (dimensions > 3)
        throw InputError("The global size takes one to three expressions, such as n or w,h.");
    if (trimmed(setup.global).empty())
        setup.global = std::array{"n", "w,h", "w,h,d"}[dimensions - 1];
    if (trimmed(setup.workGroups).empty())
        setup.workGroups = kernel.requiredGroup.empty()
                               ? std::array{"32..1024", "8..64x2..16", "8..32x2..4x2..4"}[dimensions - 1]
                               : "auto";

    Strings refused;
    for (const auto& argument : kernel.arguments)
        if (argument.kind == ArgumentKind::Unsupported)
            refused.push_back(formatted("{} ({})", argument.name, argument.type));
    if (!refused.empty())
        throw InputError(formatted("CLScope cannot supply {}. It supplies buffers, local memory, numbers and "
                                   "vectors; a small kernel of those can call yours.",
                                   oneLine(sentenceList(refused))));
    for (const auto& given : setup.arguments)
        if (given.find('=') == std::string::npos ||
            !findBy(kernel.arguments, &KernelArgument::name, trimmed(given.substr(0, given.find('=')))))
            throw InputError(formatted("\"{}\" sets no argument of {}. Write NAME=SETTING for one of: {}.",
                                       oneLine(given), kernel.name,
                                       join(mapped(kernel.arguments, &KernelArgument::name))));

    const auto problem = problemSize(setup, kernel, 256);
    const auto launch = launchValues(problem, configurationsOf(setup).front(), {8, 1, 1});
    for (const auto& argument : kernel.arguments)
        checkArgument(setup, kernel, argument, problem, launch);
    for (const auto& side : split(setup.global, ','))
        evaluate(side, launch);
    for (const auto& amount : {setup.operations, setup.traffic})
        if (!amount.empty() && evaluate(amount, launch) <= 0)
            throw InputError(
                formatted("Operations and traffic must be above zero, and \"{}\" is not.", oneLine(amount)));
    return setup;
}

} // namespace clscope
