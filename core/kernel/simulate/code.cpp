#include "kernel/simulate/code.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace clscope::simulate {
namespace {

constexpr unsigned globalSpace = 1;
constexpr unsigned constantSpace = 2;

std::vector<const llvm::BasicBlock*> inOrder(const llvm::Function& kernel, const llvm::LoopInfo& loops)
{
    std::map<const llvm::BasicBlock*, std::size_t> numbers;
    std::map<std::vector<std::size_t>, const llvm::BasicBlock*> sorted;
    for (const auto* block : llvm::ReversePostOrderTraversal(&kernel)) {
        std::vector key{numbers.emplace(block, numbers.size()).first->second};
        for (const auto* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop())
            key.insert(key.begin(), numbers[loop->getHeader()]);
        sorted[key] = block;
    }
    return mapped(sorted, [](const auto& one) { return one.second; });
}

bool isBarrier(const llvm::Instruction& instruction)
{
    return calleeOf(instruction).ends_with("barrier") || calleeOf(instruction) == "wait_group_events";
}

/// A number or a vector is only in memory for a function that returns it through a pointer.
const llvm::AllocaInst* arrayIn(const llvm::Value* value)
{
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(value);
    return variable && variable->getAllocatedType()->isAggregateType() ? variable : nullptr;
}

Step stepOf(const llvm::Instruction& instruction, const Operations& operations)
{
    const auto name = calleeOf(instruction);
    Step step{.instruction = &instruction,
              .line = lineOf(instruction),
              .operation = operations.of(instruction),
              // Code that relies on lanes in step marks the places with fences, or with volatile.
              .endsStretch = instruction.isTerminator() || isBarrier(instruction) || name.ends_with("fence") ||
                             instruction.isVolatile(),
              .isAtomic = name.starts_with("atom"),
              .isImage = name.find("_image") != name.npos};
    step.isMergedAtomic = step.isAtomic && name.find("chg") == name.npos && isUniform(*instruction.getOperand(0));
    if (llvm::getLoadStorePointerOperand(&instruction))
        step.widestAccess =
            std::min<Bytes>(16, llvm::getLoadStoreAlignment(const_cast<llvm::Instruction*>(&instruction)).value());
    for (const auto& operand : instruction.operands()) {
        if (!operand->getType()->isPointerTy() || !instruction.mayReadOrWriteMemory())
            continue;
        step.isConstant |= operand->getType()->getPointerAddressSpace() == constantSpace && !step.isImage;
        llvm::SmallVector<const llvm::Value*> objects;
        llvm::getUnderlyingObjects(operand, objects);
        for (const auto* object : objects) {
            if (arrayIn(object))
                step.privateArray = object->hasName() ? object->getName().split('.').first.str() : "a private array";
            const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
            step.mayAlias |= operand->getType()->getPointerAddressSpace() == globalSpace && !step.isImage &&
                             !(argument && argument->hasNoAliasAttr());
        }
    }
    return step;
}

} // namespace

Code::Code(const llvm::Function& kernel, bool hasFastMath)
    : line(kernel.getSubprogram() ? kernel.getSubprogram()->getLine() : 0)
{
    const Operations operations(kernel, hasFastMath);
    const llvm::DominatorTree dominators(const_cast<llvm::Function&>(kernel));
    const llvm::LoopInfo nest(dominators);
    std::unordered_map<const llvm::Value*, std::size_t> places;
    for (const auto* block : inOrder(kernel, nest)) {
        firstSteps[block] = steps.size();
        for (const auto& instruction : *block) {
            places[&instruction] = steps.size();
            steps.push_back(stepOf(instruction, operations));
            if (const auto* array = arrayIn(&instruction))
                privateBytes += kernel.getParent()->getDataLayout().getTypeAllocSize(array->getAllocatedType());
            if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
                storesDoubles |= store->getPointerAddressSpace() == globalSpace &&
                                 store->getValueOperand()->getType()->getScalarType()->isDoubleTy();
            hasFence |= calleeOf(instruction).ends_with("fence");
        }
    }
    for (auto& step : steps)
        for (const auto& operand : step.instruction->operands())
            if (places.contains(operand))
                step.sources.push_back(places.at(operand));

    for (const auto* loop : nest.getLoopsInPreorder()) {
        const auto* exit = loop->getExitingBlock()
                               ? llvm::dyn_cast<llvm::BranchInst>(loop->getExitingBlock()->getTerminator())
                               : nullptr;
        if (!exit || !loop->getLoopPreheader() || !llvm::isa<llvm::ICmpInst>(exit->getCondition()) ||
            nest.getLoopFor(exit->getParent()) != loop)
            continue;
        steps[places.at(loop->getLoopPreheader()->getTerminator())].enters = steps[places.at(exit)].leaves =
            loops.size();
        steps[places.at(exit)].operation.elements /= usualUnrolling;
        loops.push_back({llvm::any_of(loop->blocks(),
                                      [](const llvm::BasicBlock* block) { return llvm::any_of(*block, isBarrier); }),
                         !loop->contains(exit->getSuccessor(0))});
    }
}

} // namespace clscope::simulate
