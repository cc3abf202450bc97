// The names by which an engine is asked to time one configuration of a user's kernel, and answers.
#pragma once

namespace clscope::profiled {

inline constexpr const char* experiment = "user.explained launch"; ///< no kernel can have this name
inline constexpr const char* variant = "reference";
/// The first configuration, with its output judged.
inline constexpr const char* checkedVariant = "checked";

// Metrics, beside the kernel's limits and the work-group's coordinates. Each is there if the driver tells it.
inline constexpr const char* registers = "registers";
inline constexpr const char* spilledBytes = "spilled_bytes";
inline constexpr const char* frameBytes = "frame_bytes";
inline constexpr const char* vectorised = "vectorised";
/// A note: the driver's own macros that the source tests, as NAME=VALUE, or NAME if it has no such macro.
inline constexpr const char* macros = "macros";

} // namespace clscope::profiled
