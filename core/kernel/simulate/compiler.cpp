#include "kernel/simulate/compiler.h"

#include "kernel/setup/macros.h"
#include "kernel/simulate/interpreter.h"
#include "model/formatted.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace clscope::simulate {
namespace {

/// Oclgrind drops -cl-single-precision-constant, so the literals get their suffix here.
std::string withFloatLiterals(llvm::StringRef text)
{
    const llvm::Regex token("[A-Za-z_][A-Za-z_0-9]*|\\.?[0-9]([eEpP][-+]|[A-Za-z_0-9.])*");
    const llvm::Regex isDouble("^[0-9]*(\\.[0-9]*|(\\.[0-9]*)?[eE][-+]?[0-9]+)$");
    std::string result;
    for (llvm::SmallVector<llvm::StringRef> found; !text.empty();) {
        const auto line = text.take_front(std::min(text.find('\n'), text.size() - 1) + 1);
        const bool matches = token.match(line, &found);
        const auto length = matches ? static_cast<std::size_t>(found[0].end() - text.begin()) : line.size();
        result += text.take_front(length).str() + (matches && isDouble.match(found[0]) ? "f" : "");
        text = text.drop_front(length);
    }
    return result;
}

/// The target's macros come first. Lines count from the start of the source, whatever its directives say.
std::string sourceFor(const std::string& source, const Strings& macros)
{
    std::string text;
    for (const auto& macro : macros) {
        const auto parts = split(macro, '=');
        text += "#undef " + parts.front() + '\n' + (parts.size() > 1 ? "#define " + join(parts, " ") + '\n' : "");
    }
    text += "#line 1\n";
    const llvm::Regex directive("^[ \t]*#[ \t]*(line[ \t]+)?[0-9]");
    for (const auto& line : split(source, '\n'))
        text += (directive.match(line) ? "" : line) + '\n';
    return text;
}

/// The others are for the real compiler's optimiser.
std::string preprocessorOptions(const std::string& options)
{
    const llvm::Regex option("(^| )(-[DUI] *(\"[^\"]*\"|[^ \"])+)");
    std::string kept;
    llvm::SmallVector<llvm::StringRef> found;
    for (llvm::StringRef rest = options; option.match(rest, &found);
         rest = rest.drop_front(static_cast<std::size_t>(found[0].end() - rest.begin())))
        kept += found[2].str() + ' ';
    return kept;
}

CannotSimulate firstErrorIn(const std::string& log)
{
    const llvm::Regex error("(:([0-9]+):[0-9]+: )?(fatal )?error: ([^\n]*)");
    llvm::SmallVector<llvm::StringRef> found;
    unsigned line = 0;
    if (!error.match(log, &found))
        return CannotSimulate("Oclgrind's compiler refuses it");
    found[2].getAsInteger(10, line);
    return CannotSimulate("Oclgrind, which has OpenCL C 1.2 and few extensions, cannot build it: " + found[4].str(),
                          line);
}

void requireKnownCalls(llvm::Function& kernel)
{
    for (const auto& instruction : llvm::instructions(kernel))
        if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->isInlineAsm())
            throw CannotSimulate("it has inline assembly, such as PTX", lineOf(instruction));
        else if (const std::string name(calleeOf(instruction));
                 call && !oclgrind::workItemBuiltins.contains(name) &&
                 std::ranges::none_of(oclgrind::workItemPrefixBuiltins,
                                      [&](const auto& one) { return name.starts_with(one.first); }))
            throw CannotSimulate(formatted("Oclgrind lacks the function {}", name), lineOf(instruction));
}

