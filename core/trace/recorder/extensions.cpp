#include "trace/recorder/extensions.h"

#include "trace/recorder/wrappers.h"

#include <mutex>

#include <dlfcn.h>

namespace clscope::recorder {
namespace {

/// Each platform has its own function of a name, and a wrapper must know which it stands for. So there is a stock.
constexpr std::size_t stock = 192;

struct Fetched {
    Function function;
    std::atomic<void*> real;
};

// Not the process's own state: the child of a fork keeps the addresses that its parent was given.
std::array<Fetched, stock> fetched;

template <std::size_t Index>
Word fetchedWrapper(Word first, ...)
{
    WRAPPER_BODY(fetched[Index].function, fetched[Index].real)
}

template <std::size_t... Indices>
constexpr auto wrappersFor(std::index_sequence<Indices...>)
{
    return std::array{&fetchedWrapper<Indices>...};
}

/// 0 if the stock has run out.
Word wrapperFor(Function function, void* real)
{
    static constexpr auto wrappers = wrappersFor(std::make_index_sequence<stock>());
    struct Stockroom {
        std::mutex mutex;
    };
    const std::lock_guard lock(ofProcess<Stockroom>().mutex);
    for (std::size_t i = 0; i < stock; ++i) {
        if (!fetched[i].real) {
            fetched[i].function = function;
            fetched[i].real = real;
        }
        if (fetched[i].real == real && fetched[i].function == function)
            return reinterpret_cast<Word>(wrappers[i]);
    }
    return 0;
}

struct Callback {
    Word function;
    Word data;
    bool once;
    const Callback* earlier = nullptr;
};
/// A build may call back once for each device, so those are never freed. In this list no leak checker minds.
std::atomic<const Callback*> keptCallbacks{nullptr};

Callback take(void* held)
{
    const auto callback = *static_cast<Callback*>(held);
    if (callback.once)
        delete static_cast<Callback*>(held);
    return callback;
}

// This file is compiled without tail calls, so these stay on the stack.
void onEvent(cl_event event, cl_int status, void* held)
{
    const auto callback = take(held);
    reinterpret_cast<void (*)(cl_event, cl_int, Word)>(callback.function)(event, status, callback.data);
}

void onObject(void* object, void* held)
{
    const auto callback = take(held);
    reinterpret_cast<void (*)(void*, Word)>(callback.function)(object, callback.data);
}

} // namespace

void findExtension(Call& call)
{
    call.forward();
    if (!call.returned)
        return;
    // Khronos's loader hands out its own exported functions, which are ours by then.
    if (Dl_info theirs{}, ours{}; ::dladdr(reinterpret_cast<void*>(call.returned), &theirs) &&
                                  ::dladdr(&fetched, &ours) && theirs.dli_fbase == ours.dli_fbase)
        return;
    const std::string_view name = call.get<const char*>('t');
    const auto* info =
        std::ranges::find(functions, name, [](const FunctionInfo& one) { return std::string_view(one.name); });
    const Word wrapper = info == std::end(functions) ? 0
                                                     : wrapperFor(static_cast<Function>(info - functions),
                                                                  reinterpret_cast<void*>(call.returned));
    if (wrapper)
        call.returned = wrapper;
    else
        call.thread.output.note(NoteKind::Untraced, {}, name);
}

void wrapCallback(Call& call)
{
    const bool once = call.info.action == Action::EventCallback || call.info.action == Action::Other;
    auto& data = call.arguments[static_cast<std::size_t>(call.info.argumentOf('c')) + 1];
    auto* callback = new Callback{call.get('c'), data, once};
    if (!once)
        callback->earlier = keptCallbacks.exchange(callback);
    data = reinterpret_cast<Word>(callback);
    if (call.info.action == Action::EventCallback)
        call.set('c', onEvent);
    else
        call.set('c', onObject);
}

} // namespace clscope::recorder
