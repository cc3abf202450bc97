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

constexpr std::string_view digits = "0123456789";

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

/// Whether the comma between two list items could as well be a decimal comma (1,5GiB) or group thousands (1,024).
bool commaIsAmbiguous(std::string_view before, std::string_view after)
{
    if (const auto range = before.rfind(".."); range != std::string_view::npos)
        before.remove_prefix(range + 2);
    before = trimmed(before);
    if (before.empty() || before.size() > 3 || before.find_first_not_of(digits) != std::string_view::npos)
        return false;
    const auto leading = std::min(after.find_first_not_of(digits), after.size());
    const auto rest = trimmed(after.substr(leading));
    return leading == 3 || (leading > 0 && !rest.empty() && !rest.starts_with('.'));
}

std::vector<Bytes> parseItem(std::string_view item)
{
    const auto dots = item.find("..");
    if (dots == std::string_view::npos)
        return {parseSize(item)};
    const auto to = item.substr(dots + 2);
    if (trimmed(item.substr(0, dots)).empty() || trimmed(to).empty() || to.starts_with('.'))
        refuse(item, "is not a range: it needs two sizes with two dots between them");
    const Bytes first = parseSize(item.substr(0, dots));
    const Bytes last = parseSize(to);
    if (first > last)
        refuse(item, "is reversed: the smaller size comes first");
    auto sizes = geometric(first, last);
    addOnce(sizes, last);
    return sizes;
}

} // namespace

Bytes parseSize(std::string_view text)
{
    text = trimmed(text);
    if (text.find(',') != std::string_view::npos)
        refuse(text, "is not one size: use a decimal point, and no thousands separator");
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
    auto items = split(trimmed(text), ',');
    if (items.size() > 1 && items.back().empty())
        items.pop_back();
    std::set<Bytes> sizes;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i + 1 < items.size() && commaIsAmbiguous(items[i], items[i + 1]))
            refuse(text, "is ambiguous: the comma could be part of a number. For a list, put a space after it");
        for (const Bytes size : parseItem(items[i]))
            sizes.insert(size);
        if (sizes.size() > mostPointsPerSweep)
            refuse(text, formatted("has more than {} sizes", mostPointsPerSweep));
    }
    return {sizes.begin(), sizes.end()};
}

std::string formatSizes(const std::vector<Bytes>& sizes)
{
    if (sizes.size() > 2 && sizes == geometric(sizes.front(), sizes.back()))
        return formatBytesExactly(sizes.front()) + ".." + formatBytesExactly(sizes.back());
    const auto withUnit = [](Bytes size) { return formatBytesExactly(size) + (size < 1000 ? "B" : ""); };
    return join(mapped(sizes, withUnit), ",");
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
