// The remedies as PyOpenCL and the C++ bindings have them.
#include "trace/rules/wording.h"

namespace clscope::trace {
namespace {

const char* inPython(Pattern pattern)
{
    switch (pattern) {
    case Pattern::FailedCall:
        return "except cl.Error as error:  # where it is caught now\n"
               "    print(error, file=sys.stderr)  # and then go on as before";
    case Pattern::RepeatedBuild:
        return "program = cl.Program(context, source).build(options)  # once for each source and set of options";
    case Pattern::SlowBuilds:
        return "binaries = cl.Program(context, source).build(options).binaries  # first run: save them\n"
               "program = cl.Program(context, context.devices, binaries).build(options)";
    case Pattern::UnusedBuild:
        return "@functools.cache\n"
               "def program_for(source):\n"
               "    return cl.Program(context, source).build(options)";
    case Pattern::PagedTransfers:
        return "pinned = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, size)\n"
               "data, _ = cl.enqueue_map_buffer(queue, pinned, cl.map_flags.READ | cl.map_flags.WRITE,\n"
               "                                0, shape, dtype)\n"
               "# fill it in place, with data[...] = values; the copies stay as they are";
    case Pattern::ScalarReads:
        return "# only where the host decides nothing by the value\n"
               "next_kernel(queue, shape, None, value_buffer)  # in its place";
    case Pattern::RepeatedUpload:
        return "if table_changed:  # or is another part, or goes elsewhere\n"
               "    cl.enqueue_copy(queue, buffer, table, dst_offset=offset)\n"
               "    table_changed = False";
    case Pattern::RepeatInNewBuffer:
        return "table_on_device = upload(table)  # once, and as the loop does it now\n"
               "for step in range(steps):\n"
               "    process(queue, table_on_device)";
    case Pattern::RepeatedDownload:
        return "if not copy.is_current:  # clear it when its buffer is written, or it is to hold other data\n"
               "    cl.enqueue_copy(queue, copy.data, buffer, src_offset=offset)\n"
               "    copy.is_current = True\n"
               "data[...] = copy.data  # or use the copy itself, if the host only reads";
    case Pattern::MapThatUploads:
        return "data, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, offset, shape, dtype)";
    case Pattern::RoundTrip:
        return "if not buffer_holds_this_data:  # at first, after other data, or after the host changed it\n"
               "    cl.enqueue_copy(queue, buffer, data, dst_offset=offset)\n"
               "kernel(queue, shape, None, *arguments)\n"
               "if host_will_use_or_upload_it:\n"
               "    cl.enqueue_copy(queue, data, buffer, src_offset=offset)";
    case Pattern::CopyThroughHost:
        return "if source_holds_this_data:  # not at first, after other data, or after the host changed it\n"
               "    cl.enqueue_copy(queue, target, source, byte_count=data.nbytes,\n"
               "                    src_offset=source_offset, dst_offset=target_offset)\n"
               "else:\n"
               "    cl.enqueue_copy(queue, target, data, dst_offset=target_offset)\n"
               "kernel(queue, shape, None, *arguments)\n"
               "if host_will_use_or_upload_it:\n"
               "    cl.enqueue_copy(queue, data, source, src_offset=source_offset)";
    case Pattern::UnseenDownload:
        return "for step in range(steps):\n"
               "    kernel(queue, shape, None, buffer)\n"
               "cl.enqueue_copy(queue, data, buffer, src_offset=offset)  # once";
    case Pattern::UnreadUpload:
        return "if needed:\n"
               "    cl.enqueue_copy(queue, buffer, data, dst_offset=offset)";
    case Pattern::MapThatDownloads:
        return "data, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE_INVALIDATE_REGION,\n"
               "                                offset, shape, dtype)";
    case Pattern::WaitAfterLaunch:
        return "for step in range(steps):\n"
               "    kernel(queue, shape, None, buffer)\n"
               "queue.finish()  # once";
    case Pattern::WaitAfterCopy:
        return "cl.enqueue_copy(queue, target, source)  # no wait after it\n"
               "kernel(queue, shape, None, target)";
    case Pattern::WaitInPlaceOfBarrier:
        return "kernel(queue, shape, None, buffer)\n"
               "cl.enqueue_barrier(queue)  # in place of the wait\n"
               "if step % 32 == 31: queue.finish()";
    case Pattern::BufferChurn:
        return "scratch = cl.Buffer(context, cl.mem_flags.READ_WRITE, size)  # once\n"
               "for frame in range(frames):\n"
               "    process(queue, scratch)\n"
               "# or give arrays allocator=cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))";
    case Pattern::FilledBufferChurn:
        return "buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes)  # once\n"
               "for frame in range(frames):\n"
               "    cl.enqueue_copy(queue, buffer, data)\n"
               "    process(queue, buffer)";
    case Pattern::KernelChurn:
        return "kernel = cl.Kernel(program, name)  # once: every program.name makes a new one\n"
               "for step in range(steps):\n"
               "    kernel(queue, shape, None, buffer)";
    case Pattern::SingleItems:
        return "cl.enqueue_copy(queue, inputs_buffer, numpy.stack(inputs))\n"
               "kernel(queue, (work_items, len(inputs)), local, *buffers)  # get_global_id(1) is the item\n"
               "cl.enqueue_copy(queue, results, results_buffer)";
    case Pattern::ShortLaunches:
        return "# only for separate pieces; get_global_id(1) is the piece, and picks its arguments\n"
               "kernel(queue, (items, pieces), None, buffer)\n"
               "# steps on the same data keep their range, and loop inside the kernel";
    case Pattern::NarrowLaunches:
        return "kernel(queue, (count,), None, buffer)  # one work-item for each element, in place of a loop";
    case Pattern::SmallGroups: return "kernel(queue, shape, None, buffer)  # None lets the driver choose";
    case Pattern::AwkwardGlobalSize:
        return "# first in the kernel: if (get_global_id(0) - get_global_offset(0) >= count) return;\n"
               "kernel(queue, ((count + 255) // 256 * 256,), None, buffer, numpy.uint64(count))";
    case Pattern::IdleDevice:
        return "kernel(queue, shape, None, buffer)\n"
               "queue.flush()\n"
               "upcoming = prepare()  # before the wait, into another array\n"
               "queue.finish()";
    case Pattern::NoOverlap:
        return "lane = frame % 3\n"
               "queues[lane].finish()  # only now use its last result, and refill its memory\n"
               "sent[lane] = cl.enqueue_copy(queues[lane], inputs[lane], host[lane], is_blocking=False)\n"
               "kernel(queues[lane], shape, None, inputs[lane], outputs[lane])\n"
               "got[lane] = cl.enqueue_copy(queues[lane], results[lane], outputs[lane], is_blocking=False)\n"
               "queues[lane].flush()";
    case Pattern::NoOverlapInOrder:
        return "lane = frame % 3\n"
               "moves[lane].finish()  # only now use its last result, and refill its memory\n"
               "sent[lane] = cl.enqueue_copy(moves[lane], stage_in[lane], host[lane], is_blocking=False)\n"
               "moves[lane].flush()\n"
               "cl.enqueue_copy(queue, source, stage_in[lane], wait_for=[sent[lane]])\n"
               "kernel(queue, shape, None, source, target)  # as before\n"
               "cl.enqueue_copy(queue, stage_out[lane], target)\n"
               "done = cl.enqueue_marker(queue)\n"
               "queue.flush()\n"
               "cl.enqueue_barrier(moves[lane], wait_for=[done])\n"
               "got[lane] = cl.enqueue_copy(moves[lane], results[lane], stage_out[lane], is_blocking=False)\n"
               "moves[lane].flush()";
    case Pattern::PilingBuffers: return "del frame  # keep it in no list; or call frame.release()";
    case Pattern::PilingEvents: return "events.clear()  # each is released with the last reference to it";
    default: return nullptr;
    }
}

const char* inCpp(Pattern pattern)
{
    switch (pattern) {
    case Pattern::FailedCall:
        return "std::cerr << \"OpenCL error \" << error << std::endl; // where it is returned or caught; then go on as "
               "before";
    case Pattern::RepeatedBuild:
        return "cl::Program program(context, source); // once for each source and set of options\n"
               "program.build(options);";
    case Pattern::SlowBuilds:
        return "auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(); // first run: save them\n"
               "cl::Program loaded(context, devices, binaries);\n"
               "loaded.build(options);";
    case Pattern::UnusedBuild:
        return "cl::Kernel& kernelFor(int which) {\n"
               "    if (!kernels[which]()) kernels[which] = buildKernel(which);\n"
               "    return kernels[which];\n"
               "}";
    case Pattern::PagedTransfers:
        return "cl::Buffer pinned(context, CL_MEM_ALLOC_HOST_PTR, size);\n"
               "void* data = queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);\n"
               "// use data in place of the vector's memory; the transfers stay as they are";
    case Pattern::ScalarReads:
        return "// only where the host decides nothing by the value\n"
               "next.setArg(0, valueBuffer); // in its place";
    case Pattern::RepeatedUpload:
        return "if (std::exchange(tableChanged, false)) // or is another part, or goes elsewhere\n"
               "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, table);";
    case Pattern::RepeatInNewBuffer:
        return "cl::Buffer buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, table);\n"
               "for (int step = 0; step < steps; ++step)\n"
               "    process(queue, buffer);";
    case Pattern::RepeatedDownload:
        return "// clear the flag when its buffer is written, or it is to hold other data\n"
               "if (!std::exchange(copy.isCurrent, true))\n"
               "    queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, copy.data);\n"
               "std::memcpy(data, copy.data, size); // or use the copy itself, if the host only reads";
    case Pattern::MapThatUploads:
        return "const void* data = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, offset, size);";
    case Pattern::RoundTrip:
        return "if (!bufferHoldsThisData) // at first, after other data, or after the host changed it\n"
               "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, data);\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "if (hostWillUseOrUploadIt)\n"
               "    queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, data);";
    case Pattern::CopyThroughHost:
        return "if (fromHoldsThisData) // not at first, after other data, or after the host changed it\n"
               "    queue.enqueueCopyBuffer(from, to, fromOffset, toOffset, size);\n"
               "else\n"
               "    queue.enqueueWriteBuffer(to, CL_TRUE, toOffset, size, data);\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "if (hostWillUseOrUploadIt)\n"
               "    queue.enqueueReadBuffer(from, CL_TRUE, fromOffset, size, data);";
    case Pattern::UnseenDownload:
        return "for (int step = 0; step < steps; ++step)\n"
               "    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, data); // once";
    case Pattern::UnreadUpload:
        return "if (needed)\n"
               "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, data);";
    case Pattern::MapThatDownloads:
        return "void* data = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, offset, size);";
    case Pattern::WaitAfterLaunch:
        return "for (int step = 0; step < steps; ++step)\n"
               "    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "queue.finish(); // once";
    case Pattern::WaitAfterCopy:
        return "queue.enqueueCopyBuffer(from, to, 0, 0, size); // no wait after it\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);";
    case Pattern::WaitInPlaceOfBarrier:
        return "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "queue.enqueueBarrierWithWaitList(); // in place of the wait\n"
               "if (step % 32 == 31) queue.finish();";
    case Pattern::BufferChurn:
        return "cl::Buffer scratch(context, CL_MEM_READ_WRITE, size); // outside the loop\n"
               "for (int frame = 0; frame < frames; ++frame)\n"
               "    process(queue, scratch);";
    case Pattern::FilledBufferChurn:
        return "cl::Buffer buffer(context, CL_MEM_READ_WRITE, size); // outside the loop\n"
               "for (int frame = 0; frame < frames; ++frame) {\n"
               "    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, size, data);\n"
               "    process(queue, buffer);\n"
               "}";
    case Pattern::KernelChurn:
        return "cl::Kernel kernel(program, name); // once\n"
               "for (int step = 0; step < steps; ++step) {\n"
               "    kernel.setArg(0, step);\n"
               "    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "}";
    case Pattern::SingleItems:
        return "queue.enqueueWriteBuffer(in, CL_TRUE, 0, items * inSize, inputs);\n"
               "// get_global_id(1) is the item\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(workItems, items), local);\n"
               "queue.enqueueReadBuffer(out, CL_TRUE, 0, items * outSize, results);";
    case Pattern::ShortLaunches:
        return "// only for separate pieces; get_global_id(1) is the piece, and picks its arguments\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items, pieces));\n"
               "// steps on the same data keep their range, and loop inside the kernel";
    case Pattern::NarrowLaunches:
        return "// one work-item for each element, in place of a loop\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(count));";
    case Pattern::SmallGroups:
        return "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NullRange /* local */);";
    case Pattern::AwkwardGlobalSize:
        return "// first in the kernel: if (get_global_id(0) - get_global_offset(0) >= count) return;\n"
               "queue.enqueueNDRangeKernel(kernel, offset, cl::NDRange((count + 255) / 256 * 256));";
    case Pattern::IdleDevice:
        return "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
               "queue.flush();\n"
               "prepare(next); // before the wait, into other memory\n"
               "queue.finish();";
    case Pattern::NoOverlap:
        return "const int lane = frame % 3;\n"
               "queues[lane].finish(); // only now use its last result, and refill its memory\n"
               "queues[lane].enqueueWriteBuffer(in[lane], CL_FALSE, 0, size, host[lane]);\n"
               "queues[lane].enqueueNDRangeKernel(kernels[lane], cl::NullRange, global);\n"
               "queues[lane].enqueueReadBuffer(out[lane], CL_FALSE, 0, size, result[lane]);\n"
               "queues[lane].flush();";
    case Pattern::NoOverlapInOrder:
        return "const int lane = frame % 3;\n"
               "std::vector<cl::Event> sent(1), done(1);\n"
               "moves[lane].finish(); // only now use its last result, and refill its memory\n"
               "moves[lane].enqueueWriteBuffer(stageIn[lane], CL_FALSE, 0, size, host[lane], nullptr, &sent[0]);\n"
               "moves[lane].flush();\n"
               "queue.enqueueCopyBuffer(stageIn[lane], in, 0, 0, size, &sent);\n"
               "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global); // as before\n"
               "queue.enqueueCopyBuffer(out, stageOut[lane], 0, 0, size);\n"
               "queue.enqueueMarkerWithWaitList(nullptr, &done[0]);\n"
               "queue.flush();\n"
               "moves[lane].enqueueBarrierWithWaitList(&done);\n"
               "moves[lane].enqueueReadBuffer(stageOut[lane], CL_FALSE, 0, size, result[lane]);\n"
               "moves[lane].flush();";
    case Pattern::PilingBuffers: return "frames.pop_front(); // a cl::Buffer is released with its last copy";
    case Pattern::PilingEvents: return "events.clear(); // a cl::Event is released with its last copy";
    default: return nullptr;
    }
}

} // namespace

const char* snippetIn(Language language, Pattern pattern)
{
    return language == Language::Python ? inPython(pattern) : language == Language::Cpp ? inCpp(pattern) : nullptr;
}

std::string adviceIn(Language language, std::string advice)
{
    constexpr std::array<const char*, 3> names[]{
        {"clFinish", "queue.finish()", "queue.finish()"},
        {"clEnqueueCopyBufferRect", "enqueueCopyBufferRect", "cl.enqueue_copy"},
        {"clEnqueueCopyImage or clEnqueueWriteImage", "enqueueCopyImage or enqueueWriteImage", "cl.enqueue_copy"},
        {"clEnqueueCopyBuffer", "enqueueCopyBuffer", "cl.enqueue_copy"},
        {"CL_MAP_", "CL_MAP_", "cl.map_flags."},
        {"CL_MEM_", "CL_MEM_", "cl.mem_flags."}};
    for (const auto& name : names)
        advice = replaced(advice, name[0], name[static_cast<std::size_t>(language)]);
    return advice;
}

} // namespace clscope::trace
