// The code that a finding shows. People paste it without reading on, so it has the form that its habit needs.
#include "trace/rules/snippet_texts.h"
#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

const char* releaseSnippet(const Call& made)
{
    switch (made.info().action) {
    case Action::AllocateSvm:
        return "clEnqueueSVMFree(queue, 1, &frame, NULL, NULL, 0, NULL, NULL); /* after its last command */";
    case Action::AllocateUsm:
    case Action::AllocateHostUsm: return "clMemBlockingFreeINTEL(context, frame);";
    case Action::CreateView: return "clReleaseMemObject(part); /* a sub-buffer keeps its whole parent alive */";
    case Action::CreateBuffer:
    case Action::CreateImage:
        return "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, "
               "NULL);\nclReleaseMemObject(frame);";
    default:
        return "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, &done);\n"
               "clWaitForEvents(1, &done);\nclReleaseEvent(done); /* after its last use */";
    }
}

/// The one command that moves all the pieces.
Snippet transferOfPieces(Pattern pattern, bool isUpload)
{
    if (pattern == Pattern::Rows)
        return {
            "size_t origin[3] = {first, 0, 0}, zero[3] = {0}, region[3] = {row_bytes, rows, 1};\n"
            "clEnqueue$BufferRect(queue, buffer, CL_TRUE, origin, zero, region, pitch, 0, 0, 0, block, 0, NULL, NULL);",
            "cl::array<cl::size_type, 3> origin{first, 0, 0}, zero{}, region{rowBytes, rows, 1};\n"
            "queue.enqueue$BufferRect(buffer, CL_TRUE, origin, zero, region, pitch, 0, 0, 0, block);",
            isUpload ? "cl.enqueue_copy(queue, buffer, block, buffer_origin=(first, 0), host_origin=(0, 0),\n"
                       "                region=(row_bytes, rows), buffer_pitches=(pitch,))"
                     : "cl.enqueue_copy(queue, block, buffer, buffer_origin=(first, 0), host_origin=(0, 0),\n"
                       "                region=(row_bytes, rows), buffer_pitches=(pitch,))"};
    if (pattern == Pattern::AdjacentPieces)
        return {"clEnqueue$Buffer(queue, buffer, CL_TRUE, first, total, block, 0, NULL, NULL);",
                "queue.enqueue$Buffer(buffer, CL_TRUE, first, total, block);",
                isUpload ? "cl.enqueue_copy(queue, buffer, block, dst_offset=first)"
                         : "cl.enqueue_copy(queue, block, buffer, src_offset=first)"};
    return {"clEnqueue$Buffer(queue, packed, CL_TRUE, 0, total, block, 0, NULL, NULL);",
            "queue.enqueue$Buffer(packed, CL_TRUE, 0, total, block);",
            isUpload ? "cl.enqueue_copy(queue, packed, block)" : "cl.enqueue_copy(queue, block, packed)"};
}

/// In bytes, within the block. `first` is the lowest offset, for the pieces may come in any order.
Snippet placeOfAPiece(Pattern pattern)
{
    if (pattern == Pattern::Rows)
        return {"(offset - first) / pitch * row_bytes", "(offset - first) / pitch * rowBytes",
                "(offset - first) // pitch * row_bytes"};
    if (pattern == Pattern::AdjacentPieces)
        return {"offset - first", "offset - first", "offset - first"};
    return {"place_in_packed", "placeInPacked", "place_in_packed"};
}

class Writer {
public:
    explicit Writer(Language language) : m_language(language) {}

    std::string operator()(const Snippet& snippet) const { return snippet[static_cast<std::size_t>(m_language)]; }

    std::string comment(std::string_view text) const
    {
        return formatted(fmt::runtime((*this)({"/* {} */", "// {}", "# {}"})), text);
    }

    std::string wait(std::string_view where) const
    {
        return comment(where) + '\n' + (*this)({"clFinish(queue);", "queue.finish();", "queue.finish()"});
    }

    std::string pieces(Pattern pattern, bool isUpload) const
    {
        const Snippet gather{"memcpy(block + ($), piece, size);", "std::memcpy(block + ($), piece, size);",
                             "flat = numpy.asarray(memoryview(piece)).ravel('K').view(numpy.uint8)\n"
                             "block[$:][:flat.size] = flat"};
        const Snippet scatter{"memcpy(piece, block + ($), size);", "std::memcpy(piece, block + ($), size);",
                              "flat = numpy.asarray(memoryview(piece)).ravel('K').view(numpy.uint8)\n"
                              "flat[:] = block[$:][:flat.size]"};
        const auto each = comment(isUpload ? "in place of each upload" : "in place of each download") + '\n' +
                          replaced((*this)(isUpload ? gather : scatter), "$", (*this)(placeOfAPiece(pattern)));
        const auto* when = isUpload ? "after its last piece" : "before its first piece";
        const auto all = comment(pattern != Pattern::ScatteredPieces
                                     ? formatted("once for each {}, {}; first is its lowest offset",
                                                 pattern == Pattern::Rows ? "rectangle with no row missing"
                                                                          : "stretch without a gap",
                                                 when)
                                 : isUpload ? "once, after the last piece; then unpack it on the device"
                                            : "once, before the first piece; pack it on the device first") +
                         '\n' +
                         replaced((*this)(transferOfPieces(pattern, isUpload)), "$", isUpload ? "Write" : "Read");
        return (*this)({"char* block = malloc(total); /* once */\n",
                        "std::vector<char> bytes(total);\nchar* block = bytes.data();\n",
                        "block = numpy.empty(total, numpy.uint8)\n"}) +
               (isUpload ? each + '\n' + all : all + '\n' + each);
    }

