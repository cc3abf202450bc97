#include "kernel/simulate/operations.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace clscope::simulate {
namespace {

using llvm::Instruction;

/// Built-in functions, by the measured one that each is most like. Any other counts as one plain operation.
constexpr std::pair<const char*, const char*> likeMeasured[]{
    {"sqrt", "sqrt rsqrt length distance normalize hypot"},
    {"exp", "exp exp2 exp10 expm1 sinh cosh tanh"},
    {"log", "log log2 log10 log1p asinh acosh atanh cbrt erf fmod remainder remquo"},
    {"sin", "sin cos tan sincos sinpi cospi tanpi asin acos atan atan2 asinpi acospi atanpi atan2pi"},
    {"pow", "pow powr pown rootn erfc lgamma lgamma_r tgamma"}};

double widthOf(const llvm::Type* type)
{
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector ? vector->getNumElements() : 1;
}

std::string numberTypeOf(const llvm::Type* type)
{
    const auto* scalar = type->getScalarType();
    return scalar->isDoubleTy()  ? operation::fp64
           : scalar->isFloatTy() ? operation::fp32
           : scalar->isHalfTy()  ? operation::fp16
                                 : operation::int32;
}

/// Devices have no wider integers, and make do with two.
double partsOf(const llvm::Type* type)
{
    return widthOf(type) * (type->isIntOrIntVectorTy(64) ? 2 : 1);
}

bool mayIndex(const Instruction& instruction)
{
    switch (instruction.getOpcode()) {
    case Instruction::Xor: return instruction.getType()->isIntOrIntVectorTy(1);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem: return llvm::isa<llvm::Constant>(instruction.getOperand(1));
    case Instruction::Call:
        return contains(words("min max clamp mad24 mul24"), calleeOf(instruction)) &&
               instruction.getType()->isIntOrIntVectorTy();
    case Instruction::Load:
    case Instruction::FCmp: return false;
    default: return instruction.getType()->isIntOrIntVectorTy() || instruction.getType()->isPointerTy();
    }
}

bool isSmallWholeNumber(const llvm::Value* value)
{
    const llvm::APFloat* real = nullptr;
    const llvm::APInt* whole = nullptr;
    using namespace llvm::PatternMatch;
    return (match(value, m_APFloat(real)) && real->isInteger() && !real->isNegative() &&
            real->convertToDouble() <= 8) ||
           (match(value, m_APInt(whole)) && whole->ule(8));
}

Operation conversion(const llvm::Type* from, const llvm::Type* to)
{
    // The measured conversion is there and back.
    if (from->getScalarType()->isDoubleTy() || to->getScalarType()->isDoubleTy())
        return {"fp64-convert", "a conversion", widthOf(to) / 2};
    return {operation::fp32, "", widthOf(to)};
}

} // namespace

Operations::Operations(const llvm::Function& kernel, bool hasFastMath) : m_hasFastMath(hasFastMath)
{
    for (const auto& instruction : llvm::instructions(kernel))
        if (mayIndex(instruction))
            m_indexing.insert(&instruction);
    const auto isData = [&](const llvm::Use& use) {
        const auto* user = llvm::cast<Instruction>(use.getUser());
        return !m_indexing.contains(user) && !user->isTerminator() && !use->getType()->isPointerTy();
    };
    while (std::erase_if(m_indexing, [&](const llvm::Value* value) { return llvm::any_of(value->uses(), isData); }) >
           0) {
    }
}

