"""Usage: noisy_kernels.py KIND...

Prints three gpu.modules of each kind, about each of which LLVM has something to say. Later modules
are larger, so their jobs start first.
"""

import sys

AMD, NVIDIA = '#rocdl.target<chip = "gfx90a"{}>', '#nvvm.target<chip = "sm_80"{}>'


def assembly(text, constraints=""):
    return f'llvm.inline_asm has_side_effects "{text}", "{constraints}" : () -> ()'


FRAME = """%n = llvm.mlir.constant(1NUMBER : i32) : i32
  %a = llvm.alloca %n x i32 : (i32) -> !llvm.ptr<5>
  llvm.store volatile %n, %a : i32, !llvm.ptr<5>"""
FEATURE = ', features = "+unknownNUMBER"'

# The target, the kernel's attributes, and its body.
KINDS = {
    "quiet": (AMD.format(""), "", assembly("s_nop NUMBER")),
    "error": (AMD.format(""), "", assembly("wrongNUMBER v0")),
    "warning": (AMD.format(""), "", assembly(r".warning \22careful NUMBER\22")),
    "print": (AMD.format(""), "", assembly(r".print \22hello NUMBER\22")),
    "incbin": (AMD.format(""), "", assembly(r".incbin \22bytes\22")),
    "clobber": (AMD.format(""), "", assembly("s_nop NUMBER", "~{exec}")),
    "frame": (AMD.format(""), ', passthrough = [["warn-stack-size", "4"]]', FRAME),
    "amd-feature": (AMD.format(FEATURE), "", ""),
    "nvidia-feature": (NVIDIA.format(FEATURE), "", ""),
    "invalid": (NVIDIA.format(""), ', passthrough = ["noinline", "alwaysinline"]', ""),
}

for number, kind in enumerate(sys.argv[1:] * 3):
    target, attributes, body = KINDS[kind]
    padding = "llvm.store volatile %x, %p : i32, !llvm.ptr\n" * 20 * number
    print(f"""gpu.module @m{number} [{target}] {{
llvm.func @k{number}(%p: !llvm.ptr, %x: i32) attributes {{gpu.kernel{attributes}}} {{
  {body}
  {padding}llvm.return
}}
}}""".replace("NUMBER", str(number)))
