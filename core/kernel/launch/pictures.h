// Picture files, as an image's contents and back.
#pragma once

#include "kernel/setup/images.h"

#include <array>
#include <span>

namespace clscope {

struct Pixels {
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::string rgba; ///< a byte a channel
};

/// Throws InputError.
Pixels readPicture(const std::string& path);
/// The picture, repeated or cut to this size, in the format.
std::string imageBytes(const Pixels& picture, const ImageFormat& format, std::uint64_t width, std::uint64_t height);
/// Floats and normalised integers span 0 to 1, and other integers 0 to 255.
std::string pngOf(std::span<const std::byte> image, const ImageFormat& format, std::uint64_t width);

} // namespace clscope
