// The table of traced functions, and where each keeps what in its records.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clscope::trace {

enum class Function : std::uint8_t {
#define EXPORTED(name, ...) name,
#define EXTENSION(name, ...) name,
#include "trace/format/functions.def"
};

/// What a function does, as far as the recorder or the reader cares.
enum class Action : std::uint8_t {
    Other,
    Query,        ///< programs probe with these, so a failure means nothing
    CountedQuery, ///< may ask for a reference count that our events would raise
    Platforms,
    FindExtension,
    CreateContext,
    ReleaseOwner,
    CreateQueue,
    CreateQueueFromList,
    QueueInfo,
    CreateBuffer,
    CreateImage,
    CreateView, ///< a memory object that holds no memory of its own, or whose size is unknown
    RetainMemory,
    ReleaseMemory,
    AllocateSvm,
    AllocateUsm,
    AllocateHostUsm,
    Free,
    CreateProgramFromSource,
    CreateProgram,
    Build,
    Compile,
    Link,
    ProgramInfo,
    CreateKernel,
    CreateKernels,
    ReleaseKernel,
    SetArgument,
    CreateEvent,
    RetainEvent,
    ReleaseEvent,
    EventInfo,
    EventTimes,
    EventCallback,
    WaitForEvents,
    Finish,
    CreateCommandBuffer,
    RecordLaunch,
    RecordOther,
    // The rest enqueue a command.
    Launch,
    Replay,
    Write,
    Read,
    Copy,
    CopyAddresses,
    Fill,
    Map,
    Unmap,
    FreeSvmLater,
    Marker,
    OtherCommand,
};

enum class Returns : std::uint8_t {
    Status,
    Handle,  ///< and its status through an argument
    Address, ///< and no status
    Nothing,
};

inline constexpr std::size_t mostArguments = 16;
inline constexpr std::string_view keptLetters = "qosdzafihrpvkC";

/// The words that a record has beyond the arguments and what was returned (R): H and W, hashes of samples of the data
/// and of the whole; Z bytes; P the memory that an image is made from; O where a sub-buffer begins; S a hash of a
/// source or binary; V a polled status, plus one.
constexpr std::string_view extraLetters(Action action)
{
    switch (action) {
    case Action::CreateBuffer:
    case Action::Write:
    case Action::Read:
    case Action::Map:
    case Action::Unmap: return "HW";
    case Action::CreateImage: return "ZPHW";
    case Action::CreateView: return "ZO";
    case Action::CreateProgramFromSource:
    case Action::CreateProgram: return "S";
    case Action::EventInfo: return "V";
    default: return "";
    }
}

struct FunctionInfo {
    constexpr FunctionInfo(const char* called, Action does, Returns gives, std::string_view signature)
        : name(called), action(does), returns(gives), arity(static_cast<std::uint8_t>(signature.size()))
    {
        m_arguments.fill(-1);
        m_words.fill(-1);
        for (std::size_t i = 0; i < signature.size(); ++i) {
            m_arguments[static_cast<std::size_t>(signature[i])] = static_cast<std::int8_t>(i);
            if (keptLetters.find(signature[i]) == std::string_view::npos)
                continue;
            keptArguments[kept++] = static_cast<std::uint8_t>(i);
            addWord(signature[i]);
        }
        if (returns == Returns::Handle || returns == Returns::Address)
            addWord('R');
        for (const char letter : extraLetters(action))
            addWord(letter);
    }

    constexpr bool enqueues() const { return action >= Action::Launch; }
    /// The place of a letter among the arguments, and among the record's words; -1 if it has none.
    constexpr int argumentOf(char letter) const { return m_arguments[static_cast<std::size_t>(letter)]; }
    constexpr int wordOf(char letter) const { return m_words[static_cast<std::size_t>(letter)]; }

    const char* name;
    Action action;
    Returns returns;
    std::uint8_t arity;
    std::array<std::uint8_t, 8> keptArguments{};
    std::uint8_t kept = 0;
    std::array<char, 12> letters{}; ///< of the record's words after its head
    std::uint8_t commandPart = 0;   ///< which follows them

private:
    constexpr void addWord(char letter)
    {
        m_words[static_cast<std::size_t>(letter)] = static_cast<std::int8_t>(commandPart);
        letters[commandPart++] = letter;
    }

    std::array<std::int8_t, 128> m_arguments{};
    std::array<std::int8_t, 128> m_words{};
};

inline constexpr FunctionInfo functions[]{
#define EXPORTED(name, version, action, returns, signature) {#name, Action::action, Returns::returns, signature},
#define EXTENSION(name, action, returns, signature) {#name, Action::action, Returns::returns, signature},
#include "trace/format/functions.def"
};

inline constexpr std::size_t functionCount = std::size(functions);

constexpr const FunctionInfo& infoOf(Function function)
{
    return functions[static_cast<std::size_t>(function)];
}

} // namespace clscope::trace
