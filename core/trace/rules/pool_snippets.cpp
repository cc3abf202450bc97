// The code of the remedies that keep several objects, or ones that are no plain buffers or programs.
#include "trace/rules/snippet_texts.h"

namespace clscope::trace {

Snippet snippetForSeveral(Pattern pattern)
{
    switch (pattern) {
    case Pattern::RepeatedBuild:
        return {
            "cl_program* kept = &programs[which]; /* one for each context, device, source and set of options */\n"
            "if (!*kept) {\n"
            "    *kept = clCreateProgramWithSource(context, 1, &source, NULL, &error);\n"
            "    clBuildProgram(*kept, 1, &device, options, NULL, NULL);\n"
            "}\n"
            "clRetainProgram(*kept); /* if each use releases it */",
            "auto [kept, isNew] = programs.try_emplace({context(), source, options}, context, source); // a std::map\n"
            "if (isNew) kept->second.build(options);",
            "key = context, source, repr(options)\n"
            "if key not in programs:  # a dict that is made once\n"
            "    programs[key] = cl.Program(context, source).build(options)"};
    case Pattern::RepeatedUpload:
        return {"if (changed[place]) { /* set at first, and when either side changes that place's data */\n"
                "    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, table, 0, NULL, NULL);\n"
                "    changed[place] = 0;\n"
                "}",
                "if (changed[place]) // set at first, and when either side changes that place's data\n"
                "    queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, table);\n"
                "changed[place] = false;",
                "if changed[place]:  # set at first, and when either side changes that place's data\n"
                "    cl.enqueue_copy(queue, buffer, table, dst_offset=offset)\n"
                "    changed[place] = False"};
    case Pattern::RepeatInNewBuffer:
        return {
            "if (!kept[which]) /* one for each table; make it anew when the host or a command changes either copy */\n"
            "    kept[which] = upload(table);\n"
            "process(queue, kept[which]); /* and no longer release it */",
            "if (!kept[which]()) // one for each table; make it anew when the host or a command changes either copy\n"
            "    kept[which] = upload(table);\n"
            "process(queue, kept[which]);",
            "if which not in kept:  # one for each table; make it anew when the host or a command changes either copy\n"
            "    kept[which] = upload(table)\n"
            "process(queue, kept[which])"};
    case Pattern::KernelChurn:
        return {
            "cl_kernel* kept = &kernels[which]; /* one for each program and name */\n"
            "if (!*kept) *kept = clCreateKernel(program, name, &error);\n"
            "clRetainKernel(*kept); /* if each use releases it */",
            "auto& kept = kernels.try_emplace({program(), name}, program, name.c_str()).first->second; // a std::map\n"
            "kept.setArg(0, buffer);",
            "if (program, name) not in kernels:  # a dict that is made once\n"
            "    kernels[program, name] = cl.Kernel(program, name)\n"
            "kernels[program, name](queue, shape, None, buffer)"};
    case Pattern::BufferChurn:
        return {"/* one pool for each size and set of flags; it must be able to grow */\n"
                "cl_mem buffer = spare ? pool[--spare] : clCreateBuffer(context, flags, size, NULL, &error);\n"
                "process(queue, buffer);\n"
                "pool[spare++] = finished; /* in place of its last release, and of no earlier one */",
                "// one pool for each size and set of flags; it must be able to grow\n"
                "auto buffer = spare ? pool[--spare] : cl::Buffer(context, flags, size);\n"
                "process(queue, buffer);\n"
                "pool[spare++] = finished; // where its last handle went",
                "# one list for each size and set of flags\n"
                "buffer = pool.pop() if pool else cl.Buffer(context, flags, size)\n"
                "process(queue, buffer)\n"
                "pool.append(finished)  # after its last use\n"
                "# or give arrays allocator=cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue)), made once"};
    default:
        return {
            "/* one pool for each size and set of flags; it must be able to grow */\n"
            "cl_mem buffer = spare ? pool[--spare] : clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &error);\n"
            "clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);\n"
            "process(queue, buffer);\n"
            "pool[spare++] = finished; /* in place of its last release, and of no earlier one */",
            "// one pool for each size and set of flags; it must be able to grow\n"
            "auto buffer = spare ? pool[--spare] : cl::Buffer(context, CL_MEM_READ_WRITE, size);\n"
            "queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, size, data);\n"
            "process(queue, buffer);\n"
            "pool[spare++] = finished; // where its last handle went",
            "# one list for each size and set of flags\n"
            "buffer = pool.pop() if pool else cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes)\n"
            "cl.enqueue_copy(queue, buffer, data)\n"
            "process(queue, buffer)\n"
            "pool.append(finished)  # after its last use"};
    }
}

Snippet snippetForCompiledParts()
{
    return {
        "cl_program* kept = &parts[which]; /* one for each context, device, source, and set of options and headers */\n"
        "if (!*kept) {\n"
        "    *kept = clCreateProgramWithSource(context, 1, &source, NULL, &error);\n"
        "    clCompileProgram(*kept, 1, &device, options, header_count, headers, header_names, NULL, NULL);\n"
        "}\n"
        "clRetainProgram(*kept); /* if each use releases it */",
        "// a std::map; headerKey stands for the names and the text of its headers\n"
        "auto [kept, isNew] = parts.try_emplace({context(), source, options, headerKey}, context, source);\n"
        "if (isNew) kept->second.compile(options /* and its headers, as now */);",
        "key = context, source, repr(options), header_key  # which stands for its headers' names and text\n"
        "if key not in parts:  # a dict that is made once\n"
        "    parts[key] = cl.Program(context, source).compile(options, headers=headers)"};
}

Snippet snippetForImages()
{
    return {"/* one pool for each size, format and set of flags; write into a spare what a new one is made with */\n"
            "cl_mem image = spare ? pool[--spare] : make_image(); /* as the loop does it now */\n"
            "process(queue, image);\n"
            "pool[spare++] = finished; /* in place of its last release, and of no earlier one */",
            "// one pool for each size, format and set of flags; write into a spare what a new one is made with\n"
            "auto image = spare ? pool[--spare] : makeImage(); // as the loop does it now\n"
            "process(queue, image);\n"
            "pool[spare++] = finished; // where its last handle went",
            "# one list for each size, format and set of flags; copy into a spare what a new one is made with\n"
            "image = pool.pop() if pool else make_image()  # as the loop does it now\n"
            "process(queue, image)\n"
            "pool.append(finished)  # after its last use"};
}

Snippet snippetForAllocations()
{
    return {"/* one pool for each size and set of flags; it must be able to grow */\n"
            "void* data = spare ? pool[--spare] : allocate(size); /* as the loop does it now */\n"
            "process(queue, data);\n"
            "pool[spare++] = finished; /* in place of freeing it, once its commands have ended */",
            "// one pool for each size and set of flags; it must be able to grow\n"
            "void* data = spare ? pool[--spare] : allocate(size); // as the loop does it now\n"
            "process(queue, data);\n"
            "pool[spare++] = finished; // in place of freeing it, once its commands have ended",
            "# one list for each size and set of flags\n"
            "data = pool.pop() if pool else allocate(size)  # as the loop does it now\n"
            "process(queue, data)\n"
            "pool.append(finished)  # once its commands have ended"};
}

} // namespace clscope::trace
