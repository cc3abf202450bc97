#include "kernel/simulate/inputs.h"

#include "kernel/launch/sizing.h"
#include "kernel/setup/images.h"
#include "kernel/simulate/interpreter.h"
#include "model/sizes.h"

#include <llvm/IR/Module.h>

#include <sys/mman.h>

namespace clscope::simulate {
namespace {

constexpr Bytes largestInputFile = 2 * GiB;

/// "blur.tile" is the array tile of the kernel blur.
std::string variableName(const llvm::Value& value)
{
    const auto [first, rest] = value.getName().split('.');
    return (llvm::isa<llvm::GlobalVariable>(value) && !rest.empty() ? rest.split('.').first : first).str();
}

std::size_t samplerBits(const SamplerSetting& sampler)
{
    return (sampler.normalised ? CLK_NORMALIZED_COORDS_TRUE : 0) |
           std::array{CLK_ADDRESS_NONE, CLK_ADDRESS_CLAMP_TO_EDGE, CLK_ADDRESS_CLAMP, CLK_ADDRESS_REPEAT,
                      CLK_ADDRESS_MIRRORED_REPEAT}
               .at(sampler.addressing - CL_ADDRESS_NONE) |
           (sampler.filter == CL_FILTER_LINEAR ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST);
}

/// It lasts until the process ends.
oclgrind::Image* imageAt(std::size_t address, const BufferContents& contents)
{
    const auto format = parseImageFormat(contents.format());
    const auto type = imageTypeCode(contents.argument().type);
    auto extents = contents.region();
    const bool isArray = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const auto layers = isArray ? std::exchange(extents.at(imageExtents(contents.argument().type) - 1), 1) : 1;
    return new oclgrind::Image{
        address, {format.order.code, format.type.code}, {type, extents[0], extents[1], extents[2], layers}};
}

} // namespace

Inputs::Inputs(const oclgrind::Context& context, const Simulation& simulation, oclgrind::Kernel& kernel,
               const Numbers& problem, const Numbers& values)
    : m_memory(*context.getGlobalMemory()), m_kernel(kernel)
{
    const auto& [setup, signature] = std::tie(simulation.setup, simulation.kernel);
    if (signature.arguments.size() != kernel.getNumArguments())
        throw CannotSimulate("with Oclgrind's macros it has other arguments");
    const auto configurations = configurationsOf(setup);
    std::vector<std::size_t> words(signature.arguments.size());
    for (unsigned i = 0; i < words.size(); ++i) {
        const auto& argument = signature.arguments[i];
        const auto text = settingOf(setup, signature, argument);
        const auto setting = isMemory(argument) ? memorySettingOf(setup, signature, argument) : BufferSetting();
        std::string bytes = argument.kind == ArgumentKind::Scalar ? valueBytes(argument, text, values) : "";
        if (argument.kind == ArgumentKind::Local) {
            kernel.setArgument(i, {static_cast<unsigned>(clscope::localBytes(argument, text, values)), 1, nullptr});
            continue;
        }
        if (argument.kind == ArgumentKind::Sampler) {
            words[i] = samplerBits(parseSampler(text));
        } else if (setting.filling == Filling::Same) {
            for (unsigned other = 0; other < i; ++other)
                words[i] =
                    givenFor({setting.file + "="}, signature, signature.arguments[other]) ? words[other] : words[i];
        } else if (isMemory(argument) && setting.filling != Filling::Null) {
            words[i] =
                allocate({argument, setting, valuesForCount(setting.count, problem, configurations), largestInputFile},
                         argument.readOnly && !sharesMemory(setup));
            m_globalNames[m_memory.extractBuffer(words[i])] = kernel.getArgumentName(i).str();
            if (argument.kind == ArgumentKind::Image)
                words[i] = reinterpret_cast<std::size_t>(
                    imageAt(words[i], m_buffers.at(m_memory.extractBuffer(words[i])).contents));
        }
        if (argument.kind != ArgumentKind::Scalar)
            bytes.assign(reinterpret_cast<const char*>(&words[i]), sizeof words[i]);
        kernel.setArgument(i, {static_cast<unsigned>(bytes.size()), 1, reinterpret_cast<unsigned char*>(bytes.data())});
    }
    localBytes = kernel.getLocalMemorySize();
    for (const auto& [variable, value] : kernel.getProgram()->m_programScopeVars)
        m_globalNames[m_memory.extractBuffer(value.getPointer())] = variableName(*variable);
}

Inputs::~Inputs()
{
    for (const auto& [number, buffer] : m_buffers)
        ::munmap(buffer.data, buffer.contents.size());
}

std::size_t Inputs::allocate(BufferContents contents, bool isReadOnly)
{
    void* data =
        ::mmap(nullptr, contents.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        throw std::bad_alloc();
    const auto address = m_memory.createHostBuffer(contents.size(), data, CL_MEM_USE_HOST_PTR);
    const auto chunk = roundUp(KiB, contents.argument().size);
    std::vector<bool> isFilled(divideUp(contents.size(), chunk));
    m_buffers.emplace(m_memory.extractBuffer(address), Buffer{std::move(contents), static_cast<std::byte*>(data), chunk,
                                                              std::move(isFilled), isReadOnly});
    return address;
}

void Inputs::provide(const Touch& touch)
{
    const auto found =
        touch.memory == &m_memory ? m_buffers.find(m_memory.extractBuffer(touch.address)) : m_buffers.end();
    const auto offset = m_memory.extractOffset(touch.address);
    if (found == m_buffers.end())
        return;
    auto& buffer = found->second;
    if (offset < largestSize) // further out lies what is before the next buffer's start
        buffer.reach = std::max(buffer.reach, offset + touch.size);
    if (offset + touch.size > buffer.contents.size())
        return;
    if (touch.kind == AccessKind::Store && !std::exchange(buffer.wasStoredTo, true))
        buffer.firstStores.push_back(offset);
    buffer.first = std::min(buffer.first, offset);
    buffer.end = std::max(buffer.end, offset + touch.size);
    for (auto chunk = offset / buffer.chunk; chunk * buffer.chunk < offset + touch.size; ++chunk)
        if (const auto start = chunk * buffer.chunk; !buffer.isFilled[chunk]) {
            buffer.contents.fill({buffer.data + start, std::min(buffer.chunk, buffer.contents.size() - start)}, start);
            buffer.isFilled[chunk] = true;
        }
}

void Inputs::beginGroup(const oclgrind::WorkGroup& group)
{
    for (auto& [number, buffer] : m_buffers)
        buffer.wasStoredTo = false;
    for (const auto& [value, address] : group.m_localAddresses) {
        const auto* argument = llvm::dyn_cast<llvm::Argument>(value);
        m_localNames[group.getLocalMemory()->extractBuffer(address)] =
            argument ? m_kernel.getArgumentName(argument->getArgNo()).str() : variableName(*value);
    }
}

std::string Inputs::nameOf(const Touch& touch) const
{
    const auto& names = touch.memory == &m_memory ? m_globalNames : m_localNames;
    const auto found = names.find(touch.memory->extractBuffer(touch.address));
    return found == names.end() ? "" : found->second;
}

bool Inputs::isReadOnly(const Touch& touch) const
{
    const auto found = m_buffers.find(m_memory.extractBuffer(touch.address));
    return touch.memory == &m_memory && found != m_buffers.end() && found->second.isReadOnly;
}

std::vector<BufferUse> Inputs::uses(bool wholly) const
{
    std::vector<BufferUse> uses;
    for (const auto& [number, buffer] : m_buffers)
        if (buffer.end > 0)
            uses.push_back(
                {m_globalNames.at(number), buffer.contents.size(),
                 wholly ? buffer.contents.size() : buffer.end - buffer.first, buffer.first, buffer.reach,
                 buffer.firstStores.size() > 1 &&
                     std::ranges::adjacent_find(buffer.firstStores, std::not_equal_to()) == buffer.firstStores.end()});
    return uses;
}

} // namespace clscope::simulate
