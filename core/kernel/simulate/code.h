// A kernel's instructions in the order that brings a warp's lanes together again: each loop whole, before its exits.
#pragma once

#include "kernel/simulate/operations.h"

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace clscope::simulate {

inline constexpr std::size_t noPlace = ~std::size_t{0};
/// Compilers unroll a counted loop about this far. It then branches less often, and has as many loads under way.
inline constexpr unsigned usualUnrolling = 4;

struct Step {
    const llvm::Instruction* instruction;
    unsigned line;
    Operation operation;
    std::vector<std::size_t> sources; ///< the steps whose values it uses
    bool endsStretch = false;         ///< all lanes reach it before any goes on
    bool isAtomic = false;
    bool isMergedAtomic = false; ///< the compiler sums a warp's operands, and one lane applies them
    bool isImage = false;
    bool mayAlias = false; ///< it reaches global memory through a pointer that is not restrict
    bool isConstant = false;
    Bytes widestAccess = 16;
    std::string privateArray;     ///< empty if what it touches of private memory would be in registers
    std::size_t enters = noPlace; ///< a loop
    std::size_t leaves = noPlace; ///< a loop, if it is the only way out, and compares two whole numbers
};

struct Loop {
    bool hasBarrier = false;
    bool leavesIf = false;
};

struct Code {
    Code(const llvm::Function& kernel, bool hasFastMath);

    std::vector<Step> steps;
    std::vector<Loop> loops;
    std::unordered_map<const llvm::BasicBlock*, std::size_t> firstSteps;
    unsigned line = 0;
    Bytes privateBytes = 0;
    bool storesDoubles = false;
    bool hasFence = false;
};

} // namespace clscope::simulate
