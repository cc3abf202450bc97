#include "kernel/simulate/unset_values.h"

#include "kernel/simulate/interpreter.h"
#include "model/formatted.h"

#include <llvm/IR/Instructions.h>

namespace clscope::simulate {
namespace {

constexpr std::uint32_t good = 1;

unsigned elementsOf(const llvm::Type* type)
{
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector ? std::min(vector->getNumElements(), 16U) : 1;
}

std::uint32_t allOf(const llvm::Type* type)
{
    return (1U << elementsOf(type)) - 1;
}

bool isGlobal(const Touch& touch)
{
    return touch.memory->getAddressSpace() == oclgrind::AddrSpaceGlobal;
}

} // namespace

UnsetValues::UnsetValues(const Unset& variables, const Inputs& inputs, Errors& errors, std::size_t dimensions)
    : m_variables(variables), m_inputs(inputs), m_errors(errors), m_dimensions(dimensions)
{
}

void UnsetValues::beginGroup(std::size_t items)
{
    m_items.assign(items, {});
    m_local.clear();
}

std::uint32_t UnsetValues::originOf(const Origin& origin)
{
    const auto place =
        static_cast<std::uint32_t>(std::find(m_origins.begin() + 2, m_origins.end(), origin) - m_origins.begin());
    if (place == m_origins.size())
        m_origins.push_back(origin);
    return place;
}

std::span<std::uint32_t> UnsetValues::shadowOf(Shadow& own, const Touch& touch)
{
    auto& bytes =
        (touch.memory->getAddressSpace() == oclgrind::AddrSpaceLocal ? m_local
                                                                     : own)[touch.memory->extractBuffer(touch.address)];
    bytes.resize(touch.memory->getBuffer(touch.address)->size);
    return std::span(bytes).subspan(touch.memory->extractOffset(touch.address), touch.size);
}

void UnsetValues::set(const Touch& touch)
{
    if (!isGlobal(touch) && touch.kind == AccessKind::Store)
        std::ranges::fill(shadowOf(m_local, touch), good);
}

/// An element with any byte set counts as set, for structures are copied with their padding.
UnsetValues::Taint UnsetValues::loaded(ItemState& state, const Step& step, const Touch& touch)
{
    Taint taint;
    const auto bytes = shadowOf(state.memory, touch);
    const auto count = elementsOf(step.instruction->getType());
    for (std::size_t element = 0, size = bytes.size() / (count == 3 ? 4 : count); element < count && size > 0;
         ++element)
        if (const auto part = bytes.subspan(element * size, size); !contains(part, good)) {
            const bool isLocal = touch.memory->getAddressSpace() == oclgrind::AddrSpaceLocal;
            taint.elements |= 1U << element;
            taint.origin = part.front() ? part.front()
                                        : originOf({isLocal ? m_inputs.nameOf(touch) : step.privateArray, step.line});
        }
    return taint;
}

void UnsetValues::store(ItemState& state, const Touch& touch, Taint taint, std::size_t elements)
{
    const auto bytes = shadowOf(state.memory, touch);
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = taint.elements >> (i * elements / bytes.size()) & 1U ? taint.origin : good;
}

UnsetValues::Taint UnsetValues::computed(const ItemState& state, const oclgrind::WorkItem& item,
                                         const llvm::Instruction& instruction) const
{
    const auto of = [&](const llvm::Value* value) {
        const auto found = state.values.find(value);
        return found == state.values.end() ? Taint() : found->second;
    };
    const auto operand = [&](unsigned i) { return of(instruction.getOperand(i)); };
    const auto number = [&](unsigned i) { return item.getOperand(instruction.getOperand(i)).getUInt(); };
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction))
        return of(phi->getIncomingValueForBlock(item.getPreviousBlock()));
    Taint any;
    for (const auto& used : instruction.operands())
        if (const auto one = of(used); one.elements)
            any = {any.elements | (elementsOf(used->getType()) == elementsOf(instruction.getType())
                                       ? one.elements
                                       : allOf(instruction.getType())),
                   one.origin};
    if (!any.elements)
        return any;
    const bool isScalar = !instruction.getOperand(0)->getType()->isVectorTy();
    switch (instruction.getOpcode()) {
    case llvm::Instruction::Select:
        return !isScalar ? operand(0) : operand(0).elements ? any : operand(number(0) ? 1 : 2);
    case llvm::Instruction::And:
    case llvm::Instruction::Or:
        return operand(0).elements && operand(1).elements ? any : Taint(); // the other may decide it
    case llvm::Instruction::ExtractElement: return {operand(0).elements >> number(1) % 32 & 1U, any.origin};
    case llvm::Instruction::InsertElement:
        return {(operand(0).elements & ~(1U << number(2) % 32)) | operand(1).elements << number(2) % 32, any.origin};
    case llvm::Instruction::ShuffleVector: {
        const auto both = operand(0).elements | operand(1).elements << elementsOf(instruction.getOperand(0)->getType());
        any.elements = 0;
        for (unsigned i = 0; const int from : llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask())
            any.elements |= (from >= 0 && from < 32 ? both >> from & 1U : 0) << i++ % 32;
        return any;
    }
    case llvm::Instruction::BitCast:
        return isScalar || operand(0).elements == allOf(instruction.getOperand(0)->getType()) ? any : Taint();
    case llvm::Instruction::Call:
        return contains(words("select bitselect shuffle shuffle2"), calleeOf(instruction)) ? Taint() : any;
    default: return any;
    }
}

