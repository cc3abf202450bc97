// The code for frames that take turns on three queues.
#include "trace/rules/snippet_texts.h"

namespace clscope::trace {

Snippet snippetForLanes()
{
    return {
        "int lane = frame % 3;\n"
        "clFinish(queue[lane]); /* only now use its last result, and let any thread refill its memory */\n"
        "clEnqueueWriteBuffer(queue[lane], in[lane], CL_FALSE, offset, size, host[lane], 0, NULL, NULL);\n"
        "clEnqueueNDRangeKernel(queue[lane], kernel[lane], 1, NULL, &global, NULL, 0, NULL, NULL);\n"
        "clEnqueueReadBuffer(queue[lane], out[lane], CL_FALSE, offset, size, result[lane], 0, NULL, NULL);\n"
        "clFlush(queue[lane]);",
        "const int lane = frame % 3;\n"
        "queues[lane].finish(); // only now use its last result, and let any thread refill its memory\n"
        "queues[lane].enqueueWriteBuffer(in[lane], CL_FALSE, offset, size, host[lane]);\n"
        "queues[lane].enqueueNDRangeKernel(kernels[lane], cl::NullRange, global);\n"
        "queues[lane].enqueueReadBuffer(out[lane], CL_FALSE, offset, size, result[lane]);\n"
        "queues[lane].flush();",
        "lane = frame % 3\n"
        "queues[lane].finish()  # only now use its last result, and let any thread refill its memory\n"
        "sent[lane] = cl.enqueue_copy(queues[lane], inputs[lane], host[lane], dst_offset=offset, is_blocking=False)\n"
        "kernel(queues[lane], shape, None, inputs[lane], outputs[lane])\n"
        "got[lane] = cl.enqueue_copy(queues[lane], results[lane], outputs[lane], src_offset=offset,\n"
        "                            is_blocking=False)\n"
        "queues[lane].flush()"};
}

Snippet snippetForStagedLanes()
{
    return {
        "int lane = frame % 3;\n"
        "clFinish(moves[lane]); /* only now use its last result, and let any thread refill its memory */\n"
        "/* in place of each large upload: */\n"
        "clEnqueueWriteBuffer(moves[lane], stage_in[lane], CL_FALSE, 0, size, host[lane], 0, NULL, &sent);\n"
        "clFlush(moves[lane]);\n"
        "clEnqueueCopyBuffer(queue, stage_in[lane], in, 0, offset, size, 1, &sent, NULL);\n"
        "clReleaseEvent(sent);\n"
        "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL); /* as before */\n"
        "/* in place of each large download: */\n"
        "clEnqueueCopyBuffer(queue, out, stage_out[lane], offset, 0, size, 0, NULL, NULL);\n"
        "/* at the end of every frame, also with no download, for it guards the staging buffers: */\n"
        "clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);\n"
        "clFlush(queue);\n"
        "clEnqueueBarrierWithWaitList(moves[lane], 1, &done, NULL);\n"
        "clReleaseEvent(done);\n"
        "/* and then for each large download: */\n"
        "clEnqueueReadBuffer(moves[lane], stage_out[lane], CL_FALSE, 0, size, result[lane], 0, NULL, NULL);\n"
        "clFlush(moves[lane]);",
        "const int lane = frame % 3;\n"
        "std::vector<cl::Event> sent(1), done(1);\n"
        "moves[lane].finish(); // only now use its last result, and let any thread refill its memory\n"
        "// in place of each large upload:\n"
        "moves[lane].enqueueWriteBuffer(stageIn[lane], CL_FALSE, 0, size, host[lane], nullptr, &sent[0]);\n"
        "moves[lane].flush();\n"
        "queue.enqueueCopyBuffer(stageIn[lane], in, 0, offset, size, &sent);\n"
        "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global); // as before\n"
        "// in place of each large download:\n"
        "queue.enqueueCopyBuffer(out, stageOut[lane], offset, 0, size);\n"
        "// at the end of every frame, also with no download, for it guards the staging buffers:\n"
        "queue.enqueueMarkerWithWaitList(nullptr, &done[0]);\n"
        "queue.flush();\n"
        "moves[lane].enqueueBarrierWithWaitList(&done);\n"
        "// and then for each large download:\n"
        "moves[lane].enqueueReadBuffer(stageOut[lane], CL_FALSE, 0, size, result[lane]);\n"
        "moves[lane].flush();",
        "lane = frame % 3\n"
        "moves[lane].finish()  # only now use its last result, and let any thread refill its memory\n"
        "# in place of each large upload:\n"
        "sent[lane] = cl.enqueue_copy(moves[lane], stage_in[lane], host[lane], is_blocking=False)\n"
        "moves[lane].flush()\n"
        "cl.enqueue_copy(queue, source, stage_in[lane], byte_count=size, dst_offset=offset, wait_for=[sent[lane]])\n"
        "kernel(queue, shape, None, source, target)  # as before\n"
        "# in place of each large download:\n"
        "cl.enqueue_copy(queue, stage_out[lane], target, byte_count=size, src_offset=offset)\n"
        "# at the end of every frame, also with no download, for it guards the staging buffers:\n"
        "done = cl.enqueue_marker(queue)\n"
        "queue.flush()\n"
        "cl.enqueue_barrier(moves[lane], wait_for=[done])\n"
        "# and then for each large download:\n"
        "got[lane] = cl.enqueue_copy(moves[lane], results[lane], stage_out[lane], is_blocking=False)\n"
        "moves[lane].flush()"};
}

} // namespace clscope::trace
