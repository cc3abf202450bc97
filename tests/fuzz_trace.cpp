// libFuzzer's target: any bytes are refused with a message, or read and fit for every analysis.
#include "model/errors.h"
#include "trace/trace_exercise.h"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    const int file = ::memfd_create("trace", 0);
    try {
        if (::write(file, data, size) == static_cast<ssize_t>(size))
            clscope::trace::exercise("/proc/self/fd/" + std::to_string(file));
    } catch (const clscope::InputError&) {
    }
    ::close(file);
    return 0;
}
