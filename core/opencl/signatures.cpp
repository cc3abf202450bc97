#include "opencl/signatures.h"

#include "kernel/setup/images.h"
#include "kernel/setup/source_text.h"
#include "model/formatted.h"

#include <bit>
#include <functional>

namespace clscope::cl {
namespace {

struct Element {
    Bytes size = 0;
    Bytes laneSize = 0;
    bool floating = false;
    std::vector<StructMember> members;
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
class TypeProbe {
public:
    TypeProbe(const Queue& queue, const std::string& source, const std::string& options)
        : m_queue(queue), m_source(source), m_options(options)
    {
    }

    /// Each question costs a build of the whole source, so what can be asked of all types at once is.
    void prepare(Strings types)
    {
        std::erase_if(types, [&](const std::string& type) {
            return m_elements.contains(type) || builtInElement(type).size > 0 ||
                   !KernelText(m_source, "").membersOf(type).empty();
        });
        Strings questions;
        for (const auto& type : types)
            append(questions, {"sizeof(" + type + ")", formatted("__builtin_classify_type(*(global {}*)0)", type)});
        const auto answers = types.size() > 1 && !m_source.empty() ? ask(questions) : std::vector<cl_uint>();
        constexpr std::array structureAndUnion{12U, 13U};
        for (std::size_t i = 0; 2 * i < answers.size(); ++i)
            if (contains(structureAndUnion, answers[2 * i + 1]))
                m_elements[types[i]] = {answers[2 * i]};
    }

    Element elementOf(const std::string& type)
    {
        const auto [entry, isNew] = m_elements.emplace(type, builtInElement(type));
        if (isNew && entry->second.size == 0 && !m_source.empty())
            entry->second = probed(type);
        return entry->second;
    }

private:
    /// The values of the expressions; none if they do not compile.
    std::vector<cl_uint> ask(const Strings& expressions, const std::string& preamble = {}) const
    try {
        auto* context = as<cl_context>(CL_INFO(clGetCommandQueueInfo, m_queue.get(), CL_QUEUE_CONTEXT));
        auto body = preamble;
        for (std::size_t i = 0; i < expressions.size(); ++i)
            body += formatted("clscope_out[{}] = {}; ", i, expressions[i]);
        const auto program = buildSource(
            context, formatted("{}\nkernel void clscope_probe(global uint* clscope_out) {{ {}}}\n", m_source, body),
            m_options);
        std::vector<cl_uint> values(expressions.size());
        const Mem buffer(CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, 4 * values.size(), nullptr));
        m_queue.launch(Kernel(program.get(), "clscope_probe").with(buffer.get()), line(1, 1));
        m_queue.read(buffer.get(), 0, 4 * values.size(), values.data());
        m_queue.finish();
        return values;
    } catch (const BuildError&) {
        return {};
    }

    Element structure(const std::string& type, const std::vector<Declaration>& declared)
    {
        Strings questions{"sizeof(" + type + ")"};
        for (const auto& member : declared)
            append(questions, {formatted("(size_t)&((global {}*)0)->{}", type, member.name),
                               formatted("sizeof(((global {}*)0)->{})", type, member.name)});
        const auto answers = ask(questions);
        Element element{answers.empty() ? 0 : answers[0]};
        for (std::size_t i = 0; i < declared.size() && !answers.empty(); ++i) {
            const auto& [name, memberType, qualifiers] = declared[i];
            const Bytes offset = answers[2 * i + 1];
            const Bytes size = answers[2 * i + 2];
            const auto inner = memberType.ends_with('*') ? Element() : elementOf(memberType);
            if (inner.laneSize > 0) {
                const Bytes padding = size == inner.size && size == 4 * inner.laneSize && memberType.ends_with('3');
                element.members.push_back({name, offset, inner.laneSize, size / inner.laneSize - padding,
                                           inner.floating, !memberType.starts_with('u')});
            }
            for (Bytes at = 0; at < size && !inner.members.empty(); at += inner.size)
                for (auto member : inner.members) {
                    member.name = name + "." + member.name;
                    member.offset += offset + at;
                    element.members.push_back(member);
                }
        }
        return element;
    }

    Element probed(const std::string& type)
    {
        if (const auto members = KernelText(m_source, "").membersOf(type); !members.empty())
            if (auto element = structure(type, members); element.size > 0)
                return element;
        // Half of one is zero in an integer, and in a float has bits in its last byte.
        const auto lane = formatted("sizeof({0}) / vec_step({0})", type);
        const auto number = ask({"sizeof(" + type + ")", lane, "half_of_one.bytes[" + lane + " - 1]"},
                                formatted("union {{ {0} value; uchar bytes[sizeof({0})]; }} half_of_one; "
                                          "half_of_one.value = ({0})(1) / ({0})(2); ",
                                          type));
        if (!number.empty())
            return {number[0], number[1] <= 8 ? number[1] : 0, number[2] != 0};
        const auto size = ask({"sizeof(" + type + ")"});
        return {size.empty() ? 0 : size[0]};
    }

