#include "trace/read/late_notes.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "trace/read/block_writer.h"

#include <fstream>

namespace clscope::trace {

void addExplanation(const std::string& path, const CapturedKernel& capture)
{
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    FileHead head{};
    file.read(reinterpret_cast<char*>(&head), sizeof head);

    // As a thread of their own, for only a thread's last block may be left half empty.
    BlockWriter blocks;
    blocks.begin({.thread = static_cast<std::uint32_t>(head.next / page)});
    blocks.note(NoteKind::Explained, {}, capture.kernel + '\0' + capture.explanation + '\0' + capture.brief);
    file.seekp(static_cast<std::streamoff>(head.next)) << blocks.bytes();
    head.next += blocks.bytes().size();
    if (head.records != 0) {
        head.records += blocks.records;
        head.filled += blocks.filledFrom(0);
    }
    // Only then does the head count them, so that a full disk leaves the trace whole.
    if (!file.flush().seekp(0).write(reinterpret_cast<const char*>(&head), sizeof head).flush())
        throw SaveError(formatted("Cannot add the explanation to {}: {}.", oneLine(path), std::strerror(errno)));
}

} // namespace clscope::trace
