// The ProcessReader's places: stacks, sites and marked ranges.
#include "trace/read/process_reader.h"

#include "model/formatted.h"

namespace clscope::trace {
namespace {

/// Threads number their sites from one counter, so a number far past those seen is damage.
constexpr Word widestSiteGap = 1 << 16;

} // namespace

const std::vector<Index>& ProcessReader::framesAt(Word address)
{
    auto& frames = m_frames[address];
    if (!frames.empty() || address & pythonFrameBit)
        return frames;
    if (const auto place = m_part.places.find({m_number, address}); place != m_part.places.end())
        frames = mapped(place->second, std::bind_front(&Stacks::addFrame, &m_trace.stacks));
    for (const auto& module : m_modules)
        if (frames.empty() && address >= module.first && address < module.last)
            frames = {m_trace.stacks.addFrame({.module = formatted("{}+{:#x}", module.path, address - module.bias)})};
    return frames;
}

void ProcessReader::addSite(const NoteRecord& note)
{
    const auto number = note.words[0];
    if (number >= m_sites.size() + widestSiteGap || number >= (1 << siteBits))
        return;
    auto& stacks = m_trace.stacks;
    const auto stored = m_part.sourceLines.find({m_number, number});
    const bool isStored = stored != m_part.sourceLines.end();
    Index stack = 0;
    auto addresses = note.as<Word>();
    addresses.resize(isStored ? 0 : std::min(addresses.size(), 2 * siteFrames));
    for (auto address = addresses.rbegin(); address != addresses.rend(); ++address) {
        const auto& frames = framesAt(*address);
        for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
            stack = stacks.push(stack, *frame);
    }
    auto site = isStored ? stored->second : stacks.siteOf(stack);
    const auto caller = site.callers.empty() ? "" : site.callers.begin()->first;
    site.callers.clear();
    m_sites.resize(std::max<std::size_t>(m_sites.size(), number + 1));
    m_sites[number] = {m_tables.add(site), isStored ? stacks.push(0, stacks.addFrame(site)) : stack, caller};
}

void ProcessReader::addRangeEdge(const NoteRecord& note, Index thread)
{
    // One thread may end what another began, and its note may be read first.
    auto& ranges = m_trace.ranges;
    const auto [entry, isNew] = m_openRanges.try_emplace(note.words[1], ranges.size());
    auto& range = isNew ? ranges.emplace_back(MarkedRange{{}, none, thread}) : ranges[entry->second];
    if (note.note == NoteKind::RangeBegin)
        range = {{m_part.timeOf(note.words[0]), range.span.to}, m_tables.addRangeName(note.text), thread};
    else
        range.span.to = m_part.timeOf(note.words[0]);
    if (!isNew)
        m_openRanges.erase(entry);
}

} // namespace clscope::trace
