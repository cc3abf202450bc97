// Names for the files of tracers that run side by side, such as those of an MPI job.
#pragma once

#include "trace/request/request.h"

namespace clscope::trace {

/// "app.2.cltrace"
std::string numbered(const std::string& name, std::uint64_t number);
/// As Open MPI, MPICH or Slurm tells it.
std::optional<std::uint64_t> ownRank();
/// With {rank}, {host} and {pid} filled in. Where ranks would share it, all but the first get their number in it.
std::string ownName(const std::string& pattern);
/// Gives its trace and its captures their own names. If another tracer is writing that trace, the name gets a number.
/// It is this process's until that ends.
void takeOwnNames(Request& request);

} // namespace clscope::trace
