#include "trace/start/capture.h"

#include "kernel/setup/arguments.h"
#include "kernel/setup/images.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/results_format.h"
#include "system/files.h"
#include "trace/format/capture.h"
#include "trace/start/captured_source.h"

#include <cmath>
#include <cstring>
#include <span>
#include <unistd.h>

namespace clscope::trace::start {
namespace {

using trace::CapturedArgument;
using trace::CaptureHead;
using trace::CaptureState;
using Kind = CapturedArgument::Kind;

std::string whyNotCaptured(const CaptureHead& head)
{
    switch (head.state) {
    case CaptureState::NotReached:
        return formatted("the program launched it {}. Launches in a command buffer do not count",
                         counted(head.launches, "time"));
    case CaptureState::TooLarge:
        return formatted("its buffers and images take {}, and the limit is {}", formatBytes(head.bytes),
                         formatBytes(trace::largestCapture));
    case CaptureState::UnknownArgument:
        return "an argument is not set, or is a pipe, USM or an address outside any SVM allocation";
    case CaptureState::CannotRead: return "the driver refused to read one of its buffers";
    case CaptureState::CannotWrite: return "there was no room for its files";
    case CaptureState::LaunchFailed: return "the driver refused that launch";
    case CaptureState::Enqueued: break;
    }
    return head.inputsDone
               ? ""
               : "it had not started when the program ended. It may have been waiting for an event that never came";
}

template <class Number>
Number numberIn(const std::string& bytes)
{
    Number number{};
    std::memcpy(&number, bytes.data(), std::min(sizeof number, bytes.size()));
    return number;
}

/// As a number where its type is known and the number says it exactly.
std::string valueText(const std::string& type, const std::string& bytes)
{
    if (type == "int")
        return std::to_string(numberIn<std::int32_t>(bytes));
    if (type == "uint")
        return std::to_string(numberIn<std::uint32_t>(bytes));
    if (type == "float" && std::isnormal(numberIn<float>(bytes)))
        return formatted("{:.9g}", numberIn<float>(bytes));
    std::string text = "hex:";
    for (const char byte : bytes)
        text += formatted("{:02x}", static_cast<unsigned>(static_cast<unsigned char>(byte)));
    return text;
}

std::string sidesText(const trace::Word* sides, std::size_t count, const char* separator)
{
    return join(mapped(std::span(sides, count), [](trace::Word side) { return std::to_string(side); }), separator);
}

struct Assembly {
    const CaptureHead& head;
    std::filesystem::path raw;
    std::filesystem::path folder;
    KernelSetup setup{.kernel = head.kernel};
    Strings parameters;

    std::string contents(const std::string& name) const
    {
        return std::filesystem::exists(raw / name) ? readFile(raw / name, trace::largestCapture) : "";
    }

    /// Its name if the driver told it. A place serves with any driver.
    std::string keyOf(std::size_t place) const
    {
        return isIdentifier(head.arguments[place].name) ? head.arguments[place].name : std::to_string(place);
    }

    /// Keeps its input, and its output if that is another. Returns the setting of the input.
    std::string keepMemory(std::size_t place)
    {
        const auto stem = formatted("{}.{}.", setup.kernel, keyOf(place));
        const auto before = std::to_string(place) + ".in";
        const auto after = std::to_string(place) + ".out";
        if (head.outputsDone && contents(before) != contents(after)) {
            std::filesystem::rename(raw / after, folder / (stem + "out"));
            setup.expected.push_back(keyOf(place) + "=" + stem + "out");
        }
        std::filesystem::rename(raw / before, folder / (stem + "in"));
        setup.capturedSize = std::max(setup.capturedSize, head.arguments[place].size);
        return "file:" + stem + "in";
    }

    /// Its setting, and its type for a driver that will not tell.
    std::pair<std::string, std::string> describe(std::size_t place)
    {
        const auto& argument = head.arguments[place];
        const auto& [first, second, third] = argument.codes;
        switch (argument.kind) {
        case Kind::Local: return {formatted("bytes:{}", argument.size), "local uchar*"};
        case Kind::Null: return {"null", "global uchar*"};
        case Kind::Same: return {"same:" + keyOf(first), "global uchar*"};
        case Kind::Buffer: return {keepMemory(place), "global uchar*"};
        case Kind::Sampler: return {samplerText({first != 0, second, third}), "sampler_t"};
        case Kind::Image: {
            const auto type = imageTypeName(first);
            if (type.empty() || imageFormatText(second, third).empty())
                throw InputError(formatted("the image in argument {} is of a kind or format that CLScope cannot supply",
                                           keyOf(place)));
            return {formatted("{}[{}] as {}", keepMemory(place), sidesText(argument.extents, imageExtents(type), ","),
                              imageFormatText(second, third)),
                    "read_write " + type};
        }
        default: return {valueText(argument.type, contents(std::to_string(place) + ".in")), "bytes"};
        }
    }

