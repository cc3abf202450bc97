#include "measure/pattern.h"

#include "measure/outcomes.h"
#include "model/formatted.h"
#include "system/host.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>

// The loader picks among clones before a sanitizer's runtime is ready for it.
#if defined(__x86_64__) && !defined(CLSCOPE_SANITIZED)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

namespace clscope {
namespace {

constexpr std::uint32_t blockWords = 1024;
constexpr Bytes blockBytes = Bytes{4} * blockWords;

constexpr std::uint32_t asFloatBits(std::uint32_t word)
{
    return (word & 0x83ffffffU) | 0x3c000000U;
}

/// A seed under which index 0 gives the word at `first`. It holds up to the next multiple of 2^32.
constexpr std::uint32_t seedAt(std::uint32_t seed, std::uint64_t first)
{
    return seed + static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(first >> 32) * 0x632be5abU;
}

VECTORISED void generate(std::uint32_t* __restrict out, std::uint64_t first, std::uint32_t count,
                         const Pattern& pattern)
{
    const auto a = seedAt(pattern.seed, first);
    const auto b = seedAt(pattern.seedB, first);
    const auto formula = pattern.formula;
    if (formula.scale != 0)
        for (std::uint32_t i = 0; i < count; ++i)
            out[i] = std::bit_cast<std::uint32_t>(std::bit_cast<float>(asFloatBits(patternWord(a, i))) +
                                                  formula.scale * std::bit_cast<float>(asFloatBits(patternWord(b, i))));
    else if (pattern.floats)
        for (std::uint32_t i = 0; i < count; ++i)
            out[i] = asFloatBits(patternWord(a, i));
    else
        for (std::uint32_t i = 0; i < count; ++i)
            out[i] = patternWord(a, i) * formula.multiply + formula.add;
}

VECTORISED std::uint32_t sumFrom(std::uint32_t seed, std::uint32_t count, std::uint32_t stride)
{
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < count; ++i)
        sum += patternWord(seed + i * stride, 0);
    return sum;
}

/// A device reads at half its speed what a core still holds in its own cache, and how much that is would be luck.
/// Processors that cannot move a line to the shared cache ignore the instruction.
#ifdef __x86_64__
[[gnu::target("cldemote")]] void leaveToSharedCache(std::span<std::byte> bytes)
{
    for (std::size_t at = 0; at < bytes.size(); at += 64)
        __builtin_ia32_cldemote(&bytes[at]);
}
#else
void leaveToSharedCache(std::span<std::byte>) {}
#endif

/// Calls use(position among the bytes, expected bytes, how many) block by block, until it returns false.
template <class Use>
void forEachBlock(Bytes size, Bytes offset, const Pattern& pattern, Use use)
{
    inParallel(divideUp(size, blockBytes), 512, [&](std::uint64_t first, std::uint64_t last) {
        alignas(64) std::uint32_t block[blockWords];
        for (Bytes at = offset + first * blockBytes, end = offset + std::min(size, last * blockBytes); at < end;) {
            const Bytes length = std::min(end - at, blockBytes - at % blockBytes);
            generate(block, at / 4, static_cast<std::uint32_t>(divideUp(at % 4 + length, 4)), pattern);
            if (!use(at - offset, reinterpret_cast<const std::byte*>(block) + at % 4, length))
                return;
            at += length;
        }
    });
}

/// The first byte that differs, outside the floats that agree within the tolerance.
Bytes firstDifference(const std::byte* found, const std::byte* expected, Bytes size, float tolerance)
{
    for (Bytes i = 0; i < size; ++i) {
        float pair[2]{};
        if (tolerance > 0 && i % 4 == 0 && i + 4 <= size) {
            std::memcpy(&pair[0], found + i, 4);
            std::memcpy(&pair[1], expected + i, 4);
            if (std::abs(pair[0] - pair[1]) <= tolerance) {
                i += 3;
                continue;
            }
        }
        if (found[i] != expected[i])
            return i;
    }
    return size;
}

} // namespace

std::uint32_t freshSeed()
{
    thread_local std::mt19937 generator(std::random_device{}());
    return static_cast<std::uint32_t>(generator());
}

void fill(std::span<std::byte> bytes, Bytes offset, const Pattern& pattern)
{
    forEachBlock(bytes.size(), offset, pattern, [&](Bytes at, const std::byte* expected, Bytes length) {
        std::memcpy(bytes.data() + at, expected, length);
        leaveToSharedCache(bytes.subspan(at, length));
        return true;
    });
}

void compare(std::span<const std::byte> bytes, Bytes offset, const Pattern& pattern)
{
    std::mutex mutex;
    Bytes firstBad = bytes.size();
    std::byte wanted{};
    forEachBlock(bytes.size(), offset, pattern, [&](Bytes at, const std::byte* expected, Bytes length) {
        if (std::memcmp(bytes.data() + at, expected, length) == 0)
            return true;
        const Bytes bad = firstDifference(bytes.data() + at, expected, length, pattern.formula.tolerance);
        const std::lock_guard lock(mutex);
        if (bad < length && at + bad < firstBad) {
            firstBad = at + bad;
            wanted = expected[bad];
        }
        return bad == length;
    });
    if (firstBad < bytes.size())
        throw Mismatch(formatted("wrong data at offset {}: expected {:#04x}, found {:#04x}", offset + firstBad,
                                 std::to_integer<int>(wanted), std::to_integer<int>(bytes[firstBad])));
}

std::uint32_t sumOfWords(std::uint32_t seed, std::uint64_t first, std::uint64_t count, std::uint32_t stride)
{
    constexpr std::uint64_t step = 1U << 30;
    std::uint32_t sum = 0;
    while (count > 0) {
        const auto length = std::min(count, divideUp(step - first % step, stride));
        sum += sumFrom(seedAt(seed, first), static_cast<std::uint32_t>(length), stride);
        first += length * stride;
        count -= length;
    }
    return sum;
}

void inParallel(std::uint64_t count, std::uint64_t grain, const std::function<void(std::uint64_t, std::uint64_t)>& work)
{
    static const unsigned cores = std::min(usableCores(), 16U);
    const auto shares = std::clamp<std::uint64_t>(count / grain, 1, cores);
    std::vector<std::jthread> helpers;
    for (std::uint64_t share = 1; share < shares; ++share)
        helpers.emplace_back(work, count * share / shares, count * (share + 1) / shares);
    work(0, count / shares);
}

} // namespace clscope
