// What kind of arithmetic an instruction is, as a device would run it.
#pragma once

#include "kernel/simulate/compiler.h"

#include <set>

namespace clscope::simulate {

/// `elements` and `flops` are those of one work-item's one instruction.
struct Operation {
    std::string name; ///< empty for what costs nothing
    std::string function;
    double elements = 1;
    double flops = 0;
    bool hasPlainForm = false;
};

class Operations {
public:
    Operations(const llvm::Function& kernel, bool hasFastMath);

    Operation of(const llvm::Instruction& instruction) const;

private:
    Operation ofCall(const llvm::Instruction& call) const;

    bool m_hasFastMath;
    std::set<const llvm::Value*> m_indexing; ///< whole numbers that only ever become addresses or branches
};

/// Whether a compiler can tell that it is the same for all of a warp.
bool isUniform(const llvm::Value& value);

} // namespace clscope::simulate
