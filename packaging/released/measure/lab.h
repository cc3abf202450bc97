// Release 1.0's name for this header.
#include "measure/bench_registry.h"
