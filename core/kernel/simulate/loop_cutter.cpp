#include "kernel/simulate/loop_cutter.h"

#include "kernel/simulate/interpreter.h"

#include <llvm/IR/Instructions.h>

#include <cmath>

namespace clscope::simulate {

void LoopCutter::watch(const Step& branch, const oclgrind::WorkItem& item, unsigned lane)
{
    auto& state = m_loops[branch.leaves];
    const auto* test = llvm::cast<llvm::Instruction>(llvm::cast<llvm::BranchInst>(branch.instruction)->getCondition());
    if (state.lastTurn == state.turn + 1)
        *const_cast<unsigned char*>(item.getValueData(test)) = m_code->loops[branch.leaves].leavesIf;
    const auto distance = static_cast<double>(item.getOperand(test->getOperand(1)).getSInt() -
                                              item.getOperand(test->getOperand(0)).getSInt());
    auto& progress = state.lanes[lane];
    progress = {distance, progress.distance - distance, progress.stride};
}

bool LoopCutter::turn(const Step& branch, std::span<const unsigned> lanes, std::uint64_t turns)
{
    auto& state = m_loops[branch.leaves];
    if (++state.turn == state.lastTurn)
        m_weight = state.outerWeight;
    if (turns == 0 || state.lastTurn || state.turn % turns != 0)
        return false;
    double left = 0;
    for (const auto lane : lanes) {
        const auto [distance, stride, lastStride] = state.lanes[lane];
        if (stride == 0 || stride != lastStride || distance / stride < static_cast<double>(2 * turns))
            return false;
        left += std::ceil(distance / stride);
    }
    state.lastTurn = state.turn + turns;
    m_weight *= left / static_cast<double>(lanes.size() * turns);
    return true;
}

} // namespace clscope::simulate
