#include "trace/symbols/places.h"

#include "trace/read/trace_file.h"
#include "trace/symbols/binary.h"

#include <mutex>

namespace clscope::trace {

Recorded recordedIn(const std::string& path, Binaries& binaries)
{
    Recorded recorded;
    std::map<std::pair<Word, Word>, NoteRecord> modules; // by process and end
    TraceFile file(path);
    for (auto& blocks : file.threads()) {
        const Word number = blocks.front().head.process;
        if (number == 0)
            continue;
        auto& process = recorded.processes[number];
        for (RecordStream stream(file, std::move(blocks)); !stream.atEnd();) {
            if (!stream.atNote()) {
                stream.skip();
                continue;
            }
            const auto note = stream.takeNote();
            if (note.note == NoteKind::Process)
                process = {note.words[0], note.words[2] != 0};
            else if (note.note == NoteKind::Module)
                addOnce(recorded.modules, (modules[{number, note.words[2]}] = note).text);
            else if (note.note == NoteKind::Device)
                recorded.usesACpu |= (note.words[1] & cpuType) != 0;
            else if (note.note == NoteKind::Site)
                for (const Word address : note.as<Word>())
                    if (!(address & pythonFrameBit))
                        recorded.places[{number, address}];
        }
    }
    for (auto& [key, frames] : recorded.places)
        if (const auto module = modules.upper_bound(key);
            module != modules.end() && module->first.first == key.first && key.second >= module->second.words[1])
            // A return address is just past its call, which may be the last thing on a line.
            frames = binaries[module->second.text].framesAt(key.second - module->second.words[0] - 1);
    recorded.census = file.census;
    return recorded;
}

Places placesSoFar(const std::string& path)
{
    static std::mutex mutex;
    static std::pair<std::string, Binaries> last; // another trace may be of a program that has been built again
    const std::lock_guard lock(mutex);
    if (last.first != path)
        last = {path, Binaries()};
    return recordedIn(path, last.second).places;
}

} // namespace clscope::trace
