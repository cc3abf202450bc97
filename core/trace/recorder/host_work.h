// Whether a thread computed or slept: while the device stood idle, or where it may have waited for another thread.
// Asking is a system call, so only long gaps get it.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

/// Since its last call, in a process where it may have waited for another thread.
bool mayHaveSlept(const Thread& thread, std::uint64_t time);
/// Before a call.
void noteHostWork(Thread& thread, bool enqueues);
/// After a call that does not wait for commands.
void noteSleepWithin(Thread& thread, std::uint64_t start, std::uint64_t end);
/// After any call.
void rememberWait(const Call& call);

} // namespace clscope::recorder
