// This process's threads, and the processors that each may run on.
#pragma once

#include <set>

#include <sched.h>

namespace clscope {

std::set<pid_t> ownThreads();
/// 0 is the caller. Empty for a thread that has ended.
cpu_set_t affinityOf(pid_t thread);

} // namespace clscope
