// How long threads on two processors take to wake each other, as every command to a CPU device makes them do. In a
// virtual machine, that changes whenever the host moves its processors.
#pragma once

#include <optional>

namespace clscope {

/// There and back. It is measured anew as often as a fiftieth of the time allows. Nothing with one processor.
std::optional<double> handOffSeconds();

} // namespace clscope
