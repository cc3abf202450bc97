#include "trace/sampling/waking.h"

#include "trace/sampling/perf_events.h"

#include <condition_variable>
#include <numeric>
#include <thread>

#include <unistd.h>

namespace clscope::trace {
namespace {

constexpr Word wakingRounds = 4;

/// Two threads wake each other in turn, for so long. With a period, both are sampled.
void addTrips(std::vector<Word>& trips, Word microseconds, Word periodMicroseconds = 0)
{
    std::mutex mutex;
    std::condition_variable changed;
    bool isAway = false;
    bool isOver = false;
    const auto turnWhen = [&](bool away) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return isAway == away || isOver; });
        isAway = !away;
        const bool goesOn = !isOver;
        lock.unlock();
        changed.notify_one();
        return goesOn;
    };
    const auto started = [&](auto work) {
        return std::jthread([=] {
            const int clock = periodMicroseconds ? PerfEvents::openForThisThread(periodMicroseconds) : -1;
            work();
            ::close(clock);
        });
    };
    const auto echo = started([&] {
        while (turnWhen(true)) {
        }
    });
    const auto caller = started([&] {
        turnWhen(false), turnWhen(false); // until the other is ready
        const Word start = now();
        for (Word last = start; last - start < 1000 * microseconds;) {
            turnWhen(false);
            const Word before = std::exchange(last, now());
            trips.push_back(last - before);
        }
        const std::lock_guard lock(mutex);
        isOver = true;
        changed.notify_one();
    });
}

/// Half the mean of the middle four fifths. Only some trips pay for a timer, so a median would jump.
Word wakingOf(std::vector<Word> trips)
{
    std::ranges::sort(trips);
    const auto middle = std::span(trips).subspan(trips.size() / 10, trips.size() - trips.size() / 10 * 2);
    return std::accumulate(middle.begin(), middle.end(), Word{0}) / middle.size() / 2;
}

} // namespace

WakingTimes measureWaking()
{
    std::vector<Word> plain;
    std::vector<Word> sampled;
    // The timer costs most when it is due before the system's next tick. So each round starts at another part of the
    // period, and lasts for as long as ticks are apart.
    constexpr Word period = PerfEvents::periodMicroseconds;
    for (Word round = 1; round <= wakingRounds; ++round) {
        addTrips(plain, period / wakingRounds);
        addTrips(sampled, period, period * round / wakingRounds);
    }
    return {wakingOf(plain), wakingOf(sampled)};
}

} // namespace clscope::trace
