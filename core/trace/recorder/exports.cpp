// The library's symbols: OpenCL's, two of the C library's, and one for AddressSanitizer.
#include "trace/recorder/thread.h"
#include "trace/recorder/wrappers.h"

using namespace clscope::recorder;

#define EXPORTED(name, ...)                                                                                            \
    extern "C" [[gnu::visibility("default")]] Word name(Word first, ...)                                               \
    {                                                                                                                  \
        WRAPPER_BODY(Function::name, nullptr)                                                                          \
    }
#define EXTENSION(...)
#include "trace/format/functions.def"

/// It would refuse to come second among the libraries. A script may set ASAN_OPTIONS over ours, but not this.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options()
{
    return "verify_asan_link_order=0";
}

// These run no exit handlers, so a process that ends by them would seem to have died.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void _exit(int status)
{
    exitAtOnce(status);
}

extern "C" [[gnu::visibility("default")]] void _Exit(int status) noexcept
{
    exitAtOnce(status);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
