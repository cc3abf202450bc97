// LLVM's own passes, with what they must be told to treat a kernel as a GPU's compiler does.
#include "kernel/simulate/compiler.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace clscope::simulate {
namespace {

constexpr unsigned genericSpace = 4;
constexpr const char* unsetMarker = "clscope.unset";

std::vector<llvm::Instruction*> instructionsOf(llvm::Function& function)
{
    const auto all = llvm::make_pointer_range(llvm::instructions(function));
    return {all.begin(), all.end()};
}

class Passes {
public:
    Passes()
    {
        m_builder.registerModuleAnalyses(m_modules);
        m_builder.registerCGSCCAnalyses(m_callers);
        m_builder.registerFunctionAnalyses(m_functions);
        m_builder.registerLoopAnalyses(m_loops);
        m_builder.crossRegisterProxies(m_loops, m_functions, m_callers, m_modules);
    }

    void run(llvm::Module& module, const char* pipeline)
    {
        llvm::ModulePassManager passes;
        llvm::cantFail(m_builder.parsePassPipeline(passes, pipeline));
        passes.run(module, m_modules);
        forget();
    }

    void resolveGenericPointers(llvm::Function& function)
    {
        llvm::InferAddressSpacesPass(genericSpace).run(function, m_functions);
        forget();
    }

    void simplify(llvm::Function& function)
    {
        m_builder.buildFunctionSimplificationPipeline(llvm::OptimizationLevel::O2, llvm::ThinOrFullLTOPhase::None)
            .run(function, m_functions);
        forget();
    }

private:
    void forget()
    {
        m_loops.clear();
        m_functions.clear();
        m_callers.clear();
        m_modules.clear();
    }

    llvm::PassBuilder m_builder;
    llvm::LoopAnalysisManager m_loops;
    llvm::FunctionAnalysisManager m_functions;
    llvm::CGSCCAnalysisManager m_callers;
    llvm::ModuleAnalysisManager m_modules;
};

void keepOnlyAndInline(llvm::Module& module, llvm::Function& kernel)
{
    for (auto& function : module) {
        function.removeFnAttr(llvm::Attribute::OptimizeNone);
        function.removeFnAttr(llvm::Attribute::NoInline);
        if (function.isDeclaration() || &function == &kernel)
            continue;
        function.addFnAttr(llvm::Attribute::AlwaysInline);
        function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    kernel.addFnAttr("no-jump-tables", "true");
}

/// vloadN and vstoreN promise only an element's alignment, so devices move each element by itself.
void splitVectorAccess(llvm::CallInst& call, bool stores)
{
    llvm::IRBuilder<> builder(&call);
    auto* type = llvm::cast<llvm::FixedVectorType>(stores ? call.getArgOperand(0)->getType() : call.getType());
    auto* first = builder.CreateMul(call.getArgOperand(stores), builder.getInt64(type->getNumElements()));
    llvm::Value* loaded = llvm::Constant::getNullValue(type);
    for (unsigned i = 0; i < type->getNumElements(); ++i) {
        auto* place = builder.CreateInBoundsGEP(type->getElementType(), call.getArgOperand(stores + 1),
                                                builder.CreateAdd(first, builder.getInt64(i)));
        if (stores)
            builder.CreateStore(builder.CreateExtractElement(call.getArgOperand(0), i), place);
        else
            loaded = builder.CreateInsertElement(loaded, builder.CreateLoad(type->getElementType(), place), i);
    }
    if (!stores)
        call.replaceAllUsesWith(loaded);
    call.eraseFromParent();
}

/// Gives a variable a first value that the optimiser cannot fold away, as it would an undefined one.
void markAsUnset(llvm::AllocaInst& variable, Strings& names)
{
    auto* type = variable.getAllocatedType();
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
        return;
    llvm::IRBuilder<> builder(variable.getNextNode());
    auto* marker = llvm::Function::Create(llvm::FunctionType::get(type, {builder.getInt32Ty()}, false),
                                          llvm::GlobalValue::ExternalLinkage, unsetMarker, variable.getModule());
    for (const auto attribute : {llvm::Attribute::ReadNone, llvm::Attribute::NoUnwind, llvm::Attribute::WillReturn})
        marker->addFnAttr(attribute);
    builder.CreateStore(builder.CreateCall(marker, builder.getInt32(static_cast<std::uint32_t>(names.size()))),
                        &variable);
    names.push_back(variable.getName().split('.').first.str());
}

void prepare(llvm::Function& kernel, Strings& variables)
{
    for (auto* instruction : instructionsOf(kernel)) {
        const auto name = calleeOf(*instruction);
        auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
        if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction))
            markAsUnset(*variable, variables);
        else if (name.starts_with("llvm.lifetime") || name.starts_with("llvm.dbg"))
            instruction->eraseFromParent();
        else if ((name.starts_with("vload") || name.starts_with("vstore")) && name.find("half") == name.npos)
            splitVectorAccess(*call, name[1] == 's');
        else if (name.ends_with("barrier")) // two in different branches are an error to report
            call->addFnAttr(llvm::Attribute::NoMerge);
    }
}

