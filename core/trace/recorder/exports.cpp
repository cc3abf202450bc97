// The library's only symbols: OpenCL's.
#include "trace/recorder/wrappers.h"

using namespace clscope::recorder;

#define EXPORTED(name, ...)                                                                                            \
    extern "C" [[gnu::visibility("default")]] Word name(Word first, ...)                                               \
    {                                                                                                                  \
        WRAPPER_BODY(Function::name, nullptr)                                                                          \
    }
#define EXTENSION(...)
#include "trace/format/functions.def"
