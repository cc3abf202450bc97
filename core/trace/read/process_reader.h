// Turns one process's records into calls, commands and objects, by following what each handle stands for.
#pragma once

#include "trace/read/device_clock.h"
#include "trace/read/memories.h"
#include "trace/read/part_reader.h"
#include "trace/read/shared_tables.h"

namespace clscope::trace {

/// What ties a thread's notes to its calls.
struct ThreadNotes {
    Index thread;
    std::string options;
    std::optional<HostWork> work;
    Index lastCall = none;
    Index lastBuild = none;
    Index firstPoll = none; ///< of those that the last call was one of
    Index densePolls = 0;
    Word polledEvent = 0;
    Word clonedKernel = 0;
    /// The last calls, if they all ran into a limit in the same attempt: a kernel's launch, or an allocation's site.
    std::vector<Index> refused;
    std::pair<Word, Word> attempt;
};

class ProcessReader {
public:
    ProcessReader(SharedTables& tables, const PartReader& part, std::uint32_t number);

    void take(const NoteRecord& note, ThreadNotes& thread);
    void take(const CallRecord& record, ThreadNotes& notes);
    void finish();

private:
    struct Module {
        Word bias, first, last;
        std::string path;
    };
    /// One way to a site.
    struct Way {
        Index site = 0;
        Index stack = 0;
        std::string caller;
        std::uint64_t calls = 0;
    };
    struct Argument {
        Index memory = none; ///< as the program names it
        Range range;
        bool kernelsMayWrite = false;
        bool reachesHost = false;
        bool unknown = false;
        bool operator==(const Argument&) const = default;
    };
    struct LiveKernel {
        Index index;
        Index program;
        Word constArguments = 0;
        Word flags = 0;
        std::vector<Argument> arguments;
        bool followsPointers = false; ///< to memory that no argument names
        Index binding = none;         ///< until an argument changes
        Word retains = 0;             ///< that no release has undone
    };
    struct LiveEvent {
        Index call;
        Word references = 1;
    };
    struct LiveRecording {
        Index index;
        Word queue;
    };

    template <class Map>
    static Index indexIn(const Map& indices, Word handle)
    {
        const auto found = indices.find(handle);
        return found == indices.end() ? none : found->second;
    }

    // In process_places.cpp.
    void addSite(const NoteRecord& note);
    /// The innermost first.
    const std::vector<Index>& framesAt(Word address);
    void addRangeEdge(const NoteRecord& note, Index thread);

    // In process_reader.cpp: calls that enqueue nothing.
    void noteUntraced(const std::string& function);
    void noteProbing(const CallRecord& record, Index call, ThreadNotes& notes);
    void notePolling(const CallRecord& record, Index call, ThreadNotes& notes);
    /// Returns the call's link.
    Index follow(const CallRecord& record, Index call);
    void addDevice(const NoteRecord& note);
    /// The call that made the event, or none.
    Index makerOf(Word event) const;
    void countEvent(Word handle, bool retain);
    void noteAwaited(const CallRecord& record, Index call);
    /// The child of a fork, or a damaged trace, uses objects that were not seen being made. They get stand-ins, as in
    /// `kernelFor` and `recordingFor`.
    Index queueFor(Word handle);
    Index addQueue(Word device, Word properties, bool profilesOnlyTimed = false);

    // In process_kernels.cpp.
    Index addProgram(const CallRecord& record);
    void addBuild(const CallRecord& record, Index call, ThreadNotes& notes);
    void addKernel(const NoteRecord& note, ThreadNotes& thread);
    /// Returns the kernel, or none if it lives on.
    Index releaseKernel(Word handle);
    Index setArgument(const CallRecord& record);
    Index addToRecording(const CallRecord& record);
    LiveKernel& kernelFor(Word handle);
    LiveRecording& recordingFor(Word handle);

    // In process_commands.cpp.
    Index addCommand(const CallRecord& record, Index call);
    Work workOf(const CallRecord& record, Index command);
    void launch(const CallRecord& record, Work& work, Index command);
    Index bindingOf(const LiveKernel& kernel);
    Index bindingOfOther(const CallRecord& record);
    Move moveOf(const CallRecord& record, Work& work, Index command);
    void copyAddresses(const CallRecord& record, Work& work, Move& move) const;
    void map(const CallRecord& record, Work& work, Move& move, Index call);
    void unmap(const CallRecord& record, Work& work, Move& move);
    void use(Index memory, Index command);

    SharedTables& m_tables;
    Trace& m_trace;
    const PartReader& m_part;
    std::uint32_t m_number;
    Index m_index;
    bool m_isFork = false;
    bool m_exited = false;
    Memories m_memories;
    std::vector<Module> m_modules;
    std::vector<Way> m_sites; ///< by number
    std::unordered_map<Word, std::vector<Index>> m_frames;
    std::unordered_map<Word, std::size_t> m_openRanges;
    std::unordered_map<Word, TracedDevice> m_devices;
    std::map<Word, Index> m_queues; ///< so few that a search is quicker than a hash
    std::unordered_map<Word, Index> m_programs;
    std::unordered_map<Word, LiveKernel> m_kernels;
    std::unordered_map<Word, LiveEvent> m_events;
    std::unordered_map<Word, LiveRecording> m_recordings;
    std::map<Index, DeviceClock> m_clocks; ///< by queue, for twin devices have clocks of their own
};

} // namespace clscope::trace
