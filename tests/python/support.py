import braid

SOURCE = """\
func.func @a(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.muli %x, %one : i32
  return %y : i32
}
func.func @b(%x: i32) -> i32 {
  %y = call @a(%x) : (i32) -> i32
  %z = arith.subi %y, %y : i32
  return %z : i32
}
"""


def many(count):
    function = "func.func @f{}(%x: i32) -> i32 {{ %y = arith.subi %x, %x : i32 return %y : i32 }}"
    return braid.Module("\n".join(function.format(i) for i in range(count)), "many.mlir")


def on_functions(*elements):
    return braid.Pipeline(braid.Pipeline(*elements, anchor="func.func"))


def run_on_module(function, source=SOURCE, **options):
    module = braid.Module(source, "in.mlir")
    calls = []
    module.run(braid.Pass(lambda op, context: calls.append(function(op, context)), **options))
    assert len(calls) == 1
    return module
