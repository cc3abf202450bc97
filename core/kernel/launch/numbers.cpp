#include "kernel/launch/numbers.h"

#include "measure/pattern.h"

#include <bit>
#include <cmath>

namespace clscope {
namespace {

template <class Word>
std::uint64_t load(const std::byte* at)
{
    Word value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

/// The sizes are spelt out, because a copy of known size is one instruction, and this runs for every element.
std::uint64_t bitsAt(const std::byte* at, Bytes size)
{
    switch (size) {
    case 8: return load<std::uint64_t>(at);
    case 4: return load<std::uint32_t>(at);
    case 2: return load<std::uint16_t>(at);
    default: return load<std::uint8_t>(at);
    }
}

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
double fromHalf(std::uint64_t bits)
{
    const double sign = bits >> 15 ? -1 : 1;
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    if (exponent == 31)
        return fraction != 0 ? NAN : sign * INFINITY;
    const double leadingOne = exponent ? 1024 : 0; // a subnormal has none
    return sign * std::ldexp(leadingOne + fraction, std::max(exponent, 1) - 25);
}

/// The bits of 0.5, and how many of them are the fraction. Any fraction gives a number from 0.5 to 1.
struct FloatLayout {
    std::uint64_t half;
    int fractionBits;
};

FloatLayout floatLayout(Bytes lane)
{
    return lane == 8   ? FloatLayout{0x3feULL << 52, 52}
           : lane == 4 ? FloatLayout{0x3f000000, 23}
                       : FloatLayout{0x3800, 10};
}

void storeBits(std::byte* at, Bytes size, std::uint64_t bits)
{
    if (size == 4)
        std::memcpy(at, &bits, 4);
    else
        std::memcpy(at, &bits, size);
}

} // namespace

LaneLayout layoutOf(const KernelArgument& argument)
{
    const auto members = membersOf(argument);
    LaneLayout layout;
    if (members.empty())
        return layout;
    const auto& first = members.front();
    if (members.size() == 1 && first.lanes * first.laneSize == argument.size)
        return {first.laneSize, {{0, first.laneSize, first.floating, first.isSigned}}};
    layout = {argument.size, {}};
    for (const auto& member : members)
        for (Bytes lane = 0; lane < member.lanes; ++lane)
            layout.lanes.push_back(
                {member.offset + lane * member.laneSize, member.laneSize, member.floating, member.isSigned});
    return layout;
}

double numberAt(const Lane& lane, const std::byte* at)
{
    const auto bits = bitsAt(at, lane.size);
    if (lane.floating)
        return lane.size == 2   ? fromHalf(bits)
               : lane.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                : std::bit_cast<double>(bits);
    const auto spare = 64 - 8 * lane.size;
    return lane.isSigned ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                         : static_cast<double>(bits);
}

void drawNumbers(const LaneLayout& layout, std::span<std::byte> bytes, std::uint32_t seed, std::uint64_t limit,
                 Bytes offset)
{
    for (const auto& lane : layout.lanes) {
        const auto form = floatLayout(lane.size);
        const auto below = std::min<Bytes>(limit, Bytes{1} << std::min<Bytes>(31, 8 * lane.size - lane.isSigned));
        inParallel(bytes.size() / layout.period, MiB / 4, [&](std::uint64_t first, std::uint64_t last) {
            for (auto i = first; i < last; ++i) {
                const Bytes at = i * layout.period + lane.offset;
                const std::uint64_t word = patternWord(seed, offset + at);
                storeBits(&bytes[at], lane.size,
                          lane.floating ? form.half | (word << 32 | word) >> (64 - form.fractionBits)
                                        : word * below >> 32); // scales without dividing
            }
        });
    }
}

void widenFloats(const LaneLayout& layout, std::span<std::byte> bytes, std::uint32_t seed)
{
    for (const auto& lane : layout.lanes)
        for (Bytes at = lane.offset; lane.floating && at + lane.size <= bytes.size(); at += layout.period) {
            const std::uint64_t word = patternWord(~seed, at);
            const auto sign = word >> 31 << (8 * lane.size - 1);
            const auto doublings = (word >> 8) % 10 << floatLayout(lane.size).fractionBits;
            storeBits(&bytes[at], lane.size, (bitsAt(&bytes[at], lane.size) + doublings) | sign);
        }
}

} // namespace clscope
