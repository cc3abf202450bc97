#include "trace/read/stacks.h"

#include "model/formatted.h"
#include "trace/format/records.h"

namespace clscope::trace {
namespace {

bool hasPart(std::string_view text, std::initializer_list<const char*> parts)
{
    return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != std::string::npos; });
}

bool isTheCompilers(std::string_view path)
{
    return hasPart(path, {"/include/c++/", "/lib/gcc/"});
}

bool isInstalled(std::string_view path)
{
    return isTheCompilers(path) || hasPart(path, {"/site-packages/", "/dist-packages/", "/lib/python3"}) ||
           std::ranges::any_of(std::array{"/usr/lib", "/usr/local/lib", "/lib/", "/lib64/", "/usr/bin/",
                                          "/usr/include/", "/usr/local/include/", "[vdso]"},
                               [&](const char* start) { return path.starts_with(start); });
}

bool isCppBinding(const Frame& frame)
{
    // Other libraries have headers of these names too. A function's name may lack its namespace.
    return frame.function.starts_with("cl::") ||
           (contains(std::array{"opencl.hpp", "cl.hpp", "cl2.hpp"}, fileName(frame.file)) &&
            !hasPart(frame.function, {"::"}));
}

bool isInterpreter(const Frame& frame)
{
    const auto module = fileName(frame.module);
    return module.starts_with("python3") || module.starts_with("libpython3");
}

bool startsThreads(const Frame& frame)
{
    return frame.function == "_start" || hasPart(frame.module, {"/libc.so", "/libstdc++.so", "/libpthread.so"});
}

std::string withoutOffset(const std::string& module)
{
    return module.substr(0, module.rfind("+0x"));
}

} // namespace

std::string fileName(const std::string& path)
{
    return path.substr(path.rfind('/') + 1);
}

Frame Frame::fromStored(std::uint64_t line, std::string_view text)
{
    auto names = split(text, '\0');
    names.resize(3);
    return {names[0], line, names[1], names[2]};
}

std::string Frame::label() const
{
    if (!file.empty())
        return formatted("{}:{}", fileName(file), line);
    if (module.empty())
        return "an unknown place";
    return function.empty() ? fileName(module) : function + " in " + fileName(module);
}

std::string Frame::name() const
{
    return !function.empty() ? function : module.empty() ? "unknown code" : fileName(withoutOffset(module));
}

std::string Frame::fullLabel() const
{
    return file.empty() || function.empty() ? label() : function + " " + label();
}

bool isOfTheCompiler(const Frame& frame)
{
    return isTheCompilers(frame.file);
}

Author authorOf(const Frame& frame)
{
    if (hasPart(frame.module, {recorderFolderMark}))
        return Author::Recorder;
    // Python names code that has no file in angle brackets. Only some of that was typed.
    const bool isGenerated = frame.module == pythonModule && frame.file.starts_with('<') &&
                             !frame.file.starts_with("<ipython") &&
                             !(frame.function == "<module>" && (frame.file == "<string>" || frame.file == "<stdin>"));
    if (isGenerated || isCppBinding(frame) || isInterpreter(frame) ||
        hasPart(frame.module + frame.file, {"-packages/pyopencl/", "-packages/pytools/"}))
        return Author::Binding;
    return frame.module.empty() || isInstalled(frame.module) || isInstalled(frame.file) || startsThreads(frame)
               ? Author::Library
               : Author::User;
}

Index Stacks::addFrame(const Frame& frame)
{
    const auto [entry, isNew] =
        m_frameNumbers.try_emplace(frame.stored() + '\0' + std::to_string(frame.line), m_frames.size());
    if (isNew) {
        const auto function =
            frame.function + '\0' + (frame.module == pythonModule ? frame.file : withoutOffset(frame.module));
        m_frames.push_back({frame, authorOf(frame),
                            m_functionNumbers.try_emplace(function, m_functionNumbers.size() + 1).first->second});
    }
    return entry->second;
}

Index Stacks::push(Index stack, Index frame)
{
    const auto [entry, isNew] = m_stackNumbers.try_emplace(Word{stack} << 32 | frame, size());
    if (isNew)
        m_stacks.push_back({stack, frame});
    return entry->second;
}

Index Stacks::ownPart(Index stack) const
{
    // A library may lie anywhere, so a frame with a line is likelier the user's. Below the recorder's, a stack is that
    // of the call which ran a callback.
    Index withoutLine = 0;
    for (; stack != 0 && authorOfTop(stack) != Author::Recorder; stack = below(stack))
        if (authorOfTop(stack) == Author::User && !top(stack).file.empty())
            return stack;
        else if (authorOfTop(stack) == Author::User && withoutLine == 0)
            withoutLine = stack;
    return withoutLine;
}

Index Stacks::withoutBindings(Index stack) const
{
    // The C++ bindings and the standard library call each other. PyOpenCL's objects are destroyed by the code of
    // whichever module first brought pybind11.
    Index last = 0;
    for (Index at = stack; at != 0; at = below(at))
        if (authorOfTop(at) == Author::Binding)
            last = at;
        else if (!isOfTheCompiler(top(at)) &&
                 !(top(at).module != pythonModule && hasPart(top(last).module, {"-packages/pyopencl/"})))
            break;
    return last != 0 && below(last) != 0 && !startsThreads(top(below(last))) ? below(last) : stack;
}

Index Stacks::shownPart(Index stack) const
{
    const auto own = ownPart(stack);
    return own ? own : withoutBindings(stack);
}

Index Stacks::bindingPart(Index stack) const
{
    for (const auto shown = shownPart(stack); stack != shown; stack = below(stack))
        if (authorOfTop(stack) == Author::Binding && !isInterpreter(top(stack)))
            return stack;
    return 0;
}

Site Stacks::siteOf(Index stack) const
{
    const auto shown = shownPart(stack);
    Site site{top(shown)};
    // The standard library makes no such call. It seems to where the user's function ends with a jump to one.
    if (const auto maker = withoutBindings(stack); maker != shown && !isOfTheCompiler(top(maker)))
        site.via = top(maker).label();
    if (const auto caller = ownPart(below(shown)); caller && !top(caller).file.empty())
        site.callers[top(caller).label()];
    return site;
}

Language Stacks::languageOf(Index stack) const
{
    const auto maker = withoutBindings(stack);
    for (; stack != maker; stack = below(stack))
        if (isCppBinding(top(stack)) && top(maker).module != pythonModule)
            return Language::Cpp;
    return top(maker).module == pythonModule ? Language::Python : Language::C;
}

Strings Stacks::linesOf(Index stack) const
{
    Strings lines;
    std::size_t kept = 1;
    for (; stack != 0; stack = below(stack)) {
        lines.push_back(top(stack).fullLabel());
        kept = startsThreads(top(stack)) ? kept : lines.size();
    }
    lines.resize(std::min(kept, lines.size()));
    return lines;
}

std::vector<Index> Stacks::pathTo(Index stack) const
{
    std::vector<Index> path;
    for (; stack != 0; stack = below(stack))
        path.push_back(stack);
    std::ranges::reverse(path);
    return path;
}

} // namespace clscope::trace
