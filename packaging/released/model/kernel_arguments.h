// Release 1.0's name for this header.
#include "kernel/setup/arguments.h"
