#include "measure/hand_off.h"

#include "measure/stopwatch.h"
#include "model/statistics.h"
#include "system/affinity.h"

#include <mutex>
#include <thread>

#include <semaphore.h>
#include <unistd.h>

namespace clscope {
namespace {

/// The first few also wait for the partner to start, and to reach its processor.
constexpr int trips = 9;
constexpr int restPerProbe = 50;

/// The standard library's spins before it sleeps.
class Bell {
public:
    Bell() { ::sem_init(&m_semaphore, 0, 0); }
    ~Bell() { ::sem_destroy(&m_semaphore); }
    Bell(const Bell&) = delete;
    Bell& operator=(const Bell&) = delete;

    void ring() { ::sem_post(&m_semaphore); }
    void await()
    {
        while (::sem_wait(&m_semaphore) != 0) { // a signal came
        }
    }

private:
    sem_t m_semaphore;
};

double probe(const cpu_set_t& near, const cpu_set_t& far)
{
    Bell question, answer;
    const auto before = affinityOf(0);
    const std::jthread partner([&] {
        confine(0, far);
        for (int trip = 0; trip < trips; ++trip)
            question.await(), answer.ring();
    });
    confine(0, near);
    Samples seconds;
    for (int trip = 0; trip < trips; ++trip) {
        const auto start = Clock::now();
        question.ring(), answer.await();
        seconds.push_back(secondsSince(start));
    }
    confine(0, before);
    return median(seconds);
}

} // namespace

std::optional<double> handOffSeconds()
{
    static std::mutex mutex;
    static Clock::time_point due;
    static std::optional<double> seconds;
    const std::lock_guard lock(mutex);
    if (const auto start = Clock::now(); start >= due) {
        auto far = affinityOf(::getpid());
        const int own = ::sched_getcpu();
        CPU_CLR(own, &far);
        seconds = CPU_COUNT(&far) > 0 ? std::optional(probe(setOf({own}), far)) : std::nullopt;
        due = start + restPerProbe * (Clock::now() - start);
    }
    return seconds;
}

} // namespace clscope
