#include "system/other_work.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>

#include <sched.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr std::chrono::milliseconds shortestStretch{250};

struct ProcessorReading {
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
    double othersSeconds = -static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    int processors = 0;
};

ProcessorReading readProcessors()
{
    ProcessorReading reading;
    cpu_set_t allowed{};
    ::sched_getaffinity(::getpid(), sizeof allowed, &allowed);
    std::ifstream in("/proc/stat");
    std::string line;
    std::getline(in, line); // their sum
    while (std::getline(in, line) && line.starts_with("cpu")) {
        int number = 0;
        double user = 0, nice = 0, system = 0, idle = 0, waiting = 0, hard = 0, soft = 0, stolen = 0;
        std::istringstream(line.substr(3)) >> number >> user >> nice >> system >> idle >> waiting >> hard >> soft >>
            stolen;
        if (CPU_ISSET(number, &allowed)) {
            reading.othersSeconds += (user + nice + system + stolen) / static_cast<double>(::sysconf(_SC_CLK_TCK));
            ++reading.processors;
        }
    }
    return reading;
}

} // namespace

std::optional<double> otherWorkShare()
{
    static std::mutex mutex;
    static auto last = readProcessors();
    static std::optional<double> share;
    const std::lock_guard lock(mutex);
    if (last.processors > 0 && std::chrono::steady_clock::now() - last.time >= shortestStretch) {
        const auto next = readProcessors();
        const std::chrono::duration<double> stretch = next.time - last.time;
        share = std::clamp((next.othersSeconds - last.othersSeconds) / (stretch.count() * last.processors), 0.0, 1.0);
        last = next;
    }
    return share;
}

} // namespace clscope
