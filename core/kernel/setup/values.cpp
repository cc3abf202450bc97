// The bytes of arguments that are passed by value.
#include "kernel/setup/arguments.h"

#include "kernel/setup/expression.h"
#include "model/errors.h"
#include "model/formatted.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace clscope {
namespace {

std::uint16_t halfBits(double value)
{
    int exponent = 0;
    std::frexp(value, &exponent);
    exponent = value == 0 ? -13 : std::max(exponent, -13);
    return static_cast<std::uint16_t>((value < 0 ? 0x8000 : 0) + ((exponent + 13) << 10) +
                                      std::lround(std::ldexp(std::abs(value), 11 - exponent)));
}

void storeLane(std::string& bytes, const StructMember& member, Bytes lane, double value, const std::string& type)
{
    const int bits = 8 * static_cast<int>(member.laneSize);
    const double most = !member.floating ? std::ldexp(1, bits - member.isSigned)
                        : bits == 16     ? 65505
                        : bits == 32     ? 3.41e38
                                         : 1e308;
    if (value >= most || value < (member.isSigned ? -most : 0))
        throw InputError(formatted("{} does not fit its type, {}.", value, type));
    const std::uint64_t word = !member.floating
                                   ? (value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                                : static_cast<std::uint64_t>(value))
                               : bits == 16 ? halfBits(value)
                               : bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                            : std::bit_cast<std::uint64_t>(value);
    std::memcpy(&bytes.at(member.offset + lane * member.laneSize), &word, member.laneSize);
}

std::string hexadecimalBytes(const KernelArgument& argument, std::string_view digits)
{
    std::string bytes(digits.size() / 2, '\0');
    bool read = digits.size() % 2 == 0 && !bytes.empty() && (argument.size == 0 || bytes.size() == argument.size);
    for (std::size_t i = 0; i < bytes.size() && read; ++i)
        read =
            std::from_chars(&digits[2 * i], &digits[2 * i] + 2, reinterpret_cast<unsigned char&>(bytes[i]), 16).ptr ==
            &digits[2 * i] + 2;
    if (!read)
        throw InputError(
            formatted("hex: takes two digits for each of the {} bytes of {}.", argument.size, argument.type));
    return bytes;
}

/// The items of "{1, {2, 3}}" or "(float4)(1, 2, 3, 4)", however they nest.
Strings itemsOf(std::string text, const std::string& type)
{
    text = replaced(text, "(" + type + ")", "");
    if (text.find(',') == std::string::npos && text.find('{') == std::string::npos)
        return {text};
    if (const auto bare = trimmed(text); bare.starts_with('(') && bare.find(')') + 1 == bare.size())
        text = bare.substr(1, bare.size() - 2);
    std::erase_if(text, [](char c) { return c == '{' || c == '}' || c == '[' || c == ']'; });
    auto items = split(text, ',');
    if (items.size() > 1 && trimmed(items.back()).empty())
        items.pop_back();
    return items;
}

} // namespace

std::vector<StructMember> membersOf(const KernelArgument& argument)
{
    if (argument.laneSize == 0)
        return argument.members;
    const Bytes lanes = argument.size / argument.laneSize;
    const bool padded = lanes == 4 && replaced(argument.type, "*", "").ends_with('3');
    return {{argument.name, 0, argument.laneSize, lanes - padded, argument.floating, !argument.type.starts_with('u')}};
}

std::string scalarBytes(const KernelArgument& argument, double value)
{
    std::string bytes(argument.size, '\0');
    for (const auto& member : membersOf(argument))
        for (Bytes lane = 0; lane < member.lanes; ++lane)
            storeLane(bytes, member, lane, value, argument.type);
    return bytes;
}

std::string valueBytes(const KernelArgument& argument, const std::string& setting, const Numbers& values)
{
    if (lowered(setting).starts_with("hex:"))
        return hexadecimalBytes(argument, trimmed(std::string_view(setting).substr(4)));
    const auto members = membersOf(argument);
    if (members.empty())
        throw InputError(
            formatted("the members of {} are not known, so give its bytes, as in hex:0000803f.", argument.type));
    const auto items = itemsOf(setting, argument.type);
    Bytes lanes = 0;
    for (const auto& member : members)
        lanes += member.lanes;
    if (items.size() != lanes && items.size() != members.size())
        throw InputError(formatted("\"{}\" has {}, and {} takes {}{}. A fraction has a decimal point.",
                                   oneLine(setting), counted(items.size(), "value"), argument.type, lanes,
                                   members.size() > 1 ? ", for " + join(mapped(members, &StructMember::name)) : ""));
    std::string bytes(argument.size, '\0');
    auto item = items.begin();
    for (const auto& member : members) {
        for (Bytes lane = 0; lane < member.lanes; ++lane)
            storeLane(bytes, member, lane, evaluate(items.size() == lanes ? *item++ : *item, values), argument.type);
        item += items.size() != lanes;
    }
    return bytes;
}

double localBytes(const KernelArgument& argument, const std::string& setting, const Numbers& values)
{
    return lowered(setting).starts_with("bytes:")
               ? std::ceil(evaluate(setting.substr(6), values))
               : std::ceil(evaluate(setting, values)) * static_cast<double>(argument.size);
}

} // namespace clscope
