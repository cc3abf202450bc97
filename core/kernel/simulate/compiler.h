// Compiles a kernel for Oclgrind's interpreter, optimised as a GPU's compiler would: all inlined, short loops unrolled.
#pragma once

#include "kernel/counts/counts.h"

#include <stdexcept>
#include <unordered_map>

namespace llvm {
class Function;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace oclgrind {
class Context;
class Kernel;
} // namespace oclgrind

namespace clscope::simulate {

using namespace explain;

/// Its message completes "It could not be simulated: ".
struct CannotSimulate : std::runtime_error {
    explicit CannotSimulate(const std::string& why, unsigned where = 0) : std::runtime_error(why), line(where) {}
    unsigned line;
};

/// The values that stand for a variable before it is first set, with its name.
using Unset = std::unordered_map<const llvm::Value*, std::string>;

struct Compiled {
    oclgrind::Kernel* kernel = nullptr; ///< it lasts until the process ends
    Unset unset;
    Strings notes;
};

/// Throws CannotSimulate.
Compiled compile(const oclgrind::Context& context, const Simulation& simulation, const std::string& options);

/// The optimiser leaves what it has moved without a line. That gets the line of what it feeds, or is fed by.
unsigned lineOf(const llvm::Instruction& instruction);
/// "pow" for _Z3powdd; empty for an instruction that is no call.
std::string_view calleeOf(const llvm::Instruction& instruction);

/// Inlines and optimises. Without `loops`, it leaves out the passes that can make what the interpreter lacks.
Unset optimise(llvm::Module& module, llvm::Function& kernel, bool loops);
/// Rewrites what the optimiser made, and the interpreter lacks. False if some of that is left.
bool lowerForInterpreter(llvm::Function& kernel, Unset& unset);

} // namespace clscope::simulate
