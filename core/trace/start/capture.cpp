#include "trace/start/capture.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "model/results_format.h"
#include "system/files.h"
#include "trace/read/reader.h"
#include "trace/read/summary.h"
#include "trace/start/captured_setup.h"

#include <cstring>

#include <unistd.h>

namespace clscope::trace::start {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostExplained = 5;
/// Of the time of all kernels.
constexpr double shareThatMatters = 0.1;

template <class Value>
std::shared_ptr<Value> readRaw(const fs::path& file)
{
    const auto value = std::make_shared<Value>();
    readFile(file, sizeof(Value)).copy(reinterpret_cast<char*>(value.get()), sizeof(Value));
    return value;
}

/// The longest first.
Strings kernelsThatMatter(const std::string& traceFile)
try {
    const auto trace = readTrace(traceFile);
    const auto rows = summarise(*trace, {}).kernels;
    double all = 0;
    for (const auto& row : rows)
        all += row.times.seconds();
    Strings names;
    for (const auto& row : rows)
        if (names.empty() || (names.size() < mostExplained && row.times.seconds() > shareThatMatters * all))
            addOnce(names, trace->kernels[row.kernel].name);
    return names;
} catch (const InputError&) {
    return {}; // whoever reads the trace next will say what is wrong
}

std::string howToGetTheSource(const Strings& modules)
{
    static constexpr std::pair<const char*, const char*> caches[]{
        {"pyopencl", "Set PYOPENCL_NO_CACHE=1, and PyOpenCL gives the source."},
        {"opencv", "Set OPENCV_OPENCL_CACHE_ENABLE=0, and OpenCV gives the source."},
        {"cv2", "Set OPENCV_OPENCL_CACHE_ENABLE=0, and OpenCV gives the source."},
        {"hashcat",
         "Set XDG_CACHE_HOME to an empty folder, or empty hashcat's folder of kernels, and hashcat gives the source."}};
    for (const auto& [module, advice] : caches)
        if (join(modules, " ").find(module) != std::string::npos)
            return advice;
    return "With its cache of kernels off, it may give the source.";
}

} // namespace

Capture::Capture(const trace::Request& request)
    : m_wanted(request.capture.empty() ? WantedLaunch() : parseCapture(request.capture)),
      m_folder(!request.captureTo.empty() ? request.captureTo
               : m_wanted.kernel.empty()  ? "kernel-captures"
                                          : m_wanted.kernel + "-capture"),
      m_raw(fs::absolute(m_folder) / formatted(".capture-{}", ::getpid()))
{
    std::error_code failure;
    for (const auto& folder : {m_folder, m_raw}) // one that the user has made stays as it is
        if (const int error = fs::is_directory(folder, failure) ? 0 : makePrivateFolder(folder))
            throw SaveError(formatted("Cannot capture to {}: {}.", oneLine(m_folder.string()), std::strerror(error)));
    CaptureOrder order{.wanted = m_wanted.number};
    m_wanted.kernel.copy(order.kernel, sizeof order.kernel - 1);
    saveFile(m_raw / "order", {reinterpret_cast<const char*>(&order), sizeof order});
}

Capture::~Capture()
{
    std::error_code ignored;
    fs::remove_all(m_raw, ignored);
}

std::vector<CapturedKernel> Capture::finish(const std::string& traceFile, const Strings& modules) const
{
    return mapped(m_wanted.kernel.empty() ? kernelsThatMatter(traceFile) : Strings{m_wanted.kernel},
                  [&](const std::string& kernel) { return finishKernel(kernel, modules); });
}

CapturedKernel Capture::finishKernel(const std::string& kernel, const Strings& modules) const
{
    auto launch = m_wanted.number ? formatted("Launch {} of {}", m_wanted.number, kernel) : kernel;
    try {
        const auto rankOf = [](const CaptureHead& head) {
            return std::tuple(head.inputsDone || head.state > CaptureState::Enqueued, head.weight, head.number);
        };
        std::shared_ptr<CaptureHead> best;
        fs::path raw;
        for (const auto& entry : fs::directory_iterator(m_raw))
            if (const auto head =
                    fs::exists(entry.path() / "head") ? readRaw<CaptureHead>(entry.path() / "head") : nullptr;
                head && head->kernel == kernel && (!best || rankOf(*head) > rankOf(*best)))
                std::tie(best, raw) = std::tie(head, entry.path());
        if (!best && m_wanted.kernel.empty())
            throw InputError("other kernels had taken the room, or it ran only in a command buffer. Capture it alone "
                             "(option --capture " +
                             kernel + ")");
        if (!best)
            throw InputError(formatted("the program launched it {}. Launches in a command buffer do not count",
                                       counted(readRaw<CaptureOrder>(m_raw / "order")->launches, "time")));
        launch = formatted("Launch {} of {}", best->number, kernel);
        const auto setup = setupOf(*best, raw, m_folder);
        const auto path = (m_folder / (kernel + ".json")).string();
        saveFile(path, setupText(setup));
        return {kernel, fs::absolute(path),
                formatted(
                    "{} is captured.{}{} To tune it: clscope kernel {}", launch,
                    best->outputsDone ? "" : " It had not finished when the program ended, so its outputs are missing.",
                    setup.isBinary
                        ? " The program loaded a binary, which only this driver runs. " + howToGetTheSource(modules)
                        : "",
                    oneLine(shellQuoted(path)))};
    } catch (const std::runtime_error& error) {
        return {kernel, "", formatted("{} was not captured: {}.", launch, error.what())};
    }
}

} // namespace clscope::trace::start
