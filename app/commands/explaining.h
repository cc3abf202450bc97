// Waiting for an explanation, for every command that gives one.
#pragma once

#include "commands/command.h"
#include "runs/explainer.h"

namespace clscope {

/// The first GPU, or else the first device.
Device deviceToExplainOn(const std::vector<Device>& devices);
/// Shows what it is doing on a terminal. Throws InputError or Interrupted.
explain::Explanation explained(ExplainRequest request);
/// Explains the kernels that were captured with a trace, and keeps that in it. Throws InputError or SaveError.
void explainCaptures(const std::string& traceFile, const Whereabouts& where);

} // namespace clscope
