// A running process, seen from outside: its code, and its threads' stacks, native and Python.
#pragma once

#include "trace/format/python.h"
#include "trace/sampling/perf_events.h"
#include "trace/symbols/binary.h"

namespace clscope::trace {

/// The places that samples have met, numbered from 0. A native one is looked up only at the end.
class SampledPlaces {
public:
    std::uint32_t add(Binary& binary, Word address);
    /// `describe` is asked only about a new one.
    std::uint32_t add(Word key, const std::function<Frame()>& describe);

    std::size_t size() const { return m_all.size(); }
    std::vector<Frame> framesOf(std::size_t place) const;

private:
    struct Place {
        Binary* binary;
        Word address;
        Frame python;
    };

    std::vector<Place> m_all;
    std::map<std::pair<const Binary*, Word>, std::uint32_t> m_numbers;
};

/// Another process's. It reads ahead, for a system call costs more than the bytes.
class ForeignMemory {
public:
    explicit ForeignMemory(std::uint32_t pid) : m_pid(pid) {}

    /// As many of them as are there.
    std::string bytesAt(Word address, std::size_t size) const;
    void read(Word address, void* to, std::size_t size);

private:
    std::uint32_t m_pid;
    Word m_address = 0;
    std::string m_ahead;
};

class SampledProcess {
public:
    void map(Binary& binary, const PerfEvent& mapping);
    bool runsPython() const { return m_python.layout != nullptr; }
    /// The innermost first. Python's frames are as they are now, a moment after the sample.
    std::vector<std::uint32_t> stackOf(const PerfEvent& sample, SampledPlaces& places);

private:
    struct Code {
        Word start, bias;
        Binary* binary;
    };
    struct Python {
        const python::Layout* layout = nullptr;
        const Binary* binary = nullptr;
        Word runtime = 0;
    };

    Word pythonStateOf(std::uint32_t tid, const python::Reader<ForeignMemory>& reader) const;

    std::map<Word, Code> m_code; ///< by end
    Python m_python;
};

} // namespace clscope::trace
