// Engines on other machines, through the system's ssh and the user's own configuration.
#pragma once

#include "model/text.h"
#include "runs/engine_death.h"
#include "trace/request/request.h"

#include <optional>

namespace clscope {

/// Throws InputError for anything but a plain [user@]host or ssh:// address.
void checkHostName(const std::string& host);
Strings remoteEngineCommand(const std::string& host);
/// What ssh's exit means, if it is about the connection and not the engine.
std::optional<EngineDeath> remoteDeath(const std::string& host, int exitCode, bool hadStarted,
                                       const std::string& lastWords);
/// Traces a program there, with our streams as its own, and then fetches the trace into the request's file.
/// Returns the program's exit status. Throws LaunchError.
int traceOn(const std::string& host, trace::Request request);
/// Copies this machine's engine into the user's cache on the host. Blocks. Throws SaveError.
void copyEngineTo(const std::string& host, double timeoutSeconds);

} // namespace clscope
