// What a kernel is given where the user has not said: the shape of its problem, and each argument.
#include "model/kernel_arguments.h"

#include "model/errors.h"
#include "model/expression.h"
#include "model/formatted.h"
#include "model/images.h"
#include "model/kernel_text.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace clscope {
namespace {

/// What an integer's name says that it is.
enum class Meaning { Unknown, Count, Width, Height, Depth, Side, Offset, Window, NoSize };

bool isInteger(const KernelArgument& argument)
{
    return argument.kind == ArgumentKind::Scalar && !argument.floating && argument.laneSize == argument.size &&
           argument.size > 0;
}

Meaning meaningOf(const std::string& declared)
{
    const auto name = replaced(lowered(declared), "_", "");
    const auto is = [&](const Strings& names) { return contains(names, name); };
    const auto has = [&](const Strings& parts) {
        return std::ranges::any_of(parts, [&](const std::string& part) { return name.find(part) != name.npos; });
    };
    if (has({"offset", "start", "begin"}))
        return Meaning::Offset;
    if (has({"filter", "mask", "window", "kernel", "taps"}) || name.starts_with("ksize"))
        return Meaning::Window;
    if (has({"iter", "radius", "seed", "steps", "loops", "repeat", "rounds", "flag", "mode", "shift", "pass", "stage",
             "channels", "block", "tile"}))
        return Meaning::NoSize;
    if (is({"w", "nx", "dimx", "xsize", "sizex"}) || has({"width", "cols", "columns", "pitch", "stride"}))
        return Meaning::Width;
    if (is({"h", "ny", "dimy", "ysize", "sizey"}) || has({"height", "rows"}))
        return Meaning::Height;
    if (is({"d", "depth", "nz", "dimz", "zsize", "sizez"}))
        return Meaning::Depth;
    if (is({"m", "k", "ni", "nj", "nk", "nl", "nm", "lda", "ldb", "ldc", "wa", "wb", "ha", "dim", "order", "mdim",
            "ndim", "pdim"}))
        return Meaning::Side;
    return is({"n", "len", "total"}) || name.starts_with("num") || has({"count", "size", "length", "elem"})
               ? Meaning::Count
               : Meaning::Unknown;
}

/// The problem's shape. A kernel that takes a row for each work-item has a grid of two sides, and a launch of one.
struct Grid {
    std::size_t launched;
    std::size_t sides;
    bool square; ///< its sizes are those of matrices, whose roles we cannot tell apart
};

Grid gridOf(const KernelSetup& setup, const KernelSignature& kernel)
{
    std::map<Meaning, int> named;
    std::size_t extents = 1;
    for (const auto& argument : kernel.arguments) {
        named[meaningOf(argument.name)] += isInteger(argument);
        extents = std::max(extents, imageExtents(argument.type));
    }
    const auto asked = kernelText(setup.source, kernel.name).dimensions();
    const auto launched = !trimmed(setup.global).empty() ? split(setup.global, ',').size() : asked ? asked : extents;
    const int sizes = named[Meaning::Side] + named[Meaning::Count];
    const bool oblong = named[Meaning::Width] && named[Meaning::Height];
    const bool matrices = launched > 1
                              ? sizes > 0 && !oblong
                              : named[Meaning::Side] && sizes > 1 &&
                                    !findBy(kernel.arguments, [](const auto& one) { return lowered(one.name); }, "k");
    // Two widths are those of two matrices.
    return {launched, std::max<std::size_t>({launched, extents, oblong || matrices ? 2U : 1U}),
            matrices || (launched > 1 && named[Meaning::Width] > 1 && !oblong)};
}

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
    // Sizes that no name asks for go to what the work-item's id is held against, and then to the others in order.
    auto unclaimed = grid.sides == 1 ? Strings{"n"} : grid.sides == 2 ? Strings{"w", "h"} : Strings{"w", "h", "d"};
    Strings takers;
    for (std::size_t i = 0; i < grid.launched; ++i)
        append(takers, kernelText(setup.source, kernel.name).boundOf(i));
    for (const auto& other : kernel.arguments)
        if (isInteger(other)) {
            std::erase(unclaimed, valueNamed(other.name, grid));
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
        }
    }
    return join(sides, ",");
}

Bytes widestElement(const KernelSetup& setup, const KernelSignature& kernel)
{
    // Beside images, buffers mostly hold tables and parameters.
    Bytes pixel = 0;
    Bytes element = 0;
    for (const auto& argument : kernel.arguments)
        if (argument.kind == ArgumentKind::Image)
            pixel = std::max(pixel, parseImageFormat(memorySettingOf(setup, kernel, argument).format).pixelSize());
        else if (argument.kind == ArgumentKind::Buffer)
            element = std::max(element, argument.size);
    return pixel ? pixel : element ? element : 4;
}

Numbers problemSize(const KernelSetup& setup, const KernelSignature& kernel, Bytes size)
{
    const auto elements = std::max<Bytes>(1, size / widestElement(setup, kernel));
    const auto grid = gridOf(setup, kernel);
    const auto sides = std::min<std::size_t>(grid.sides, 3);
    // Rows are a power of two long, so that work-groups divide them; and no side is longer than a later one.
    Bytes side = Bytes{1} << (std::bit_width(elements) - 1) / sides;
    if (grid.square && sides == 2) { // as large as fits, in steps that work-groups still divide
        const Bytes step = std::min<Bytes>(side, 64);
        side = static_cast<Bytes>(std::sqrt(static_cast<double>(elements))) / step * step;
    }
    const Bytes w = sides == 1 ? elements : side;
    const Bytes h = sides == 3 || grid.square ? side : elements / w;
    const Bytes d = grid.square ? (sides == 3 ? side : 1) : elements / w / h;
    return {{"n", w * h * d}, {"w", w}, {"h", h}, {"d", d}};
}

} // namespace clscope
