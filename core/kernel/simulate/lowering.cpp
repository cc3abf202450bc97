// Oclgrind's interpreter knows what its own, lighter optimisation makes. This brings ours down to that.
#include "kernel/simulate/compiler.h"

#include <llvm/CodeGen/IntrinsicLowering.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace clscope::simulate {
namespace {

/// Null for one that has no plain form here.
llvm::Value* plainFormOf(llvm::IntrinsicInst& call)
{
    llvm::IRBuilder<> builder(&call);
    auto* type = call.getType();
    const auto operand = [&](unsigned i) { return call.getArgOperand(i); };
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
        return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), operand(0), operand(1)), operand(0),
                                    operand(1));
    switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::abs:
        return builder.CreateSelect(builder.CreateICmpSLT(operand(0), llvm::Constant::getNullValue(type)),
                                    builder.CreateNeg(operand(0)), operand(0));
    case llvm::Intrinsic::fabs:
        return builder.CreateSelect(builder.CreateFCmpOLT(operand(0), llvm::Constant::getNullValue(type)),
                                    builder.CreateFNeg(operand(0)), operand(0));
    case llvm::Intrinsic::usub_sat:
        return builder.CreateSelect(builder.CreateICmpUGT(operand(0), operand(1)),
                                    builder.CreateSub(operand(0), operand(1)), llvm::Constant::getNullValue(type));
    case llvm::Intrinsic::fshl:
    case llvm::Intrinsic::fshr: {
        auto* last = llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1);
        auto* shift = builder.CreateAnd(operand(2), last);
        auto* rest = builder.CreateAnd(builder.CreateNeg(shift), last);
        const bool isLeft = call.getIntrinsicID() == llvm::Intrinsic::fshl;
        auto* joined = builder.CreateOr(builder.CreateShl(operand(0), isLeft ? shift : rest),
                                        builder.CreateLShr(operand(1), isLeft ? rest : shift));
        return llvm::isa<llvm::Constant>(shift)
                   ? joined
                   : builder.CreateSelect(builder.CreateIsNull(shift), operand(!isLeft), joined);
    }
    default: return nullptr;
    }
}

/// False if it stays, and the interpreter lacks it.
bool lower(llvm::IntrinsicInst& call)
{
    using namespace llvm::Intrinsic;
    const auto id = call.getIntrinsicID();
    if (contains(std::array<ID, 3>{ctpop, ctlz, cttz}, id) && !call.getType()->isVectorTy()) {
        llvm::IntrinsicLowering(call.getModule()->getDataLayout()).LowerIntrinsicCall(&call);
    } else if (call.isAssumeLikeIntrinsic() && call.use_empty()) {
        call.eraseFromParent();
    } else if (auto* plain = plainFormOf(call)) {
        call.replaceAllUsesWith(plain);
        call.eraseFromParent();
    } else {
        return contains(std::array<ID, 6>{fmuladd, llvm::Intrinsic::memcpy, llvm::Intrinsic::memmove,
                                          llvm::Intrinsic::memset, bswap, trap},
                        id);
    }
    return true;
}

/// An element of an array that became registers, and was never set, is undefined. So is a vector before it is filled.
void defineOperands(llvm::Instruction& instruction, Unset& unset)
{
    for (auto& operand : instruction.operands()) {
        auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
        if (!constant || (!llvm::isa<llvm::UndefValue>(constant) && !constant->containsUndefOrPoisonElement()))
            continue;
        auto* zero = llvm::Constant::getNullValue(constant->getType());
        if (!llvm::isa<llvm::UndefValue>(constant)) {
            operand = llvm::Constant::replaceUndefsWith(constant,
                                                        llvm::Constant::getNullValue(zero->getType()->getScalarType()));
        } else if (llvm::isa<llvm::PHINode>(instruction) &&
                   (zero->getType()->isIntegerTy() || zero->getType()->isFloatingPointTy())) {
            operand = new llvm::FreezeInst(zero, "", &instruction.getFunction()->getEntryBlock().front());
            unset[operand] = instruction.getName().split('.').first.str();
        } else {
            operand = zero;
        }
    }
}

} // namespace

bool lowerForInterpreter(llvm::Function& kernel, Unset& unset)
{
    bool isComplete = true;
    for (auto& instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
        if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
            isComplete &= lower(*call);
    for (auto& instruction : llvm::instructions(kernel)) {
        defineOperands(instruction, unset);
        isComplete &= !instruction.getType()->isIntOrIntVectorTy() ||
                      contains(std::array{1U, 8U, 16U, 32U, 64U}, instruction.getType()->getScalarSizeInBits());
    }
    // The interpreter's own freeze fails on constants.
    Unset casts;
    for (auto& instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
        if (llvm::isa<llvm::FreezeInst>(instruction)) {
            auto* same = new llvm::BitCastInst(instruction.getOperand(0), instruction.getType(), "", &instruction);
            if (unset.contains(&instruction))
                casts[same] = unset.at(&instruction);
            instruction.replaceAllUsesWith(same);
            instruction.eraseFromParent();
        }
    unset = std::move(casts);
    return isComplete;
}

} // namespace clscope::simulate
