#include "model/sizes.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/text.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <set>

namespace clscope {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view cause)
{
    throw InputError(formatted("\"{}\" {}. Write a size such as 4096, 64MiB or 1.5GB, a list such as 1MiB,64MiB, or "
                               "a doubling range such as 4KiB..256MiB.",
                               oneLine(text.substr(0, 60)), cause));
}

std::optional<double> bytesPer(const std::string& unit)
{
    if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes")
        return 1;
    const auto power = std::string_view("kmgtp").find(unit.front());
    const auto rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "i" || rest == "ib" || rest == "b"))
        return {};
    return std::pow(rest == "b" ? 1000 : 1024, power + 1);
}

/// One size of a list, as it was typed.
struct TypedSize {
    std::string number;
    std::string unit;
    bool endsRange = false;
    bool afterBareComma = false; ///< one with no space after it
};

std::vector<TypedSize> typedSizes(std::string_view whole)
{
    auto text = lowered(trimmed(whole));
    for (const auto& [from, to] : {std::pair{"\u00a0", " "},
                                   {"...", "~"},
                                   {"..", "~"},
                                   {"…", "~"},
                                   {"–", "~"},
                                   {" to ", "~"},
                                   {" and ", " "},
                                   {";", " "}})
        text = replaced(text, from, to);
    std::vector<TypedSize> sizes;
    std::string_view gap;
    for (std::string_view rest = text; !rest.empty();) {
        const auto take = [&](std::string_view characters) {
            const auto taken = rest.substr(0, rest.find_first_not_of(characters));
            rest.remove_prefix(taken.size());
            return taken;
        };
        double number = 0;
        const auto length =
            static_cast<std::size_t>(std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr - rest.data());
        const bool endsRange = gap.find_first_of("~-") != gap.npos;
        if (length == 0 || (endsRange && sizes.back().endsRange) || (!sizes.empty() && gap.empty()))
            refuse(whole, "is not a size");
        auto& size = sizes.emplace_back(TypedSize{std::string(rest.substr(0, length)), "", endsRange, gap == ","});
        rest.remove_prefix(length);
        if (const auto next = trimmed(rest); !next.empty() && next[0] >= 'a' && next[0] <= 'z') {
            rest = next;
            size.unit = take("abcdefghijklmnopqrstuvwxyz");
        }
        gap = take(" \t\r\n,~-");
    }
    if (sizes.empty() || gap.find_first_of("~-") != gap.npos)
        refuse(whole,
               sizes.empty() ? "is not a size" : "is not a range: it needs two sizes with two dots between them");
    return sizes;
}

/// A comma could be a decimal comma (1,5GiB), and it or a space could group thousands (1,024).
void refuseAmbiguousGaps(std::string_view whole, const std::vector<TypedSize>& sizes)
{
    for (std::size_t i = 1; i < sizes.size(); ++i) {
        const auto& before = sizes[i - 1];
        const auto& size = sizes[i];
        if (size.endsRange || !before.unit.empty() || before.number.size() > 3 ||
            before.number.find('.') != std::string::npos)
            continue;
        // Of three numbers with a unit after them, none is a fraction.
        const bool inLongList = (before.afterBareComma && sizes[i - 2].unit.empty()) ||
                                (size.unit.empty() && i + 1 < sizes.size() && sizes[i + 1].afterBareComma);
        const bool hasUnit = !sizes.back().unit.empty() && bytesPer(sizes.back().unit) != 1;
        if (size.number.starts_with('0') && !size.number.starts_with("0."))
            refuse(whole, "is ambiguous: write numbers with no thousands separator");
        if (size.afterBareComma && (size.number.size() == 3 || !size.unit.empty()) && !(inLongList && hasUnit))
            refuse(whole, "is ambiguous: the comma could be part of a number. For a list, put a space after it");
    }
}

