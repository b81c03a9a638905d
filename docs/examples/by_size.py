"""Usage: by_size.py IN.mlir TRACE.json. Optimizes small functions harder than large ones."""

import sys

import braid

THOROUGH, QUICK = "canonicalize,cse,sccp,canonicalize", "cse"


def by_size(module: braid.Op, context: braid.PassContext) -> None:
    functions = [op for op in module.children if op.is_isolated]
    context.run_all((THOROUGH if context.op_cost(f) < 100 else QUICK, f) for f in functions)


module = braid.Module.load(sys.argv[1])
module.run(braid.Pass(by_size, pipelines=[THOROUGH, QUICK]), workers=8, trace=sys.argv[2])
print(module)
