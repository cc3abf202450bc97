// Every built-in experiment, in the order in which they run and are shown.
#pragma once

#include "measure/experiment.h"

namespace clscope {

Experiments builtInExperiments();

} // namespace clscope
