// What a program or library says of its own addresses, through elfutils' libdw. Addresses are as it was linked.
#pragma once

#include "trace/symbols/source_lines.h"

namespace clscope::trace {

/// How to get from a frame to its caller's, on x86-64.
struct Unwinding {
    bool isKnown = false;
    bool fromBasePointer = false; ///< or else from the stack pointer
    std::int32_t size = 0;        ///< up to the caller's stack pointer
    std::int32_t savedBase = 0;   ///< from there; 0 if the base pointer is as the caller left it
};

class Binary {
public:
    /// One that cannot be read knows nothing.
    explicit Binary(std::string path);

    const std::string& path() const { return m_path; }
    /// The address itself, then each place that its function was inlined at.
    const std::vector<Frame>& framesAt(Word address);
    const Unwinding& unwindingAt(Word address);
    /// What is added to its addresses, if code at this offset in the file is mapped at `start`.
    Word biasOf(Word start, Word offset) const;
    /// 0 if it has no such symbol.
    Word addressOf(std::string_view symbol) const;

private:
    struct Symbol {
        Word first, end;
        const char* name;
    };

    std::string functionAt(Word address);

    std::string m_path;
    std::shared_ptr<Dwfl> m_handle;
    Dwfl_Module* m_module = nullptr;
    std::optional<std::vector<Symbol>> m_symbols;
    std::optional<SourceLines> m_lines;
    std::unordered_map<Word, std::vector<Frame>> m_frames;
    std::unordered_map<Word, Unwinding> m_unwindings;
};

/// Each is opened once.
class Binaries {
public:
    Binary& operator[](const std::string& path) { return m_opened.try_emplace(path, path).first->second; }

private:
    std::map<std::string, Binary> m_opened;
};

} // namespace clscope::trace
