#include "trace/rules/snippet_texts.h"

namespace clscope::trace {

Snippet plainSnippetOf(Pattern pattern)
{
    switch (pattern) {
    case Pattern::FailedCall:
        return {
            "if (error != CL_SUCCESS)\n"
            "    fprintf(stderr, \"%s:%d: OpenCL error %d\\n\", __FILE__, __LINE__, error);",
            "std::cerr << \"OpenCL error \" << error << std::endl; // where it is returned or caught; then go on as "
            "before",
            "except cl.Error as error:  # where it is caught now\n"
            "    print(error, file=sys.stderr)  # and then go on as before"};
    case Pattern::RepeatedBuild:
        return {"static cl_program program; /* one for each context, device, source and set of options */\n"
                "if (!program) {\n"
                "    program = clCreateProgramWithSource(context, 1, &source, NULL, &error);\n"
                "    clBuildProgram(program, 1, &device, options, NULL, NULL);\n"
                "}\n"
                "clRetainProgram(program); /* if each use releases it */",
                "cl::Program program(context, source); // once for each context, source and set of options\n"
                "program.build(options);",
                "program = cl.Program(context, source).build(options)  # once for each context, source and options"};
    case Pattern::SlowBuilds:
        return {"clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL); /* first "
                "run */\n"
                "program = clCreateProgramWithBinary(context, count, devices, sizes, binaries, NULL, &error);\n"
                "clBuildProgram(program, count, devices, options, NULL, NULL);",
                "auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(); // first run: save them\n"
                "cl::Program loaded(context, devices, binaries);\n"
                "loaded.build(options);",
                "binaries = cl.Program(context, source).build(options).binaries  # first run: save them\n"
                "program = cl.Program(context, context.devices, binaries).build(options)"};
    case Pattern::UnusedBuild:
        return {"cl_kernel kernel_for(int which) {\n"
                "    if (!kernels[which]) kernels[which] = build_kernel(which);\n"
                "    return kernels[which];\n"
                "}",
                "cl::Kernel& kernelFor(int which) {\n"
                "    if (!kernels[which]()) kernels[which] = buildKernel(which);\n"
                "    return kernels[which];\n"
                "}",
                "@functools.cache\n"
                "def program_for(source):\n"
                "    return cl.Program(context, source).build(options)"};
    case Pattern::PagedTransfers:
        return {"cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);\n"
                "void* data = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,\n"
                "                                0, size, 0, NULL, NULL, &error);\n"
                "/* use data in place of the malloc'ed memory; the transfers stay as they are */\n"
                "clEnqueueUnmapMemObject(queue, pinned, data, 0, NULL, NULL); /* at the end, in place of free */\n"
                "clReleaseMemObject(pinned);",
                "cl::Buffer pinned(context, CL_MEM_ALLOC_HOST_PTR, size);\n"
                "void* data = queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);\n"
                "// use data in place of the vector's memory; the transfers stay as they are\n"
                "queue.enqueueUnmapMemObject(pinned, data); // at the end",
                "pinned = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, size)\n"
                "data, _ = cl.enqueue_map_buffer(queue, pinned, cl.map_flags.READ | cl.map_flags.WRITE,\n"
                "                                0, shape, dtype)\n"
                "# fill it in place, with data[...] = values; the copies stay as they are"};
    case Pattern::ScalarReads:
        return {"clSetKernelArg(next, 0, sizeof(cl_mem), &value_buffer); /* in its place */",
                "next.setArg(0, valueBuffer); // in its place",
                "next_kernel(queue, shape, None, value_buffer)  # in its place"};
    case Pattern::RepeatedUpload:
        return {
            "if (table_changed) { /* or is another part, goes elsewhere, or was overwritten there */\n"
            "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, table, 0, NULL, NULL);\n"
            "    table_changed = 0;\n"
            "}",
            "if (std::exchange(tableChanged, false)) // or is another part, goes elsewhere, or was overwritten there\n"
            "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, table);",
            "if table_changed:  # or is another part, goes elsewhere, or was overwritten there\n"
            "    cl.enqueue_copy(queue, buffer, table, dst_offset=offset)\n"
            "    table_changed = False"};
    case Pattern::RepeatInNewBuffer:
        return {
            "if (changed) { /* set at first, and when the host or a command changes either copy */\n"
            "    if (kept) clReleaseMemObject(kept);\n"
            "    kept = upload(table); /* as the loop does it now */\n"
            "    changed = 0;\n"
            "}\n"
            "process(queue, kept); /* and no longer release it */",
            "if (std::exchange(changed, false)) // set at first, and when the host or a command changes either copy\n"
            "    kept = upload(table); // as the loop does it now\n"
            "process(queue, kept);",
            "if changed:  # set at first, and when the host or a command changes either copy\n"
            "    kept, changed = upload(table), False  # as the loop does it now\n"
            "process(queue, kept)"};
    case Pattern::RepeatedDownload:
        return {"if (!copy->is_current) { /* clear it when its buffer is written, or it is to hold other data */\n"
                "    clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, copy->data, 0, NULL, NULL);\n"
                "    copy->is_current = 1;\n"
                "}\n"
                "memcpy(data, copy->data, size); /* or use the copy itself, if the host only reads */",
                "// clear the flag when its buffer is written, or it is to hold other data\n"
                "if (!std::exchange(copy.isCurrent, true))\n"
                "    queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, copy.data);\n"
                "std::memcpy(data, copy.data, size); // or use the copy itself, if the host only reads",
                "if not copy.is_current:  # clear it when its buffer is written, or it is to hold other data\n"
                "    copy.data = numpy.empty_like(data)\n"
                "    cl.enqueue_copy(queue, copy.data, buffer, src_offset=offset)\n"
                "    copy.is_current = True\n"
                "data[...] = copy.data  # or use the copy itself, if the host only reads"};
    case Pattern::MapThatUploads:
        return {"const void* data = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, offset, size,\n"
                "                                      0, NULL, NULL, &error);",
                "const void* data = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, offset, size);",
                "data, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, offset, shape, dtype)"};
    case Pattern::RoundTrip:
        return {"if (!buffer_holds_this_data) /* at first, after other data, or after either side changed it */\n"
                "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, data, 0, NULL, NULL);\n"
                "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "if (host_will_use_or_upload_it)\n"
                "    clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, data, 0, NULL, NULL);",
                "if (!bufferHoldsThisData) // at first, after other data, or after either side changed it\n"
                "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, data);\n"
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "if (hostWillUseOrUploadIt)\n"
                "    queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, data);",
                "if not buffer_holds_this_data:  # at first, after other data, or after either side changed it\n"
                "    cl.enqueue_copy(queue, buffer, data, dst_offset=offset)\n"
                "kernel(queue, shape, None, *arguments)\n"
                "if host_will_use_or_upload_it:\n"
                "    cl.enqueue_copy(queue, data, buffer, src_offset=offset)"};
    case Pattern::CopyThroughHost:
        return {"if (from_holds_this_data) /* not at first, after other data, or after either side changed it */\n"
                "    clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, 0, NULL, NULL);\n"
                "else\n"
                "    clEnqueueWriteBuffer(queue, to, CL_TRUE, to_offset, size, data, 0, NULL, NULL);\n"
                "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "if (host_will_use_or_upload_it)\n"
                "    clEnqueueReadBuffer(queue, result, CL_TRUE, offset, size, data, 0, NULL, NULL); /* as before */",
                "if (fromHoldsThisData) // not at first, after other data, or after either side changed it\n"
                "    queue.enqueueCopyBuffer(from, to, fromOffset, toOffset, size);\n"
                "else\n"
                "    queue.enqueueWriteBuffer(to, CL_TRUE, toOffset, size, data);\n"
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "if (hostWillUseOrUploadIt)\n"
                "    queue.enqueueReadBuffer(result, CL_TRUE, offset, size, data); // as before",
                "if source_holds_this_data:  # not at first, after other data, or after either side changed it\n"
                "    cl.enqueue_copy(queue, target, source, byte_count=data.nbytes,\n"
                "                    src_offset=source_offset, dst_offset=target_offset)\n"
                "else:\n"
                "    cl.enqueue_copy(queue, target, data, dst_offset=target_offset)\n"
                "kernel(queue, shape, None, *arguments)\n"
                "if host_will_use_or_upload_it:\n"
                "    cl.enqueue_copy(queue, data, result, src_offset=offset)  # as before"};
    case Pattern::UnreadUpload:
        return {"if (may_be_read) /* by any command, on any path, before the next upload there */\n"
                "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, data, 0, NULL, NULL);",
                "if (mayBeRead) // by any command, on any path, before the next upload there\n"
                "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, data);",
                "if may_be_read:  # by any command, on any path, before the next upload there\n"
                "    cl.enqueue_copy(queue, buffer, data, dst_offset=offset)"};
    case Pattern::UnseenDownload:
        return {"if (!is_replaced) /* the one that stays keeps its place among the other commands */\n"
                "    clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, size, data, 0, NULL, NULL);",
                "if (!isReplaced) // the one that stays keeps its place among the other commands\n"
                "    queue.enqueueReadBuffer(buffer, CL_FALSE, offset, size, data);",
                "if not is_replaced:  # the one that stays keeps its place among the other commands\n"
                "    got = cl.enqueue_copy(queue, data, buffer, src_offset=offset, is_blocking=False)"};
    case Pattern::MapThatDownloads:
        return {"void* data = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,\n"
                "                                offset, size, 0, NULL, NULL, &error);",
                "void* data = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, offset, size);",
                "data, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE_INVALIDATE_REGION,\n"
                "                                offset, shape, dtype)"};
    case Pattern::WaitAfterLaunch:
        return {"for (int step = 0; step < steps; ++step)\n"
                "    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "clFinish(queue); /* once, and on any path where the host or another queue needs their work */",
                "for (int step = 0; step < steps; ++step)\n"
                "    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "queue.finish(); // once, and on any path where the host or another queue needs their work",
                "for step in range(steps):\n"
                "    kernel(queue, shape, None, buffer)\n"
                "queue.finish()  # once, and on any path where the host or another queue needs their work"};
    case Pattern::WaitAfterCopy:
        return {"clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 0, NULL, NULL); /* no wait after it */\n"
                "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);",
                "queue.enqueueCopyBuffer(from, to, 0, 0, size); // no wait after it\n"
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);",
                "cl.enqueue_copy(queue, target, source)  # no wait after it\n"
                "kernel(queue, shape, None, target)"};
    case Pattern::WaitInPlaceOfBarrier:
        return {"clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL); /* in place of the wait */\n"
                "if (step % 32 == 31) clFinish(queue);",
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "queue.enqueueBarrierWithWaitList(); // in place of the wait\n"
                "if (step % 32 == 31) queue.finish();",
                "kernel(queue, shape, None, buffer)\n"
                "cl.enqueue_barrier(queue)  # in place of the wait\n"
                "if step % 32 == 31: queue.finish()"};
    case Pattern::BufferChurn:
        return {"cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &error);\n"
                "for (int frame = 0; frame < frames; ++frame)\n"
                "    process(queue, scratch);\n"
                "clReleaseMemObject(scratch);",
                "cl::Buffer scratch(context, CL_MEM_READ_WRITE, size); // outside the loop\n"
                "for (int frame = 0; frame < frames; ++frame)\n"
                "    process(queue, scratch);",
                "scratch = cl.Buffer(context, cl.mem_flags.READ_WRITE, size)  # once\n"
                "for frame in range(frames):\n"
                "    process(queue, scratch)\n"
                "# or give arrays allocator=cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))"};
    case Pattern::FilledBufferChurn:
        return {"cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &error);\n"
                "for (int frame = 0; frame < frames; ++frame) {\n"
                "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);\n"
                "    process(queue, buffer);\n"
                "}",
                "cl::Buffer buffer(context, CL_MEM_READ_WRITE, size); // outside the loop\n"
                "for (int frame = 0; frame < frames; ++frame) {\n"
                "    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, size, data);\n"
                "    process(queue, buffer);\n"
                "}",
                "buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes)  # once\n"
                "for frame in range(frames):\n"
                "    cl.enqueue_copy(queue, buffer, data)\n"
                "    process(queue, buffer)"};
    case Pattern::KernelChurn:
        return {"cl_kernel kernel = clCreateKernel(program, name, &error); /* once */\n"
                "for (int step = 0; step < steps; ++step) {\n"
                "    clSetKernelArg(kernel, 0, sizeof step, &step);\n"
                "    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "}",
                "cl::Kernel kernel(program, name); // once\n"
                "for (int step = 0; step < steps; ++step) {\n"
                "    kernel.setArg(0, step);\n"
                "    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "}",
                "kernel = cl.Kernel(program, name)  # once: every program.name makes a new one\n"
                "for step in range(steps):\n"
                "    kernel(queue, shape, None, buffer)"};
    case Pattern::ShortPieces:
        return {
            "/* the last id is the piece: it picks the arguments, and the global offset to add to the other ids */\n"
            "size_t global[] = {items, pieces}; /* items stands for each size that it has now */\n"
            "clEnqueueNDRangeKernel(queue, kernel, dimensions + 1, NULL, global, local /* {as before, 1} */, 0, "
            "NULL, NULL);\n"
            "/* steps on the same data keep their range, and loop inside the kernel */",
            "// the last id is the piece: it picks the arguments, and the global offset to add to the other ids\n"
            "// items stands for each size that it has now\n"
            "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items, pieces), local /* {as before, 1} "
            "*/);\n"
            "// steps on the same data keep their range, and loop inside the kernel",
            "# the last id is the piece: it picks the arguments, and the global offset to add to the other ids\n"
            "kernel(queue, (*shape, pieces), local and (*local, 1), *buffers)\n"
            "# steps on the same data keep their range, and loop inside the kernel"};
    case Pattern::ShortStepsOrPieces:
        return {"/* in the kernel, and only if each work-item keeps to its own elements */\n"
                "/* and every launch has the same range and global offset */\n"
                "/* local arrays stay declared in the kernel, and are passed on */\n"
                "for (int launch = 0; launch < launches; ++launch)\n"
                "    old_body(data, scalars[launch]); /* a function, so that a return ends only this turn */\n"
                "/* only if no launch touches another one's output can a further dimension take the loop's place */"};
    case Pattern::ShortSteps:
        return {"/* in the kernel, and only if each work-item keeps to its own elements */\n"
                "/* local arrays stay declared in the kernel, and are passed on */\n"
                "for (int step = 0; step < steps; ++step)\n"
                "    old_body(data); /* a function, so that a return ends only this step */"};
    case Pattern::ShortNeighbours:
        return {
            "/* only if they have one global offset, and each work-item keeps to its own elements in all of them */\n"
            "/* local arrays are declared in this kernel, and passed on */\n"
            "kernel void fused(global float* data) {\n"
            "    size_t i = get_global_id(0);\n"
            "    data[i] = second(first(data[i]));\n"
            "}"};
    case Pattern::NarrowLaunches:
        return {"size_t global = count; /* one work-item for each element, in place of a loop */\n"
                "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);",
                "// one work-item for each element, in place of a loop\n"
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(count));",
                "kernel(queue, (count,), None, buffer)  # one work-item for each element, in place of a loop"};
    case Pattern::SmallGroups:
        return {"clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, NULL /* local */, 0, NULL, NULL);",
                "queue.enqueueNDRangeKernel(kernel, offset, global, cl::NullRange /* local */);",
                "kernel(queue, shape, None, buffer, global_offset=offset)  # None lets the driver choose"};
    case Pattern::AwkwardGlobalSize:
        return {"global[0] = (count + 255) / 256 * 256; /* any other dimensions stay */\n"
                "/* first in the kernel: if (get_global_id(0) - get_global_offset(0) >= count) return; */\n"
                "clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, NULL, 0, NULL, NULL);",
                "global.get()[0] = (count + 255) / 256 * 256; // any other dimensions stay\n"
                "// first in the kernel: if (get_global_id(0) - get_global_offset(0) >= count) return;\n"
                "queue.enqueueNDRangeKernel(kernel, offset, global);",
                "shape = ((count + 255) // 256 * 256, *shape[1:])\n"
                "# first in the kernel: if (get_global_id(0) - get_global_offset(0) >= count) return;\n"
                "kernel(queue, shape, None, buffer, numpy.uint64(count), global_offset=offset)"};
    case Pattern::IdleDevice:
        return {"clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n"
                "clFlush(queue);\n"
                "/* whichever the host does; in a copy of any memory whose transfer is under way */\n"
                "if (!is_first) use(previous); /* and the last one after the loop */\n"
                "if (!is_last) prepare(next);\n"
                "clFinish(queue); /* or the read that blocks */",
                "queue.enqueueNDRangeKernel(kernel, cl::NullRange, global);\n"
                "queue.flush();\n"
                "// whichever the host does; in a copy of any memory whose transfer is under way\n"
                "if (!isFirst) use(previous); // and the last one after the loop\n"
                "if (!isLast) prepare(next);\n"
                "queue.finish(); // or the read that blocks",
                "kernel(queue, shape, None, buffer)\n"
                "queue.flush()\n"
                "# whichever the host does; in a copy of any array whose transfer is under way\n"
                "if not is_first: use(previous)  # and the last one after the loop\n"
                "if not is_last: upcoming = prepare()\n"
                "queue.finish()  # or the copy that blocks"};
    case Pattern::NoOverlap: return snippetForLanes();
    case Pattern::NoOverlapInOrder: return snippetForStagedLanes();
    case Pattern::SingleItems:
        return {"size_t global[] = {work_items /* each size that it has now */, items}; /* the last id is the item */\n"
                "clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, items * in_size, inputs, 0, NULL, NULL);\n"
                "clEnqueueNDRangeKernel(queue, kernel, dimensions + 1, offset /* {as before, 0} */, global,\n"
                "                       local /* {as before, 1} */, 0, NULL, NULL);\n"
                "clEnqueueReadBuffer(queue, out, CL_TRUE, 0, items * out_size, results, 0, NULL, NULL);",
                "queue.enqueueWriteBuffer(in, CL_TRUE, 0, items * inSize, inputs);\n"
                "// workItems stands for each size that it has now; the last id is the item\n"
                "queue.enqueueNDRangeKernel(kernel, offset /* {as before, 0} */, cl::NDRange(workItems, items),\n"
                "                           local /* {as before, 1} */);\n"
                "queue.enqueueReadBuffer(out, CL_TRUE, 0, items * outSize, results);",
                "cl.enqueue_copy(queue, inputs_buffer, numpy.concatenate([item.ravel('K') for item in inputs]))\n"
                "kernel(queue, (*shape, len(inputs)), local and (*local, 1), *buffers,  # the last id is the item\n"
                "       global_offset=offset and (*offset, 0))\n"
                "cl.enqueue_copy(queue, results, results_buffer)"};
    case Pattern::PilingBuffers:
        return {"", "frames.pop_front(); // a cl::Buffer is released with its last copy",
                "del frame  # keep it in no list; or call frame.release()"};
    case Pattern::PilingEvents:
        return {"", "events.clear(); // a cl::Event is released with its last copy",
                "events.clear()  # each is released with the last reference to it"};
    default: return {""};
    }
}

} // namespace clscope::trace
