#include "system/other_work.h"

#include "system/affinity.h"

#include <algorithm>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>

#include <sched.h>
#include <sys/times.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr std::chrono::milliseconds shortestStretch{250};

} // namespace

OtherWork::OtherWork()
{
    const auto allowed = affinityOf(::getpid());
    std::ifstream in("/proc/stat");
    std::string line;
    std::getline(in, line); // their sum
    while (std::getline(in, line) && line.starts_with("cpu")) {
        int number = 0;
        double user = 0, nice = 0, system = 0, idle = 0, waiting = 0, hard = 0, soft = 0, stolen = 0;
        std::istringstream(line.substr(3)) >> number >> user >> nice >> system >> idle >> waiting >> hard >> soft >>
            stolen;
        if (CPU_ISSET(number, &allowed)) {
            m_ticks += user + nice + system + stolen;
            ++m_processors;
        }
    }
    tms all{};
    ::times(&all);
    const auto ownSeconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    m_ticks -=
        ownSeconds * static_cast<double>(::sysconf(_SC_CLK_TCK)) + static_cast<double>(all.tms_cutime + all.tms_cstime);
}

std::optional<double> OtherWork::share() const
{
    if (m_processors == 0 || std::chrono::steady_clock::now() - m_time < shortestStretch)
        return {};
    const OtherWork now;
    const std::chrono::duration<double> stretch = now.m_time - m_time;
    const double ticks = stretch.count() * m_processors * static_cast<double>(::sysconf(_SC_CLK_TCK));
    return std::clamp((now.m_ticks - m_ticks) / ticks, 0.0, 1.0);
}

std::optional<double> otherWorkShare()
{
    static std::mutex mutex;
    static OtherWork stretch;
    static std::optional<double> share;
    const std::lock_guard lock(mutex);
    if (const auto latest = stretch.share()) {
        share = latest;
        stretch = {};
    }
    return share;
}

} // namespace clscope
