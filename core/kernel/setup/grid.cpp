#include "kernel/setup/grid.h"

#include "kernel/setup/images.h"
#include "kernel/setup/source_text.h"
#include "model/sizes.h"

#include <bit>
#include <charconv>
#include <cmath>

namespace clscope {
namespace {

/// Whatever the user has said of its sides.
Numbers freeProblem(const KernelSetup& setup, const KernelSignature& kernel, Bytes size)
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

/// 0 unless the user has given it as a plain number.
Bytes statedNumber(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    const auto text = isInteger(argument) ? givenFor(setup.arguments, kernel, argument).value_or("") : "";
    std::uint32_t number = 0;
    return std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size() ? number
                                                                                                            : 0;
}

/// The sides that the user has given, each 0 if not. Those of matrices come in the order of the arguments.
Extent statedSides(const KernelSetup& setup, const KernelSignature& kernel, const Grid& grid)
{
    Extent sides{};
    std::vector<Bytes> ofMatrices;
    const auto bound = kernelText(setup.source, kernel.name).boundOf(0);
    for (const auto& argument : kernel.arguments) {
        const auto number = statedNumber(setup, kernel, argument);
        const auto meaning = meaningOf(argument.name);
        const auto side = meaning == Meaning::Width    ? 0U
                          : meaning == Meaning::Height ? 1U
                          : meaning == Meaning::Depth  ? 2U
                                                       : 3U;
        if (grid.sides == 1 && bound == Strings{argument.name})
            sides[0] = number;
        else if (grid.square && isInteger(argument) && (meaning == Meaning::Side || meaning == Meaning::Count))
            ofMatrices.push_back(number);
        else if (!grid.square && grid.sides > 1 && side < grid.sides)
            sides[side] = sides[side] ? sides[side] : number;
    }
    if (ofMatrices.empty() || contains(ofMatrices, 0U))
        return sides;
    ofMatrices.resize(std::max<std::size_t>(3, ofMatrices.size()), ofMatrices.back());
    return {ofMatrices[0], ofMatrices[1], *std::max_element(ofMatrices.begin() + 2, ofMatrices.end())};
}

} // namespace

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
    if (is({"sizem", "sizen", "sizek", "ksizem", "ksizen", "ksizek"}))
        return Meaning::Side;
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
    auto problem = freeProblem(setup, kernel, size);
    const auto grid = gridOf(setup, kernel);
    if (grid.sides == 1)
        return problem;
    const auto stated = statedSides(setup, kernel, grid);
    const std::array names{"w", "h", "d"};
    const auto sides = std::min(grid.sides, names.size());
    std::optional<std::size_t> lastOpen;
    for (std::size_t i = 0; i < sides; ++i)
        if (stated[i])
            problem[names[i]] = static_cast<double>(stated[i]);
        else
            lastOpen = i;
    if (lastOpen) { // it takes what is left
        problem[names[*lastOpen]] = 1;
        problem[names[*lastOpen]] =
            std::max(1.0, std::floor(problem["n"] / (problem["w"] * problem["h"] * problem["d"])));
    }
    // Other sides may fill the size better than those that n was rounded down to.
    const Bytes elements = size / widestElement(setup, kernel);
    problem["n"] =
        std::max(problem["n"], std::min(static_cast<double>(elements), problem["w"] * problem["h"] * problem["d"]));
    return problem;
}

Bytes statedSize(const KernelSetup& setup, const KernelSignature& kernel)
{
    const auto grid = gridOf(setup, kernel);
    const auto stated = statedSides(setup, kernel, grid);
    auto size = static_cast<double>(widestElement(setup, kernel));
    // Any of the matrices may have the longest side, which a square problem rounds down to a multiple of 64.
    for (std::size_t i = 0; i < std::min(grid.sides, stated.size()); ++i)
        size *= static_cast<double>(grid.square ? roundUp(std::ranges::max(stated), 64) : stated[i]);
    return static_cast<Bytes>(std::min(size, static_cast<double>(largestSize)));
}

Numbers partOfProblem(const KernelSetup& setup, const KernelSignature& kernel, Bytes size, Bytes part)
{
    const auto whole = problemSize(setup, kernel, size);
    auto corner = part < size ? freeProblem(setup, kernel, part) : whole;
    for (auto& [name, value] : corner)
        value = std::min(value, whole.at(name));
    corner["n"] = corner["w"] * corner["h"] * corner["d"];
    return corner;
}

} // namespace clscope
