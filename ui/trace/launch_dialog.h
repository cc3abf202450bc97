// Asks what to trace, starting from what was asked for last time.
#pragma once

#include "runs/launcher.h"

class QWidget;

namespace clscope {

/// Nothing typed yet, the first time.
Launch lastLaunch();
/// `start` may throw InputError, and the dialog then stays open with the message.
void askForLaunch(QWidget* parent, const Launch& proposed, std::function<void(const Launch&)> start);

} // namespace clscope
