#include "measure/host_pace.h"

#include "measure/stopwatch.h"
#include "model/statistics.h"

namespace clscope {
namespace {

/// Chains that do not depend on each other fill the core, so that sharing it shows. The empty assembly keeps them in
/// registers, and as they are written.
double secondsOfChains()
{
    std::uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    const auto start = Clock::now();
    for (std::uint64_t i = 0; i < 8192; ++i) {
        a += i, b ^= i, c -= i, d += i, e ^= i, f -= i;
        asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
    }
    return secondsSince(start);
}

/// Two hardware threads take turns at decoding, which is all that these need. The loop's time depends on where it
/// starts in a cache line, and that must not differ from build to build.
[[gnu::noinline, gnu::aligned(64)]] void doNothing()
{
    for (int i = 0; i < 128; ++i)
        asm volatile(".rept 64\nnop\n.endr");
}

double secondsOfNothing()
{
    const auto start = Clock::now();
    doNothing();
    return secondsSince(start);
}

/// Each product waits for the last, so a busy sibling hardly slows them.
double secondsOfOneChain()
{
    std::uint64_t product = 3;
    const auto start = Clock::now();
    for (int i = 0; i < 512; ++i) {
        product *= product;
        asm volatile("" : "+r"(product));
    }
    return secondsSince(start);
}

} // namespace

CoreState coreState()
{
    // The first of two may have to fetch its code, and either may be interrupted.
    const double nothing = std::min(secondsOfNothing(), secondsOfNothing());
    const double chain = std::min(secondsOfOneChain(), secondsOfOneChain());
    return {chain > 0 ? nothing / chain : 0, chain};
}

double hostPace()
{
    return median({secondsOfChains(), secondsOfChains(), secondsOfChains()});
}

} // namespace clscope
