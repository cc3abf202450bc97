// Queues, which profile behind the program's back, and the queries that must not show it.
#pragma once

#include "trace/recorder/backlog.h"
#include "trace/recorder/call.h"

#include <optional>
#include <vector>

namespace clscope::recorder {

struct Queue {
    std::atomic<Word> handle{0};
    Queue* next = nullptr;
    // Set when the queue is made, before any other thread can know its handle.
    bool timed = false;
    bool sampled = false;
    bool profilesInSecret = false;
    bool switchesProfiling = false;            ///< on for the commands that we time, and off for the rest
    std::vector<cl_queue_properties> askedFor; ///< the program's list, as a query returns it
    std::atomic<int> references{0};            ///< the program's
    Backlog backlog;
    std::mutex switching;
    unsigned beingTimed = 0;

    /// Before and after a command that is timed.
    void profile(bool on);
};

/// Null for a queue that we did not see being made.
Queue* queueFor(Word handle);
Queue* queueOf(cl_event event);
/// Takes the times of every finished command, and releases its event. It never waits.
void collectEverywhere();

/// The answer, if the call asked how far a command has come.
std::optional<cl_int> polledStatus(const Call& call);

void createQueue(Call& call);
void queueInfo(Call& call);
void eventInfo(Call& call);
void eventTimes(Call& call);

/// Whether a query or a release needs one of these functions, and cannot simply be passed on.
bool concernsOurEvents(const Call& call);
/// For a call whose outcome our finished events would change, because each holds its queue and context.
void withoutOurEvents(Call& call);
// The program may wait for an object to be destroyed, with no further call in which we could let go of it.
void followOwners(Call& call);
void releaseOwner(Call& call);
void releaseMemory(Call& call);

} // namespace clscope::recorder
