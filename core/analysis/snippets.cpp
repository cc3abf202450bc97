#include "analysis/snippets.h"

namespace clscope {
namespace {

const std::string pinnedMemory = R"(/* Once. Keep your data here, in place of malloc's memory. */
void* pinned_memory(cl_context context, cl_command_queue queue, size_t size)
{
    cl_mem owner = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    return clEnqueueMapBuffer(queue, owner, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
}
)";

std::string svmMemory(const std::string& name, const std::string& flags)
{
    return "/* Once. Kernels get it by clSetKernelArgSVMPointer. */\nvoid* " + name +
           "(cl_context context, size_t size)\n"
           "{\n    return clSVMAlloc(context, CL_MEM_READ_WRITE" +
           flags + ", size, 0);\n}\n";
}

const std::string coarseMemory = svmMemory("svm_memory", "");
const std::string fineMemory = svmMemory("fine_svm_memory", " | CL_MEM_SVM_FINE_GRAIN_BUFFER");

/// The function that moves data one way.
std::string mover(bool up, const std::string& variant)
{
    const std::string name = up ? "upload" : "download";
    const std::string data = up ? "const void* data" : "void* data";
    const std::string mapFlag = up ? "CL_MAP_WRITE_INVALIDATE_REGION" : "CL_MAP_READ";
    const auto ends = [&](const std::string& device) {
        return (up ? device + ", data" : "data, " + device) + ", size";
    };
    const auto function = [&](const std::string& target, const Strings& lines) {
        return "cl_int " + name + "(cl_command_queue queue, " + target + ", " + data + ", size_t size)\n{\n    " +
               join(lines, "\n    ") + "\n}\n";
    };
    if (variant.ends_with("-direct"))
        return function("cl_mem buffer", {std::string("return clEnqueue") + (up ? "Write" : "Read") +
                                          "Buffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);"});
    if (variant == "paged-mapped" || variant == "pinned-mapped")
        return function("cl_mem buffer",
                        {"cl_int error;", "void* window = clEnqueueMapBuffer(queue, buffer, CL_TRUE, " + mapFlag + ",",
                         "                                  0, size, 0, NULL, NULL, &error);", "if (error)",
                         "    return error;", "memcpy(" + ends("window") + ");",
                         "return clEnqueueUnmapMemObject(queue, buffer, window, 0, NULL, NULL);"});
    if (variant.starts_with("memcpy-"))
        return function("void* svm",
                        {"return clEnqueueSVMMemcpy(queue, CL_TRUE, " + ends("svm") + ", 0, NULL, NULL);"});
    if (variant == "coarse-mapped")
        return function("void* svm",
                        {"cl_int error = clEnqueueSVMMap(queue, CL_TRUE, " + mapFlag + ", svm, size, 0, NULL, NULL);",
                         "if (error)", "    return error;", "memcpy(" + ends("svm") + ");",
                         "return clEnqueueSVMUnmap(queue, svm, 0, NULL, NULL);"});
    if (variant.starts_with("fine-"))
        return function("void* svm", {"cl_int error = clFinish(queue); /* no kernel may be using it */",
                                      "memcpy(" + ends("svm") + ");", "return error;"});
    if (variant == "paged-staged")
        return "// Make one mover for the queue, and keep it: clscope::StagedTransfer mover(context, queue);\n"
               "void " +
               name + "(clscope::StagedTransfer& mover, cl_mem buffer, " + data + ", size_t size)\n{\n    mover." +
               name + "(buffer, 0, data, size);\n}\n";
    if (variant.ends_with("-host-ptr") && up)
        return "cl_mem upload(cl_context context, void* data, size_t size, cl_int* error)\n{\n    return "
               "clCreateBuffer(context, " +
               std::string(variant == "use-host-ptr" ? "CL_MEM_USE_HOST_PTR, size, data /* page-aligned */"
                                                     : "CL_MEM_COPY_HOST_PTR, size, data") +
               ", error);\n}\n";
    return variant == "copy-host-ptr" ? mover(false, "paged-direct")
           : variant == "use-host-ptr"
               ? replaced(mover(false, "paged-mapped"), "memcpy(", "if (window != data)\n        memcpy(")
               : "";
}

/// What the route needs before any data moves.
std::string preparation(const std::string& variant)
{
    const bool pinned = variant.find("pinned") != std::string::npos;
    const bool coarse = variant.starts_with("memcpy-") || variant == "coarse-mapped";
    return (pinned ? pinnedMemory : "") +
           (coarse                     ? coarseMemory
            : variant == "fine-buffer" ? fineMemory
            : variant == "fine-system"
                ? "/* svm is any memory of yours. Kernels get it by clSetKernelArgSVMPointer. */\n"
            : variant == "paged-staged" ? "#include <opencl/staged_transfer.h> // C++, from CLScope's library\n"
                                        : "");
}

} // namespace

std::string snippetOf(std::string_view role, const std::string& variant)
{
    static const std::map<std::string, std::string> routesOfJobs{
        {"paged", "paged-direct"},  {"pinned", "pinned-direct"},    {"mapped", "paged-mapped"},
        {"staged", "paged-staged"}, {"svm-coarse", "memcpy-paged"}, {"svm-fine", "fine-buffer"}};
    const auto& route = routesOfJobs.contains(variant) ? routesOfJobs.at(variant) : variant;
    const auto movers =
        (role == role::download ? "" : mover(true, route)) + (role == role::upload ? "" : mover(false, route));
    return movers.empty() ? "" : std::string(trimmed(preparation(route) + movers));
}

Document snippetsOf(const Run& run, const std::vector<const Series*>& routes)
{
    Document document;
    std::string first;
    for (const auto* route : routes) {
        const auto& role = run.experimentOf(*route).role;
        auto code = snippetOf(role, route->variant);
        // Routes of one role are alternatives. Those of two go into one program.
        for (const auto& helper : {pinnedMemory, coarseMemory, fineMemory})
            if (role != run.experimentOf(*routes.front()).role && first.find(helper) != std::string::npos)
                code = replaced(code, helper, "");
        first = route == routes.front() ? code : first;
        if (!code.empty())
            document.push_back(Code{"/* " + replaced(run.variantOf(*route).title, "*/", "") + " */\n" + code});
    }
    return document;
}

} // namespace clscope
