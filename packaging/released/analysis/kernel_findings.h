// Release 1.0's name for this header.
#include "analysis/phase_export.h"
#include "kernel/answers/findings.h"
