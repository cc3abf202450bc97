#include "trace/recorder/thread.h"

#include <cstdlib>

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace clscope::recorder {
namespace {

// Only a pointer, because a library that is loaded late has little of the fast kind of thread-local storage.
[[gnu::tls_model("initial-exec")]] thread_local Thread* currentThread = nullptr;
pthread_key_t threadKey;

void restartAfterFork()
{
    ++generation;
    currentThread = nullptr; // its block is the parent's
    ::pthread_setspecific(threadKey, nullptr);
    restartOutput();
}

[[gnu::destructor]] void stopRecording()
{
    noteExit();
}

void (*realExit)(int) = nullptr;

} // namespace

std::atomic<unsigned> generation{0};

/// Also called by the first OpenCL call, for another library's constructor may run before ours.
[[gnu::constructor]] static void startRecording()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ::pthread_once(&once, [] {
        const Unnoticed unnoticed;
        ::pthread_key_create(&threadKey, [](void* thread) {
            currentThread = nullptr;
            delete static_cast<Thread*>(thread);
        });
        ::pthread_atfork(nullptr, nullptr, restartAfterFork);
        std::at_quick_exit(noteExit);
        realExit = reinterpret_cast<void (*)(int)>(::dlsym(RTLD_NEXT, "_exit"));
        openTrace();
    });
}

void exitAtOnce(int status)
{
    noteExit();
    if (realExit)
        realExit(status);
    for (;;)
        ::syscall(SYS_exit_group, status);
}

[[gnu::noinline]] static void addThread()
{
    startRecording();
    const Unnoticed unnoticed;
    currentThread = new Thread;
    ::pthread_setspecific(threadKey, currentThread);
}

Thread& thisThread()
{
    if (!currentThread) [[unlikely]]
        addThread();
    return *currentThread;
}

} // namespace clscope::recorder
