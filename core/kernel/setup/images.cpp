#include "kernel/setup/images.h"

#include "model/errors.h"
#include "model/formatted.h"

// For its constants alone: nothing here links OpenCL.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

namespace clscope {
namespace {

constexpr ChannelOrder channelOrders[]{
    {"r", CL_R, 1},      {"a", CL_A, 1},   {"intensity", CL_INTENSITY, 1}, {"luminance", CL_LUMINANCE, 1},
    {"rg", CL_RG, 2},    {"ra", CL_RA, 2}, {"rgba", CL_RGBA, 4},           {"bgra", CL_BGRA, 4},
    {"argb", CL_ARGB, 4}};

constexpr ChannelType channelTypes[]{{"unorm_int8", CL_UNORM_INT8, 1, false, false, true},
                                     {"unorm_int16", CL_UNORM_INT16, 2, false, false, true},
                                     {"snorm_int8", CL_SNORM_INT8, 1, false, true, true},
                                     {"snorm_int16", CL_SNORM_INT16, 2, false, true, true},
                                     {"unsigned_int8", CL_UNSIGNED_INT8, 1, false, false, false},
                                     {"unsigned_int16", CL_UNSIGNED_INT16, 2, false, false, false},
                                     {"unsigned_int32", CL_UNSIGNED_INT32, 4, false, false, false},
                                     {"signed_int8", CL_SIGNED_INT8, 1, false, true, false},
                                     {"signed_int16", CL_SIGNED_INT16, 2, false, true, false},
                                     {"signed_int32", CL_SIGNED_INT32, 4, false, true, false},
                                     {"half_float", CL_HALF_FLOAT, 2, true, true, false},
                                     {"float", CL_FLOAT, 4, true, true, false}};

struct ImageType {
    const char* name;
    std::uint32_t code;
    std::size_t extents;
};

constexpr ImageType imageTypes[]{{"image1d_t", CL_MEM_OBJECT_IMAGE1D, 1},
                                 {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 2},
                                 {"image2d_t", CL_MEM_OBJECT_IMAGE2D, 2},
                                 {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 3},
                                 {"image3d_t", CL_MEM_OBJECT_IMAGE3D, 3}};

struct SamplerWord {
    const char* name;
    std::uint32_t code;
};

constexpr SamplerWord addressings[]{{"none", CL_ADDRESS_NONE},
                                    {"clamp-to-edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                    {"clamp", CL_ADDRESS_CLAMP},
                                    {"repeat", CL_ADDRESS_REPEAT},
                                    {"mirrored-repeat", CL_ADDRESS_MIRRORED_REPEAT}};

/// Lower case, split at whatever people put between words.
Strings settingWords(std::string_view text)
{
    auto spaced = lowered(text);
    std::ranges::replace_if(spaced, [](char c) { return c == '|' || c == ',' || c == '/' || c == '+'; }, ' ');
    return words(spaced);
}

template <class Table>
std::string namesIn(const Table& table)
{
    return join(mapped(table, [](const auto& entry) { return std::string(entry.name); }));
}

} // namespace

ImageFormat parseImageFormat(std::string_view text)
{
    const auto parts = settingWords(replaced(lowered(text), "cl_", ""));
    const auto* order = parts.size() == 2 ? findBy(channelOrders, &ChannelOrder::name, parts[0]) : nullptr;
    const auto* type = order ? findBy(channelTypes, &ChannelType::name, parts[1]) : nullptr;
    if (!type)
        throw InputError(formatted("\"{}\" is not an image format. Write ORDER/TYPE, with one of {}; and one of {}.",
                                   oneLine(text), namesIn(channelOrders), namesIn(channelTypes)));
    return {*order, *type};
}

std::string imageFormatText(std::uint32_t order, std::uint32_t type)
{
    const auto* channels = findBy(channelOrders, &ChannelOrder::code, order);
    const auto* numbers = findBy(channelTypes, &ChannelType::code, type);
    return channels && numbers ? formatted("{}/{}", channels->name, numbers->name) : "";
}

std::size_t imageExtents(std::string_view type)
{
    const auto* found = findBy(imageTypes, &ImageType::name, type);
    return found ? found->extents : 0;
}

std::string imageTypeName(std::uint32_t code)
{
    const auto* found = findBy(imageTypes, &ImageType::code, code);
    return found ? found->name : "";
}

std::uint32_t imageTypeCode(std::string_view type)
{
    const auto* found = findBy(imageTypes, &ImageType::name, type);
    return found ? found->code : 0;
}

bool isPictureFile(std::string_view path)
{
    return contains(Strings{"png", "jpg", "jpeg", "bmp", "ppm", "pgm"}, split(lowered(path), '.').back());
}

SamplerSetting parseSampler(std::string_view text)
{
    SamplerSetting sampler{false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
    for (auto word : settingWords(text)) {
        for (const char* prefix : {"clk_", "cl_", "address_", "filter_"})
            word = replaced(word, prefix, "");
        word = replaced(replaced(word, "_", "-"), "normalized", "normalised");
        if (const auto* addressing = findBy(addressings, &SamplerWord::name, word))
            sampler.addressing = addressing->code;
        else if (word == "nearest" || word == "linear")
            sampler.filter = word == "linear" ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
        else if (contains(Strings{"normalised", "normalised-coords-true", "normalised-coords-false"}, word))
            sampler.normalised = !word.ends_with("false");
        else
            throw InputError(formatted("\"{}\" is not a sampler. Write one of {}; nearest or linear; and normalised if "
                                       "its coordinates are.",
                                       oneLine(text), namesIn(addressings)));
    }
    return sampler;
}

std::string samplerText(const SamplerSetting& sampler)
{
    const auto* addressing = findBy(addressings, &SamplerWord::code, sampler.addressing);
    return formatted("{} {}{}", addressing ? addressing->name : "none",
                     sampler.filter == CL_FILTER_LINEAR ? "linear" : "nearest",
                     sampler.normalised ? " normalised" : "");
}

} // namespace clscope
