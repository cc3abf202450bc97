// Keeping out of the way of a card's interrupts.
#pragma once

#include <string>
#include <vector>

namespace clscope {

/// Those that serve the busy interrupts of the card at a PCI address. `root` holds sys and proc.
std::vector<unsigned> interruptProcessors(const std::string& address, const std::string& root = "/");
/// Takes these processors from each of this process's threads that has several others.
void keepThreadsOff(const std::vector<unsigned>& processors);

} // namespace clscope