void UnsetValues::report(const oclgrind::WorkItem& item, const Step& step, Taint taint, const char* use)
{
    const auto& [name, line] = m_origins[taint.origin];
    if (taint.elements && m_errors.isNew("uninitialised", line ? line : step.line))
        m_errors.add({"uninitialised", line ? line : step.line,
                      formatted("{} reads {} before anything has set it. The value {} on {{}}.",
                                nameOf(item, m_dimensions), name.empty() ? "a variable" : name, use),
                      step.line});
}

void UnsetValues::follow(std::size_t place, const oclgrind::WorkItem& item, const Step& step,
                         std::span<const Touch> touches)
{
    auto& state = m_items[place];
    const auto& instruction = *step.instruction;
    const auto variable =
        instruction.getOpcode() == llvm::Instruction::BitCast ? m_variables.find(&instruction) : m_variables.end();
    if (variable != m_variables.end())
        state.values[&instruction] = {allOf(instruction.getType()), originOf({variable->second, 0})};
    if (!m_errors.isTrusted || variable != m_variables.end() || (state.values.empty() && touches.empty()))
        return;
    const auto of = [&](const llvm::Value* value) {
        return state.values.contains(value) ? state.values.at(value) : Taint();
    };
    const bool isStore = llvm::isa<llvm::StoreInst>(instruction);
    auto taint = state.values.empty() || isStore ? Taint() : computed(state, item, instruction);
    if (const auto* pointer = llvm::getLoadStorePointerOperand(&instruction))
        report(item, step, of(pointer), "makes an address");
    // The optimiser may test a variable early, but reads no memory that the source does not.
    if (instruction.isTerminator() && m_origins[taint.origin].line)
        report(item, step, taint, "decides a branch");

    for (const auto& touch : touches) {
        auto value = isStore ? of(instruction.getOperand(0)) : Taint();
        const auto elements = isStore ? elementsOf(instruction.getOperand(0)->getType()) : 1;
        if (isGlobal(touch)) {
            value.elements &= elements == 4 ? 7 : ~0U; // the fourth is often only padding
            report(item, step, step.isAtomic || (step.isImage && touch.kind == AccessKind::Store) ? taint : value,
                   "is stored");
        } else if (touch.kind == AccessKind::Store) {
            store(state, touch, value, elements);
        } else if (llvm::isa<llvm::LoadInst>(instruction) ||
                   (step.isAtomic && !calleeOf(instruction).ends_with("_xchg"))) {
            taint = loaded(state, step, touch);
        } else if (step.isAtomic) {
            store(state, touch, {}, 1);
        }
    }
    if (taint.elements && !m_origins[taint.origin].line && !step.operation.name.empty() &&
        !llvm::isa<llvm::SelectInst>(instruction) && !llvm::isa<llvm::CmpInst>(instruction))
        taint.origin = originOf({m_origins[taint.origin].name, step.line});
    if (taint.elements)
        state.values[&instruction] = taint;
    else if (!state.values.empty())
        state.values.erase(&instruction);
}

} // namespace clscope::simulate
