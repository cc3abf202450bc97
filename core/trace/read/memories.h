// One process's memory objects and address ranges, as they stand at each call.
#pragma once

#include "trace/read/trace_file.h"

#include <map>
#include <unordered_map>

namespace clscope::trace {

/// What an address on the host's side of a transfer is.
enum class AddressKind { Paged, Pinned, Svm, Usm };

struct LiveMemory {
    Index index; ///< in the trace
    Word references = 1;
    Word flags = 0;
    bool isAliased = false; ///< a sub-buffer, or the parent of one, may be changed through another handle

    Word parent = 0; ///< of a sub-buffer, which keeps it alive
    Word views = 0;  ///< of its references, those that sub-buffers hold

    struct Upload {
        Word offset, size, sampledHash, era;
        Word wholeHash = 0;
        std::vector<Index> unconfirmed; ///< the repeats since the last whole hash
    };
    /// The last uploads to its parts, for as long as nothing else can have changed them.
    std::vector<Upload> holds;
    bool samplesMislead = false;

    bool isPinned() const;
    bool kernelsMayWrite() const;
};

class Memories {
public:
    explicit Memories(Trace& trace) : m_trace(trace) {}

    /// These return the memory's place in the trace, or none.
    Index create(const CallRecord& record, Index call);
    Index retain(Word handle);
    Index release(Word handle, Index call);
    Index free(Word address, Index call);

    /// Null for anything but a live memory object.
    LiveMemory* find(Word handle);
    AddressKind kindOf(Word address) const;

    struct Mapping {
        Bytes size;
        bool writes;
        bool pinned;
    };
    void map(Word address, Mapping mapping);
    std::optional<Mapping> unmap(Word address);
    /// Marks the command if it sends what the buffer holds already.
    void upload(LiveMemory& memory, const CallRecord& record, Index command);
    /// After a command that may have written anywhere.
    void forgetContents() { ++m_era; }

private:
    struct Allocation {
        Bytes size;
        AddressKind kind;
        Index index;
    };

    Trace& m_trace;
    Word m_era = 0;
    std::unordered_map<Word, LiveMemory> m_objects;
    std::map<Word, Allocation> m_allocations;
    std::multimap<Word, Mapping> m_mappings;
};

} // namespace clscope::trace
