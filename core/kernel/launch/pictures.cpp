#include "kernel/launch/pictures.h"

#include "kernel/launch/numbers.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "system/files.h"

#include <cmath>

// Compiled in, so that the engine stays one file.
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_ONLY_PNM
#define STBI_NO_STDIO
#define STBI_MAX_DIMENSIONS 16384
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace clscope {
namespace {

constexpr Bytes largestPictureFile = 256 * MiB;
constexpr std::size_t grey = 4;

/// For each of the format's channels, its place in "rgba". A lone one holds the brightness.
std::vector<std::size_t> placesOf(const ImageFormat& format)
{
    if (format.order.channels == 1)
        return {grey};
    return mapped(std::string(format.order.name), [](char channel) { return std::string_view("rgba").find(channel); });
}

/// The number that stands for full brightness.
double whiteOf(const ChannelType& type)
{
    return type.floating                       ? 1
           : type.normalised || type.size == 1 ? std::ldexp(1, static_cast<int>(8 * type.size) - type.isSigned) - 1
                                               : 255;
}

} // namespace

Pixels readPicture(const std::string& path)
{
    const auto file = readFile(path, largestPictureFile);
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgba(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()), &width,
                              &height, nullptr, 4),
        stbi_image_free);
    if (!rgba)
        throw InputError(formatted("{} is not a whole PNG, JPEG, BMP or PNM picture of at most 16,384 pixels a side.",
                                   oneLine(path)));
    Pixels picture{static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(height)};
    picture.rgba.assign(reinterpret_cast<const char*>(rgba.get()), 4 * picture.width * picture.height);
    return picture;
}

std::string imageBytes(const Pixels& picture, const ImageFormat& format, std::uint64_t width, std::uint64_t height)
{
    const auto& type = format.type;
    const KernelArgument channel{
        .type = type.isSigned ? "int" : "uint", .size = type.size, .laneSize = type.size, .floating = type.floating};
    Strings levels;
    while (levels.size() < 256) {
        const double level = whiteOf(type) * static_cast<double>(levels.size()) / 255;
        levels.push_back(scalarBytes(channel, type.floating ? level : std::round(level)));
    }
    const auto places = placesOf(format);
    std::string bytes;
    bytes.reserve(width * height * format.pixelSize());
    for (std::uint64_t y = 0; y < height; ++y)
        for (std::uint64_t x = 0; x < width; ++x) {
            const auto* pixel = reinterpret_cast<const unsigned char*>(picture.rgba.data()) +
                                4 * (y % picture.height * picture.width + x % picture.width);
            for (const auto place : places)
                bytes +=
                    levels[place == grey ? (77U * pixel[0] + 150U * pixel[1] + 29U * pixel[2]) >> 8 : pixel[place]];
        }
    return bytes;
}

std::string pngOf(std::span<const std::byte> image, const ImageFormat& format, std::uint64_t width)
{
    const auto places = placesOf(format);
    const Lane lane{0, format.type.size, format.type.floating, format.type.isSigned};
    const std::size_t pixels = image.size() / format.pixelSize();
    const std::size_t channels = places.size() == 1 ? 1 : contains(places, 3) ? 4 : 3;
    const double scale = 255 / whiteOf(format.type);
    std::vector<unsigned char> levels(pixels * channels);
    for (std::size_t i = 0; i < pixels * places.size(); ++i) {
        const double level = numberAt(lane, &image[i * lane.size]) * scale;
        levels[i / places.size() * channels + places[i % places.size()] % grey] =
            static_cast<unsigned char>(level > 0 ? std::lround(std::min(level, 255.0)) : 0);
    }
    std::string png;
    const auto collect = [](void* to, void* bytes, int size) {
        static_cast<std::string*>(to)->append(static_cast<char*>(bytes), static_cast<std::size_t>(size));
    };
    stbi_write_png_to_func(collect, &png, static_cast<int>(width), static_cast<int>(pixels / width),
                           static_cast<int>(channels), levels.data(), 0);
    return png;
}

} // namespace clscope
