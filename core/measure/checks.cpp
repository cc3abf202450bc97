#include "measure/checks.h"

#include "measure/bench.h"
#include "model/formatted.h"

namespace clscope {
namespace {

constexpr Bytes stampSize = 64;
/// Up to this size, checking everything costs no more than checking the stamps.
constexpr Bytes alwaysWhole = 64 * KiB;

struct Segment {
    Bytes offset;
    Bytes size;
    bool stamp;
};

/// Covers the memory in order, with stamps at the start, the end and somewhere in between of each slice.
std::vector<Segment> segmentsOf(Bytes size, std::uint64_t slices)
{
    const Bytes slice = size / slices;
    if (slice < 8 * stampSize)
        return {{0, size, true}};
    std::vector<Segment> segments;
    for (Bytes start = 0; start < size; start += slice) {
        const Bytes middle = start + stampSize * (2 + freshSeed() % (slice / stampSize - 4));
        const Bytes last = start + slice - stampSize;
        append(segments, {{start, stampSize, true},
                          {start + stampSize, middle - start - stampSize, false},
                          {middle, stampSize, true},
                          {middle + stampSize, last - middle - stampSize, false},
                          {last, stampSize, true}});
    }
    return segments;
}

/// Without a pattern for the rest, only the stamps.
Stretches stretchesOf(const std::vector<Segment>& segments, const Pattern& stamps,
                      const std::optional<Pattern>& rest = {})
{
    Stretches stretches;
    for (const auto& segment : segments)
        if (segment.stamp || rest)
            stretches.push_back({segment.offset, segment.size, segment.stamp ? stamps : *rest});
    return stretches;
}

void verify(Memory* memory, const std::vector<Segment>& segments, const Pattern& stamps, const Pattern& rest,
            bool whole)
{
    if (whole || memory->size() <= alwaysWhole)
        return memory->verify(stretchesOf(segments, stamps, rest));
    try {
        memory->verify(stretchesOf(segments, stamps));
    } catch (const Mismatch&) {
        memory->verify(stretchesOf(segments, stamps, rest)); // there may be an earlier bad offset
        throw;
    }
}

void poison(Memory* memory)
{
    memory->write({{0, memory->size(), {freshSeed()}}});
}

} // namespace

Check flows(std::vector<Memory*> from, Memory* to, Formula formula, std::uint64_t commands)
{
    const auto fresh = [formula] { return Pattern{freshSeed(), formula.scale != 0, freshSeed(), formula}; };
    const auto input = [](const Pattern& output, std::size_t index) {
        return Pattern{index == 0 ? output.seed : output.seedB, output.floats};
    };
    const auto segments = segmentsOf(to->size(), commands);
    const auto rest = fresh();
    const auto stamps = std::make_shared<Pattern>();
    return {.begin =
                [=] {
                    poison(to);
                    for (std::size_t i = 0; i < from.size(); ++i)
                        from[i]->write({{0, to->size(), input(rest, i)}});
                },
            .stamp =
                [=] {
                    *stamps = fresh();
                    for (std::size_t i = 0; i < from.size(); ++i)
                        from[i]->write(stretchesOf(segments, input(*stamps, i)));
                },
            .verify = [=](bool whole) { verify(to, segments, *stamps, rest, whole); }};
}

Check copies(Memory* from, Memory* to, std::uint64_t commands)
{
    return flows({from}, to, {}, commands);
}

Check generates(Memory* to, Pattern* pattern)
{
    return {.begin = [=] { poison(to); },
            .stamp =
                [=] {
                    pattern->seed = freshSeed();
                    pattern->formula.add = freshSeed();
                },
            .verify = [=](bool whole) { verify(to, segmentsOf(to->size(), 1), *pattern, *pattern, whole); }};
}

Check copiesAgain(Memory* from, Memory* to)
{
    const auto segments = segmentsOf(to->size(), 1);
    const Pattern data{freshSeed()};
    return {.begin =
                [=] {
                    poison(to);
                    from->write({{0, from->size(), data}});
                },
            .stamp = [=] { to->write(stretchesOf(segments, {freshSeed()})); },
            .verify = [=](bool whole) { verify(to, segments, data, data, whole); }};
}

Check copiesInTurn(Memory* first, Memory* second, bool* forward)
{
    const auto segments = segmentsOf(first->size(), 1);
    const Pattern rest{freshSeed()};
    const auto stamps = std::make_shared<Pattern>();
    *forward = false;
    return {.begin =
                [=] {
                    poison(second);
                    first->write({{0, first->size(), rest}});
                },
            .stamp =
                [=] {
                    *forward = !*forward;
                    *stamps = {freshSeed()};
                    (*forward ? first : second)->write(stretchesOf(segments, *stamps));
                },
            .verify = [=](bool whole) { verify(*forward ? second : first, segments, *stamps, rest, whole); }};
}

Check holds(Memory* memory, std::uint32_t seed)
{
    return {.begin = [=] { memory->write({{0, memory->size(), {seed}}}); }};
}

Checksums checksumsFor(DeviceBench& bench, std::uint64_t groups)
{
    return {bench.buffer(4 * groups), bench.keep<std::uint32_t>(0), groups, 1};
}

Check sumsUp(DeviceBench& bench, const Checksums& checksums)
{
    const auto* sums = checksums.sums;
    auto* salt = checksums.salt;
    auto* wanted = bench.keep<std::vector<std::uint32_t>>(sums->size() / 4);
    return {.begin =
                [=] {
                    const auto distinct = std::min<std::uint64_t>(checksums.distinct, wanted->size());
                    inParallel(distinct, divideUp(MiB, checksums.wordsEach),
                               [&](std::uint64_t first, std::uint64_t last) {
                                   for (auto index = first; index < last; ++index)
                                       (*wanted)[index] = checksums.expected(index) + *salt;
                               });
                    for (auto index = distinct; index < wanted->size(); ++index)
                        (*wanted)[index] = (*wanted)[index - distinct];
                },
            .stamp =
                [=] {
                    const auto change = freshSeed() | 1U;
                    *salt += change;
                    for (auto& sum : *wanted)
                        sum += change;
                },
            .verify = [=, &bench](bool) { expectBytes(bench, sums, std::as_bytes(std::span(*wanted))); }};
}

std::string fetch(DeviceBench& bench, const DeviceBuffer* buffer, Bytes size)
{
    std::string bytes;
    const auto inbox = bench.inbox();
    while (bytes.size() < size) {
        const Bytes length = std::min<Bytes>(inbox.size(), size - bytes.size());
        buffer->get(bytes.size(), length, inbox.data());
        bench.queue().finish();
        bytes.append(reinterpret_cast<const char*>(inbox.data()), length);
    }
    return bytes;
}

void expectBytes(DeviceBench& bench, const DeviceBuffer* buffer, std::span<const std::byte> expected)
{
    const auto text = fetch(bench, buffer, expected.size());
    if (std::memcmp(text.data(), expected.data(), expected.size()) == 0)
        return;
    const auto [wanted, found] = std::ranges::mismatch(expected, std::as_bytes(std::span(text)));
    throw Mismatch(formatted("wrong result at offset {}: expected {:#04x}, found {:#04x}", wanted - expected.begin(),
                             std::to_integer<int>(*wanted), std::to_integer<int>(*found)));
}

void store(DeviceBench& bench, const DeviceBuffer* buffer, std::span<const std::byte> bytes)
{
    buffer->put(0, bytes.size(), bytes.data());
    bench.queue().finish();
}

} // namespace clscope