Compiled compileWith(const oclgrind::Context& context, const std::string& source, const std::string& options,
                     const std::string& name, bool loops = true)
{
    auto& program = *new oclgrind::Program(&context, source);
    if (!program.build(oclgrind::Program::BUILD, (options + " -Dasm=__asm__ -w -O2 -disable-llvm-passes").c_str()))
        throw firstErrorIn(program.getBuildLog());
    auto* function = program.m_module->getFunction(name);
    if (!function)
        throw CannotSimulate("with Oclgrind's macros, the source has no kernel " + name);
    Compiled compiled{.unset = optimise(*program.m_module, *function, loops)};
    if (!lowerForInterpreter(*function, compiled.unset) && loops)
        return compileWith(context, source, options, name, false);
    requireKnownCalls(*function);
    program.allocateProgramScopeVars();               // the optimiser adds and removes some
    const oclgrind::InterpreterCache tried(function); // throws where creating the kernel would only print
    compiled.kernel = program.createKernel(name);
    if (!compiled.kernel)
        throw CannotSimulate("Oclgrind cannot create the kernel");
    return compiled;
}

unsigned ownLineOf(const llvm::Value* value)
{
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    const auto* place = instruction ? instruction->getDebugLoc().get() : nullptr;
    // A header that only the compiler has found is not in the source, so its code counts for the line that calls it.
    const auto* own = place ? instruction->getFunction()->getSubprogram() : nullptr;
    while (own && place->getFilename() != own->getFilename() && place->getInlinedAt())
        place = place->getInlinedAt();
    return place ? place->getLine() : 0;
}

} // namespace

Compiled compile(const oclgrind::Context& context, const Simulation& simulation, const std::string& options)
{
    const auto& setup = simulation.setup;
    if (setup.isBinary)
        throw CannotSimulate("the program loaded it as a binary, so there is no source");
    const auto literals = [&](const std::string& text) {
        return contains(words(options), "-cl-single-precision-constant") ? withFloatLiterals(text) : text;
    };
    const auto source = literals(sourceToBuild(setup));
    const auto plain = literals(preprocessorOptions(options));
    const bool isNewer =
        options.find("-cl-std=CL2") != std::string::npos || options.find("-cl-std=CL3") != std::string::npos;
    Strings macros;
    std::ranges::copy_if(simulation.architecture.macros, std::back_inserter(macros), [&](const std::string& macro) {
        return source.find(split(macro, '=').front()) != std::string::npos;
    });
    try {
        return compileWith(context, sourceFor(source, macros), plain + (isNewer ? "-cl-std=CL2.0" : ""), setup.kernel);
    } catch (const CannotSimulate& first) {
        if (macros.empty() && !isNewer)
            throw;
        try {
            auto compiled = compileWith(context, sourceFor(source, {}), plain, setup.kernel);
            if (!macros.empty())
                compiled.notes = {formatted("It was counted without the device's own macros, so another #if branch may "
                                            "run there. With them, {}.",
                                            first.what())};
            return compiled;
        } catch (const CannotSimulate&) {
            throw CannotSimulate(first);
        }
    }
}

unsigned lineOf(const llvm::Instruction& instruction)
{
    if (const auto line = ownLineOf(&instruction))
        return line;
    const llvm::Value* operand = llvm::getLoadStorePointerOperand(&instruction);
    for (const auto* user : instruction.users())
        if (const auto line = llvm::isa<llvm::PHINode>(user) ? 0 : ownLineOf(user))
            return operand && ownLineOf(operand) ? ownLineOf(operand) : line;
    for (const auto& used : instruction.operands())
        if (const auto line = ownLineOf(used))
            return line;
    for (const auto* next = &instruction; next; next = next->getNextNode())
        if (const auto line = ownLineOf(next))
            return line;
    return instruction.getFunction()->getSubprogram() ? instruction.getFunction()->getSubprogram()->getLine() : 0;
}

std::string_view calleeOf(const llvm::Instruction& instruction)
{
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call || call->isInlineAsm())
        return {};
    auto name = call->getCalledOperand()->stripPointerCasts()->getName();
    std::size_t length = name.size();
    if (name.consume_front("_Z"))
        name.consumeInteger(10, length);
    return name.take_front(length);
}

} // namespace clscope::simulate
