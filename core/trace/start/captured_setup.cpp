#include "trace/start/captured_setup.h"

#include "kernel/setup/arguments.h"
#include "kernel/setup/images.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "system/files.h"
#include "trace/start/captured_source.h"

#include <cmath>
#include <cstring>
#include <span>

namespace clscope::trace::start {
namespace {

using Kind = CapturedArgument::Kind;

std::string whyNotCaptured(const CaptureHead& head)
{
    const auto& culprit = head.arguments[head.culprit % std::size(head.arguments)];
    const auto argument = "argument " + (isIdentifier(culprit.name) ? culprit.name : std::to_string(head.culprit));
    switch (head.state) {
    case CaptureState::Unfinished: return "the program ended while it was being captured";
    case CaptureState::TooLarge:
        return formatted("its buffers and images take {}, and the limit is {}", formatBytes(head.bytes),
                         formatBytes(trace::largestCapture));
    case CaptureState::UnknownArgument:
        return argument + " is not set, or is a pipe, USM or an address outside any SVM allocation";
    case CaptureState::InsideSvm:
        return argument +
               " points into the middle of an SVM allocation, and a replay gives each argument a buffer of its own";
    case CaptureState::FollowsPointers:
        return "it follows SVM pointers that are stored in memory, and a replay has other addresses";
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
Number numberIn(const std::string& bytes, std::size_t at = 0)
{
    Number number{};
    std::memcpy(&number, bytes.data() + at, std::min(sizeof number, bytes.size() - at));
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

    /// A replay has other addresses, so a pointer that is stored in its inputs would lead nowhere.
    void refuseStoredPointers() const
    {
        const auto listed = contents("svm");
        std::map<Word, Word> ends;
        for (std::size_t at = 0; at + 2 * sizeof(Word) <= listed.size(); at += 2 * sizeof(Word))
            ends[numberIn<Word>(listed, at) + numberIn<Word>(listed, at + sizeof(Word))] = numberIn<Word>(listed, at);
        for (std::size_t place = 0; place < head.argumentCount && !ends.empty(); ++place) {
            const auto bytes = contents(std::to_string(place) + ".in");
            for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word))
                if (const auto block = ends.upper_bound(numberIn<Word>(bytes, at));
                    block != ends.end() && block->second <= numberIn<Word>(bytes, at))
                    throw InputError(
                        formatted("argument {} holds a pointer to SVM at byte {}, and a replay has other addresses",
                                  keyOf(place), at));
        }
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

KernelSetup setupOf(const CaptureHead& head, const std::filesystem::path& raw, const std::filesystem::path& folder)
{
    if (const auto reason = whyNotCaptured(head); !reason.empty())
        throw InputError(reason);
    Assembly assembly{head, raw, folder};
    assembly.refuseStoredPointers();
    assembly.addProgram();
    assembly.addArguments();
    assembly.addRange();
    assembly.setup.isSteady = head.outputsDone && assembly.setup.expected.empty();
    return assembly.setup;
}

} // namespace clscope::trace::start
