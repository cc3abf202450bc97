#include "kernel/simulate/checks.h"

#include "kernel/simulate/interpreter.h"
#include "model/formatted.h"

namespace clscope::simulate {
namespace {

constexpr std::size_t mostErrors = 20;
constexpr Bytes word = 4;

const char* verbOf(bool writes)
{
    return writes ? "writes" : "reads";
}

} // namespace

bool Errors::isNew(const char* code, unsigned line) const
{
    return isTrusted && all.size() < mostErrors &&
           std::ranges::none_of(all, [&](const KernelError& one) { return one.line == line && one.code == code; });
}

void Errors::add(KernelError error)
{
    if (isNew(error.code.c_str(), error.line))
        all.push_back(std::move(error));
    // A read that comes too soon also finds nothing there, and that is the same mistake.
    const auto races = all;
    std::erase_if(all, [&](const KernelError& one) {
        return one.code == "uninitialised" && std::ranges::any_of(races, [&](const KernelError& other) {
                   return other.code == "race" && (other.line == one.line || other.otherLine == one.line);
               });
    });
}

std::string nameOf(const oclgrind::WorkItem& item, std::size_t dimensions)
{
    Strings ids;
    for (unsigned i = 0; i < dimensions; ++i)
        ids.push_back(std::to_string(item.getGlobalID()[i]));
    return dimensions > 1 ? "Work-item (" + join(ids) + ")" : "Work-item " + ids.front();
}

Checks::Checks(const Code& code, const Inputs& inputs, Errors& errors, std::size_t dimensions)
    : m_code(code), m_inputs(inputs), m_errors(errors), m_dimensions(dimensions)
{
}

void Checks::beginGroup()
{
    m_groupsEpoch = ++m_epoch;
    m_local.clear();
}

void Checks::outOfBounds(const oclgrind::WorkItem& item, const Step& step, const Touch& touch)
{
    if (!m_errors.isNew("out-of-bounds", step.line))
        return;
    // An address has its buffer's number in the high bits. One before a buffer's start borrows from those.
    const auto& memory = *touch.memory;
    const Bytes room = memory.extractOffset(~std::size_t{0}) + 1;
    const bool isBefore = memory.extractOffset(touch.address) > room / 2;
    auto start = touch;
    start.address = touch.address - memory.extractOffset(touch.address) + (isBefore ? room : 0);
    const auto name =
        memory.getAddressSpace() == oclgrind::AddrSpacePrivate ? step.privateArray : m_inputs.nameOf(start);
    const auto where = name.empty() || !memory.isAddressValid(start.address)
                           ? std::string("at an address that is in no buffer")
                       : isBefore ? formatted("{} bytes before the start of {}", start.address - touch.address, name)
                                  : formatted("at byte {} of {}, which has {}", touch.address - start.address, name,
                                              memory.getBuffer(start.address)->size);
    m_errors.add({"out-of-bounds", step.line,
                  formatted("{} {} {} {}.", nameOf(item, m_dimensions), verbOf(touch.kind != AccessKind::Load),
                            counted(touch.size, "byte"), where)});
}

bool Checks::isUnordered(const User& earlier, const User& now)
{
    if (earlier.epoch == 0 || earlier.item == now.item || (earlier.isAtomic && now.isAtomic))
        return false;
    // With fences and atomics, groups can hand data on in ways that are not followed here.
    if (earlier.epoch < m_groupsEpoch)
        return !m_code.hasFence;
    const bool isMeant = earlier.epoch == now.epoch && earlier.warp == now.warp && m_code.hasFence;
    m_errors.needsLanesInStep |= isMeant;
    return earlier.epoch == now.epoch && !isMeant;
}

/// Which of the two ran first here is chance, so it is told from the later line.
void Checks::race(const Step& step, const Touch& touch, const User& earlier, bool earlierWrote)
{
    const auto [first, second] =
        std::minmax({std::pair(step.line, touch.kind != AccessKind::Load), {earlier.line, earlierWrote}});
    if (!m_errors.isNew("race", second.first))
        return;
    const bool isAcrossGroups = earlier.epoch < m_groupsEpoch;
    m_errors.add(
        {"race", second.first,
         formatted("A work-item {} byte {} of {}, which another{} {} on {{}}. {}", verbOf(second.second),
                   touch.memory->extractOffset(touch.address), m_inputs.nameOf(touch),
                   isAcrossGroups ? ", in a different work-group," : "", verbOf(first.second),
                   isAcrossGroups ? "Nothing orders work-groups: use atomics, another buffer or a second launch."
                                  : "No barrier lies between the two."),
         first.first});
}

bool Checks::check(const oclgrind::WorkItem& item, std::size_t warp, const Step& step, const Touch& touch)
{
    if (!touch.memory->isAddressValid(touch.address, touch.size)) {
        outOfBounds(item, step, touch);
        return false;
    }
    const auto space = touch.memory->getAddressSpace();
    if (space == oclgrind::AddrSpacePrivate || !m_errors.isTrusted || m_inputs.isReadOnly(touch))
        return true;
    auto& known = space == oclgrind::AddrSpaceLocal ? m_local : m_global;
    const User now{item.getGlobalIndex(), m_epoch, step.line, static_cast<std::uint16_t>(warp),
                   touch.kind == AccessKind::Atomic};
    const auto* held = static_cast<const std::uint8_t*>(touch.memory->getPointer(touch.address));
    for (Bytes at = 0; at < touch.size; at += word) {
        auto& [writer, readers] = known[touch.address + at];
        // A plain read beside atomics is how a compare-and-swap loop begins.
        if (touch.kind == AccessKind::Load) {
            if (!writer.isAtomic && isUnordered(writer, now))
                race(step, touch, writer, true);
            readers[readers[0].epoch == m_epoch && readers[0].item != now.item] = now;
            continue;
        }
        // No order can matter to a write of what is there already.
        if (touch.stored && (writer.epoch || space != oclgrind::AddrSpaceLocal) &&
            std::equal(held + at, held + std::min(at + word, touch.size), touch.stored + at))
            continue;
        if (isUnordered(writer, now))
            race(step, touch, writer, true);
        for (const auto& reader : readers)
            if (!now.isAtomic && isUnordered(reader, now))
                race(step, touch, reader, false);
        writer = now;
    }
    return true;
}

} // namespace clscope::simulate
