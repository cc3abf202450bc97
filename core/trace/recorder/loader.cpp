#include "trace/recorder/loader.h"

#include "trace/recorder/thread.h"

#include <vector>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace clscope::recorder {
namespace {

using Paths = std::vector<std::string>;

std::array<std::atomic<void*>, functionCount> reals{};
std::atomic<bool> loaderIsOpen{false};

/// A loader that is already there under another name, as one in a Python wheel is.
Paths loadedLoaders()
{
    Paths paths;
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* data) {
            if (std::strstr(info->dlpi_name, "/libOpenCL-") || std::strstr(info->dlpi_name, "/libOpenCL.so"))
                static_cast<Paths*>(data)->emplace_back(info->dlpi_name);
            return 0;
        },
        &paths);
    return paths;
}

/// The module's RPATH, LD_LIBRARY_PATH, its RUNPATH and the system's folders, in the dynamic linker's order.
Paths searchFolders(Word caller)
{
    Dl_info symbol{};
    void* module = nullptr;
    if (!::dladdr1(reinterpret_cast<void*>(caller), &symbol, &module, RTLD_DL_LINKMAP))
        module = ::dlopen(nullptr, RTLD_LAZY);
    Dl_serinfo size{};
    if (::dlinfo(module, RTLD_DI_SERINFOSIZE, &size) != 0)
        return {};
    std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
    ::dlinfo(module, RTLD_DI_SERINFO, room.data());
    const Dl_serpath* first = room.front().dls_serpath;
    Paths folders;
    for (unsigned i = 0; i < size.dls_cnt; ++i)
        folders.emplace_back(first[i].dls_name);
    return folders;
}

/// The system's folders end the list, each once. The linker's cache, which the list leaves out, comes before them.
Paths::iterator startOfSystemFolders(Paths& folders)
{
    const auto isSystem = [](std::string_view folder) {
        folder.remove_prefix(folder.starts_with("/usr") ? 4 : 0);
        return folder == "/lib" || folder == "/lib64" || folder == "/lib/x86_64-linux-gnu";
    };
    auto start = folders.end();
    while (start != folders.begin() && isSystem(start[-1]) &&
           std::find(start, folders.end(), start[-1]) == folders.end())
        --start;
    return start;
}

Paths candidates(Word caller)
{
    auto folders = searchFolders(caller);
    const auto system = startOfSystemFolders(folders);
    auto paths = loadedLoaders();
    for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
        if (folder == system && fileHead())
            paths.emplace_back(fileHead()->cachedLoader);
        paths.push_back(*folder + "/libOpenCL.so.1");
    }
    return paths;
}

void* findLoader(Word caller)
{
    for (const auto& path : candidates(caller))
        if (path.find(recorderFolderMark) == std::string::npos && ::access(path.c_str(), R_OK) == 0)
            if (void* loader = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL))
                return loader;
    return nullptr;
}

template <std::size_t... Places>
Word callWith(void* function, [[maybe_unused]] const Arguments& arguments)
{
    return reinterpret_cast<Word (*)(decltype(Word{Places})...)>(function)(arguments[Places]...);
}

template <std::size_t... Places>
constexpr auto callerFor(std::index_sequence<Places...>)
{
    return &callWith<Places...>;
}

template <std::size_t... Arities>
constexpr auto callersUpTo(std::index_sequence<Arities...>)
{
    return std::array{callerFor(std::make_index_sequence<Arities>())...};
}

} // namespace

Word invoke(void* function, const Arguments& arguments, std::size_t arity)
{
    static constexpr auto callers = callersUpTo(std::make_index_sequence<mostArguments + 1>());
    return callers[arity](function, arguments);
}

void openLoader(Word caller)
{
    // No lock: threads that race here find the same loader, and dlopen may call back into us.
    if (loaderIsOpen.load(std::memory_order_acquire)) [[likely]]
        return;
    const Unnoticed unnoticed;
    if (void* loader = findLoader(caller)) {
        for (std::size_t i = 0; i < functionCount; ++i)
            reals[i] = ::dlsym(loader, functions[i].name);
        if (reals.front())
            markAsDriver(reinterpret_cast<Word>(reals.front().load()));
    } else if (fileHead()) {
        thisThread().output.note(
            NoteKind::Remark, {},
            "No libOpenCL.so.1 was found, so the program's calls failed. Install ocl-icd-libopencl1.");
    }
    if (fileHead())
        findPython(thisThread().output);
    ::dlerror(); // what we failed to find is no error of the program's
    loaderIsOpen.store(true, std::memory_order_release);
}

void* realFunction(Function function)
{
    return reals[static_cast<std::size_t>(function)].load(std::memory_order_relaxed);
}

} // namespace clscope::recorder
