// What a kernel is given where the user has not said: each argument, and the global size.
#include "kernel/setup/arguments.h"

#include "kernel/setup/expression.h"
#include "kernel/setup/grid.h"
#include "kernel/setup/images.h"
#include "kernel/setup/source_text.h"
#include "model/errors.h"
#include "model/formatted.h"

namespace clscope {
namespace {

/// Empty if its name asks for none.
std::string valueNamed(const std::string& name, const Grid& grid)
{
    const bool flat = grid.sides == 1;
    switch (meaningOf(name)) {
    case Meaning::Count: return grid.square ? "w" : "n";
    case Meaning::Width: return flat ? "" : "w";
    case Meaning::Height: return flat ? "" : "h";
    case Meaning::Depth: return flat ? "" : "d";
    case Meaning::Side: return grid.square ? "w" : "";
    case Meaning::Offset: return "0";
    case Meaning::Window: return "3";
    case Meaning::NoSize: return "1";
    case Meaning::Unknown: break;
    }
    return {};
}

std::string guessedInteger(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    const auto grid = gridOf(setup, kernel);
    if (auto named = valueNamed(argument.name, grid); !named.empty())
        return named;
    if (grid.sides == 1 && meaningOf(argument.name) == Meaning::Unknown && argument.laneSize >= 4 &&
        kernelText(setup.source, kernel.name).boundOf(0) == Strings{argument.name})
        return "n";
    // Sizes that no name asks for go to what the work-item's id is held against. In a grid, any other number is more
    // likely a radius or a border; if it is a side, the simulator will find that out.
    auto unclaimed = grid.sides == 1 ? Strings{"n"} : grid.sides == 2 ? Strings{"w", "h"} : Strings{"w", "h", "d"};
    Strings takers;
    for (std::size_t i = 0; i < grid.launched; ++i)
        append(takers, kernelText(setup.source, kernel.name).boundOf(i));
    for (const auto& other : kernel.arguments)
        if (isInteger(other)) {
            std::erase(unclaimed, valueNamed(other.name, grid));
            if (grid.sides == 1)
                addOnce(takers, other.name);
        }
    std::erase_if(takers, [&](const std::string& name) {
        const auto* other = findBy(kernel.arguments, &KernelArgument::name, name);
        return !other || !isInteger(*other) || other->laneSize < 4 || !valueNamed(name, grid).empty();
    });
    const auto place = static_cast<std::size_t>(std::ranges::find(takers, argument.name) - takers.begin());
    return place < std::min(takers.size(), unclaimed.size()) ? unclaimed[place] : "1";
}

std::string guessedValue(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    if (argument.laneSize > 0)
        return argument.floating ? "2" : isInteger(argument) ? guessedInteger(setup, kernel, argument) : "1";
    if (argument.members.empty())
        return "hex:" + std::string(2 * argument.size, '0');
    const auto values = mapped(argument.members, [&](const StructMember& member) {
        const auto named = member.laneSize < 4 ? "" : valueNamed(member.name, gridOf(setup, kernel));
        return member.floating ? "2" : named.empty() ? "1" : named;
    });
    return "{" + join(values, ",") + "}";
}

/// By how the kernel reads and writes them. With a picture, all images have 8 bits a channel as it does.
std::string guessedFormat(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& image)
{
    const auto& text = kernelText(setup.source, kernel.name);
    const std::string access = image.writeOnly ? "write_image" : "read_image";
    const bool narrow = !pictureOf(setup).empty();
    if (!text.mentions(access + "f") && text.mentions(access + "ui"))
        return "rgba/unsigned_int8";
    if (!text.mentions(access + "f") && text.mentions(access + "i"))
        return "rgba/signed_int32";
    return narrow ? "rgba/unorm_int8" : "rgba/float";
}

std::string wholeGrid(std::size_t sides)
{
    return std::array{"n", "w,h", "w,h,d"}.at(sides - 1);
}

} // namespace

std::string defaultSetting(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    switch (argument.kind) {
    case ArgumentKind::Buffer: return membersOf(argument).empty() ? "zero[n]" : "random[n]";
    case ArgumentKind::Local: return "local";
    case ArgumentKind::Scalar: return guessedValue(setup, kernel, argument);
    case ArgumentKind::Image:
        return formatted("random[{}] as {}", wholeGrid(imageExtents(argument.type)),
                         guessedFormat(setup, kernel, argument));
    case ArgumentKind::Sampler: return "clamp-to-edge nearest";
    case ArgumentKind::Unsupported: break;
    }
    return {};
}

std::string defaultGlobal(const KernelSetup& setup, const KernelSignature& kernel)
{
    const auto grid = gridOf(setup, kernel);
    auto sides = split(wholeGrid(grid.launched), ',');
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const auto bound = kernelText(setup.source, kernel.name).boundOf(i);
        for (const auto& argument : kernel.arguments) {
            const auto setting = isInteger(argument) ? settingOf(setup, kernel, argument) : "";
            const bool given = isInteger(argument) && givenFor(setup.arguments, kernel, argument);
            if (bound == Strings{argument.name} && (given || contains(Strings{"w", "h", "d"}, setting)) &&
                !setting.starts_with("hex:"))
                sides[i] = setting;
            else if (bound.empty() && grid.launched < grid.sides && setting == "w" &&
                     kernelText(setup.source, kernel.name).loopsTo(argument.name))
                sides[i] = "h";
            else if (bound.empty() && grid.launched < grid.sides && given &&
                     kernelText(setup.source, kernel.name).loopsTo(argument.name))
                sides[i] = grid.square ? "w" : "h"; // a work-item for each row
        }
    }
    return join(sides, ",");
}

} // namespace clscope
