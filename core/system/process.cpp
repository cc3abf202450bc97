#include "system/process.h"

#include <csignal>
#include <cstring>

#include <sys/prctl.h>
#include <unistd.h>

namespace clscope {

void tieToParent()
{
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void killGroup(std::int64_t leader)
{
    if (leader <= 0)
        return;
    ::kill(static_cast<pid_t>(-leader), SIGKILL);
    ::kill(static_cast<pid_t>(leader), SIGKILL); // it may not have its own group yet
}

std::string signalName(int number)
{
    return number > 0 && number < NSIG ? ::strsignal(number) : "unknown signal";
}

} // namespace clscope
