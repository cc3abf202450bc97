#include "opencl/signatures.h"

#include "model/formatted.h"

#include <bit>
#include <functional>

namespace clscope::cl {
namespace {

struct Element {
    Bytes size = 0;
    Bytes laneSize = 0;
    bool floating = false;
};

Element builtInElement(const std::string& type)
{
    static const std::map<std::string, Bytes> sizes{{"void", 1}, {"char", 1}, {"short", 2}, {"int", 4},
                                                    {"long", 8}, {"half", 2}, {"float", 4}, {"double", 8}};
    const auto name = replaced(type, "unsigned ", "u");
    for (const auto& [scalar, size] : sizes)
        for (const Bytes lanes : {1, 2, 3, 4, 8, 16})
            if (const auto spelled = lanes == 1 ? scalar : scalar + std::to_string(lanes);
                name == spelled || name == "u" + spelled)
                return {size * std::bit_ceil(lanes), size, scalar == "half" || scalar == "float" || scalar == "double"};
    return {};
}

/// The driver gives only the name of a typedef or a structure, so the compiler is asked what it is.
Element probedElement(const std::string& type, const Queue& queue, const std::string& source,
                      const std::string& options)
{
    auto* context = as<cl_context>(CL_INFO(clGetCommandQueueInfo, queue.get(), CL_QUEUE_CONTEXT));
    const auto number =
        formatted("out[1] = sizeof({0}) / vec_step({0}); union {{ {0} value; uchar bytes[sizeof({0})]; }} half_of_one; "
                  "half_of_one.value = ({0})(1) / ({0})(2); out[2] = half_of_one.bytes[out[1] - 1];",
                  type);
    for (const auto& body : {number, std::string()})
        try {
            const auto program = buildSource(context,
                                             formatted("{}\nkernel void clscope_probe(global uint* out) {{ out[0] = "
                                                       "sizeof({}); out[1] = out[2] = 0; {} }}\n",
                                                       source, type, body),
                                             options);
            std::array<cl_uint, 3> out{};
            const Mem buffer(CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof out, nullptr));
            queue.launch(Kernel(program.get(), "clscope_probe").with(buffer.get()), line(1, 1));
            queue.read(buffer.get(), 0, sizeof out, out.data());
            queue.finish();
            return {out[0], out[1] <= 8 ? out[1] : 0, out[2] != 0};
        } catch (const ClError& error) {
            if (error.code != CL_BUILD_PROGRAM_FAILURE)
                throw;
        }
    return {};
}

KernelArgument argumentOf(const Kernel& kernel, cl_uint index,
                          const std::function<Element(const std::string&)>& elementOf)
{
    const auto info = [&](cl_kernel_arg_info query) { return CL_INFO(clGetKernelArgInfo, kernel.get(), index, query); };
    KernelArgument argument{oneLine(asText(info(CL_KERNEL_ARG_NAME))), oneLine(asText(info(CL_KERNEL_ARG_TYPE_NAME)))};
    const auto space = as<cl_uint>(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    const bool pointer = argument.type.ends_with('*');
    const std::string type(trimmed(argument.type.substr(0, argument.type.size() - pointer)));
    if (pointer == (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) || type.ends_with('*') ||
        contains(Strings{"sampler_t", "queue_t"}, type))
        return argument;
    const auto element = elementOf(type);
    if (element.size == 0 || (!pointer && element.laneSize == 0))
        return argument;
    argument.kind = !pointer                               ? ArgumentKind::Scalar
                    : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ArgumentKind::Local
                                                           : ArgumentKind::Buffer;
    argument.readOnly = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                        (as<cl_ulong>(info(CL_KERNEL_ARG_TYPE_QUALIFIER)) & CL_KERNEL_ARG_TYPE_CONST);
    argument.size = element.size;
    argument.laneSize = element.laneSize;
    argument.floating = element.floating;
    return argument;
}

} // namespace

std::vector<KernelSignature> signaturesOf(cl_program program, const Queue& queue, const std::string& source,
                                          const std::string& options)
{
    std::map<std::string, Element> elements;
    const auto elementOf = [&](const std::string& type) {
        const auto [entry, isNew] = elements.emplace(type, builtInElement(type));
        if (isNew && entry->second.size == 0)
            entry->second = probedElement(type, queue, source, options);
        return entry->second;
    };
    std::vector<KernelSignature> kernels;
    if (as<std::size_t>(CL_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS)) == 0)
        return kernels;
    for (const auto& name : split(asText(CL_INFO(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)), ';')) {
        const Kernel kernel(program, name);
        auto& signature = kernels.emplace_back(KernelSignature{name});
        for (cl_uint i = 0; i < as<cl_uint>(CL_INFO(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS)); ++i)
            signature.arguments.push_back(argumentOf(kernel, i, elementOf));
        const auto required = asList<std::size_t>(
            CL_INFO(clGetKernelWorkGroupInfo, kernel.get(), queue.device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
        if (required.size() == 3 && required[0] != 0)
            signature.requiredGroup.assign(required.begin(), required.end());
        for (const auto& [metric, query] : {std::pair{limit::workGroup, CL_KERNEL_WORK_GROUP_SIZE},
                                            {limit::multiple, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE},
                                            {limit::privateMemory, CL_KERNEL_PRIVATE_MEM_SIZE},
                                            {limit::localMemory, CL_KERNEL_LOCAL_MEM_SIZE}})
            signature.limits[metric] = static_cast<double>(kernel.info(queue.device(), query));
    }
    return kernels;
}

} // namespace clscope::cl
