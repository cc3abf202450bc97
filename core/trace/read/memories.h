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
    Range range;         ///< that this handle reaches
    bool isKnown = true; ///< or else it may be another handle's memory, and any command on it may touch anything
    Word parent = 0;     ///< of a view, which keeps it alive
    Word views = 0;      ///< of its references, those that views hold

    /// A part of it; with no size, one that is not known.
    Range part(Bytes offset, Bytes size) const;
    bool isPinned() const;
    bool kernelsMayWrite() const;
};

class Memories {
public:
    explicit Memories(Trace& trace) : m_trace(trace) {}

    void addContext(Word handle, Index call) { m_contexts[handle] = m_contexts[0] = call; }
    Index contextOf(Word handle) { return m_contexts.try_emplace(handle, none).first->second; }
    /// These return the memory's place in the trace, or none.
    Index create(const CallRecord& record, Index call);
    Index retain(Word handle);
    Index release(Word handle, Index call);
    Index free(Word address, Index call);

    /// Null for anything but a live memory object.
    LiveMemory* find(Word handle);
    AddressKind kindOf(Word address) const;

    /// The SVM or USM that holds the address, or none.
    Index allocationAt(Word address) const;
    /// All SVM and USM as one. Its memory is none if there is none.
    Range addressed() const { return {m_firstAllocation, false, 0, ~Bytes{0}}; }

    struct Mapping {
        Bytes size;
        bool writes;
        bool pinned;
        Range range;
        Index call;
    };
    void map(Word address, Mapping mapping);
    std::optional<Mapping> unmap(Word address);

private:
    struct Allocation {
        Bytes size;
        AddressKind kind;
        Index index;
    };

    Trace& m_trace;
    Index m_firstAllocation = none;
    std::unordered_map<Word, Index> m_contexts; ///< the latest also stands for those that a trace does not name
    std::unordered_map<Word, LiveMemory> m_objects;
    std::map<Word, Allocation> m_allocations;
    std::multimap<Word, Mapping> m_mappings;
};

} // namespace clscope::trace
