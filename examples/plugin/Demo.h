//===- Demo.h - Ops that tensorc does not have ------------------*- C++ -*-===//

#ifndef DEMO_DEMO_H
#define DEMO_DEMO_H

#include <tensorc/compiler/Lowering.h>
#include <tensorc/compiler/Schedule.h>

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "DemoDialect.h.inc"
#define GET_OP_CLASSES
#include "Demo.h.inc"

namespace demo {

std::unique_ptr<tensorc::compiler::Schedule> createRowSchedule();

} // namespace demo

#endif // DEMO_DEMO_H
