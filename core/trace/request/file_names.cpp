#include "trace/request/file_names.h"

#include "model/formatted.h"
#include "system/host.h"

#include <charconv>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace clscope::trace {
namespace {

/// On this host by a socket's name, which nobody can take twice and which leaves no file behind. On others, by the
/// lock that a tracer holds on its trace.
bool claim(const std::string& name)
{
    std::error_code ignored;
    sockaddr_un address{AF_UNIX};
    formatted("clscope-{:x}",
              hash_value(std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored)))
        .copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const int socket = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EADDRINUSE) {
        ::close(socket);
        return false;
    }
    const int file = ::open(name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool isTaken = ::flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::close(file);
    return !isTaken;
}

} // namespace

std::string numbered(const std::string& name, std::uint64_t number)
{
    std::filesystem::path path(name);
    return path.replace_extension(std::to_string(number) + path.extension().string());
}

std::optional<std::uint64_t> ownRank()
{
    // An mpirun within a Slurm job knows better than Slurm.
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"})
        if (const char* text = std::getenv(name))
            if (std::uint64_t rank = 0; std::from_chars(text, text + std::strlen(text), rank).ec == std::errc())
                return rank;
    return {};
}

std::string ownName(const std::string& pattern)
{
    const auto rank = ownRank().value_or(0);
    auto name = replaced(replaced(pattern, "{rank}", std::to_string(rank)), "{pid}", std::to_string(::getpid()));
    if (rank > 0 && name == pattern)
        name = numbered(name, rank);
    return name.find("{host}") == std::string::npos ? name
                                                    : replaced(name, "{host}", replaced(describeHost().name, "/", "_"));
}

void takeOwnNames(Request& request)
{
    const auto name = request.file = ownName(request.file);
    for (std::uint64_t number = 2; !claim(request.file); ++number)
        request.file = numbered(name, number);
    if (!request.captureTo.empty())
        request.captureTo = ownName(request.captureTo);
}

} // namespace clscope::trace
