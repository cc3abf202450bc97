#include "experiments/own_buffer.h"

#include "measure/outcomes.h"
#include "model/errors.h"
#include "model/expression.h"
#include "model/formatted.h"
#include "model/sizes.h"
#include "model/statistics.h"
#include "system/files.h"

#include <bit>
#include <cmath>

namespace clscope {
namespace {

/// Room for a whole work-group of float4 past either end, and a multiple of any device's alignment.
constexpr Bytes guardSize = 16 * KiB;
constexpr Bytes stampSize = 256;

template <class Lane>
std::uint64_t load(const std::byte* at)
{
    Lane value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

/// The sizes are spelt out, because a copy of known size is one instruction, and this runs for every element.
std::uint64_t bitsAt(const std::byte* at, Bytes size)
{
    switch (size) {
    case 8: return load<std::uint64_t>(at);
    case 4: return load<std::uint32_t>(at);
    case 2: return load<std::uint16_t>(at);
    default: return load<std::uint8_t>(at);
    }
}

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
double fromHalf(std::uint64_t bits)
{
    const double sign = bits >> 15 ? -1 : 1;
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    if (exponent == 31)
        return fraction != 0 ? NAN : sign * INFINITY;
    const double leadingOne = exponent ? 1024 : 0; // a subnormal has none
    return sign * std::ldexp(leadingOne + fraction, std::max(exponent, 1) - 25);
}

/// The bits of 0.5, and how many of them are the fraction. Any fraction gives a number from 0.5 to 1.
struct FloatLayout {
    std::uint64_t half;
    int fractionBits;
};

FloatLayout floatLayout(Bytes lane)
{
    return lane == 8   ? FloatLayout{0x3feULL << 52, 52}
           : lane == 4 ? FloatLayout{0x3f000000, 23}
                       : FloatLayout{0x3800, 10};
}

/// Floats lie from 0.5 to 1, and integers below `limit`.
template <class Lane>
void fillRandomly(std::byte* bytes, Bytes size, bool floating, std::uint64_t limit)
{
    const auto layout = floatLayout(sizeof(Lane));
    inParallel(size / sizeof(Lane), MiB / 4, [=, seed = freshSeed()](std::uint64_t first, std::uint64_t last) {
        for (auto i = first; i < last; ++i) {
            const std::uint64_t word = patternWord(seed, i);
            const std::uint64_t fraction = (word << 32 | word) >> (64 - layout.fractionBits);
            const auto value =
                static_cast<Lane>(floating ? layout.half | fraction : word * limit >> 32); // scales without dividing
            std::memcpy(bytes + i * sizeof value, &value, sizeof value);
        }
    });
}

std::string contentsFor(const KernelArgument& argument, const BufferSetting& setting, Bytes limit)
{
    if (setting.filling != Filling::File)
        return {};
    auto file = readFile(setting.file, limit);
    if (file.empty() || file.size() % argument.size != 0)
        throw InputError(formatted("{} has {} bytes, which is not a whole number of the {}-byte elements of {}.",
                                   oneLine(setting.file), file.size(), argument.size, argument.name));
    return file;
}

/// The elements that the setting names; otherwise n, or all of a longer file.
Bytes sizeFor(const KernelArgument& argument, const BufferSetting& setting, const Numbers& problem, Bytes fileSize)
{
    const auto elementSize = static_cast<double>(argument.size);
    const double count = setting.count.empty() ? std::max(problem.at("n"), static_cast<double>(fileSize) / elementSize)
                                               : std::ceil(evaluate(setting.count, problem));
    if (count < 1 || count * elementSize > static_cast<double>(largestSize))
        throw Skipped(formatted("{} would have {} elements", argument.name, count));
    return static_cast<Bytes>(count) * argument.size;
}

} // namespace

OwnBuffer::OwnBuffer(DeviceBench& bench, KernelArgument argument, const BufferSetting& setting, const Numbers& problem)
    : m_bench(bench), m_argument(std::move(argument)), m_filling(setting.filling),
      m_lane(std::max<Bytes>(1, m_argument.laneSize)), m_indexLimit(static_cast<Bytes>(problem.at("n")))
{
    const auto file = contentsFor(m_argument, setting, bench.largestAllocation());
    m_size = sizeFor(m_argument, setting, problem, file.size());
    allocate();
    if (m_filling == Filling::Random)
        shuffle();
    else
        fillWith(file);
}

void OwnBuffer::allocate()
{
    // The kernel gets a sub-buffer between two guards, so that a stray write lands in memory that is ours to inspect.
    m_fenced = m_bench.buffer(m_size + 2 * guardSize);
    const cl_buffer_region region{guardSize, m_size};
    m_inner.reset(CL_MAKE(clCreateSubBuffer, m_fenced->mem, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
    m_fenced->write({{0, guardSize, m_guard}, {guardSize + m_size, guardSize, m_guard}});
    m_initial = m_bench.paged(m_size)->data;
    if (m_argument.readOnly)
        return;
    m_pristine = m_bench.buffer(m_size); // restoring from the device spares the link
    m_expected = m_bench.paged(m_size)->data;
    m_found = m_bench.paged(m_size)->data;
}

void OwnBuffer::fillWith(std::string_view repeated)
{
    std::memset(m_initial, 0, m_size);
    for (Bytes at = 0; at < m_size && !repeated.empty(); at += repeated.size())
        std::memcpy(m_initial + at, repeated.data(), std::min<Bytes>(repeated.size(), m_size - at));
    upload();
}

void OwnBuffer::shuffle()
{
    // Integers lie below n, so that they are safe as indices, and are never negative.
    const Bytes valueBits = 8 * m_lane - (m_argument.type.starts_with('u') ? 0 : 1);
    const auto limit = std::min<Bytes>(m_indexLimit, Bytes{1} << std::min<Bytes>(31, valueBits));
    const auto fill = m_lane == 8   ? fillRandomly<std::uint64_t>
                      : m_lane == 4 ? fillRandomly<std::uint32_t>
                      : m_lane == 2 ? fillRandomly<std::uint16_t>
                                    : fillRandomly<std::uint8_t>;
    fill(m_initial, m_size, m_argument.floating, limit);
    upload();
}

void OwnBuffer::spoil() const
{
    // Zero is safe as an index. Where the contents are zeros, a small number takes its place.
    const bool zeros = m_filling == Filling::Zero || m_filling == Filling::Sums;
    const std::uint32_t word = !zeros ? 0 : m_argument.floating ? 0x3f3f3f3f : 1;
    // By a kernel, because a driver that loses writes would lose a spoiling write too.
    DeviceBuffer(m_bench, m_size, get()).generate({0, m_size / 4 * 4, {.formula = {.multiply = 0, .add = word}}});
    m_bench.queue().finish();
}

void OwnBuffer::checkUploaded() const
{
    expectBytes(m_bench, m_bench.keep<DeviceBuffer>(m_bench, m_size, get()), {m_initial, m_size});
}

void OwnBuffer::upload() const
{
    m_bench.queue().write(m_pristine ? m_pristine->mem : get(), 0, m_size, m_initial);
    m_bench.queue().finish();
    m_bench.tick();
}

void OwnBuffer::read(Bytes offset, Bytes size, std::byte* to) const
{
    m_bench.queue().read(get(), offset, size, to);
    m_bench.queue().finish();
    m_bench.tick();
}

void OwnBuffer::restore() const
{
    if (m_pristine)
        m_bench.queue().copy(m_pristine->mem, get(), m_size);
}

double OwnBuffer::laneAt(const std::byte* at) const
{
    const auto bits = bitsAt(at, m_lane);
    if (m_argument.floating)
        return m_lane == 2   ? fromHalf(bits)
               : m_lane == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                             : std::bit_cast<double>(bits);
    const auto spare = 64 - 8 * m_lane;
    return m_argument.type.starts_with('u') ? static_cast<double>(bits)
                                            : static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

double OwnBuffer::totalOf(const std::byte* bytes) const
{
    double total = 0;
    std::uint64_t wrapping = 0;
    for (Bytes at = 0; at < m_size; at += m_lane)
        if (m_argument.floating)
            total += laneAt(bytes + at);
        else
            wrapping += bitsAt(bytes + at, m_lane);
    return m_argument.floating ? total : laneAt(reinterpret_cast<const std::byte*>(&wrapping));
}

Bytes OwnBuffer::adoptOutput()
{
    if (!m_expected)
        return 0;
    read(0, m_size, m_expected);
    Bytes changed = 0;
    Samples magnitudes;
    for (Bytes at = 0; at < m_size; at += m_lane)
        if (bitsAt(m_expected + at, m_lane) != bitsAt(m_initial + at, m_lane)) {
            m_firstChange = changed ? m_firstChange : at;
            m_lastChange = at;
            if (changed / m_lane % 1021 == 0 && std::isfinite(laneAt(m_expected + at)))
                magnitudes.push_back(std::abs(laneAt(m_expected + at)));
            changed += m_lane;
        }
    m_magnitude = magnitudes.empty() ? 0 : median(magnitudes);
    return changed;
}

bool OwnBuffer::outputMoved() const
{
    if (!m_expected)
        return false;
    read(0, m_size, m_found);
    for (Bytes at = 0; at < m_size; at += m_lane)
        if (const auto found = bitsAt(m_found + at, m_lane);
            found != bitsAt(m_initial + at, m_lane) && found != bitsAt(m_expected + at, m_lane))
            return true;
    return false;
}

void OwnBuffer::checkGuards() const
{
    for (const Bytes offset : {Bytes{0}, guardSize + m_size})
        try {
            m_fenced->verify({{offset, guardSize, m_guard}});
        } catch (const Mismatch&) {
            throw Mismatch(formatted("the kernel writes out of bounds, {} of {}, which has {}",
                                     offset ? "past the end" : "before the start", m_argument.name,
                                     counted(m_size / m_argument.size, "element")));
        }
}

void OwnBuffer::checkBytes(const std::byte* found, Bytes offset, Bytes size, double tolerance,
                           const std::string& reference) const
{
    const auto compareOne = [&](double got, double wanted, double magnitude, const auto& place) {
        const bool close =
            m_argument.floating &&
            (got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
             std::abs(got - wanted) <= tolerance * std::max(magnitude, std::isfinite(wanted) ? std::abs(wanted) : 0));
        if (!close)
            throw Mismatch(
                formatted("wrong output: {} is {:.9g}, where {} gives {:.9g}", place(), got, reference, wanted));
    };
    if (std::memcmp(found, m_expected + offset, size) == 0)
        return;
    if (m_filling == Filling::Sums) {
        if (size == m_size && totalOf(found) != totalOf(m_expected))
            compareOne(totalOf(found), totalOf(m_expected), 0, [&] { return "the total of " + m_argument.name; });
        return;
    }
    for (Bytes at = 0; at < size; at += m_lane)
        if (bitsAt(found + at, m_lane) != bitsAt(m_expected + offset + at, m_lane))
            compareOne(laneAt(found + at), laneAt(m_expected + offset + at), m_magnitude,
                       [&] { return formatted("{}[{}]", m_argument.name, (offset + at) / m_argument.size); });
}

void OwnBuffer::checkOutput(bool whole, double tolerance, const std::string& reference) const
{
    if (!m_expected)
        return;
    const auto checkFrom = [&](Bytes offset, Bytes size) {
        read(offset, size, m_found);
        checkBytes(m_found, offset, size, tolerance, reference);
    };
    if (whole || m_filling == Filling::Sums)
        return checkFrom(0, m_size);
    for (const Bytes offset : {m_firstChange, m_lastChange})
        checkFrom(offset, std::min(stampSize, m_size - offset));
}

} // namespace clscope
