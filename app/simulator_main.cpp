// clscope-simulator: reads one simulation on standard input, and writes its counts on standard output.
#include "kernel/simulate/simulate.h"
#include "model/errors.h"
#include "model/run.h"

#include <cstdio>
#include <iostream>

#include <fcntl.h>
#include <unistd.h>

using namespace clscope;

int main(int argc, char**)
{
    if (argc > 1) {
        std::printf("clscope-simulator %s\nclscope explain starts this program to count what a kernel does.\n",
                    toolVersion());
        return 0;
    }
    // A kernel may print, so the counts get a descriptor that it does not know of.
    std::FILE* out = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    if (!out || !std::freopen("/dev/null", "w", stdout))
        return 1;
    try {
        const auto counts =
            simulate::simulate(explain::decodeSimulation(std::string(std::istreambuf_iterator(std::cin), {})));
        std::_Exit(std::fputs(encode(counts).c_str(), out) < 0 || std::fflush(out) != 0);
    } catch (const InputError& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