/// No access to one address space can change another.
void separateAddressSpaces(llvm::Function& kernel)
{
    llvm::MDBuilder builder(kernel.getContext());
    auto* domain = builder.createAnonymousAliasScopeDomain();
    std::vector<llvm::Metadata*> scopes(genericSpace);
    std::ranges::generate(scopes, [&] { return builder.createAnonymousAliasScope(domain); });
    for (auto& instruction : llvm::instructions(kernel))
        if (const auto* pointer = llvm::getLoadStorePointerOperand(&instruction);
            pointer && pointer->getType()->getPointerAddressSpace() < genericSpace) {
            auto others = scopes;
            auto* own = scopes[pointer->getType()->getPointerAddressSpace()];
            std::erase(others, own);
            for (const auto& [kind, list] : {std::pair{llvm::LLVMContext::MD_alias_scope, std::vector{own}},
                                             {llvm::LLVMContext::MD_noalias, others}})
                instruction.setMetadata(kind, llvm::MDNode::concatenate(instruction.getMetadata(kind),
                                                                        llvm::MDNode::get(kernel.getContext(), list)));
        }
}

} // namespace

Unset optimise(llvm::Module& module, llvm::Function& kernel, bool loops)
{
    // GPU compilers unroll far more than a CPU's, to keep arrays in registers.
    static const std::array options{"clscope", "-unroll-threshold=1200", "-unroll-allow-peeling=false",
                                    "-unroll-peel-max-count=0"};
    [[maybe_unused]] static const bool parsed = llvm::cl::ParseCommandLineOptions(options.size(), options.data());
    module.setDataLayout(module.getDataLayoutStr() + "-n8:16:32:64");
    keepOnlyAndInline(module, kernel);
    Passes passes;
    passes.run(module, "globaldce,always-inline,globaldce");
    Strings variables;
    prepare(kernel, variables);
    passes.run(module, "function(sroa,early-cse)");
    passes.resolveGenericPointers(kernel);
    separateAddressSpaces(kernel);
    // Unrolling lets arrays become registers, which lets more be unrolled.
    for (int round = 0; round < 2 && loops; ++round)
        passes.simplify(kernel);
    passes.run(module, "function(sroa,simplifycfg,adce,loop-simplify)");

    Unset unset;
    for (auto* instruction : instructionsOf(kernel))
        if (calleeOf(*instruction).starts_with(unsetMarker)) {
            auto* value = new llvm::FreezeInst(llvm::Constant::getNullValue(instruction->getType()), "", instruction);
            unset[value] = variables.at(llvm::cast<llvm::ConstantInt>(instruction->getOperand(0))->getZExtValue());
            instruction->replaceAllUsesWith(value);
            instruction->eraseFromParent();
        }
    return unset;
}

} // namespace clscope::simulate
