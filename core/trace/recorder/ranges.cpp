// The ranges that a program marks with NVTX, which loads the library that the environment names and hands it its
// tables.
#include "trace/recorder/thread.h"

#include <mutex>
#include <set>
#include <string>

namespace clscope::recorder {
namespace {

/// What NVTX answers when no tool follows the nesting.
constexpr int untrackedLevel = -2;

struct RangeAttributes {
    enum Kind : std::int32_t { Narrow = 1, Wide, Registered };

    std::array<char, 32> colourAndPayload;
    Kind kind;
    const void* message;
};

struct RangeState {
    std::atomic<Word> count{0};
    std::mutex mutex;
    std::set<std::string> kept;
};

std::string rangeName(const char* name)
{
    return name ? name : "";
}

std::string rangeName(const wchar_t* name)
{
    std::string text;
    for (; name && *name; ++name)
        appendUtf8(text, static_cast<std::uint32_t>(*name));
    return text;
}

std::string rangeName(const RangeAttributes* attributes)
{
    const auto kind = attributes ? attributes->kind : RangeAttributes::Kind();
    return kind == RangeAttributes::Wide ? rangeName(static_cast<const wchar_t*>(attributes->message))
           : kind == RangeAttributes::Narrow || kind == RangeAttributes::Registered
               ? rangeName(static_cast<const char*>(attributes->message))
               : "";
}

/// A domain's handle, or a registered string's, is its text.
template <class Name>
const char* keepName(Name name)
{
    auto& state = ofProcess<RangeState>();
    const std::lock_guard lock(state.mutex);
    return state.kept.insert(rangeName(name)).first->c_str();
}

void noteEdge(NoteKind edge, Word number, std::string_view name = {})
{
    auto& thread = thisThread();
    thread.output.note(edge, {now(), number}, name);
    thread.takesShortPaths = false; // so that the next call is timed, and lies on its own side of the edge
}

template <class Name>
Word startRange(Name name)
{
    const Word number = ++ofProcess<RangeState>().count;
    if (windowNow() == Window::Open)
        noteEdge(NoteKind::RangeBegin, number, rangeName(name).substr(0, 200));
    return number;
}

void endRange(Word number)
{
    if (windowNow() == Window::Open)
        noteEdge(NoteKind::RangeEnd, number);
}

template <class Name>
int pushRange(const void* domain, Name name)
{
    const Word number = startRange(name);
    thisThread().ranges.emplace_back(domain, number);
    return untrackedLevel;
}

int popRange(const void* domain)
{
    auto& open = thisThread().ranges;
    if (const auto last = std::ranges::find(open.rbegin(), open.rend(), domain, &std::pair<const void*, Word>::first);
        last != open.rend()) {
        endRange(last->second);
        open.erase(std::next(last).base());
    }
    return untrackedLevel;
}

struct NvtxTables {
    std::size_t size;
    int (*tableOf)(int module, void (****table)(), unsigned* size);

    template <class Handler>
    void set(int module, unsigned place, Handler handler) const
    {
        void (***table)() = nullptr;
        if (unsigned count = 0; tableOf(module, &table, &count) && place < count && table[place])
            *table[place] = reinterpret_cast<void (*)()>(+handler);
    }
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name
extern "C" [[gnu::visibility("default")]] int
InitializeInjectionNvtx2(const NvtxTables* (*tablesOf)(std::uint32_t kind))
{
    using Attributes = const RangeAttributes*;
    // The numbers are NVTX's own.
    constexpr int callbacks = 1;
    constexpr int plain = 1;
    constexpr int inDomains = 5;
    const auto* tables = tablesOf(callbacks);
    if (!tables)
        return 0;
    tables->set(plain, 4, startRange<Attributes>);
    tables->set(plain, 5, startRange<const char*>);
    tables->set(plain, 6, startRange<const wchar_t*>);
    tables->set(plain, 7, endRange);
    tables->set(plain, 8, [](Attributes name) { return pushRange(nullptr, name); });
    tables->set(plain, 9, [](const char* name) { return pushRange(nullptr, name); });
    tables->set(plain, 10, [](const wchar_t* name) { return pushRange(nullptr, name); });
    tables->set(plain, 11, [] { return popRange(nullptr); });
    tables->set(inDomains, 2, [](const void*, Attributes name) { return startRange(name); });
    tables->set(inDomains, 3, [](const void*, Word number) { endRange(number); });
    tables->set(inDomains, 4, pushRange<Attributes>);
    tables->set(inDomains, 5, popRange);
    tables->set(inDomains, 10, [](const void*, const char* name) { return keepName(name); });
    tables->set(inDomains, 11, [](const void*, const wchar_t* name) { return keepName(name); });
    tables->set(inDomains, 12, keepName<const char*>);
    tables->set(inDomains, 13, keepName<const wchar_t*>);
    return 1;
}

} // namespace clscope::recorder
