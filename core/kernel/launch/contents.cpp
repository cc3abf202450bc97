#include "kernel/launch/contents.h"

#include "kernel/launch/numbers.h"
#include "kernel/launch/pictures.h"
#include "kernel/setup/expression.h"
#include "measure/outcomes.h"
#include "measure/pattern.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/sizes.h"
#include "system/files.h"

#include <cmath>

namespace clscope {
namespace {

std::uint32_t seedOf(const std::string& name)
{
    std::uint32_t seed = 0;
    for (const char c : name)
        seed = patternWord(seed + 1, static_cast<unsigned char>(c));
    return seed;
}

std::uint64_t extentOf(const KernelArgument& argument, double count)
{
    if (count < 1 || count * static_cast<double>(argument.size) > static_cast<double>(largestSize))
        throw Skipped(formatted("{} would have {} elements", argument.name, count));
    return static_cast<std::uint64_t>(std::ceil(count));
}

} // namespace

BufferContents::BufferContents(KernelArgument argument, const BufferSetting& setting, const Numbers& problem,
                               Bytes largestFile)
    : m_argument(std::move(argument)), m_filling(setting.filling),
      m_layout(std::make_shared<LaneLayout>(layoutOf(m_argument))), m_indexLimit(static_cast<Bytes>(problem.at("n"))),
      m_largestFile(largestFile), m_seed(patternWord(seedOf(m_argument.name), 1))
{
    if (isImage())
        shapeImage(setting, problem);
    m_file = m_filling == Filling::File ? contentsOf(setting.file) : "";
    // The elements that the setting names; otherwise n, or all of a longer file.
    if (!isImage())
        m_size = setting.count.empty() ? std::max(m_indexLimit * m_argument.size, m_file.size())
                                       : extentOf(m_argument, evaluate(setting.count, problem)) * m_argument.size;
    // A program's own buffer may end within an element. Any other file that does is the wrong file.
    if (m_filling == Filling::File && (m_file.empty() || (m_file.size() % m_argument.size != 0 && m_indexLimit > 1)))
        throw InputError(formatted("{} has {} bytes, which is not a whole number of the {}-byte elements of {}.",
                                   oneLine(setting.file), m_file.size(), m_argument.size, m_argument.name));
}

void BufferContents::shapeImage(const BufferSetting& setting, const Numbers& problem)
{
    const auto format = parseImageFormat(m_format = setting.format);
    const auto& type = format.type;
    m_layout = std::make_shared<LaneLayout>(
        LaneLayout{type.size, {{0, type.size, type.floating, type.isSigned}}, type.normalised ? 1.0 : 0});
    m_indexLimit = type.normalised ? ~Bytes{0} : m_indexLimit;
    m_size = m_argument.size = format.pixelSize();
    m_argument.laneSize = type.size;
    const auto extents = split(setting.count, ',');
    for (std::size_t i = 0; i < extents.size(); ++i) {
        m_region.at(i) = extentOf(m_argument, evaluate(extents[i], problem));
        m_size = extentOf(m_argument, static_cast<double>(m_region[0]) * static_cast<double>(m_region[1]) *
                                          static_cast<double>(m_region[2])) *
                 m_argument.size;
    }
}

std::string BufferContents::contentsOf(const std::string& path) const
{
    if (!isPictureFile(path))
        return readFile(path, m_largestFile);
    const auto picture = readPicture(path);
    if (isImage())
        return imageBytes(picture, parseImageFormat(m_format), m_region[0], m_region[1]);
    // A buffer of vectors gets colours, and one of plain numbers the brightness.
    const auto& lane = m_layout->lanes.front();
    const Bytes channels = m_argument.size / lane.size;
    const auto type =
        lane.floating ? (lane.size == 2 ? "half_float" : "float") : formatted("unsigned_int{}", 8 * lane.size);
    if ((channels != 1 && channels != 4) || lane.size > 4)
        throw InputError(formatted("A picture fills numbers of up to 32 bits, or vectors of four, and {} is {}.",
                                   m_argument.name, m_argument.type));
    return imageBytes(picture, parseImageFormat((channels == 1 ? "r/" : "rgba/") + type), picture.width,
                      picture.height);
}

void BufferContents::fill(std::span<std::byte> part, Bytes offset) const
{
    if (m_filling == Filling::Random)
        drawNumbers(*m_layout, part, m_seed, m_indexLimit, offset);
    for (Bytes done = 0; done < part.size() && !m_file.empty();) // a short file repeats
        done += m_file.copy(reinterpret_cast<char*>(&part[done]), part.size() - done, (offset + done) % m_file.size());
}

} // namespace clscope
