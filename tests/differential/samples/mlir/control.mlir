// Only a second round of the greedy driver finishes @choose, and its first reports no change.
// PIPELINE: canonicalize
func.func private @tick()
func.func @choose(%p: i1, %q: i1, %a: f32, %b: f32) {
  cf.cond_br %p, ^slow, ^done(%a : f32)
^slow:
  func.call @tick() : () -> ()
  cf.cond_br %q, ^done(%b : f32), ^done(%a : f32)
^done(%ignored: f32):
  func.call @tick() : () -> ()
  return
}

// -----

// PIPELINE: convert-scf-to-cf,convert-cf-to-llvm,convert-func-to-llvm,convert-arith-to-llvm
func.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %y, %zero : i32
    scf.condition(%more) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %rest = arith.remsi %x, %y : i32
    scf.yield %y, %rest : i32, i32
  }
  return %r#0 : i32
}
func.func @through_a_pointer(%a: i32, %c: i1) -> i32 attributes {llvm.emit_c_interface} {
  %f = func.constant @gcd : (i32, i32) -> i32
  %up = arith.ceildivsi %a, %a : i32
  %r = scf.if %c -> i32 {
    %g = func.call_indirect %f(%a, %up) : (i32, i32) -> i32
    scf.yield %g : i32
  } else {
    %poison = ub.poison : i32
    scf.yield %poison : i32
  }
  return %r : i32
}
func.func @calls_a_wrapped_one(%a: i32, %c: i1) -> i32 {
  %r = func.call @through_a_pointer(%a, %c) : (i32, i1) -> i32
  return %r : i32
}

// -----

// PIPELINE: convert-cf-to-llvm
func.func @is_positive(%n: index) {
  %zero = index.constant 0
  %ok = index.cmp sgt(%n, %zero)
  cf.assert %ok, "not positive"
  return
}
func.func @is_set(%flag: i1) {
  cf.assert %flag, "not set"
  return
}

// -----

// PIPELINE: convert-complex-to-standard,convert-complex-to-llvm,convert-math-to-llvm
func.func @polar(%z: complex<f32>) -> f32 {
  %square = complex.mul %z, %z : complex<f32>
  %length = complex.abs %square : complex<f32>
  %root = math.sqrt %length : f32
  %bits = builtin.unrealized_conversion_cast %root : f32 to i32
  %back = builtin.unrealized_conversion_cast %bits : i32 to f32
  return %back : f32
}

// -----

async.func @later(%x: f32) -> !async.value<f32> {
  async.return %x : f32
}
func.func @wait_for_it(%x: f32) -> f32 {
  %future = async.call @later(%x) : (f32) -> !async.value<f32>
  %value = async.await %future : !async.value<f32>
  return %value : f32
}
