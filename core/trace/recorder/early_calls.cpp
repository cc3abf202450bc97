#include "trace/recorder/early_calls.h"

#include "trace/recorder/objects.h"

#include <map>
#include <mutex>

namespace clscope::recorder {
namespace {

struct EarlyArguments {
    struct Argument {
        const FunctionInfo* setter;
        Word value;
    };

    std::atomic<bool> any{false};
    std::mutex mutex;
    std::map<Word, std::map<cl_uint, Argument>> byKernel;
};

} // namespace

bool isRecordedEarly(const FunctionInfo& info)
{
    using enum Action;
    const auto action = info.action;
    return (action >= CreateBuffer && action <= Link) || (action >= CreateCommandBuffer && action <= RecordOther) ||
           std::ranges::count(std::array{Platforms, CreateContext, FindExtension, CreateQueue, CreateQueueFromList,
                                         CreateKernel, CreateKernels, Map, Unmap, FreeSvmLater},
                              action) ||
           &info == &infoOf(Function::clSetKernelExecInfo) ||
           &info == &infoOf(Function::clGetDeviceIDs); // it starts threads
}

void followEarly(const Call& call)
{
    const auto action = call.info.action;
    if (!call.succeeded() || (action != Action::SetArgument && action != Action::CreateKernel))
        return;
    auto& early = ofProcess<EarlyArguments>();
    const std::lock_guard lock(early.mutex);
    early.any = true;
    if (action == Action::SetArgument)
        early.byKernel[call.get('o')][call.get<cl_uint>('i')] = {&call.info, call.get('h') | memoryArgumentOf(call)};
    else // a clone has its original's, and any other kernel none
        early.byKernel[call.returned] = early.byKernel[call.get('s')];
}

void recordEarlyArguments(Thread& thread)
{
    auto& early = ofProcess<EarlyArguments>();
    if (!early.any.load(std::memory_order_relaxed)) [[likely]]
        return;
    const std::lock_guard lock(early.mutex);
    early.any = false;
    for (const auto& [kernel, arguments] : std::exchange(early.byKernel, {}))
        for (const auto& [place, argument] : arguments) {
            const auto& info = *argument.setter;
            const Word words = callHeadWords + info.commandPart;
            Word* record = argument.value ? thread.output.room(words) : nullptr;
            if (!record)
                continue;
            record[1] = std::max(fileHead()->opened - 1, thread.callEnd);
            record[2] = std::bit_cast<Word>(Outcome{1, CL_SUCCESS});
            for (const auto& [letter, word] :
                 {std::pair<char, Word>{'o', kernel}, {'i', place}, {'v', argument.value}, {'h', argument.value}})
                if (info.wordOf(letter) >= 0)
                    record[callHeadWords + static_cast<unsigned>(info.wordOf(letter))] = word;
            publish(record[0], RecordHead{.kind = static_cast<Word>(&info - functions), .words = words});
        }
}

} // namespace clscope::recorder
