"""Usage: gpu_modules.py KIND

Prints 24 gpu.modules. The third and fourth of every four hold a function of that kind, which
differs from one to the next wherever that shows in what its lowering declares.
"""

import sys

STRIDED, UNRANKED = "memref<4xf32, strided<[2]>>", "memref<*xf32>"
FUNCTIONS = {
    "plain": "func.func @f(%x: f32) -> f32 { %y = math.exp %x : f32 return %y : f32 }",
    "alloc": "func.func @f() -> memref<4xf32> { %m = memref.alloc() : memref<4xf32>"
             " return %m : memref<4xf32> }",
    "assert": 'func.func @f(%c: i1) { cf.assert %c, "no NUMBER" return }',
    "print": 'func.func @f() { vector.print str "hello NUMBER" return }',
    "copy": f"func.func @f(%m: {STRIDED}) {{ memref.copy %m, %m : {STRIDED} to {STRIDED} return }}",
    "return": f"func.func @f(%m: {UNRANKED}) -> {UNRANKED} {{ return %m : {UNRANKED} }}",
    "gpu-return": f"gpu.func @f(%m: {UNRANKED}) -> {UNRANKED} {{ gpu.return %m : {UNRANKED} }}",
    "call": f"func.func private @g() -> {UNRANKED}\n"
            f"func.func @f() {{ %m = call @g() : () -> {UNRANKED} return }}",
    "call-indirect": f"func.func @f(%g: () -> {UNRANKED}) {{"
                     f" %m = call_indirect %g() : () -> {UNRANKED} return }}",
    "mpi": "func.func @f() { mpi.init return }",
    "mbarrier": "func.func @f() { %b = nvgpu.mbarrier.create ->"
                " !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>> return }",
    "descriptor": f"func.func @f(%m: {UNRANKED}, %i: index) {{"
                  f" %d = nvgpu.tma.create.descriptor %m box[%i] : {UNRANKED} ->"
                  " !nvgpu.tensormap.descriptor<tensor = memref<32xf32, 3>, swizzle = none,"
                  " l2promo = none, oob = zero, interleave = none> return }",
    "load": "func.func @f(%m: memref<?xf32>, %i: index) -> f32 {"
            " %x = memref.load %m[%i] : memref<?xf32> return %x : f32 }",
    "unsigned": "func.func @fNUMBER(%x: i8) -> i8 {"
                " %y = arith.remui %x, %x {n = NUMBER} : i8 return %y : i8 }",
}

print("module attributes {gpu.container_module} {")
for number in range(24):
    function = FUNCTIONS[sys.argv[1] if number % 4 >= 2 else "plain"]
    print(f"gpu.module @m{number} {{\n{function.replace('NUMBER', str(number))}\n}}")
print("}")
