#include "kernel/launch/sizing.h"

#include "kernel/launch/launch.h"
#include "kernel/launch/pictures.h"
#include "kernel/setup/expression.h"

#include <filesystem>

namespace clscope {
namespace {

/// The size at which the files fill their buffers; 0 if there are none.
Bytes sizeOfFiles(const KernelSetup& setup, const KernelSignature& kernel)
{
    Bytes elements = 0;
    for (const auto& argument : kernel.arguments) {
        const auto setting = isMemory(argument) ? memorySettingOf(setup, kernel, argument) : BufferSetting();
        const Bytes element =
            argument.kind == ArgumentKind::Image ? parseImageFormat(setting.format).pixelSize() : argument.size;
        for (const auto& path : {setting.filling == Filling::File ? setting.file : "",
                                 givenFor(setup.expected, kernel, argument).value_or("")})
            if (isPictureFile(path)) {
                const auto picture = readPicture(path);
                elements = std::max(elements, picture.width * picture.height);
            } else if (std::error_code missing; !path.empty()) {
                const auto size = std::filesystem::file_size(path, missing);
                elements = std::max(elements, missing ? 1 : size / element); // reading it will say what is wrong
            }
    }
    return elements * widestElement(setup, kernel);
}

} // namespace

Bytes ownSizeOf(const KernelSetup& setup, const KernelSignature& kernel, const Configuration& configuration)
{
    if (setup.isCaptured())
        return setup.capturedSize;
    if (hasFixedSize(setup) || !setup.expected.empty())
        return std::max<Bytes>(1, sizeOfFiles(setup, kernel));
    return sizeOfFixedBuffers(setup, kernel, launchValues(problemSize(setup, kernel, MiB), configuration, {1, 1, 1}));
}

Numbers sizeOfProblem(const KernelSetup& setup, const KernelSignature& signature, Bytes size)
{
    if (setup.isCaptured()) // each buffer is as long as its file
        return {{"n", 1}, {"w", 1}, {"h", 1}, {"d", 1}};
    if (pictureOf(setup).empty())
        return problemSize(setup, signature, size);
    const auto picture = readPicture(pictureOf(setup));
    return {{"n", picture.width * picture.height}, {"w", picture.width}, {"h", picture.height}, {"d", 1}};
}

Numbers valuesForCount(const std::string& count, const Numbers& size, const std::vector<Configuration>& configurations)
{
    const auto all = mapped(configurations, [&](const Configuration& one) {
        return launchValues(size, one, one.group[0] ? one.group : Extent{1, 1, 1});
    });
    return count.empty() ? size : std::ranges::max(all, {}, [&](const Numbers& values) {
        return evaluate(split(count, ',').front(), values);
    });
}

} // namespace clscope