    void addArguments()
    {
        for (std::size_t place = 0; place < head.argumentCount; ++place) {
            const auto [setting, type] = describe(place);
            const bool isNumber = head.arguments[place].kind == Kind::Value && !setting.starts_with("hex:");
            setup.arguments.push_back(keyOf(place) + "=" + setting);
            parameters.push_back(formatted("{} {}{}", isNumber ? head.arguments[place].type : type,
                                           isIdentifier(keyOf(place)) ? "" : "arg", keyOf(place)));
        }
        setup.parameters = join(parameters);
        setup.capturedSize = std::max<Bytes>(setup.capturedSize, 1);
    }

    void addRange()
    {
        setup.global = sidesText(head.global, head.dimensions, ",");
        if (std::ranges::any_of(head.offset, std::identity()))
            setup.offset = sidesText(head.offset, head.dimensions, ",");
        setup.capturedGroup = head.local[0] ? sidesText(head.local, head.dimensions, "x") : "auto";
        // Local memory was sized for this work-group, and a larger one would overrun it.
        const auto arguments = std::span(head.arguments, head.argumentCount);
        if (head.localMemory > 0 || findBy(arguments, &CapturedArgument::kind, Kind::Local))
            setup.workGroups = setup.capturedGroup;
    }

    void addProgram()
    {
        const auto stem = setup.kernel + ".captured";
        setup.isBinary = !std::filesystem::exists(raw / "source");
        setup.file = stem + (setup.isBinary ? ".bin" : ".cl");
        if (setup.isBinary && contents("binary").empty())
            throw InputError("the driver gives neither its source nor its binary");
        if (setup.isBinary)
            std::filesystem::rename(raw / "binary", folder / setup.file);
        else
            setup.options = saveWithHeaders(contents("source"), contents("options"), contents("folder"), folder / stem);
    }
};

} // namespace

Capture::Capture(const trace::Request& request)
    : m_wanted(trace::parseCapture(request.capture)),
      m_folder(request.captureTo.empty() ? m_wanted.kernel + "-capture" : request.captureTo),
      m_raw(std::filesystem::absolute(m_folder) / formatted(".capture-{}", ::getpid()))
{
    std::error_code failure;
    if (std::filesystem::create_directories(m_raw, failure); failure)
        throw SaveError(formatted("Cannot capture to {}: {}.", oneLine(m_folder.string()), failure.message()));
    const auto head = std::make_unique<CaptureHead>();
    m_wanted.kernel.copy(head->kernel, sizeof head->kernel - 1);
    head->wanted = m_wanted.number;
    saveFile(m_raw / "head", {reinterpret_cast<const char*>(head.get()), sizeof(CaptureHead)});
}

Capture::~Capture()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_raw, ignored);
}

std::string Capture::finish() const
{
    const auto launch = formatted("Launch {} of {}", m_wanted.number, m_wanted.kernel);
    try {
        const auto head = std::make_unique<CaptureHead>();
        readFile(m_raw / "head", sizeof(CaptureHead)).copy(reinterpret_cast<char*>(head.get()), sizeof(CaptureHead));
        if (const auto reason = whyNotCaptured(*head); !reason.empty())
            throw InputError(reason);
        Assembly assembly{*head, m_raw, m_folder};
        assembly.addProgram();
        assembly.addArguments();
        assembly.addRange();
        const auto path = (m_folder / (m_wanted.kernel + ".json")).string();
        saveFile(path, setupText(assembly.setup));
        const char* caveat =
            !head->outputsDone ? " It had not finished when the program ended, so its outputs are missing."
            : assembly.setup.expected.empty() ? " It changed no buffer, so another launch would serve better."
            : assembly.setup.isBinary ? " The program loaded a binary, which only this driver runs. With its cache "
                                        "off, it may give the source."
                                      : "";
        return formatted("{} is captured.{} To tune it: clscope kernel {}", launch, caveat, oneLine(shellQuoted(path)));
    } catch (const std::runtime_error& error) {
        return formatted("{} was not captured: {}.", launch, error.what());
    }
}

} // namespace clscope::trace::start
