// Finding out whether a map or a migration moves any data, whatever sizes the user asked for.
#pragma once

#include "experiments/support.h"

namespace clscope {

/// Sets a route up for a size. Each call of the result puts things back as they were, and times the route once.
using Route = std::function<std::function<double()>(Bytes size)>;

/// Whether a large size takes longer than a tiny one by more than the fastest conceivable link would need.
bool movesData(DeviceBench& bench, const Route& route);
/// Overwrites a buffer on the bench's device, with no kernel. Blocks.
void scribble(DeviceBench& bench, cl_mem buffer, Bytes size);

/// `zero-copy` if mapping and unmapping move nothing.
Notes probeMap(DeviceBench& bench, Direction direction);
Notes probeSvmMap(DeviceBench& bench, Direction direction);

} // namespace clscope
