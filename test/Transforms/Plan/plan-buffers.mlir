// RUN: tensorc-opt %s -tc-plan-buffers -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s

// %b follows the 800 bytes of %a at the next boundary. Once %a is dead, %c and
// %d both fit in its place.
// CHECK-LABEL: func @reuses_dead_buffers(
// CHECK-NEXT: {plan.offset = 0 : i64} : memref<100xf64>
// CHECK-NEXT: {plan.offset = 1024 : i64} : memref<300xi1>
// CHECK-NEXT: {plan.offset = 256 : i64} : memref<50xf32>
// CHECK-NEXT: {plan.offset = 0 : i64} : memref<60xf32>
func.func @reuses_dead_buffers() {
  %a = memref.alloc() : memref<100xf64>
  %b = memref.alloc() : memref<300xi1>
  %c = memref.alloc() : memref<50xf32>
  %d = memref.alloc() : memref<60xf32>
  plan.launch @k(%a, %b) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<100xf64>, memref<300xi1>
  plan.launch @k(%b, %c, %d) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<300xi1>, memref<50xf32>, memref<60xf32>
  return
}

// %a is live across the launch that uses %c alone.
// CHECK-LABEL: func @keeps_waiting_buffers(
// CHECK-NEXT: {plan.offset = 0 : i64} : memref<100xf64>
// CHECK-NEXT: {plan.offset = 1024 : i64} : memref<50xf32>
func.func @keeps_waiting_buffers() {
  %a = memref.alloc() : memref<100xf64>
  %c = memref.alloc() : memref<50xf32>
  plan.launch @k(%a) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<100xf64>
  plan.launch @k(%c) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<50xf32>
  plan.launch @k(%a) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<100xf64>
  return
}

// -----

func.func @overflow() {
  %a = memref.alloc() : memref<1152921504606846976xf32>
  // expected-error @below {{the workspace would exceed 2^63 bytes}}
  %b = memref.alloc() : memref<1152921504606846976xf32>
  plan.launch @k(%a, %b) blocks 1 threads 1 shared 0
      {problem = "", schedule = ""} : memref<1152921504606846976xf32>, memref<1152921504606846976xf32>
  return
}

// -----

func.func @dynamic(%n: index) {
  // expected-error @below {{an intermediate must be static, row-major and under 2^63 bytes}}
  %a = memref.alloc(%n) : memref<?xf32>
  return
}
