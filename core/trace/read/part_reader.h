// One file of a trace: its head, its tracer's notes, and what is missing from it.
#pragma once

#include "trace/read/reader.h"
#include "trace/read/trace_file.h"

#include <deque>

namespace clscope::trace {

struct PartReader {
    explicit PartReader(std::string name);

    /// A time of the file's on the trace's clock.
    Time timeOf(Word stored) const
    {
        return static_cast<Time>(
            std::min<Word>(std::min<Word>(stored - file.head().start, never) + static_cast<Word>(offset), never - 1));
    }
    void takeTracersNotes(RecordStream& stream, Trace& trace);
    /// By its head. 0 for one that breaks off, or the rest of the run would pass for the host's time.
    Time end() const;
    /// Settles its status too. Its calls must have been read.
    Strings whatIsMissing(Trace& trace);

    std::string path;
    TraceFile file;
    Origin origin;
    Index number = 0;
    Time offset = 0; ///< of its start
    std::string folder;
    Time waking = 0;
    Time sampledWaking = 0;
    Word otherWork = 0;
    Places places;
    std::map<std::pair<Word, Word>, Site> sourceLines; ///< in place of those, by process and site
    std::vector<Word> stillAlive;
    Strings untraced; ///< functions that the program is linked to
    std::vector<StackRecord> stacks;
    std::vector<SampleRecord> samples;
    std::vector<SpawnRecord> spawns;
};

/// Sets their offsets. Returns what to say of how well that could be done; nothing for a single one.
Strings alignClocks(std::deque<PartReader>& parts);
void addSamples(Trace& trace, const PartReader& part);
/// Sorts them, and tells which lie in OpenCL or in a driver's threads. The calls and commands must all be there.
void classifySamples(Trace& trace, const std::deque<PartReader>& parts);

} // namespace clscope::trace
