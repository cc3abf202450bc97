// In release 1.0 this header also declared labels.
#include "display/labels.h"
