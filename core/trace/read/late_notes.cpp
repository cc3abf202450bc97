#include "trace/read/late_notes.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "trace/format/writing.h"

#include <fstream>

namespace clscope::trace {

void addExplanation(const std::string& path, const CapturedKernel& capture)
{
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    Word next = 0;
    file.seekg(offsetof(FileHead, next)).read(reinterpret_cast<char*>(&next), sizeof next);

    std::vector<Word> blocks;
    std::size_t used = 0;
    const auto room = [&](std::size_t size) {
        if (used + size > blocks.size()) {
            // As a thread of their own, for only a thread's last block may be left half empty.
            const BlockHead head{blockMagic, tracersBlock, 0, static_cast<std::uint32_t>(next / page)};
            used = blocks.size();
            blocks.resize(used + tracersBlock / sizeof(Word));
            std::memcpy(&blocks[used], &head, sizeof head);
            used += sizeof head / sizeof(Word);
        }
        return &blocks[std::exchange(used, used + size)];
    };
    writeNote(room, NoteKind::Explained, {}, capture.kernel + '\0' + capture.explanation + '\0' + capture.brief);

    const auto size = blocks.size() * sizeof(Word);
    file.seekp(static_cast<std::streamoff>(std::exchange(next, next + size)))
        .write(reinterpret_cast<const char*>(blocks.data()), static_cast<std::streamsize>(size));
    // Only then does the head count them, so that a full disk leaves the trace whole.
    if (!file.flush().seekp(offsetof(FileHead, next)).write(reinterpret_cast<const char*>(&next), sizeof next).flush())
        throw SaveError(formatted("Cannot add the explanation to {}: {}.", oneLine(path), std::strerror(errno)));
}

} // namespace clscope::trace
