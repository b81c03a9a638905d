"""Large constants reach the object as the bytes that LLVM would have made of them."""

import os
import random
import subprocess

from support import MANY, Case

COUNT = 20000
RNG = random.Random(0)


def digits(size):
    return RNG.randbytes(size * COUNT).hex()


def array(element, value, kind=None):
    return f"!llvm.array<{COUNT} x {element}>", f"{value} : tensor<{COUNT}x{kind or element}>"


VALUES = [
    array("f32", f'dense<"0x{digits(4)}">'),
    array("i16", "dense_resource<blob>"),
    array("f64", "dense<1.5>"),
    array("bf16", "dense<-2.0>"),
    array("i32", "dense<0>"),
    array("i1", f"dense<{[RNG.randrange(2) for _ in range(COUNT)]}>"),
    array("i1", "dense<true>"),
    array("i4", f"dense<{[RNG.randrange(8) for _ in range(COUNT)]}>"),
    array("i24", "dense<-5>"),
    array("i64", "dense<-5>", "index"),
    array("struct<(f32, f32)>", "dense<(1.0, 2.0)>", "complex<f32>"),
    (f"!llvm.array<{COUNT // 4} x vector<4xi8>>",
     f'dense<"0x{digits(1)}"> : vector<{COUNT // 4}x4xi8>'),
    (f"!llvm.array<{COUNT // 2} x array<2 x i8>>",
     f'dense<"0x{digits(1)}"> : tensor<{COUNT // 2}x2xi8>'),
    (f"!llvm.array<{COUNT} x i8>", f'"{"text " * (COUNT // 5)}"'),
]
KINDS = ["private constant", "internal", "external constant", "weak", "external thread_local"]
RESOURCES = f'{{-# dialect_resources: {{ builtin: {{ blob: "0x08000000{digits(2)}" }} }} #-}}'


def program():
    """It prints a checksum of each global, after a load that LLVM might try to fold."""
    lines, body = ["llvm.func @show(!llvm.ptr, !llvm.ptr, i8)"], []
    for i, (kind, value) in enumerate(VALUES * 2):
        start = f"llvm.mlir.global {KINDS[i % len(KINDS)]} @g{i}"
        lines.append(f"{start}() : {kind} {{\n%0 = llvm.mlir.constant({value}) : {kind}\n"
                     f"llvm.return %0 : {kind}\n}}" if i == len(VALUES) + 2 else
                     f"{start}({value}) {{alignment = {16 << i % 9}}} : {kind}")
        body += [f"%a{i} = llvm.mlir.addressof @g{i} : !llvm.ptr",
                 f"%e{i} = llvm.getelementptr %a{i}[1] : (!llvm.ptr) -> !llvm.ptr, {kind}",
                 f"%v{i} = llvm.load %a{i} : !llvm.ptr -> i8",
                 f"llvm.call @show(%a{i}, %e{i}, %v{i}) : (!llvm.ptr, !llvm.ptr, i8) -> ()"]
        lines += [f"llvm.func @f{i}() {{", *body[-4:], "llvm.return }"]
    calls = [f"llvm.call @f{i}() : () -> ()" for i in range(2 * len(VALUES))]
    return "\n".join([*lines, "llvm.func @run() {", *calls, "llvm.return }", RESOURCES])


MAIN = """int printf(const char *, ...); void run(void);
void show(unsigned char *at, unsigned char *end, unsigned char first) {
  unsigned sum = 0;
  while (at < end) sum = sum * 31 + *at++;
  printf("%u %u\\n", sum, first & 1);
}
int main(void) { run(); }"""


def splats(count, mebibytes):
    size = mebibytes << 20
    return "\n".join(f"llvm.mlir.global constant @w{i}(dense<7> : tensor<{size}xi8>) "
                     f": !llvm.array<{size} x i8>" for i in range(count))


class Data(Case):
    def test_every_kind_of_element(self):
        source, main = self.put("data.mlir", program()), self.put("main.c", MAIN)
        expected = self.link_and_run(main, self.emit_serially(source, "-O2"))
        for flags in ["--object-parts=1"], [MANY], ["-O0"], [MANY, "--code-model=medium"]:
            with self.subTest(flags=flags):
                self.assertEqual(self.link_and_run(main, self.emit(source, *flags)), expected)
                self.assertEqual(self.exports("own.o"), self.exports("peer.o"))

    def test_constants_are_read_only_and_variables_are_not(self):
        self.emit(self.put("data.mlir", program()))
        kinds = dict(reversed(line.split()[-2:])
                     for line in self.output("llvm-nm", "own.o").splitlines())
        self.assertEqual((kinds["g2"], kinds["g1"], kinds["g3"]), ("R", "d", "V"))

    def test_other_formats_and_byte_orders(self):
        source = self.put("data.mlir", "llvm.mlir.global constant @w(dense<0x11223344> : "
                          f"tensor<{COUNT}xi32>) : !llvm.array<{COUNT} x i32>")
        for triple, order in [("arm64-apple-macos", "little"), ("i686-linux-gnu", "little"),
                              ("aarch64-linux-gnu", "little"), ("powerpc64-linux-gnu", "big")]:
            self.assertIn(0x11223344.to_bytes(4, order) * COUNT,
                          self.read(self.emit(source, f"--mtriple={triple}")), triple)

    def test_a_splat_is_never_whole_in_memory(self):
        source = self.put("splat.mlir", splats(2, 800))
        process = subprocess.Popen(["braid-opt", source, "--emit-object", "-o", "/dev/null"],
                                   cwd=self.folder)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        self.assertEqual(process.returncode, 0)
        self.assertLess(usage.ru_maxrss, 400 << 10)

    def test_too_much_data_names_the_flag(self):
        command = ["braid-opt", self.put("splat.mlir", splats(3, 1024)), "--emit-object",
                   "--mtriple=x86_64-linux-gnu", "-o", "/dev/null"]
        done = self.outcome(*command)
        self.assertEqual(done.returncode, 1)
        self.assertIn("its data takes 3.00 GiB, and relocations can address 2 GiB for the whole "
                      "program; use --code-model=medium", done.stderr)
        self.output(*command, "--code-model=medium")
