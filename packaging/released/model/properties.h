// In release 1.0 this header also declared the rows.
#include "display/property_rows.h"
