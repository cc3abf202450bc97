// A hash table for the path of every call: one thread's, with a word for a key, and never anything removed.
#pragma once

#include "trace/recorder/output.h"

#include <utility>

namespace clscope::recorder {

/// No key is 0.
template <class Value>
class WordTable {
public:
    std::size_t size() const { return m_size; }

    Value* find(Word key)
    {
        auto& entry = placeOf(key);
        return entry.first ? &entry.second : nullptr;
    }

    void add(Word key, const Value& value)
    {
        if (4 * ++m_size > m_entries.size()) {
            --m_shift;
            for (const auto& entry : std::exchange(m_entries, Entries(2 * m_entries.size())))
                if (entry.first)
                    placeOf(entry.first) = entry;
        }
        placeOf(key) = {key, value};
    }

private:
    using Entries = std::vector<std::pair<Word, Value>>;

    auto& placeOf(Word key)
    {
        auto at = key * 0x9e3779b97f4a7c15 >> m_shift;
        while (m_entries[at].first != key && m_entries[at].first != 0)
            at = (at + 1) & (m_entries.size() - 1);
        return m_entries[at];
    }

    Entries m_entries = Entries(256);
    unsigned m_shift = 64 - 8;
    std::size_t m_size = 0;
};

} // namespace clscope::recorder
