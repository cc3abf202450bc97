#include "trace/sampling/sampled_process.h"

#include <sys/uio.h>

namespace clscope::trace {
namespace {

constexpr std::size_t deepestStack = 128;
constexpr std::size_t mostPythonThreads = 512;
/// In glibc's record of a thread, whose address is its pthread_t.
constexpr Word offsetOfTid = 720;

} // namespace

std::uint32_t SampledPlaces::add(Binary& binary, Word address)
{
    const auto [entry, isNew] = m_numbers.try_emplace({&binary, address}, m_all.size());
    if (isNew)
        m_all.push_back({&binary, address});
    return entry->second;
}

std::uint32_t SampledPlaces::add(Word key, const std::function<Frame()>& describe)
{
    const auto [entry, isNew] = m_numbers.try_emplace({nullptr, key}, m_all.size());
    if (isNew)
        m_all.push_back({nullptr, 0, describe()});
    return entry->second;
}

std::vector<Frame> SampledPlaces::framesOf(std::size_t place) const
{
    const auto& [binary, address, python] = m_all[place];
    return binary ? binary->framesAt(address) : std::vector{python};
}

std::string ForeignMemory::bytesAt(Word address, std::size_t size) const
{
    std::string bytes(size, '\0');
    const iovec to{bytes.data(), size};
    const iovec from{reinterpret_cast<void*>(address), size};
    bytes.resize(static_cast<std::size_t>(
        std::max<ssize_t>(0, ::process_vm_readv(static_cast<pid_t>(m_pid), &to, 1, &from, 1, 0))));
    return bytes;
}

void ForeignMemory::read(Word address, void* to, std::size_t size)
{
    constexpr Word window = 256;
    if (address < m_address || address - m_address > m_ahead.size() || size > m_ahead.size() - (address - m_address)) {
        m_address = address - std::min(address % page, window / 4);
        m_ahead = bytesAt(m_address, size + window);
    }
    if (address - m_address < m_ahead.size())
        m_ahead.copy(static_cast<char*>(to), size, address - m_address);
}

void SampledProcess::map(Binary& binary, const PerfEvent& mapping)
{
    const Word end = mapping.start + mapping.size;
    for (auto old = m_code.upper_bound(mapping.start); old != m_code.end() && old->second.start < end;)
        old = m_code.erase(old);
    const Word bias = binary.biasOf(mapping.start, mapping.offset);
    m_code[end] = {mapping.start, bias, &binary};

    const auto name = split(binary.path(), '/').back();
    if (name.starts_with("python3") || name.starts_with("libpython3"))
        if (const auto* layout = python::layoutOf(std::string_view(name).substr(name.find('3'))))
            if (const Word runtime = binary.addressOf("_PyRuntime"))
                m_python = {layout, &binary, runtime + bias};
}

Word SampledProcess::pythonStateOf(std::uint32_t tid, const python::Reader<ForeignMemory>& reader) const
{
    const auto& layout = *m_python.layout;
    const auto offset = [&](Word given) { return layout.minor >= 13 ? reader.at(m_python.runtime + given) : given; };
    const Word threads = offset(layout.threads);
    Word state = reader.at(reader.at(m_python.runtime + offset(layout.interpreters)) + threads);
    for (std::size_t i = 0; state && i < mostPythonThreads; ++i, state = reader.at(state + sizeof(Word)))
        if (reader.at<std::uint32_t>(reader.at(state + layout.threadId) + offsetOfTid) == tid)
            return state;
    return 0;
}

std::vector<std::uint32_t> SampledProcess::stackOf(const PerfEvent& sample, SampledPlaces& places)
{
    const auto wordAt = [&](Word address) {
        Word word = 0;
        if (const Word offset = address - sample.registers.stack; offset < sample.bytes.size())
            sample.bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
        return word;
    };
    std::vector<std::uint32_t> stack;
    std::optional<std::size_t> interpreter;
    for (auto [base, top, instruction] = sample.registers; stack.size() < deepestStack;) {
        const auto code = m_code.upper_bound(instruction);
        if (code == m_code.end() || instruction < code->second.start)
            break;
        auto& [start, bias, binary] = code->second;
        if (binary == m_python.binary && !interpreter)
            interpreter = stack.size();
        const Word address = instruction - bias - !stack.empty(); // a return address is past its call
        stack.push_back(places.add(*binary, address));
        const auto& unwinding = binary->unwindingAt(address);
        const Word above = (unwinding.fromBasePointer ? base : top) + static_cast<Word>(unwinding.size);
        if (!unwinding.isKnown || above <= top || (interpreter && stack.size() > *interpreter + 2))
            break;
        top = above;
        instruction = wordAt(top - sizeof(Word));
        base = unwinding.savedBase ? wordAt(top + static_cast<Word>(unwinding.savedBase)) : base;
    }
    if (!runsPython())
        return stack;

    ForeignMemory memory(sample.pid);
    const python::Reader reader(memory, *m_python.layout);
    if (const Word state = pythonStateOf(sample.tid, reader))
        reader.walk(state, deepestStack, [&](const python::Position& position) {
            if (!position.file || !position.name) // it has gone since
                return;
            stack.resize(std::exchange(interpreter, {}).value_or(stack.size()));
            stack.push_back(places.add(position.key(), [&] {
                return Frame{reader.text(position.file), reader.lineOf(position), reader.text(position.name),
                             pythonModule};
            }));
        });
    return stack;
}

} // namespace clscope::trace