    const Queue& m_queue;
    const std::string& m_source;
    const std::string& m_options;
    std::map<std::string, Element> m_elements;
};

Declaration declarationFromDriver(const Kernel& kernel, cl_uint index)
{
    const auto info = [&](cl_kernel_arg_info query) { return CL_INFO(clGetKernelArgInfo, kernel.get(), index, query); };
    const auto space = as<cl_uint>(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    const auto access = as<cl_uint>(info(CL_KERNEL_ARG_ACCESS_QUALIFIER));
    const auto name = oneLine(asText(info(CL_KERNEL_ARG_NAME)));
    return {std::string(withoutRenaming(name)),
            oneLine(asText(info(CL_KERNEL_ARG_TYPE_NAME))),
            {space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local"
             : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
             : space == CL_KERNEL_ARG_ADDRESS_GLOBAL   ? "global"
                                                       : "",
             access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY   ? "write_only"
             : access == CL_KERNEL_ARG_ACCESS_READ_WRITE ? "read_write"
                                                         : "",
             as<cl_ulong>(info(CL_KERNEL_ARG_TYPE_QUALIFIER)) & CL_KERNEL_ARG_TYPE_CONST ? "const" : ""}};
}

/// Nothing if the driver keeps them to itself.
std::optional<std::vector<Declaration>> declarationsFromDriver(const Kernel& kernel, cl_uint count)
try {
    std::vector<Declaration> all;
    for (cl_uint i = 0; i < count; ++i)
        all.push_back(declarationFromDriver(kernel, i));
    return all;
} catch (const ClError&) {
    return {};
}

/// Those that cannot be had get no type.
std::vector<Declaration> declarationsFromText(const std::string& declared, const KernelText& source, cl_uint count)
{
    auto all = declared.empty() ? source.parameters().value_or(std::vector<Declaration>()) : parseParameters(declared);
    if (all.size() != count)
        for (all.clear(); all.size() < count;)
            all.push_back({formatted("arg{}", all.size())});
    return all;
}

KernelArgument argumentOf(const Declaration& declaration, TypeProbe& probe)
{
    const auto is = [&](const char* qualifier) { return contains(declaration.qualifiers, qualifier); };
    KernelArgument argument{declaration.name, declaration.type};
    if (imageExtents(argument.type) > 0 || argument.type == "sampler_t") {
        argument.kind = argument.type == "sampler_t" ? ArgumentKind::Sampler : ArgumentKind::Image;
        argument.writeOnly = is("write_only");
        argument.readOnly = !is("write_only") && !is("read_write");
        return argument;
    }
    const bool pointer = argument.type.ends_with('*');
    const std::string type(trimmed(argument.type.substr(0, argument.type.size() - pointer)));
    if (pointer != (is("global") || is("constant") || is("local")) || type.ends_with('*') || type.empty() ||
        type == "queue_t" || type.starts_with("image"))
        return argument;
    // What cannot be looked into is plain bytes.
    const auto element = probe.elementOf(type);
    argument.kind = !pointer ? ArgumentKind::Scalar : is("local") ? ArgumentKind::Local : ArgumentKind::Buffer;
    argument.readOnly = is("constant") || is("const");
    argument.size = std::max<Bytes>(element.size, pointer);
    argument.laneSize = element.laneSize;
    argument.floating = element.floating;
    argument.members = element.members;
    return argument;
}

} // namespace

std::vector<KernelSignature> signaturesOf(cl_program program, const Queue& queue, const std::string& source,
                                          const std::string& options, const std::string& declared)
{
    TypeProbe probe(queue, source, options);
    std::vector<KernelSignature> kernels;
    if (as<std::size_t>(CL_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS)) == 0)
        return kernels;
    for (const auto& name : split(asText(CL_INFO(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)), ';')) {
        const Kernel kernel(program, name);
        auto& signature = kernels.emplace_back(KernelSignature{name});
        const auto count = as<cl_uint>(CL_INFO(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS));
        const auto told = declarationsFromDriver(kernel, count);
        signature.fromDriver = told.has_value();
        const auto declarations = told ? *told : declarationsFromText(declared, kernelText(source, name), count);
        Strings pointees;
        for (const auto& declaration : declarations)
            if (declaration.type.ends_with('*'))
                addOnce(pointees, std::string(trimmed(declaration.type.substr(0, declaration.type.size() - 1))));
        probe.prepare(pointees);
        for (const auto& declaration : declarations)
            signature.arguments.push_back(argumentOf(declaration, probe));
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
