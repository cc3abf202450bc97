// What is compiled into the program: icons, the manual, and examples.
#pragma once

#include "model/run.h"

namespace clscope {

/// Before any ":/" path is opened.
void loadResources();
/// A GPU's run, for those who have none.
RunPtr exampleRun();

} // namespace clscope
