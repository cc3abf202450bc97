#include "system/files.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/text.h"

#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failSave(const std::string& path, int error)
{
    throw SaveError(formatted("Cannot write {}: {}.", oneLine(path), std::strerror(error)));
}

/// Closes the descriptor. Returns the first errno, or 0.
int writeAndClose(int descriptor, std::string_view contents, bool sync)
{
    if (descriptor < 0)
        return errno;
    int error = 0;
    while (!contents.empty() && !error) {
        const auto written = ::write(descriptor, contents.data(), contents.size());
        if (written >= 0)
            contents.remove_prefix(static_cast<std::size_t>(written));
        else if (errno != EINTR)
            error = errno;
    }
    if (!error && sync && ::fsync(descriptor) != 0)
        error = errno;
    return ::close(descriptor) != 0 && !error ? errno : error;
}

/// The file that a link leads to, so that saving keeps the link.
fs::path resolved(const std::string& path)
{
    std::error_code error;
    const auto target = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? fs::path(path) : target;
}

} // namespace

std::string readFile(const std::string& path, Bytes limit)
{
    const auto refuse = [&](std::string_view cause) {
        throw InputError(formatted("Cannot read {}: {}.", oneLine(path), cause));
    };
    const auto tooLarge = "it is larger than the limit of " + formatBytes(limit);
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (!error && size > limit)
        refuse(tooLarge);
    if (error == std::errc::is_a_directory)
        refuse("it is a folder");
    std::string contents;
    contents.reserve(error ? 0 : size);
    std::ifstream in(path, std::ios::binary);
    if (!in)
        refuse(std::strerror(errno));
    char block[1 << 16];
    while (in.read(block, sizeof block).gcount() > 0) {
        contents.append(block, static_cast<std::size_t>(in.gcount()));
        if (contents.size() > limit)
            refuse(tooLarge);
    }
    if (in.bad())
        refuse(std::strerror(errno));
    return contents;
}

std::string firstLine(const std::string& path)
{
    std::string line;
    std::getline(std::ifstream(path), line);
    return std::string(trimmed(line));
}

void checkWritable(const std::string& path)
{
    struct stat existing{};
    const bool exists = ::stat(path.c_str(), &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode))
        failSave(path, EISDIR);
    if (exists ? ::access(path.c_str(), W_OK) != 0 : errno != ENOENT)
        failSave(path, errno);
    if (exists && !S_ISREG(existing.st_mode))
        return;
    // Permissions do not tell the whole story for root, or on a read-only or special file system.
    auto probe = (resolved(path).parent_path() / ".clscope-XXXXXX").string();
    const int descriptor = ::mkstemp(probe.data());
    if (descriptor < 0)
        failSave(path, errno);
    ::close(descriptor);
    ::unlink(probe.c_str());
}

Strings namesIn(const std::string& folder)
{
    std::error_code missing;
    Strings names;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing))
        names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

void saveFile(const std::string& path, std::string_view contents)
{
    struct stat existing{};
    const bool exists = ::stat(path.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        if (const int error = writeAndClose(::open(path.c_str(), O_WRONLY | O_CLOEXEC), contents, false))
            failSave(path, error);
        return;
    }
    if (exists && ::access(path.c_str(), W_OK) != 0)
        failSave(path, errno);
    static std::atomic<unsigned> saves;
    const auto target = resolved(path);
    const auto draft = target.parent_path() / formatted(".clscope-{}-{}.tmp", ::getpid(), saves++);
    const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (exists && descriptor >= 0)
        ::fchmod(descriptor, existing.st_mode & 0777);
    int error = writeAndClose(descriptor, contents, true);
    if (!error && ::rename(draft.c_str(), target.c_str()) != 0)
        error = errno;
    if (error) {
        ::unlink(draft.c_str());
        failSave(path, error);
    }
}

int makePrivateFolder(const std::string& path)
{
    std::error_code error;
    if (fs::create_directories(path, error); !error)
        ::chmod(path.c_str(), 0700);
    return error.value();
}

std::string extensionOf(const std::string& path)
{
    const auto extension = lowered(fs::path(path).extension().string());
    return extension.empty() ? extension : extension.substr(1);
}

TemporaryFolder::TemporaryFolder() : m_path((fs::temp_directory_path() / "clscope-XXXXXX").string())
{
    if (!::mkdtemp(m_path.data()))
        failSave(m_path, errno);
}

TemporaryFolder::~TemporaryFolder()
{
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

} // namespace clscope