/// In "1, 2, 4 MiB" and "4..64MiB" the unit is that of all. In "4096, 1MiB" the bare number is bytes.
void shareUnits(std::string_view whole, std::vector<TypedSize>& sizes)
{
    constexpr double plainlyBytes = 256;
    const auto valueOf = [](const TypedSize& size) { return parseNumber(size.number, "A size"); };
    if (std::ranges::all_of(sizes, [](const TypedSize& size) { return size.unit.empty() || bytesPer(size.unit) == 1; }))
        return;
    for (auto size = sizes.begin(); size != sizes.end(); ++size) {
        const auto next = std::find_if(size, sizes.end(), [](const TypedSize& one) { return !one.unit.empty(); });
        if (next == size)
            continue;
        if (next != sizes.end() && valueOf(*size) < valueOf(*next))
            size->unit = next->unit;
        else if (valueOf(*size) < plainlyBytes && !(size + 1 != sizes.end() && (size + 1)->endsRange))
            refuse(whole,
                   formatted("is ambiguous: is {0} in bytes? Give it a unit, as in {0}B or {0}MiB", size->number));
    }
}

} // namespace

Bytes parseSize(std::string_view text)
{
    text = trimmed(text);
    if (text.find(',') != std::string_view::npos)
        throw InputError(formatted(
            "\"{}\" is not one size: give just one, with a decimal point and no thousands separator, such as 1.5MiB.",
            oneLine(text.substr(0, 60))));
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc::result_out_of_range)
        refuse(text, "is out of range");
    if (error != std::errc() || !std::isfinite(number))
        refuse(text, "is not a size");
    const auto unit = bytesPer(lowered(trimmed(text.substr(static_cast<std::size_t>(end - text.data())))));
    if (!unit)
        refuse(text, "has an unknown unit (known: B, KiB, MiB, GiB, TiB, kB, MB, GB, TB)");
    const double size = number * *unit;
    if (size > static_cast<double>(largestSize))
        refuse(text, "is over the limit of 1 PiB");
    if (size < 1)
        refuse(text, "is less than one byte");
    if (*unit == 1 && (size != std::floor(size) || text.ends_with(".000")))
        refuse(text, "is not a whole number of bytes");
    return static_cast<Bytes>(std::llround(size));
}

std::vector<Bytes> parseSizes(std::string_view text)
{
    auto typed = typedSizes(text);
    refuseAmbiguousGaps(text, typed);
    shareUnits(text, typed);
    std::set<Bytes> sizes;
    Bytes before = 0;
    for (const auto& one : typed) {
        const Bytes size = parseSize(one.number + one.unit);
        if (one.endsRange && before > size)
            refuse(text, "is reversed: the smaller size comes first");
        for (const Bytes between : geometric(one.endsRange ? before : size, size))
            sizes.insert(between);
        sizes.insert(before = size);
        if (sizes.size() > mostPointsPerSweep)
            refuse(text, formatted("has more than {} sizes", mostPointsPerSweep));
    }
    return {sizes.begin(), sizes.end()};
}

std::string formatSizes(const std::vector<Bytes>& sizes)
{
    const auto withUnit = [](Bytes size) { return formatBytesExactly(size) + (size % KiB ? "B" : ""); };
    if (sizes.size() > 2 && sizes == geometric(sizes.front(), sizes.back()))
        return withUnit(sizes.front()) + ".." + withUnit(sizes.back());
    return join(mapped(sizes, withUnit), ",");
}

double parseRate(std::string_view text)
{
    auto number = lowered(text);
    for (const char* unit : {"fps", "hz", "/s"})
        number = replaced(number, unit, "");
    if (const double rate = parseNumber(number, "A rate"); rate >= 1 && rate <= 100000)
        return rate;
    throw InputError("A rate is from 1 to 100,000 frames a second.");
}

double parseNumber(std::string_view text, std::string_view what)
{
    text = trimmed(text);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number))
        throw InputError(formatted("{} takes a number such as 4 or 0.5, not \"{}\".", what, oneLine(text)));
    return number;
}

std::vector<std::uint64_t> geometric(std::uint64_t first, std::uint64_t last, unsigned factor)
{
    std::vector<std::uint64_t> values;
    for (auto value = first; value != 0 && value <= last; value = value > last / factor ? 0 : value * factor)
        values.push_back(value);
    return values;
}

} // namespace clscope
