#include "experiments/own_buffer.h"

#include "measure/outcomes.h"
#include "model/errors.h"
#include "model/expression.h"
#include "model/sizes.h"
#include "model/statistics.h"
#include "system/files.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace clscope {
namespace {

/// Room for a whole work-group of float4 past either end, and a multiple of any device's alignment.
constexpr Bytes guardSize = 16 * KiB;
constexpr Bytes stampSize = 256;

std::uint64_t bitsAt(const std::byte* at, Bytes size)
{
    const auto load = [at](auto value) { return std::memcpy(&value, at, sizeof value), std::uint64_t{value}; };
    return size == 4   ? load(std::uint32_t{})
           : size == 8 ? load(std::uint64_t{})
           : size == 2 ? load(std::uint16_t{})
                       : load(std::uint8_t{});
}

double fromHalf(std::uint64_t bits)
{
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    return (bits >> 15 ? -1 : 1) * (exponent == 31
                                        ? (fraction != 0 ? NAN : INFINITY)
                                        : std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25));
}

} // namespace

OwnBuffer::OwnBuffer(Bench& bench, KernelArgument argument, const BufferSetting& setting, const Numbers& problem)
    : m_bench(bench), m_argument(std::move(argument)), m_filling(setting.filling),
      m_lane(std::max<Bytes>(1, m_argument.laneSize)), m_indexLimit(static_cast<Bytes>(problem.at("n")))
{
    const auto file = m_filling == Filling::File ? readFile(setting.file, bench.largestAllocation()) : "";
    if (m_filling == Filling::File && (file.empty() || file.size() % m_argument.size != 0))
        throw InputError(fmt::format("{} has {} bytes, which is not a whole number of the {}-byte elements of {}.",
                                     oneLine(setting.file), file.size(), m_argument.size, m_argument.name));
    const auto elementSize = static_cast<double>(m_argument.size);
    const double count = setting.count.empty()
                             ? std::max(problem.at("n"), static_cast<double>(file.size()) / elementSize)
                             : std::ceil(evaluate(setting.count, problem));
    if (count < 1 || count * elementSize > static_cast<double>(largestSize))
        throw Skipped(fmt::format("{} would have {} elements", m_argument.name, count));
    m_size = static_cast<Bytes>(count) * m_argument.size;

    m_fenced = bench.buffer(m_size + 2 * guardSize);
    const cl_buffer_region region{guardSize, m_size};
    m_inner.reset(CL_MAKE(clCreateSubBuffer, m_fenced->mem, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
    m_initial = bench.paged(m_size)->data;
    if (!m_argument.readOnly) {
        m_pristine = bench.buffer(m_size);
        m_expected = bench.paged(m_size)->data;
        m_found = bench.paged(m_size)->data;
    }
    m_fenced->write({{0, guardSize, m_guard}, {guardSize + m_size, guardSize, m_guard}});
    if (m_filling == Filling::Random) {
        shuffle();
        return;
    }
    std::memset(m_initial, 0, m_size);
    for (Bytes at = 0; at < m_size && !file.empty(); at += file.size())
        std::memcpy(m_initial + at, file.data(), std::min<Bytes>(file.size(), m_size - at));
    upload();
}

void OwnBuffer::shuffle()
{
    // Floats lie from 0.5 to 1. Integers lie below n, so that they are safe as indices.
    const auto range =
        std::min<Bytes>(m_indexLimit, Bytes{1} << std::min<Bytes>(31, 8 * m_lane - !m_argument.type.starts_with('u')));
    const auto fillAs = [&](auto lane, auto make) {
        inParallel(m_size / sizeof lane, MiB / 4, [&, seed = freshSeed()](std::uint64_t first, std::uint64_t last) {
            for (auto i = first; i < last; ++i) {
                const auto value = static_cast<decltype(lane)>(make(std::uint64_t{patternWord(seed, i)}));
                std::memcpy(m_initial + i * sizeof value, &value, sizeof value);
            }
        });
    };
    const auto number = [range, floating = m_argument.floating](std::uint64_t half, int bits) {
        return [=](std::uint64_t word) {
            return floating ? half | (word << 32 | word) >> (64 - bits) : word * range >> 32;
        };
    };
    if (m_lane == 8)
        fillAs(std::uint64_t{}, number(0x3feULL << 52, 52));
    else if (m_lane == 4)
        fillAs(std::uint32_t{}, number(0x3f000000, 23));
    else if (m_lane == 2)
        fillAs(std::uint16_t{}, number(0x3800, 10));
    else
        fillAs(std::uint8_t{}, number(0, 8));
    upload();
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
            throw Mismatch(fmt::format("the kernel writes out of bounds, {} of {}, which has {}",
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
                fmt::format("wrong output: {} is {:.9g}, where {} gives {:.9g}", place(), got, reference, wanted));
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
                       [&] { return fmt::format("{}[{}]", m_argument.name, (offset + at) / m_argument.size); });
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
