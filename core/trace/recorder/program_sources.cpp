#include "trace/recorder/program_sources.h"

#include "trace/recorder/thread.h"

#include <map>
#include <mutex>
#include <span>

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope::recorder {
namespace {

struct CachedPrograms {
    std::mutex mutex;
    bool isListed = false;
    std::multimap<std::size_t, std::string> folders; ///< by the size of the binary
    std::map<Word, std::string> sources;             ///< by program
};

std::size_t sizeOfFile(const std::string& path)
{
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
}

std::string contentsOfFile(const std::string& path)
{
    std::string bytes(sizeOfFile(path), '\0');
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool isWhole = ::read(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
    ::close(file);
    return isWhole ? bytes : "";
}

void listCache(CachedPrograms& cache)
{
    const char* root = std::getenv("XDG_CACHE_HOME");
    const auto pattern = std::string(root && *root ? root : "~/.cache") + "/pyopencl/pyopencl-compiler-cache-*/*/";
    glob_t found{};
    ::glob(pattern.c_str(), GLOB_NOSORT | GLOB_TILDE, nullptr, &found);
    for (const std::string folder : std::span(found.gl_pathv, found.gl_pathc))
        cache.folders.emplace(sizeOfFile(folder + "binary"), folder);
    ::globfree(&found);
}

} // namespace

void noteProgram(Word program, std::string_view binary)
{
    auto& cache = ofProcess<CachedPrograms>();
    const std::lock_guard lock(cache.mutex);
    cache.sources.erase(program);
    if (binary.empty() || !runsPython())
        return;
    const Unnoticed unnoticed;
    if (!std::exchange(cache.isListed, true))
        listCache(cache);
    for (auto [one, end] = cache.folders.equal_range(binary.size()); one != end; ++one)
        if (contentsOfFile(one->second + "binary") == binary)
            cache.sources[program] = contentsOfFile(one->second + "source.cl");
}

std::vector<cl_device_id> devicesOf(cl_program program)
{
    const auto bytes = askBytes(REAL(clGetProgramInfo), program, CL_PROGRAM_DEVICES);
    const auto* first = reinterpret_cast<const cl_device_id*>(bytes.data());
    return {first, first + bytes.size() / sizeof(cl_device_id)};
}

std::string sourceOf(cl_program program)
{
    if (auto source = askText(REAL(clGetProgramInfo), program, CL_PROGRAM_SOURCE); !source.empty())
        return source;
    auto& cache = ofProcess<CachedPrograms>();
    const std::lock_guard lock(cache.mutex);
    const auto found = cache.sources.find(reinterpret_cast<Word>(program));
    return found == cache.sources.end() ? "" : found->second;
}

} // namespace clscope::recorder
