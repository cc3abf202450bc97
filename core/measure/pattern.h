// Test data: incompressible, different at every position, and computable anywhere without being stored.
#pragma once

#include "model/units.h"

#include <functional>
#include <optional>
#include <span>

namespace clscope {

/// resources/kernels/pattern.cl holds the same function.
constexpr std::uint32_t patternWord(std::uint32_t seed, std::uint64_t index)
{
    auto x = (static_cast<std::uint32_t>(index) + seed + static_cast<std::uint32_t>(index >> 32) * 0x632be5abU) *
             0x9e3779b1U;
    x = (x ^ (x >> 15)) * 0x85ebca77U;
    return x ^ (x >> 13);
}

/// What an operation does to each 32-bit word of its inputs a and b.
struct Formula {
    std::uint32_t multiply = 1; ///< with one input: a × multiply + add
    std::uint32_t add = 0;
    float scale = 0;     ///< unless 0, there are two inputs, both floats: a + scale × b
    float tolerance = 0; ///< absolute, for floats
};

/// The contents of some memory, word by word.
struct Pattern {
    std::uint32_t seed = 0;
    bool floats = false;     ///< of either sign and a magnitude from 1/128 to 2, so that no sum overflows
    std::uint32_t seedB = 0; ///< of the formula's second input
    Formula formula;
};

/// Never the same twice, nor from run to run.
std::uint32_t freshSeed();

/// `offset` is where the bytes lie in the pattern.
void fill(std::span<std::byte> bytes, Bytes offset, const Pattern& pattern);
/// Throws Mismatch, naming the first bad offset.
void compare(std::span<const std::byte> bytes, Bytes offset, const Pattern& pattern);
/// The wrapping sum of `count` words from `first`, `stride` apart.
std::uint32_t sumOfWords(std::uint32_t seed, std::uint64_t first, std::uint64_t count, std::uint32_t stride = 1);

/// Calls work(first, last) on ranges that cover 0 to count, on as many threads as have `grain` items each.
void inParallel(std::uint64_t count, std::uint64_t grain,
                const std::function<void(std::uint64_t, std::uint64_t)>& work);

} // namespace clscope
