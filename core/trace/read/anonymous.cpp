#include "trace/read/anonymous.h"

#include "model/formatted.h"
#include "system/files.h"
#include "trace/read/block_writer.h"
#include "trace/read/trace_file.h"

#include <unordered_set>

namespace clscope::trace {
namespace {

/// Only what is named here is copied, so a note of a later version's gives nothing away.
class Anonymiser {
public:
    void copy(const std::string& from, const std::string& to)
    {
        TraceFile file(from);
        const auto threads = file.threads();
        findMemories(file, threads);
        BlockWriter out;
        out.words.resize(page / sizeof(Word));
        for (const auto& blocks : threads) {
            out.words.resize(std::max(out.words.size(), blocks.front().head.process ? endOfReserve / sizeof(Word) : 0));
            out.begin(blocks.front().head);
            for (RecordStream stream(file, blocks); !stream.atEnd();)
                if (stream.atNote()) {
                    if (auto note = stream.takeNote(); scrub(note))
                        out.note(note.note, note.words, note.text);
                } else {
                    scrub(stream.call(), out.room(stream.call().head().words));
                    stream.skip();
                }
        }
        auto head = file.head();
        std::ranges::fill(head.cachedLoader, '\0');
        head.boot = m_numbers.of(head.boot);
        head.sizeMade = head.sizeWanted = 0;
        const bool lacksRecords = m_wasDamaged || (head.next > file.size() && !file.isBeingWritten());
        head.records = head.records || lacksRecords ? out.records + lacksRecords : 0;
        head.filled = head.records ? out.filledFrom(page) : 0;
        head.next = out.bytes().size();
        std::memcpy(out.words.data(), &head, sizeof head);
        saveFile(to, out.bytes());
    }

private:
    /// Equal values get equal numbers, which tell nothing else of them.
    template <class Value>
    struct Numbers {
        std::unordered_map<Value, Word> known;
        Word of(const Value& value)
        {
            return value == Value() ? 0 : known.try_emplace(value, known.size() + 1).first->second;
        }
    };

    void findMemories(TraceFile& file, const std::vector<std::vector<StoredBlock>>& threads)
    {
        m_memories.clear();
        for (const auto& blocks : threads)
            for (RecordStream stream(file, blocks); !stream.atEnd(); stream.skip())
                if (!stream.atNote() && stream.call().layout.function &&
                    stream.call().info().action >= Action::CreateBuffer && stream.call().info().action <= Action::Free)
                    m_memories.insert(stream.call().returned());
        m_wasDamaged = file.isDamaged();
    }

    void scrub(const CallRecord& call, Word* copy)
    {
        std::copy_n(call.words, call.head().words, copy);
        const auto set = [&](char letter, Word value) {
            if (call.has(letter))
                copy[callHeadWords - 1 + call.layout.words[static_cast<std::size_t>(letter)]] = value;
        };
        for (const char hash : {'H', 'W', 'S'})
            set(hash, m_numbers.of(call[hash]) * 0x9e3779b97f4a7c15); // spread out, for the reader adds to them
        set('v', m_memories.contains(call['v']) ? call['v'] : 0);
        if (!call.layout.function)
            std::fill_n(copy + callHeadWords, call.layout.commandPart, 0);
    }

    /// Its name, in a folder that says only whose it is.
    static std::string scrubbed(const std::string& path, const Frame& frame)
    {
        if (path.find('/') == std::string::npos)
            return path;
        return std::array<std::string, 4>{"", "/usr/lib/", "/site-packages/pyopencl/",
                                          std::string(recorderFolderMark) +
                                              "/"}[static_cast<std::size_t>(authorOf(frame))] +
               fileName(path);
    }

    std::string standIn(const char* noun, const std::string& text)
    {
        return text.empty() ? text : formatted("{} {}", noun, m_texts[noun].of(text));
    }

    /// False if it is to be left out.
    bool scrub(NoteRecord& note)
    {
        auto texts = split(note.text, '\0');
        texts.resize(4);
        const auto keep = [&](const Strings& pieces) { return note.text = join(pieces, {"\0", 1}), true; };
        using enum NoteKind;
        switch (note.note) {
        case Launched: return keep({standIn("host", texts[0]), fileName(texts[1]), ""});
        case Process: return keep({fileName(words(texts[0] + " ?").front()), ""}); // some write their arguments into it
        case Module: return keep({scrubbed(note.text, {.module = note.text})});
        case PythonFrame: return keep({scrubbed(texts[0], {texts[0], 0, texts[1], pythonModule}), texts[1]});
        case Place:
        case SourceLine: {
            const auto frame = Frame::fromStored(0, note.text);
            return keep({scrubbed(frame.file, frame), frame.function, scrubbed(frame.module, {.module = frame.module}),
                         texts[3]});
        }
        case Device: return keep({texts[0], texts[1], texts[2], standIn("device", texts[3])});
        case Options: return keep({standIn("options", note.text)});
        case Remark: return note.text.find('/') == std::string::npos;
        default:
            return contains(std::array{Exit, Site, Queue, Kernel, Untraced, Freed, HostWork, StillAlive, Functions,
                                       Pause, Stacks, Samples, Spawns, RangeBegin, RangeEnd, OwnTime, Waking,
                                       OtherWork},
                            note.note);
        }
    }

    Numbers<Word> m_numbers;
    std::map<std::string, Numbers<std::string>> m_texts;
    std::unordered_set<Word> m_memories;
    bool m_wasDamaged = false;
};

} // namespace

void saveAnonymous(const Strings& traces, const Strings& copies)
{
    Anonymiser anonymiser;
    for (std::size_t i = 0; i < traces.size(); ++i)
        anonymiser.copy(traces[i], copies[i]);
}

} // namespace clscope::trace
