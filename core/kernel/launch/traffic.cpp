// A write shows in the buffer. A read shows only in this: with another number there, the output is another.
#include "kernel/launch/traffic.h"

#include "kernel/setup/source_text.h"

namespace clscope {
namespace {

/// One in each sixteenth of a buffer, and at each place within sixteen elements.
constexpr Bytes spotChecks = 16;
/// Memory moves in pieces of at least this size, so a part of one counts as all.
constexpr Bytes sector = 32;
/// A buffer that is read only within this part of its start holds coefficients or the like.
constexpr Bytes negligible = 64;
/// Beyond this, the evidence would take longer than all the measuring.
constexpr double slowestProbed = 0.25;

struct Prober {
    const std::vector<OwnBuffer*>& buffers;
    const std::function<void()>& launch;

    bool movesOutput() const
    {
        std::ranges::for_each(buffers, &OwnBuffer::restore);
        launch();
        return std::ranges::any_of(buffers, &OwnBuffer::outputMoved);
    }

    bool matters(OwnBuffer& buffer, Bytes offset, Bytes size) const
    {
        bool moved = false;
        buffer.whileDisturbed(offset, size, [&] { moved = movesOutput(); });
        return moved;
    }

    bool readsAll(OwnBuffer& buffer) const
    {
        const Bytes element = buffer.argument().size;
        const Bytes unit = element > sector && element % sector == 0 ? sector : element;
        const Bytes units = buffer.size() / unit;
        for (Bytes check = 0; check < spotChecks; ++check) {
            const Bytes drawn = (check * units + patternWord(7, check) % units) / spotChecks;
            const Bytes place = std::min(units - 1, drawn - drawn % spotChecks + check * 5 % spotChecks);
            if (!matters(buffer, place * unit, unit))
                return false;
        }
        return true;
    }

    /// Nothing if it reads a part that cannot be told.
    std::optional<Bytes> bytesRead(OwnBuffer& buffer) const
    {
        if (readsAll(buffer))
            return buffer.size();
        const Bytes element = buffer.argument().size;
        const Bytes head = roundUp(buffer.size() / negligible + 1, element);
        if (2 * head > buffer.size() || matters(buffer, head, (buffer.size() - head) / element * element))
            return {};
        // Numbers that do not matter may still be read, as by a clamp that leaves them as they were.
        const auto& output = buffer.expected();
        const bool writesARange =
            output.changed > 0 && 10 * output.changed >= 9 * (output.lastChange - output.firstChange);
        return writesARange || (output.changed == 0 && matters(buffer, 0, head)) ? std::optional<Bytes>(0)
                                                                                 : std::nullopt;
    }
};

/// A program's own integers may be indices or counts that only fit where they are.
bool mayBeDisturbed(const OwnBuffer& buffer)
{
    const auto& argument = buffer.argument();
    if (buffer.filling() == Filling::File)
        return argument.floating || argument.laneSize == 1 || argument.kind == ArgumentKind::Image;
    return argument.laneSize > 0 || !argument.members.empty();
}

Use useOf(const KernelSetup& setup, const OwnBuffer& buffer)
{
    const auto use =
        sharesMemory(setup) ? Use::Unknown : kernelText(setup.source, setup.kernel).useOf(buffer.argument().name);
    return buffer.argument().writeOnly && use != Use::Never ? Use::StoresOnly : use;
}

/// Chance leaves one byte in 256 as it was.
Bytes roundedWrites(const OwnBuffer& buffer, Bytes written)
{
    return buffer.argument().laneSize < 4 && 100 * written >= 99 * buffer.size() ? buffer.size() : written;
}

} // namespace

Traffic trafficOf(const KernelSetup& setup, const std::vector<OwnBuffer*>& buffers, const std::function<void()>& launch,
                  double seconds)
{
    const Prober prober{buffers, launch};
    const Bytes largest = std::ranges::max(mapped(buffers, &OwnBuffer::size));
    // An output that moves by itself, as a sum of atomic floats does, is no evidence.
    const bool probes = setup.traffic.empty() && seconds < slowestProbed && !prober.movesOutput();
    Traffic traffic;
    for (auto* buffer : buffers) {
        const auto use = useOf(setup, *buffer);
        Bytes written = buffer->expected().changed;
        std::optional<Bytes> read = 0;
        if (use == Use::StoresOnly && setup.traffic.empty() && written < buffer->size()) {
            std::ranges::for_each(buffers, &OwnBuffer::restore);
            written = buffer->bytesWrittenBy(launch);
        } else if (use == Use::AtomicsOnly) {
            read = written;
        } else if (use == Use::Unknown && negligible * buffer->size() > largest) {
            read = probes && mayBeDisturbed(*buffer) ? prober.bytesRead(*buffer) : std::nullopt;
        }
        if (!read)
            traffic.doubtful.push_back(buffer->argument().name);
        if (use == Use::Never || use == Use::StoresOnly)
            traffic.unread.push_back(buffer->argument().name);
        traffic.bytes += static_cast<double>(read.value_or(0) + roundedWrites(*buffer, written));
    }
    return traffic;
}

} // namespace clscope
