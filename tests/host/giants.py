"""Random giant functions, for the tests of braid-outline. Each program prints what it computes."""

import random

N = 40
WHOLE, HALF = f"memref<{N}xi32>", f"memref<{N // 2}xi32"
ANY = "memref<?xi32, strided<[?], offset: ?>>"
TENSOR = f"tensor<{N}xi32>"
EACH = "affine_map<(i) -> (i)>"

PRELUDE = f"""
func.func private @putchar(i32) -> i32
func.func private @show(%x: i32) {{
  %a = arith.constant 97 : i32
  %count = arith.constant 23 : i32
  %r = arith.remui %x, %count : i32
  %letter = arith.addi %a, %r : i32
  %_ = call @putchar(%letter) : (i32) -> i32
  return
}}
func.func private @same(%b: {WHOLE}) -> {WHOLE} {{ return %b : {WHOLE} }}
func.func private @release(%b: {WHOLE}) {{
  memref.dealloc %b : {WHOLE}
  return
}}
memref.global "private" @counts : {WHOLE} = dense<3>
memref.global "private" constant @table : {WHOLE} = dense<{list(range(N))}>
"""


class Giant:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines, self.count = [], 0
        self.numbers = [self.constant(7, "i32")]

    def add(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def constant(self, value, kind="index"):
        return self.add(f"arith.constant {value} : {kind}")

    def mix(self, a, b):
        return (f"%m = arith.muli {a}, {self.rng.choice(self.numbers[-3:])} : i32\n"
                f"%s = arith.{self.rng.choice(['addi', 'xori', 'subi'])} %m, {b} : i32\n")

    def repeat(self, count):
        """A seed that comes again gives the same layer."""
        outer = self.rng
        layers = [outer.random() for _ in range(3)]
        for _ in range(count):
            self.rng = random.Random(outer.choice([*layers, outer.random()]))
            for _ in range(self.rng.randrange(1, 7)):
                self.step()
        self.rng = outer


class OnBuffers(Giant):
    """Its buffers alias each other in many ways, and its loops carry values through memory."""

    def __init__(self, seed):
        super().__init__(seed)
        self.depth = 0
        self.table = self.add(f"memref.get_global @table : {WHOLE}")
        self.buffers = ["%a", "%b", self.add(f"memref.get_global @counts : {WHOLE}")]
        self.repeat(self.rng.randrange(5, 30))
        if self.rng.random() < 0.3:
            self.lines += ["cf.br ^next", "^next:"]
            self.repeat(8)
        for buffer in self.rng.sample(self.buffers, 3) + self.buffers[-2:]:
            self.total(buffer)
            self.lines.append(f"func.call @show({self.numbers[-1]}) : (i32) -> ()")
        body = "\n".join(self.lines)
        self.text = f"""{PRELUDE}
func.func @giant(%a: {WHOLE}, %b: {WHOLE}) {{\n{body}\nreturn\n}}
func.func @main() -> i32 {{
  %counts = memref.get_global @counts : {WHOLE}
  call @giant(%counts, %counts) : ({WHOLE}, {WHOLE}) -> ()
  %ok = arith.constant 0 : i32
  return %ok : i32
}}"""

    def pick(self):
        return self.rng.choice(self.buffers[:3] + 3 * self.buffers[-3:])

    def view(self, buffer):
        offset = self.rng.choice([0, 1, 2, N // 2])
        kind = f"{HALF}, strided<[1], offset: {offset}>>"
        half = self.add(f"memref.subview {buffer}[{offset}] [{N // 2}] [1] : {WHOLE} to {kind}")
        return self.add(f"memref.cast {half} : {kind} to {ANY}")

    def update(self, source, target):
        source, target = self.view(source), self.view(target)
        self.lines.append(f"""affine.for %i = 0 to {N // 2} {{
%x = memref.load {source}[%i] : {ANY}\n%y = memref.load {target}[%i] : {ANY}
{self.mix("%x", "%y")}memref.store %s, {target}[%i] : {ANY}\n}}""")

    def total(self, buffer):
        self.numbers.append(self.add(
            f"""affine.for %i = 0 to {N} iter_args(%sum = {self.numbers[0]}) -> i32 {{
%x = affine.load {buffer}[%i] : {WHOLE}\n{self.mix("%sum", "%x")}affine.yield %s : i32\n}}"""))

    def fresh(self, op="memref.alloc() {alignment = 4096}"):
        buffer = self.add(f"{op} : {WHOLE}")
        self.lines.append(f"memref.copy {self.table}, {buffer} : {WHOLE} to {WHOLE}")
        self.update(self.pick(), buffer)
        return buffer

    def temporary(self):
        buffer = self.fresh()
        self.update(buffer, self.pick())
        self.lines.append(self.rng.choice([f"memref.dealloc {buffer} : {WHOLE}",
                                           f"func.call @release({buffer}) : ({WHOLE}) -> ()"]))

    def sized_at_run_time(self):
        size = self.add(f"arith.addi {self.index()}, {self.constant(N)} : index")
        buffer = self.add(f"memref.alloc({size}) : memref<?xi32>")
        self.lines.append(f"linalg.fill ins({self.numbers[-1]} : i32) "
                          f"outs({buffer} : memref<?xi32>)")
        return self.add(f"memref.subview {buffer}[0] [{N}] [1] : memref<?xi32> to {WHOLE}")

    def index(self):
        number = self.add(f"arith.remui {self.numbers[-1]}, {self.constant(N, 'i32')} : i32")
        return self.add(f"arith.index_cast {number} : i32 to index")

    def disguise(self):
        a, b = self.pick(), self.pick()
        which = self.add(f"arith.trunci {self.numbers[-1]} : i32 to i1")
        return self.add(self.rng.choice([
            f"arith.select {which}, {a}, {b} : {WHOLE}",
            f"func.call @same({a}) : ({WHOLE}) -> {WHOLE}",
            f"scf.if {which} -> {WHOLE} {{ scf.yield {a} : {WHOLE} }} "
            f"else {{ scf.yield {b} : {WHOLE} }}"]))

    def loop(self):
        outer = self.buffers[:], self.numbers[:]
        self.depth += 1
        self.lines.append(f"affine.for %turn{self.depth} = 0 to 2 {{")
        self.repeat(6)
        self.lines.append("}")
        self.depth -= 1
        self.buffers, self.numbers = outer

    def step(self):
        keep = self.buffers.append
        steps = [
            (8, lambda: self.update(self.pick(), self.pick())),
            (4, lambda: keep(self.fresh())),
            (1, lambda: keep(self.fresh("memref.alloca()"))),
            (1, lambda: keep(self.sized_at_run_time())),
            (1, lambda: keep(self.disguise())),
            (2, self.temporary),
            (1, lambda: self.total(self.pick())),
            (1, lambda: self.numbers.append(
                self.add(f"memref.load {self.pick()}[{self.index()}] : {WHOLE}"))),
            (1, lambda: self.lines.append(f"func.call @show({self.numbers[-1]}) : (i32) -> ()")),
            (0.3 * (self.depth == 0), self.loop)]
        self.rng.choices([step for _, step in steps], [weight for weight, _ in steps])[0]()


class OnTensors(Giant):
    def __init__(self, seed):
        super().__init__(seed)
        self.tensors = [self.weights(), self.weights()]
        self.repeat(self.rng.randrange(5, 30))
        for tensor in self.tensors[-3:]:
            for index in 0, 7, N - 1:
                number = self.add(f"tensor.extract {tensor}[{self.constant(index)}] : {TENSOR}")
                self.lines.append(f"func.call @show({number}) : (i32) -> ()")
        status, body = self.constant(0, "i32"), "\n".join(self.lines)
        self.text = f"{PRELUDE}func.func @main() -> i32 {{\n{body}\nreturn {status} : i32\n}}"

    def weights(self):
        values = [self.count + i * i for i in range(N)]
        return self.add(f"arith.constant dense<{values}> : {TENSOR}")

    def step(self):
        a, b = self.rng.choice(self.tensors[-4:]), self.rng.choice(self.tensors[-4:])
        kind = self.rng.randrange(6)
        if kind == 0:
            result = self.add(f"arith.addi {a}, {self.weights()} : {TENSOR}")
        elif kind == 1:
            part = self.add(f"tensor.extract_slice {a}[3] [20] [1] : {TENSOR} to tensor<20xi32>")
            result = self.add(f"tensor.insert_slice {part} into {b}[9] [20] [1] "
                              f": tensor<20xi32> into {TENSOR}")
        elif kind == 5:
            result = self.add(f"arith.{self.rng.choice(['xori', 'ori'])} {a}, {b} : {TENSOR}")
        else:
            out = b if kind == 2 else self.add(f"tensor.empty() : {TENSOR}")
            result = self.add(f"""linalg.generic {{indexing_maps = [{EACH}, {EACH}, {EACH}],
iterator_types = ["parallel"]}} ins({a}, {b} : {TENSOR}, {TENSOR}) outs({out} : {TENSOR}) {{
^bb0(%x: i32, %y: i32, %z: i32):\n{self.mix("%x", "%y")}linalg.yield %s : i32\n}} -> {TENSOR}""")
        self.tensors.append(result)
