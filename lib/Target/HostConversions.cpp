//===- HostConversions.cpp - Conversions of f16 and bf16 on the host ------===//

#include "lib/Target/HostConversions.h"

#include "lib/Target/Machines.h"
#include "runtime/Errors.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace tensorc;
using namespace tensorc::target;

/// A bfloat is returned as a half is.
static constexpr llvm::StringLiteral kConversions = R"(
; Rounds to nearest even, to %width bits of fraction and an exponent's %bias.
define internal half @narrow(double %value, i64 %width, i64 %bias) nounwind {
  %bits = bitcast double %value to i64
  %magnitude = and i64 %bits, u0x7fffffffffffffff
  %exponent = lshr i64 %magnitude, 52
  %fraction = and i64 %bits, u0xfffffffffffff
  %significand = or i64 %fraction, u0x10000000000000

  ; Below the least normal exponent, more bits are dropped.
  %least = sub i64 1024, %bias
  %below = call i64 @llvm.usub.sat(i64 %least, i64 %exponent)
  %above = call i64 @llvm.usub.sat(i64 %exponent, i64 %least)
  %excess = sub i64 52, %width
  %lost = add i64 %excess, %below
  %shift = call i64 @llvm.umin(i64 %lost, i64 63)

  %kept = lshr i64 %significand, %shift
  %odd = and i64 %kept, 1
  %unused = sub i64 63, %shift
  %underHalf = lshr i64 u0x3fffffffffffffff, %unused
  %increment = add i64 %underHalf, %odd
  %raised = add i64 %significand, %increment
  %rounded = lshr i64 %raised, %shift

  ; The leading bit, and any carry from rounding, add to the exponent.
  %scale = shl i64 %above, %width
  %sum = add i64 %scale, %rounded
  %exponentOnes = shl i64 -1, %width
  %infinity = and i64 %exponentOnes, u0x7fff
  %number = call i64 @llvm.umin(i64 %sum, i64 %infinity)

  %quietBit = sub i64 %width, 1
  %quiet = shl i64 -1, %quietBit
  %payload = lshr i64 %magnitude, %excess
  %marked = or i64 %payload, %quiet
  %nan = and i64 %marked, u0x7fff
  %isNan = icmp ugt i64 %magnitude, u0x7ff0000000000000
  %unsigned = select i1 %isNan, i64 %nan, i64 %number

  %top = lshr i64 %bits, 48
  %sign = and i64 %top, u0x8000
  %signed = or i64 %unsigned, %sign
  %narrowed = trunc i64 %signed to i16
  %result = bitcast i16 %narrowed to half
  ret half %result
}

define hidden half @__truncdfhf2(double %value) nounwind {
  %result = tail call half @narrow(double %value, i64 10, i64 15)
  ret half %result
}

define hidden half @__truncdfbf2(double %value) nounwind {
  %result = tail call half @narrow(double %value, i64 7, i64 127)
  ret half %result
}

define hidden half @__truncsfhf2(float %value) nounwind {
  %wide = fpext float %value to double
  %result = tail call half @__truncdfhf2(double %wide)
  ret half %result
}

; Every bf16 result passes through here, so it takes a shorter way.
define hidden half @__truncsfbf2(float %value) nounwind {
  %bits = bitcast float %value to i32
  %kept = lshr i32 %bits, 16
  %odd = and i32 %kept, 1
  %increment = add i32 %odd, u0x7fff
  %raised = add i32 %bits, %increment
  %rounded = lshr i32 %raised, 16
  %quiet = or i32 %kept, u0x40
  %isNan = fcmp uno float %value, %value
  %chosen = select i1 %isNan, i32 %quiet, i32 %rounded
  %narrowed = trunc i32 %chosen to i16
  %result = bitcast i16 %narrowed to half
  ret half %result
}

define hidden float @__extendhfsf2(half %value) nounwind {
  %narrow = bitcast half %value to i16
  %bits = sext i16 %narrow to i32
  %magnitude = and i32 %bits, u0x7fff

  %moved = shl i32 %magnitude, 13
  %normal = add i32 %moved, u0x38000000
  %special = or i32 %moved, u0x7f800000
  %isSpecial = icmp uge i32 %magnitude, u0x7c00
  %large = select i1 %isSpecial, i32 %special, i32 %normal

  ; A subnormal number counts units of 2^-24.
  %units = sitofp i32 %magnitude to float
  %scaled = fmul float %units, 0x3E70000000000000
  %small = bitcast float %scaled to i32
  %isSmall = icmp ult i32 %magnitude, u0x400
  %unsigned = select i1 %isSmall, i32 %small, i32 %large

  %sign = and i32 %bits, u0x80000000
  %signed = or i32 %unsigned, %sign
  %result = bitcast i32 %signed to float
  ret float %result
}
)";

static Result<std::string> compileConversions() {
  TC_TRY_LET(machine, createPortableMachine(baselineProcessor()));
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  auto module = llvm::parseAssemblyString(kConversions, error, context);
  if (!module)
    return makeError(ErrorCode::Internal, error.getMessage().str());
  return emitFile(*module, *machine, llvm::CodeGenFileType::ObjectFile);
}

bool target::isHostConversion(std::string_view symbol) {
  return kConversions.contains("@" + std::string(symbol) + "(");
}

const Result<std::string> &target::hostConversions() {
  // Never destroyed: another thread may be compiling while the process exits.
  static const auto *object = new Result<std::string>(compileConversions());
  return *object;
}
