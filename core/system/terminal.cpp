#include "system/terminal.h"

#include "model/errors.h"

#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

namespace clscope {

Terminal::Terminal()
{
    termios raw{};
    ::cfmakeraw(&raw);
    if (::openpty(&m_ours, &m_programs, nullptr, &raw, nullptr) != 0)
        throw InputError("There is no terminal to spare for the program's output.");
    for (const int descriptor : {m_ours, m_programs})
        ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    ::fcntl(m_ours, F_SETFL, O_NONBLOCK);
}

Terminal::~Terminal()
{
    ::close(m_ours);
    ::close(m_programs);
}

void Terminal::attach() const
{
    ::setsid();
    ::dup2(m_programs, STDOUT_FILENO);
    ::dup2(m_programs, STDERR_FILENO);
}

std::string Terminal::read(std::size_t most) const
{
    std::string bytes;
    char piece[4096];
    for (ssize_t got = 0; bytes.size() < most && (got = ::read(m_ours, piece, sizeof piece)) > 0;)
        bytes.append(piece, static_cast<std::size_t>(got));
    return bytes;
}

} // namespace clscope
