#include "trace/recorder/call_sites.h"

#include "trace/recorder/thread.h"

#include <climits>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include <link.h>
#include <pthread.h>
#include <unwind.h>

namespace clscope::recorder {
namespace {

/// How many neighbouring entries of a table a key may take.
constexpr std::size_t ways = 4;

std::size_t scatter(Word key)
{
    return static_cast<std::size_t>(key * 0x9e3779b97f4a7c15 >> 40);
}

struct Module {
    Word bias = 0;
    Word first = ~Word{0};
    Word last = 0;
    std::string path; ///< empty for the program itself
    bool isDriver = false;
    bool noted = false;
};

struct Modules {
    std::mutex mutex;
    std::vector<Module> known;
    std::atomic<std::uint32_t> sites{0};
};

/// One that holds nothing, for generated code.
Module moduleAt(Word address)
{
    std::pair<Word, Module> search{address, {}};
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* data) {
            auto& [wanted, found] = *static_cast<std::pair<Word, Module>*>(data);
            Module module{info->dlpi_addr};
            for (const auto* segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; ++segment)
                if (segment->p_type == PT_LOAD) {
                    module.first = std::min<Word>(module.first, module.bias + segment->p_vaddr);
                    module.last = std::max<Word>(module.last, module.bias + segment->p_vaddr + segment->p_memsz);
                }
            if (wanted < module.first || wanted >= module.last)
                return 0;
            found = module;
            found.path = info->dlpi_name;
            return 1;
        },
        &search);
    return search.second;
}

/// The module's entry, which is made with `isDriver` if there is none. The mutex must be held.
Module& entryFor(Module module, bool isDriver)
{
    auto& known = ofProcess<Modules>().known;
    for (auto& entry : known)
        if (entry.first == module.first && entry.path == module.path)
            return entry;
    module.isDriver = isDriver;
    return known.emplace_back(std::move(module));
}

/// Says whether the address is a driver's. A library whose first call comes from within another OpenCL call is one,
/// or is a layer: a program's callbacks come from modules that have called before.
bool noteModuleAt(Word address, bool nested, Output& output)
{
    auto module = moduleAt(address); // before our lock, for it takes the dynamic linker's
    const bool mayBeDriver = !module.path.empty() && module.path.find(recorderFolderMark) == std::string::npos;
    const std::lock_guard lock(ofProcess<Modules>().mutex);
    auto& entry = entryFor(std::move(module), nested && mayBeDriver);
    if (entry.last != 0 && !entry.noted) {
        entry.noted = true;
        char whole[PATH_MAX];
        const bool resolved = ::realpath(entry.path.empty() ? "/proc/self/exe" : entry.path.c_str(), whole);
        output.note(NoteKind::Module, {entry.bias, entry.first, entry.last}, resolved ? whole : entry.path.c_str());
    }
    return entry.isDriver;
}

/// The slots of the return addresses, from the caller's outwards.
struct Unwound {
    Caller caller;
    std::array<const Word*, siteFrames + 1> slots{};
    std::size_t count = 0;
};

_Unwind_Reason_Code addFrame(_Unwind_Context* context, void* data)
{
    auto& unwound = *static_cast<Unwound*>(data);
    const auto* slot = reinterpret_cast<const Word*>(_Unwind_GetCFA(context)) - 1;
    if (unwound.count == 0 && slot != unwound.caller.slot)
        return _URC_NO_REASON;                                          // one of our own
    if (_Unwind_GetIP(context) == 0 || *slot != _Unwind_GetIP(context)) // the end, or a signal's frame
        return _URC_END_OF_STACK;
    unwound.slots[unwound.count++] = slot;
    return unwound.count < unwound.slots.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

} // namespace

void markAsDriver(Word address)
{
    auto module = moduleAt(address);
    const std::lock_guard lock(ofProcess<Modules>().mutex);
    entryFor(std::move(module), true);
}

CallSites::CallSites()
{
    pthread_attr_t attributes;
    if (::pthread_getattr_np(::pthread_self(), &attributes) != 0)
        return;
    void* low = nullptr;
    std::size_t size = 0;
    ::pthread_attr_getstack(&attributes, &low, &size);
    ::pthread_attr_destroy(&attributes);
    m_stackLow = static_cast<const Word*>(low);
    m_stackHigh = m_stackLow + size / sizeof(Word);
}

CallSites::Frame* CallSites::frameAt(Word address, bool make)
{
    const auto first = scatter(address);
    for (std::size_t way = 0; way < ways; ++way) {
        auto& frame = m_frames[(first + way) % m_frames.size()];
        if (frame.address == address)
            return &frame;
        if (make && (frame.address == 0 || way + 1 == ways))
            return &(frame = {address});
    }
    return nullptr;
}

bool CallSites::walk(Caller caller, Frames& frames)
{
    frames = {};
    for (auto& place : frames) {
        const auto* frame = caller.address ? frameAt(caller.address) : nullptr;
        if (!frame)
            return false;
        place = caller.address;
        // A frame that alloca has resized gives a wrong slot. That must at least be on the stack.
        if (frame->words == 0 || caller.slot < m_stackLow || caller.slot + frame->words >= m_stackHigh)
            break;
        caller.slot += frame->words;
        caller.address = *caller.slot;
    }
    return true;
}

void CallSites::unwind(Caller caller, bool nested, Output& output)
{
    const KeptErrno keptErrno;
    Unwound unwound{caller};
    _Unwind_Backtrace(addFrame, &unwound);
    for (std::size_t i = 0; i < std::clamp<std::size_t>(unwound.count, 1, siteFrames); ++i) {
        const Word address = i == 0 ? caller.address : *unwound.slots[i];
        const auto words =
            static_cast<std::uint32_t>(i + 1 < unwound.count ? unwound.slots[i + 1] - unwound.slots[i] : 0);
        if (auto* known = frameAt(address)) {
            if (known->words != words)
                known->words = 0; // its size varies, so walks end here
            continue;
        }
        const bool inDriver = noteModuleAt(address, nested && i == 0, output);
        *frameAt(address, true) = {address, words, inDriver};
    }
}

std::uint32_t CallSites::numberOf(Caller caller, bool nested, Output& output)
{
    Frames frames;
    if (!walk(caller, frames)) [[unlikely]] {
        unwind(caller, nested, output);
        walk(caller, frames);
    }
    Word key = 0;
    for (const Word address : frames)
        key = 3 * key + address;
    const auto first = scatter(key);
    Known* known = nullptr;
    for (std::size_t way = 0; way < ways && (!known || known->number != 0); ++way) {
        known = &m_known[(first + way) % m_known.size()];
        if (known->frames == frames && known->number != 0)
            return known->number;
    }
    if (const auto* frame = frameAt(caller.address); frame && frame->inDriver)
        return 0;
    *known = {frames, ++ofProcess<Modules>().sites};
    output.note(NoteKind::Site, {known->number}, {reinterpret_cast<const char*>(frames.data()), sizeof frames});
    return known->number;
}

} // namespace clscope::recorder
