#include "system/affinity.h"

#include "model/text.h"
#include "system/files.h"

namespace clscope {

std::set<pid_t> ownThreads()
{
    std::set<pid_t> threads;
    for (const auto& name : namesIn("/proc/self/task"))
        threads.insert(std::stoi(name));
    return threads;
}

cpu_set_t affinityOf(pid_t thread)
{
    cpu_set_t allowed{};
    ::sched_getaffinity(thread, sizeof allowed, &allowed);
    return allowed;
}

cpu_set_t setOf(const std::vector<int>& processors)
{
    cpu_set_t set{};
    for (const int processor : processors)
        CPU_SET(processor, &set);
    return set;
}

void confine(pid_t thread, const cpu_set_t& processors)
{
    ::sched_setaffinity(thread, sizeof processors, &processors);
}

} // namespace clscope
