// A pseudo-terminal for a program's output. Into a pipe, the program would hold its output back.
#pragma once

#include <string>

namespace clscope {

class Terminal {
public:
    /// Throws InputError.
    Terminal();
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// In the child, before exec: gives it a process group of its own, and this terminal for its output.
    void attach() const;
    int descriptor() const { return m_ours; }
    /// What has been printed, up to about `most` bytes. It never waits.
    std::string read(std::size_t most) const;

private:
    int m_ours = -1;
    int m_programs = -1;
};

} // namespace clscope
