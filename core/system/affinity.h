// This process's threads, and the processors that each may run on.
#pragma once

#include <set>
#include <vector>

#include <sched.h>

namespace clscope {

std::set<pid_t> ownThreads();
/// 0 is the caller. Empty for a thread that has ended.
cpu_set_t affinityOf(pid_t thread);
cpu_set_t setOf(const std::vector<int>& processors);
void confine(pid_t thread, const cpu_set_t& processors);

} // namespace clscope
