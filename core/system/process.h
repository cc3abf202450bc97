// The system's side of child processes.
#pragma once

#include <cstdint>
#include <string>

namespace clscope {

/// For a child between fork and exec: gives it a session of its own, away from the terminal's Ctrl-C,
/// and has it killed if its parent dies.
void tieToParent();
void killGroup(std::int64_t leader);
/// "Segmentation fault"
std::string signalName(int number);

} // namespace clscope
