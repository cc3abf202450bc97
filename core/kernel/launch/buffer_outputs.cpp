// What a launch has left in a buffer, and whether that is right.
#include "kernel/launch/buffer.h"

#include "kernel/launch/numbers.h"
#include "kernel/launch/pictures.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/statistics.h"

#include <cmath>
#include <numeric>

namespace clscope {
namespace {

constexpr Bytes stampSize = 256;

/// Of the numbers that a launch has changed.
struct Totals {
    Totals(const LaneLayout& layout, const std::byte* initial, const std::byte* bytes, Bytes size)
    {
        forEachDifference(layout, initial, bytes, size, [&](Bytes at, const Lane& lane) {
            const double number = numberAt(lane, bytes + at);
            std::uint64_t bits = 0;
            std::memcpy(&bits, bytes + at, lane.size);
            wrapping += bits;
            sum += number;
            magnitudes += std::abs(number);

            return ++count;
        });
        if (const auto& lane = layout.lanes.front(); !lane.floating)
            sum = numberAt(lane, reinterpret_cast<const std::byte*>(&wrapping));
    }

    bool hasAboutAsManyAs(const Totals& other) const
    {
        return 10 * std::max(count, other.count) < 11 * std::min(count, other.count);
    }

    std::uint64_t count = 0;
    std::uint64_t wrapping = 0;
    double sum = 0;
    double magnitudes = 0;
};

Samples changedNumbers(const LaneLayout& layout, const std::byte* initial, const std::byte* bytes, Bytes size,
                       double sign)
{
    Samples numbers;
    forEachDifference(layout, initial, bytes, size, [&](Bytes at, const Lane& lane) {
        const double number = sign * numberAt(lane, bytes + at);
        numbers.push_back(std::isnan(number) ? -INFINITY : number);
        return true;
    });
    return numbers;
}

/// Whether both can be the greatest of each part of the same numbers. That the very greatest is the same proves little:
/// a kernel that skips half of its input still finds it half of the time.
bool areMaximaOfTheSame(Samples fine, Samples coarse)
{
    if (fine.size() < coarse.size())
        std::swap(fine, coarse);
    const auto each = static_cast<std::ptrdiff_t>(divideUp(fine.size(), coarse.size()));
    Samples merged;
    for (auto at = fine.begin(); at != fine.end(); at += std::min(each, fine.end() - at))
        merged.push_back(*std::max_element(at, at + std::min(each, fine.end() - at)));
    if (merged == coarse)
        return true;
    // However the parts are cut, the greatest few seldom share one, so nearly all of them are in both.
    std::ranges::sort(fine, std::greater());
    std::ranges::sort(coarse, std::greater());
    const auto few = std::clamp<std::ptrdiff_t>(std::ssize(coarse) / 8, 1, 64);
    const auto lost = std::count_if(fine.begin(), fine.begin() + few, [&](double number) {
        return !std::ranges::binary_search(coarse, number, std::greater());
    });
    return fine.front() == coarse.front() && lost <= 1 + few / 5;
}

/// Neither the same in another order, nor the same but for a few: those are mistakes, even if the total hides them.
bool areMostlyOthers(Samples got, Samples wanted, double tolerance)
{
    const auto differing = [&](double share) {
        return std::inner_product(got.begin(), got.end(), wanted.begin(), std::size_t{0}, std::plus(),
                                  [&](double one, double other) {
                                      return static_cast<std::size_t>(std::abs(one - other) > share * std::abs(other));
                                  });
    };
    if (got.size() < 2 || 2 * differing(tolerance / 100) <= got.size())
        return false;
    std::ranges::sort(got);
    std::ranges::sort(wanted);
    return differing(tolerance / 100) > 0;
}

bool isClose(const Lane& lane, double got, double wanted, double allowed)
{
    return lane.floating &&
           (got == wanted || (std::isnan(got) && std::isnan(wanted)) || std::abs(got - wanted) <= allowed);
}

} // namespace

void OwnBuffer::describeExpected()
{

    Samples magnitudes;
    std::uint64_t count = 0;
    forEachDifference(*m_layout, initial(), m_expected.bytes.get(), m_size, [&](Bytes at, const Lane& lane) {
        m_expected.firstChange = count ? m_expected.firstChange : at;
        m_expected.lastChange = at;
        m_expected.changed += lane.size;
        if (const auto* number = m_expected.bytes.get() + at;
            count++ % 1021 == 0 && lane.floating && std::isfinite(numberAt(lane, number)))
            magnitudes.push_back(std::abs(numberAt(lane, number)));
        return true;
    });
    m_expected.magnitude = magnitudes.empty() ? 0 : median(magnitudes);
}

Bytes OwnBuffer::adoptOutput()
{
    if (!m_pristine)
        return 0;
    m_expected = {hostMemory()};
    read(m_expected.bytes.get());
    m_bench.queue().finish();
    describeExpected();
    return m_expected.changed;
}

void OwnBuffer::adoptFile(const std::string& path)
{
    const auto file = contentsOf(path);
    if (file.empty() || file.size() > m_size || (isImage() && file.size() != m_size))
        throw Skipped(formatted("{} has {} bytes, and at this size {} has {}", oneLine(path), file.size(),
                                m_argument.name, m_size));
    m_expected = {hostMemory()};
    std::memcpy(m_expected.bytes.get(), initial(), m_size);
    std::memcpy(m_expected.bytes.get(), file.data(), file.size());
    describeExpected();
    if (isPictureFile(path)) // it holds only 8 bits
        m_expected.rounding = m_layout->lanes.front().floating
                                  ? 1 / 255.0
                                  : m_layout->slack * std::ldexp(1, 8 * static_cast<int>(m_argument.laneSize) - 8);
}

void OwnBuffer::allowPartialResults(bool extremes)
{
    m_mayBePartial = !isImage();
    m_mayBeExtremes = extremes;
}

bool OwnBuffer::holdsExtremesOf(const OwnBuffer& input) const
{
    const auto& lane = m_layout->lanes.front();
    if (!lane.floating || input.m_filling != Filling::Random || input.m_expected.changed > 0)
        return false;
    const auto isAtAnEnd = [](double number) { return number >= 0.5 && number < 1 && std::abs(number - 0.75) > 0.2; };
    if (!std::ranges::all_of(changedNumbers(*m_layout, initial(), m_expected.bytes.get(), m_size, 1), isAtAnEnd))
        return false;
    for (Bytes at = 0; at + lane.size <= input.m_size; at += lane.size)
        if (std::memcmp(input.initial() + at, m_expected.bytes.get() + m_expected.firstChange, lane.size) == 0)
            return true;
    return false;
}

void OwnBuffer::clearWhatIsRewritten(const std::function<void()>& launch, double tolerance)
{
    if (!m_pristine)
        return;
    m_expected = {hostMemory()};
    auto* right = m_expected.bytes.get();
    std::memcpy(right, initial(), m_size);
    // A program's own integers may be indices or counts, which only fit as they are.
    if (!m_argument.floating && m_argument.laneSize != 1 && !isImage())
        return;
    const auto zeros = hostMemory();
    std::memset(zeros.get(), 0, m_size);
    write(zeros.get());
    launch();
    const auto* found = fetch(0, m_size);
    forEachDifference(*m_layout, found, zeros.get(), m_size,
                      [&](Bytes at, const Lane& lane) { return std::memset(m_initial.get() + at, 0, lane.size); });
    describeExpected();
    bool isRewritten = true;
    forEachDifference(*m_layout, found, zeros.get(), m_size, [&](Bytes at, const Lane& lane) {
        const double wanted = numberAt(lane, right + at);
        return isRewritten = numberAt(lane, found + at) == wanted ||
                             isClose(lane, numberAt(lane, found + at), wanted,
                                     tolerance * std::max(m_expected.magnitude, std::abs(wanted)));
    });
    if (!isRewritten) { // so it is an input too
        std::memcpy(m_initial.get(), right, m_size);
        m_expected = {m_expected.bytes};
    }
    upload();
}

bool OwnBuffer::agreesInTotal(const std::byte* found, double tolerance) const
{
    const auto* expected = m_expected.bytes.get();
    const Totals got(*m_layout, initial(), found, m_size);
    const Totals wanted(*m_layout, initial(), expected, m_size);
    const auto sumsAgree = [&](double share) {
        return got.sum == wanted.sum ||
               isClose(m_layout->lanes.front(), got.sum, wanted.sum, share * wanted.magnitudes);
    };
    if (m_filling == Filling::Sums)
        return sumsAgree(tolerance);
    // Partial results are few. Another work-group makes clearly more or fewer, or the same groups cut the input anew.
    const auto [fewer, more] = std::minmax(got.count, wanted.count);
    const Bytes few = std::max(m_indexLimit, m_size / m_layout->period) / 4;
    if (fewer == 0 || fewer > few)
        return false;
    const auto numbersIn = [&](const std::byte* bytes, double sign) {
        return changedNumbers(*m_layout, initial(), bytes, m_size, sign);
    };
    if (got.hasAboutAsManyAs(wanted) && !(got.count == m_groups && wanted.count == m_groups &&
                                          areMostlyOthers(numbersIn(found, 1), numbersIn(expected, 1), tolerance)))
        return false;
    const auto areExtremes = [&](double sign) {
        return areMaximaOfTheSame(numbersIn(found, sign), numbersIn(expected, sign));
    };
    // Rounding errors cancel in a total, but so do the errors of a kernel that reads the wrong random numbers.
    const bool agrees = sumsAgree(m_argument.laneSize < 4 ? tolerance : tolerance / 10) ||
                        (m_mayBeExtremes && more <= few && (areExtremes(1) || areExtremes(-1)));
    m_wasComparedInTotal |= agrees;
    return agrees;
}

std::string OwnBuffer::placeOf(Bytes offset) const
{
    const Bytes element = offset / m_argument.size;
    if (isImage())
        return formatted("{} at ({}, {})", m_argument.name, element % m_region[0], element / m_region[0]);
    std::string member;
    for (const auto& one : m_argument.members)
        member = one.offset <= offset % m_argument.size ? "." + one.name : member;
    return formatted("{}[{}]{}", m_argument.name, element, member);
}

void OwnBuffer::checkBytes(const std::byte* found, Bytes offset, Bytes size, double tolerance,
                           const std::string& reference) const
{
    if (!m_expected.bytes)
        return;
    const auto* expected = m_expected.bytes.get() + offset;
    std::string wrong;
    forEachDifference(*m_layout, found, expected, size, [&](Bytes at, const Lane& lane) {
        const double got = numberAt(lane, found + at);
        const double wanted = numberAt(lane, expected + at);
        const double share =
            lane.size == 2 && tolerance > 0 ? std::max(tolerance, 2e-3) : tolerance; // a half has three digits
        const double rounding = std::max(m_layout->slack, m_expected.rounding);
        if (isClose(lane, got, wanted,
                    share * std::max(m_expected.magnitude, std::isfinite(wanted) ? std::abs(wanted) : 0)) ||
            (rounding > 0 && std::abs(got - wanted) <= rounding))
            return true;
        wrong = formatted("wrong output: {} is {:.9g}, where {} gives {:.9g}", placeOf(offset + at), got, reference,
                          wanted);
        return false;
    });
    const bool byTotal = m_filling == Filling::Sums;
    if (wrong.empty() || (byTotal && size < m_size) ||
        ((byTotal || m_mayBePartial) && size == m_size && agreesInTotal(found, tolerance)))
        return;
    if (!byTotal && !(m_mayBePartial && size == m_size))
        throw Mismatch(wrong);
    const Totals got(*m_layout, initial(), found, size);
    const Totals wanted(*m_layout, initial(), expected, size);
    if (byTotal)
        throw Mismatch(formatted("wrong output: the total of {} is {:.9g}, where {} gives {:.9g}", m_argument.name,
                                 got.sum, reference, wanted.sum));
    throw Mismatch(got.hasAboutAsManyAs(wanted)
                       ? wrong
                       : formatted("{}; it has {} results that total {:.9g}, against {} that total {:.9g}", wrong,
                                   got.count, got.sum, wanted.count, wanted.sum));
}

void OwnBuffer::checkOutput(bool whole, double tolerance, const std::string& reference) const
{
    if (!m_expected.bytes)
        return;
    // Where the ends differ, only the whole can tell whether these are other partial results.
    const auto endsAreSame = [&] {
        return std::ranges::all_of(std::array{m_expected.firstChange, m_expected.lastChange}, [&](Bytes offset) {
            const Bytes size = std::min(stampSize, m_size - offset);
            return std::memcmp(fetch(offset, size), m_expected.bytes.get() + offset, size) == 0;
        });
    };
    if (whole || isImage() || !endsAreSame())
        checkBytes(fetch(0, m_size), 0, m_size, tolerance, reference);
}

} // namespace clscope
