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

} // namespace

double hostPace()
{
    return median({secondsOfChains(), secondsOfChains(), secondsOfChains()});
}

} // namespace clscope
