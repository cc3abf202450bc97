#include "trace/recorder/capture_folder.h"

#include "trace/recorder/thread.h"

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope::recorder {
namespace {

/// As it was at the start, whatever the program does to its environment.
const std::string& capturesPath()
{
    static const auto* const path = new std::string(std::getenv(captureVariable) ? std::getenv(captureVariable) : "");
    return *path;
}

void* mapCaptureFile(const std::string& path, Word size, bool create)
{
    const Unnoticed unnoticed;
    if (rlimit limit{}; create && ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return nullptr;
    const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    const bool fits = file >= 0 && (!create || ::posix_fallocate(file, 0, static_cast<off_t>(size)) == 0);
    void* mapped = fits ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    ::close(file);
    return mapped == MAP_FAILED ? nullptr : mapped;
}

} // namespace

CaptureOrder* captureOrder()
{
    static auto* const order = static_cast<CaptureOrder*>(
        capturesPath().empty() ? nullptr : mapCaptureFile(capturesPath() + "/order", sizeof(CaptureOrder), false));
    return order;
}

CaptureFolder::CaptureFolder() : m_path(capturesPath() + "/" + std::to_string(::gettid()) + "-" + std::to_string(now()))
{
    ::mkdir(m_path.c_str(), 0700);
    head = static_cast<CaptureHead*>(map("head", sizeof(CaptureHead)));
}

void* CaptureFolder::map(const std::string& name, Word size)
{
    auto* mapped = static_cast<char*>(mapCaptureFile(m_path + "/" + name, size, true));
    m_files.emplace_back(name, std::span(mapped, mapped ? size : 0));
    return mapped;
}

bool CaptureFolder::save(const std::string& name, std::string_view bytes)
{
    void* mapped = bytes.empty() ? nullptr : map(name, bytes.size());
    if (mapped)
        std::memcpy(mapped, bytes.data(), bytes.size());
    return mapped || bytes.empty();
}

void CaptureFolder::remove()
{
    for (const auto& [name, bytes] : m_files) {
        ::munmap(bytes.data(), bytes.size());
        ::unlink((m_path + "/" + name).c_str());
    }
    ::rmdir(m_path.c_str());
}

} // namespace clscope::recorder
