// RUN: tensorc-opt %s -split-input-file -verify-diagnostics

func.func @negative_extent(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{has the negative extent -4}}
  plan.nest parallel [-4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @too_many_points(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{has more points than fit in 63 bits}}
  plan.nest parallel [4] reduced [4611686018427387904]
      factor %a <f32, [0, 0]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @no_output(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{needs an output}}
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @missing_access(%a: memref<f32>) {
  // expected-error @below {{needs one access for each of its 1 buffers, but has 0}}
  "plan.nest"(%a) <{accesses = [], parallel = array<i64>, reduced = array<i64>,
                    operandSegmentSizes = array<i32: 0, 0, 1, 0>}> ({}, {}, {
    plan.yield
  }) : (memref<f32>) -> ()
  return
}

// -----

func.func @no_factor(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{has an identity, so it needs a factor, 'term' and 'combine'}}
  plan.nest parallel [4] reduced [4]
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @no_term(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{has an identity, so it needs a factor, 'term' and 'combine'}}
  plan.nest parallel [4] reduced [4]
      factor %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @pointwise_with_factor(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{has no identity, so it cannot have}}
  plan.nest parallel [4]
      factor %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @varying_row_value(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{output 0 does not move along the row, but its value varies}}
  plan.nest parallel [4] reduced [4]
      extra %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @odd_element(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 has the unsupported element 'i7'}}
  plan.nest parallel [4]
      extra %a <i7, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @odd_alignment(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 needs a power of two as its alignment, but has 12}}
  plan.nest parallel [4]
      extra %a <f32, [1] align 12> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @stride_count(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 1 needs one stride for each of 1 modes, but has 2}}
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @reduced_output(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{access 1 moves along a reduced mode, which only a factor may}}
  plan.nest parallel [4] reduced [4]
      factor %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [0, 1]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @dynamic_buffer(%a: memref<?xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 needs a buffer of storable elements with a static shape and strides}}
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<?xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @offset_overflow(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 has offsets that overflow 64 bits}}
  plan.nest parallel [4]
      extra %a <f32, [2305843009213693952]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @past_the_end(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 touches bytes [4, 20), but its buffer spans [0, 16)}}
  plan.nest parallel [4]
      extra %a <f32, [1], offset = 1> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @before_the_start(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{access 0 touches bytes [-12, 4), but its buffer spans [0, 16)}}
  plan.nest parallel [4]
      extra %a <f32, [-1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @output_of_empty_reduction(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{access 1 touches bytes [0, 28), but its buffer spans [0, 16)}}
  plan.nest parallel [4] reduced [0]
      factor %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [2, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @odd_accumulator(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f80
  // expected-error @below {{cannot accumulate in 'f80'}}
  plan.nest parallel [4] reduced [4]
      factor %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f80
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @term_signature(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{'term' must have the signature '(i32) -> f32', but has '(f32) -> f32'}}
  plan.nest parallel [4] reduced [4]
      factor %a <i32, [0, 1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @combine_signature(%a: memref<4xf32>, %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{'combine' must have the signature '(f32, f32) -> f32', but has '(f32, f32, f32) -> f32'}}
  plan.nest parallel [4] reduced [4]
      factor %a <f32, [0, 1]> : memref<4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32, %z: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// -----

func.func @finish_signature(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{'finish' must have the signature '(f32) -> i32', but has '(f32) -> f32'}}
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <i32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @other_terminator(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{'finish' must end with 'plan.yield'}}
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      llvm.unreachable
    }
  return
}

// -----

func.func @reduce_without_rows(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      // expected-error @below {{must stand in the 'finish' of a rowwise nest}}
      %y = plan.reduce %x identity %zero : f32 combine (%p: f32, %q: f32) {
        plan.yield %p : f32
      }
      plan.yield %y : f32
    }
  return
}

// -----

func.func @identity_is_not_constant(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      // expected-error @below {{needs constants as its identities}}
      %y = plan.reduce %x identity %scalar : f32 combine (%p: f32, %q: f32) {
        plan.yield %p : f32
      }
      plan.yield %y : f32
    }
  return
}

// -----

func.func @row_combine_signature(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      // expected-error @below {{'combine' must have the signature}}
      %y = plan.scan %x identity %zero : f32 combine (%p: f32) {
        plan.yield %p : f32
      }
      plan.yield %y : f32
    }
  return
}

// -----

func.func @row_types(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      // expected-error @below {{needs values, identities and results of the same types}}
      %r = "plan.reduce"(%x, %zero) ({
      ^bb0(%p: f64, %q: f64):
        plan.yield %p : f64
      }) : (f32, f32) -> f64
      %y = arith.truncf %r : f64 to f32
      plan.yield %y : f32
    }
  return
}

// -----

func.func @scan_of_two_modes(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{has a scan, so it needs one reduced mode, but has 2}}
  plan.nest parallel [] reduced [2, 2]
      extra %a <f32, [2, 1]> : memref<4xf32>
      output %b <f32, [2, 1]> : memref<4xf32>
    finish (%x: f32) {
      %y = plan.scan %x identity %zero : f32 combine (%p: f32, %q: f32) {
        plan.yield %p : f32
      }
      plan.yield %y : f32
    }
  return
}

// -----

func.func @reduce_of_scan(%a: memref<4xf32>, %b: memref<4xf32>, %scalar: f32) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      %s = plan.scan %x identity %zero : f32 combine (%p: f32, %q: f32) {
        plan.yield %p : f32
      }
      %n = arith.negf %s : f32
      // expected-error @below {{cannot depend on a scan}}
      %y = plan.reduce %n identity %zero : f32 combine (%p: f32, %q: f32) {
        plan.yield %p : f32
      }
      plan.yield %y : f32
    }
  return
}

// -----

func.func @writes_iota(%a: memref<4xi64>) {
  %iota = plan.iota : memref<4xi64>
  // expected-error @below {{cannot write to a 'plan.iota'}}
  plan.nest parallel [4]
      extra %a <i64, [1]> : memref<4xi64>
      output %iota <i64, [1]> : memref<4xi64>
    finish (%x: i64) {
      plan.yield %x : i64
    }
  return
}
