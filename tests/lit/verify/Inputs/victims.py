"""Prints modules that tell the pass `damage` what to do to them: victims.py SEED.

There is one for each kind of damage at each step of the pipeline in seeded.test.
"""

import random
import sys

MODULE_STEPS, FUNCTION_STEPS = "abeg", "cdf"
INSIDE = ["result-type", "argument-type", "property", "native-property", "attribute", "operand",
          "foreign-operand", "order", "successor", "callee", "recreate", "signature", "rename"]
AROUND = ["erase-symbol", "global", "block-tag", "forbid-symbol", "forbid", "module-attribute"]
NUM_FUNCTIONS = 3

FUNCTION = """\
  func.func @f{index}(%x: i32, %c: i1) -> i32 attributes {orders} {{
    %one = arith.constant 1 : i32
    %sum = arith.addi %x, %one : i32
    %leaf = func.call @leaf(%sum) : (i32) -> i32
    %table = memref.get_global @table : memref<2xi32>
    "probe.looks_out"() {look} : () -> ()
    cf.cond_br %c, ^left(%sum : i32), ^right
  ^left(%y: i32):
    return %y : i32
  ^right:
    cf.br ^left(%one : i32)
  }}"""

OTHERS = """\
  func.func private @leaf(i32) -> i32
  memref.global @table : memref<2xi32> {dlti.map = #dlti.map<"loads" = "dlti">}
  llvm.func @tagged() {
    llvm.br ^target
  ^target:
    llvm.blocktag <id = 0>
    llvm.return
  }
  llvm.func @takes_address() -> !llvm.ptr {
    %address = llvm.blockaddress <function = @tagged, tag = <id = 0>> : !llvm.ptr
    llvm.return %address : !llvm.ptr
  }"""


def orders(rng, steps, damage):
    """Harmless changes at some steps, and the damage if it is for one of them."""
    chosen = {step: damage.get(step, rng.choice(["harmless", "nothing"])) for step in steps}
    entries = ", ".join(f'{step} = "{kind}"' for step, kind in chosen.items())
    # A later step is left to catch a lie.
    step = rng.choice(steps)
    lies = f', probe.lies = "{step}"' if step != MODULE_STEPS[-1] and rng.random() < 0.3 else ""
    return f"{{probe.steps = {{{entries}}}, probe.seed = {rng.randrange(1000)}{lies}}}"


def module(rng, damage):
    victim = rng.randrange(NUM_FUNCTIONS)
    functions = []
    for index in range(NUM_FUNCTIONS):
        own = orders(rng, FUNCTION_STEPS, damage if index == victim else {})
        look = "{at = @table}" if index else ""
        functions.append(FUNCTION.format(index=index, look=look, orders=own))
    return "\n".join([f"module attributes {orders(rng, MODULE_STEPS, damage)} {{", *functions,
                      OTHERS, "}"])


def main():
    rng = random.Random(int(sys.argv[1]))
    cases = [{step: kind} for step in MODULE_STEPS for kind in INSIDE + AROUND]
    cases += [{step: kind} for step in FUNCTION_STEPS for kind in INSIDE]
    print("\n// -----\n".join(module(rng, damage) for damage in [*cases, {}]))


main()
