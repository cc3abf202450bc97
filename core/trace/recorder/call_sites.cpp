#include "trace/recorder/call_sites.h"

#include "trace/format/python.h"
#include "trace/recorder/thread.h"

#include <climits>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unwind.h>

namespace clscope::recorder {
namespace {

/// Recursion can make stacks without end. Past so many, a thread's are told apart by their innermost frames.
constexpr std::size_t mostDeepSites = 1 << 17;
constexpr std::size_t shallowFrames = 4;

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

/// Never 0.
Word mixed(Word key, Word frame)
{
    return std::max<Word>(1, std::rotl(key * 0xff51afd7ed558ccd, 29) + frame);
}

struct OwnMemory {
    static void read(Word address, void* to, std::size_t size)
    {
        std::memcpy(to, reinterpret_cast<const void*>(address), size);
    }
} ownMemory;

struct Interpreter {
    python::Reader<OwnMemory> reader;
    Word (*stateOfThread)(); ///< it takes no lock
    Word first, last;
};
std::atomic<const Interpreter*> interpreter{nullptr};

template <class Visit>
void walkPython(std::size_t depth, Visit visit)
{
    if (const auto* python = interpreter.load(std::memory_order_acquire))
        if (const Word state = python->stateOfThread())
            python->reader.walk(state, depth, visit);
}

} // namespace

bool runsPython()
{
    return interpreter.load() != nullptr;
}

void findPython(Output& output)
{
    void* state = ::dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    void* versionOf = ::dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!state || !versionOf)
        return;
    const std::string version = reinterpret_cast<const char* (*)()>(versionOf)();
    const auto module = moduleAt(reinterpret_cast<Word>(state));
    const auto* layout = version.find("free-threading") == std::string::npos ? python::layoutOf(version) : nullptr;
    // Until 3.13, a build that traces references has longer objects.
    if (layout && (layout->minor >= 13 || !::dlsym(RTLD_DEFAULT, "_Py_ForgetReference")))
        interpreter =
            new Interpreter{{ownMemory, *layout}, reinterpret_cast<Word (*)()>(state), module.first, module.last};
    else
        output.note(NoteKind::Remark, {},
                    "Places are not lines of the script, for the frames of Python " +
                        version.substr(0, version.find(" (")) +
                        " are not understood. Those of the usual builds of 3.9 to 3." +
                        std::to_string(std::end(python::layouts)[-1].minor) + " are.");
}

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

template <class Visit>
bool CallSites::walk(Caller caller, Visit visit)
{
    for (std::size_t i = 0; i < m_depth; ++i) {
        const auto* frame = m_frames.find(caller.address);
        if (!frame)
            return false;
        visit(caller);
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
    const Unnoticed unnoticed;
    Unwound unwound{caller};
    _Unwind_Backtrace(addFrame, &unwound);
    const auto* python = interpreter.load();
    for (std::size_t i = 0; i < std::clamp<std::size_t>(unwound.count, 1, siteFrames); ++i) {
        const Word address = i == 0 ? caller.address : *unwound.slots[i];
        // Python's own frames say more than the interpreter's.
        const bool isLast = i + 1 >= unwound.count || (python && address >= python->first && address < python->last);
        const auto words = static_cast<std::uint32_t>(isLast ? 0 : unwound.slots[i + 1] - unwound.slots[i]);
        if (auto* known = m_frames.find(address); !known)
            m_frames.add(address, {words, noteModuleAt(address, nested && i == 0, output)});
        else if (known->words != words)
            known->words = 0; // its size varies, so walks end here
        if (isLast)
            break;
    }
}

std::uint32_t CallSites::noteSite(const KnownStack& stack, Output& output)
{
    if (m_frames.find(stack.frames.front().address)->inDriver)
        return 0;
    std::vector<Word> frames;
    for (const auto& frame : stack.frames)
        frames.push_back(frame.address);
    walkPython(m_depth, [&](const python::Position& position) {
        if (m_pythonFrames.find(frames.emplace_back(position.key())))
            return;
        m_pythonFrames.add(position.key(), true);
        const auto& reader = interpreter.load()->reader;
        output.note(NoteKind::PythonFrame, {position.key(), reader.lineOf(position)},
                    reader.text(position.file) + '\0' + reader.text(position.name));
    });
    const std::uint32_t number = std::min(++ofProcess<Modules>().sites, (1U << siteBits) - 1);
    output.note(NoteKind::Site, {number}, {reinterpret_cast<const char*>(frames.data()), frames.size() * sizeof(Word)});
    return number;
}

bool CallSites::KnownStack::begins(Caller caller) const
{
    return frames.front().slot == caller.slot &&
           std::ranges::all_of(frames, [](const Caller& frame) { return *frame.slot == frame.address; });
}

CallSites::KnownStack& CallSites::stackOf(Caller caller, bool nested, Output& output)
{
    std::array<Caller, siteFrames> frames;
    std::size_t count = 0;
    Word key = 0;
    const auto take = [&](Caller frame) { key = mixed(key, (frames[count++] = frame).address); };
    if (!walk(caller, take)) [[unlikely]] {
        unwind(caller, nested, output);
        key = count = 0;
        walk(caller, take);
    }
    if (!m_stacks.find(key))
        m_stacks.add(key, &m_known.emplace_back(KnownStack{key}));
    auto& stack = **m_stacks.find(key);
    stack.frames.assign(frames.begin(), frames.begin() + count);
    return stack;
}

std::uint32_t CallSites::lookUp(KnownStack& stack, Output& output)
{
    Word key = stack.key;
    walkPython(m_depth, [&](const python::Position& position) { key = mixed(key, position.key()); });
    if (const auto* number = m_numbers.find(key))
        return *number;
    const auto number = noteSite(stack, output);
    m_numbers.add(key, number);
    m_depth = m_numbers.size() < mostDeepSites ? siteFrames : shallowFrames;
    if (!runsPython())
        stack.number = number;
    return number;
}

CallSites::KnownStack* CallSites::successorFor(Caller caller) const
{
    for (auto* next : m_last->next)
        if (next && next->begins(caller))
            return next;
    return nullptr;
}

bool CallSites::isExpected(Caller caller, std::uint32_t& number)
{
    auto* next = successorFor(caller);
    if (!next || !next->number)
        return false;
    number = *(m_last = next)->number;
    return true;
}

std::uint32_t CallSites::numberOf(Caller caller, bool nested, Output& output)
{
    auto* next = successorFor(caller);
    if (!next) [[unlikely]] {
        next = &stackOf(caller, nested, output);
        m_last->next = {next, m_last->next.front()};
    }
    m_last = next;
    return m_last->number ? *m_last->number : lookUp(*m_last, output);
}

} // namespace clscope::recorder
