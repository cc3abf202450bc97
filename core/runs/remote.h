// Engines on other machines, through the system's ssh and the user's own configuration.
#pragma once

#include "model/text.h"

namespace clscope {

/// These begin the two causes of death that copying our engine cures.
inline constexpr const char* engineMissing = "is not installed on";
inline constexpr const char* engineMismatch = "is of version";
/// This begins a cause that is the connection's, and no fault of the driver.
inline constexpr const char* engineUnreachable = "cannot be reached";

/// Throws InputError for anything but a plain [user@]host or ssh:// address.
void checkHostName(const std::string& host);
Strings remoteEngineCommand(const std::string& host);
/// What ssh's exit means, if it is about the connection and not the engine.
std::string remoteProblem(const std::string& host, int exitCode, bool hadStarted, const std::string& lastWords);
/// Copies this machine's engine into the user's cache on the host. Blocks. Throws SaveError.
void copyEngineTo(const std::string& host, double timeoutSeconds);

} // namespace clscope
