// Whether a thread's launch has the offset and the scalars of its last. Only those answers are recorded, and no value.
#pragma once

#include "trace/format/records.h"

#include <cstring>
#include <utility>

namespace clscope::recorder {

class LaunchValues {
public:
    using Word = trace::Word;

    struct Kept {
        bool scalars;
        bool offset;
    };

    /// An argument that is no memory object. Local memory has a size, and no bytes.
    void set(Word place, const void* bytes, std::size_t size)
    {
        m_set = mixed(m_set, place << 32 | size);
        const auto* next = static_cast<const char*>(bytes);
        for (; bytes && size >= sizeof(std::uint32_t); size -= sizeof(std::uint32_t), next += sizeof(std::uint32_t)) {
            std::uint32_t word = 0;
            std::memcpy(&word, next, sizeof word);
            m_set = mixed(m_set, word);
        }
        for (; bytes && size > 0; --size)
            m_set = mixed(m_set, static_cast<unsigned char>(*next++));
    }

    /// A binding may make a new kernel object for each launch, and then sets all of its arguments.
    Kept keptIn(Word kernel, std::span<const std::size_t> offset)
    {
        Word origin = 0; // which is also that of an offset of zeros
        for (const auto one : offset)
            origin = origin || one ? mixed(origin, one) : 0;
        const bool keepsKernel = std::exchange(m_kernel, kernel) == kernel;
        const bool keepsOrigin = std::exchange(m_origin, origin) == origin;
        const Word set = std::exchange(m_set, 0);
        if (set == 0 && keepsKernel)
            return {true, keepsOrigin};
        return {std::exchange(m_lastSet, set) == set && set != 0, keepsOrigin};
    }

private:
    static Word mixed(Word hash, Word value) { return (std::rotl(hash, 29) + value + 1) * 0x9e3779b97f4a7c15; }

    Word m_set = 0; ///< a hash of what was set since the last launch
    Word m_lastSet = 0;
    Word m_origin = 0;
    Word m_kernel = 0;
};

} // namespace clscope::recorder
