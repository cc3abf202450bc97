// clscope-engine: answers requests on standard input with events on standard output, and exits when its input closes.
#include "engine_trace.h"
#include "experiments/catalogue.h"
#include "kernel/launch/experiments.h"
#include "kernel/launch/profile.h"
#include "measure/request_worker.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

using namespace clscope;

int main(int argc, char** argv)
{
    const Strings arguments(argv + 1, argv + argc);
    if (!arguments.empty() && arguments.front() == "trace")
        return traceAsEngine({arguments.begin() + 1, arguments.end()});
    if (contains(arguments, "--version") || contains(arguments, "--help")) {
        std::printf(
            "clscope-engine %s\nclscope starts this program to talk to OpenCL drivers. Run clscope instead.\n"
            "Where there is no clscope, this records a program: clscope-engine trace -o FILE.cltrace -- PROGRAM\n",
            toolVersion());
        return 0;
    }

    // Drivers and kernels print, and some read. The protocol gets descriptors that they do not know of.
    std::FILE* in = ::fdopen(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "r");
    std::FILE* out = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    if (!in || !out || !std::freopen("/dev/null", "r", stdin) || ::dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    std::signal(SIGPIPE, SIG_DFL);
    const auto emit = [out](const Event& event) {
        if (std::fputs(encode(event).c_str(), out) < 0 || std::fflush(out) != 0)
            std::_Exit(1);
    };
    std::fputc('\n', out); // a login script may have left a line unfinished
    emit(event::Hello{.version = toolVersion()});

    RequestWorker worker(builtInExperiments(), emit, [](const KernelSetup& setup) {
        auto experiments = ownKernelExperiments(setup);
        experiments.push_back(kernelProfileExperiment(setup));
        return experiments;
    });
    char* line = nullptr;
    for (std::size_t capacity = 0; ::getline(&line, &capacity, in) > 0;)
        if (auto request = decodeRequest(line)) {
            if (const auto* heartbeat = std::get_if<Heartbeat>(&*request)) {
                ::alarm(heartbeat->seconds); // a connection that falls silent never closes our input
                emit(*heartbeat);
            } else {
                worker.submit(std::move(*request));
            }
        }
    // The worker may be stuck inside a driver, and a driver's exit handlers may wait for it.
    std::_Exit(0);
}
