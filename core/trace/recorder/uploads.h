// Hashes of uploaded data, by which the reader finds the same bytes being sent again.
#pragma once

#include "trace/recorder/output.h"

namespace clscope::recorder {

/// Never 0, which stands for no hash.
Word hashOf(const void* bytes, std::size_t size, Word seed = 0);

/// SVM and USM may not be readable by the host, so uploads from them are not hashed.
void addDeviceAddresses(Word first, Word size);
void removeDeviceAddresses(Word first);

class UploadHashes {
public:
    /// A hash of samples; and one of every byte when those repeat for the first, second, fourth, eighth… time, to show
    /// whether they can be trusted.
    std::array<Word, 2> of(Word buffer, Word offset, Word host, Word size);

private:
    struct Last {
        Word key = 0;
        Word sampled = 0;
        unsigned repeats = 0;
    };

    std::array<Last, 61> m_last;
};

} // namespace clscope::recorder
