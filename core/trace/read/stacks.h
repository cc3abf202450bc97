// Places in a program's code, the stacks that they make, and which of them are the user's own.
#pragma once

#include "model/text.h"
#include "trace/read/span.h"

#include <map>
#include <unordered_map>

namespace clscope::trace {

/// Stands for the module of a Python frame.
inline constexpr const char* pythonModule = "Python";

struct Frame {
    std::string file; ///< empty without debug information
    std::uint64_t line = 0;
    std::string function;
    std::string module; ///< with an offset, if the function is unknown

    /// As a Place note holds it, and back.
    std::string stored() const { return file + '\0' + function + '\0' + module; }
    static Frame fromStored(std::uint64_t line, std::string_view text);

    /// "app.cpp:41", or "cv::blur in libopencv_imgproc.so"
    std::string label() const;
    /// Its function, or else its module.
    std::string name() const;
    /// "upload app.cpp:41"
    std::string fullLabel() const;
};

enum class Author : std::uint8_t {
    User,
    Library,
    Binding, ///< it only carries OpenCL into a language
    Recorder,
};
/// By where its source and its module lie.
Author authorOf(const Frame& frame);
/// In a header of the standard library, or of intrinsics.
bool isOfTheCompiler(const Frame& frame);

enum class Language : std::uint8_t { C, Cpp, Python };

/// Where calls come from: the user's line, if a stack has one.
struct Site : Frame {
    std::string via; ///< the place in a library that makes the calls for that line
    /// The lines that its function was called from, with how many calls came that way.
    std::map<std::string, std::uint64_t> callers;

    /// "run.py:12 (through csr.py:410)"
    std::string labelWithVia() const { return via.empty() ? label() : label() + " (through " + via + ")"; }
};

/// A stack is a frame on top of a shorter stack. 0 is the empty one.
class Stacks {
public:
    Index addFrame(const Frame& frame);
    Index push(Index stack, Index frame);

    Index size() const { return static_cast<Index>(m_stacks.size()); }
    Index below(Index stack) const { return m_stacks[stack].below; }
    const Frame& top(Index stack) const { return m_frames[m_stacks[stack].frame].frame; }
    Author authorOfTop(Index stack) const { return m_frames[m_stacks[stack].frame].author; }
    /// The same for all lines of one function.
    Index functionOfTop(Index stack) const { return m_frames[m_stacks[stack].frame].function; }

    /// Up to its innermost frame of the user's; 0 if it has none.
    Index ownPart(Index stack) const;
    /// Up to the frame that stands for it: the user's, or else the innermost that is no binding.
    Index shownPart(Index stack) const;
    /// Up to its innermost frame of a binding, other than Python's interpreter; 0 if the shown part has called none.
    Index bindingPart(Index stack) const;
    /// Its `callers` name the one that this stack has.
    Site siteOf(Index stack) const;
    /// Of the code that makes the call.
    Language languageOf(Index stack) const;
    /// Its frames' full labels, the innermost first, without those of the system that start a program or a thread.
    Strings linesOf(Index stack) const;
    /// It and all the shorter stacks under it, the shortest first.
    std::vector<Index> pathTo(Index stack) const;

private:
    struct KnownFrame {
        Frame frame;
        Author author = Author::Library;
        Index function = 0;
    };
    struct Stack {
        Index below = 0;
        Index frame = 0;
    };

    Index withoutBindings(Index stack) const;

    std::vector<KnownFrame> m_frames{1};
    std::vector<Stack> m_stacks{1};
    std::unordered_map<std::string, Index> m_frameNumbers;
    std::unordered_map<std::string, Index> m_functionNumbers;
    std::unordered_map<std::uint64_t, Index> m_stackNumbers;
};

/// What follows a path's last slash.
std::string fileName(const std::string& path);

} // namespace clscope::trace