    std::string barrier() const
    {
        return comment("in place of each command that goes, with its wait list and its event") + '\n' +
               (*this)({"clEnqueueBarrierWithWaitList(queue, wait_count, wait_list, &event);",
                        "queue.enqueueBarrierWithWaitList(&waitList, &event);",
                        "event = cl.enqueue_barrier(queue, wait_for=wait_list)"});
    }

    std::string remedy(const Facts& facts, const Habit& habit, const Conditions& conditions) const
    {
        if (isOfPieces(habit.pattern) && habit.pattern != Pattern::UnplacedPieces)
            return pieces(habit.pattern, facts.workAt(habit.all.call).direction == Direction::Upload);
        const auto& call = facts.trace.calls[habit.all.call];
        if (isOfChurnedBuffers(habit.pattern) && call.info().action == Action::CreateImage)
            return (*this)(snippetForImages());
        if (isOfChurnedBuffers(habit.pattern) && facts.trace.memories[call.memory()].byAddress)
            return (*this)(snippetForAllocations());
        if (conditions.caveats.contains(Caveat::CompiledApart))
            return (*this)(snippetForCompiledParts());
        if (habit.mostAtOnce > 1 || conditions.caveats.contains(Caveat::SharedLine))
            return (*this)(snippetForSeveral(habit.pattern));
        const auto plain = plainSnippetOf(habit.pattern);
        const auto ownDimension =
            comment("where a kernel already asks for the new dimension's id or size, put 0 or 1 in its place") + '\n';
        if (habit.pattern == Pattern::ShortPieces)
            return ownDimension + (*this)(plain);
        if (habit.pattern == Pattern::SingleItems)
            return comment("first enlarge the items' buffers, and have the kernels add each item's offset") + '\n' +
                   ownDimension + (*this)(plain);
        if (habit.pattern == Pattern::NoOverlap || habit.pattern == Pattern::NoOverlapInOrder)
            return join(Strings{comment("each of a frame's transfers needs its own memory in each lane"),
                                comment("keep host memory that carries anything on, and copy from or to the lane's"),
                                (*this)(plain),
                                comment("after the loop, finish the lanes in turn, and use the last three results")},
                        "\n");
        if (const auto* own = plain[static_cast<std::size_t>(m_language)]; own && m_language != Language::C)
            return own;
        if (habit.pattern == Pattern::FailedCall && isBuilding(call))
            return "if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {\n"
                   "    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);\n"
                   "    fprintf(stderr, \"%s\\n\", log);\n}";
        return habit.pattern >= Pattern::PilingBuffers ? releaseSnippet(call) : plain.front();
    }

private:
    Language m_language;
};

} // namespace

std::string snippetFor(const Facts& facts, const Habit& habit, const Conditions& conditions, Language language)
{
    const auto& trace = facts.trace;
    if (habit.pattern == Pattern::SlowKernel)
        return trace.captures.empty() ? "clscope trace --explain -- " + join(mapped(trace.command, shellQuoted), " ")
                                      : "";
    const Writer write(language);
    auto code = write.remedy(facts, habit, conditions);
    if (!code.empty())
        for (const auto& proviso : conditions.provisos)
            code = write.comment(adviceIn(language, proviso)) + '\n' + code;
    if (habit.spansRounds)
        code = "/* first is of one round, and second of the next; at each end of the loop, one runs alone */\n" + code;
    if (!code.empty() && conditions.caveats.contains(Caveat::OrderedByEvents))
        code += '\n' + write.barrier();
    if (code.empty() || habit.waitsThatStay + habit.relatedWaitsThatStay == 0)
        return code;
    if (isOfPieces(habit.pattern))
        return write.wait("before the first piece, for the uploads also waited for earlier commands") + '\n' + code;
    if (!isOfWaits(habit.pattern) && habit.pattern != Pattern::ScalarReads)
        return code + '\n' + write.wait("in place of each transfer that goes, for it also waited for earlier commands");
    const auto condition = write({"if (wait_is_needed) clFinish(queue); /* in the cases above */",
                                  "if (waitIsNeeded) queue.finish(); // in the cases above",
                                  "if wait_is_needed: queue.finish()  # in the cases above"});
    return habit.pattern == Pattern::WaitAfterLaunch ? condition : code + '\n' + condition;
}

} // namespace clscope::trace