Operation Operations::ofCall(const Instruction& call) const
{
    const std::string name(calleeOf(call));
    if (name.starts_with("get_") || name.starts_with("__") || name == "fabs")
        return {};
    if (call.getNumOperands() < 2 || call.getOperand(0)->getType()->isPointerTy() || call.getType()->isVoidTy() ||
        name.starts_with("vload"))
        return {operation::control};
    const auto* type = call.getOperand(0)->getType();
    const auto number = numberTypeOf(type);
    const double width = widthOf(type);
    if (name.starts_with("convert_"))
        return conversion(type, call.getType());
    if (number == operation::int32)
        return {number, "", partsOf(type)};
    if (name.starts_with("llvm.fmuladd") || name == "mad" || name == "fma" || name == "dot")
        return {number, "", width, 2 * width};
    if (name == "cross" || name == "mix")
        return {number, "", 2 * width, 3 * width};
    const bool isGeometric = name.ends_with("length") || name.ends_with("distance") || name.ends_with("normalize");
    const double calls = isGeometric ? 1 : width * (name == "sincos" ? 2 : 1);
    const double flops = isGeometric ? 2 * width + 1 : calls;
    const auto native = [&] {
        return Operation{"fp32-native", name, calls * (name.find("pow") == name.npos ? 1 : 2), flops};
    };
    if (name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_"))
        return native();
    for (const auto& [measured, functions] : likeMeasured)
        if (contains(words(functions), name))
            return m_hasFastMath && number != operation::fp64
                       ? native()
                       : Operation{(number == operation::fp64 ? "fp64-" : "fp32-") + std::string(measured), name, calls,
                                   flops, name.starts_with("pow") && isSmallWholeNumber(call.getOperand(1))};
    return {number, "", width};
}

Operation Operations::of(const Instruction& instruction) const
{
    const auto* type = instruction.getType();
    const auto number = numberTypeOf(type);
    const double width = widthOf(type);
    const auto isSum = [](const llvm::User* user) {
        return llvm::isa<llvm::BinaryOperator>(user) && contains(std::array{Instruction::FAdd, Instruction::FSub},
                                                                 llvm::cast<llvm::BinaryOperator>(user)->getOpcode());
    };
    switch (instruction.getOpcode()) {
    case Instruction::PHI:
    case Instruction::Alloca:
    case Instruction::BitCast:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::Trunc:
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::FNeg:
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector:
    case Instruction::ExtractValue:
    case Instruction::InsertValue: return {};
    case Instruction::Br: return {instruction.getNumOperands() > 1 ? operation::control : ""};
    case Instruction::Ret:
    case Instruction::Unreachable:
    case Instruction::Switch: return {operation::control};
    case Instruction::Load:
    case Instruction::Store: return {operation::access};
    case Instruction::FMul: // one that only feeds a sum is fused with it
        return {number, "", instruction.hasOneUse() && isSum(instruction.user_back()) ? 0 : width, width};
    case Instruction::FAdd:
    case Instruction::FSub: return {number, "", width, width};
    case Instruction::FCmp: return {numberTypeOf(instruction.getOperand(0)->getType()), "", width};
    case Instruction::FDiv:
    case Instruction::FRem:
        return {number == operation::fp64 ? "fp64-divide"
                : m_hasFastMath           ? "fp32-native"
                                          : "fp32-divide",
                "a division", width, width};
    case Instruction::FPExt:
    case Instruction::FPTrunc:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
    case Instruction::SIToFP:
    case Instruction::UIToFP: return conversion(instruction.getOperand(0)->getType(), type);
    default: break;
    }
    if (m_indexing.contains(&instruction))
        return calleeOf(instruction).starts_with("get_") ? Operation() : Operation{operation::index};
    if (llvm::isa<llvm::CallInst>(instruction))
        return ofCall(instruction);
    if (instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
        // A quotient and its remainder come from one division.
        const bool hasTwin = llvm::any_of(instruction.getOperand(0)->users(), [&](const llvm::User* user) {
            const auto* other = llvm::dyn_cast<Instruction>(user);
            return other && other != &instruction && other->isIntDivRem() &&
                   other->getOperand(1) == instruction.getOperand(1);
        });
        return {type->isIntOrIntVectorTy(64) ? "int64-divide" : "int32-divide", "a division of integers",
                hasTwin ? width / 2 : width};
    }
    return {type->isFPOrFPVectorTy() ? operation::fp32 : operation::int32, "", partsOf(type)};
}

bool isUniform(const llvm::Value& value)
{
    std::set<const llvm::Value*> seen{&value};
    for (std::vector open{&value}; !open.empty();) {
        const auto* instruction = llvm::dyn_cast<Instruction>(open.back());
        open.pop_back();
        if (!instruction)
            continue;
        if (const auto name = calleeOf(*instruction);
            name == "get_local_id" || name == "get_global_id" || name.starts_with("atom"))
            return false;
        for (const auto& operand : instruction->operands())
            if (seen.insert(operand).second)
                open.push_back(operand);
    }
    return true;
}

} // namespace clscope::simulate
