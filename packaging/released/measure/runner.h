// Release 1.0's name for this header.
#include "measure/request_worker.h"
