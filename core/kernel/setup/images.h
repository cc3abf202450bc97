// Image formats and samplers, by the names that settings give them.
#pragma once

#include "model/text.h"
#include "model/units.h"

namespace clscope {

struct ChannelOrder {
    const char* name;
    std::uint32_t code;
    Bytes channels;
};

struct ChannelType {
    const char* name;
    std::uint32_t code;
    Bytes size;
    bool floating;
    bool isSigned;
    bool normalised;
};

struct ImageFormat {
    ChannelOrder order;
    ChannelType type;

    Bytes pixelSize() const { return order.channels * type.size; }
};

/// "rgba/unorm_int8", or with OpenCL's own names. Throws InputError.
ImageFormat parseImageFormat(std::string_view text);
/// Empty for a format that we cannot supply.
std::string imageFormatText(std::uint32_t order, std::uint32_t type);
/// How many extents an image of this OpenCL C type has; 0 if we cannot supply it.
std::size_t imageExtents(std::string_view type);
/// The OpenCL C type of a cl_mem_object_type, or nothing; and the reverse.
std::string imageTypeName(std::uint32_t code);
std::uint32_t imageTypeCode(std::string_view type);
/// By its extension.
bool isPictureFile(std::string_view path);

struct SamplerSetting {
    bool normalised;
    std::uint32_t addressing;
    std::uint32_t filter;
};

/// Words such as "clamp-to-edge nearest", or OpenCL C's constants. Throws InputError.
SamplerSetting parseSampler(std::string_view text);
std::string samplerText(const SamplerSetting& sampler);

} // namespace clscope
