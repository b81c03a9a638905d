"""Random programs print the same when they are compiled in one part and in many.

BRAID_SEEDS and BRAID_FIRST_SEED choose the programs."""

import os
import random

from support import Case

LINKAGES = ["", "static ", "static ", "static inline ", "__attribute__((weak)) ",
            "__attribute__((noinline)) static ", "__attribute__((always_inline)) static inline ",
            '__attribute__((visibility("hidden"))) ', '__attribute__((section(".text.other"))) ']
VARIABLES = ["", "static ", "static ", "static _Thread_local ", "__attribute__((weak)) ",
             "static const ", "const "]


class Program:
    """Each function calls only earlier ones, and a count of calls keeps the run short."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.variables, self.functions, self.tables = [], [], []
        self.lines = ["int printf(const char *, ...);", "static int fuel;",
                      "static unsigned (*seen)(unsigned);"]
        for number in range(rng.randrange(15, 40)):
            rng.choices([self.add_variable, self.add_function, self.add_table, self.add_alias,
                         self.add_constructor],
                        [6, 12, 1, 1, 1] if self.functions and self.variables
                        else [not self.variables, bool(self.variables), 0, 0, 0])[0](f"s{number}")
        calls = "".join(f'fuel = 300; printf("%u\\n", {name}({rng.randrange(99)}));\n'
                        for name in self.functions if rng.random() < 0.7)
        self.lines.append(f'int main(void) {{\n{calls}printf("end\\n");\n}}')

    def add_variable(self, name):
        kind, size = self.rng.choice(VARIABLES), self.rng.choice([1, 4, 100, 5000])
        values = ", ".join(str(self.rng.randrange(1000)) for _ in range(size))
        self.lines.append(f"{kind}unsigned {name}[] = {{{values}}};")
        self.variables.append((name, size, "const" in kind))

    def statement(self):
        rng = self.rng
        name, size, is_constant = rng.choice(self.variables)
        choices = [f"x = x * {rng.randrange(3, 99)} + {name}[x % {size}];",
                   f"x ^= {name}[{rng.randrange(size)}] + (x >> 3);",
                   f'x += "text {rng.randrange(3)}"[x % 6];']
        if not is_constant:
            choices.append(f"{name}[x % {size}] += x;")
        if self.functions:
            callee = rng.choice(self.functions)
            choices += [f"if (fuel-- > 0) x += {callee}(x);"] * 2
            choices += [f"x += seen == {callee}; seen = {callee};"] * (rng.random() < 0.3)
        if self.tables:
            choices.append(f"if (fuel-- > 0) x += {rng.choice(self.tables)}[x & 1](x);")
        return rng.choice(choices)

    def add_function(self, name):
        linkage = self.rng.choice(LINKAGES)
        count = self.rng.choice([1, 2] if "always" in linkage else [1, 2, 6, 15, 50])
        body = "\n".join(self.statement() for _ in range(count))
        if self.rng.random() < 0.1 and "inline" not in linkage:
            body += "\nstatic void *const to[] = {&&a, &&b}; goto *to[x & 1]; a: x *= 3; b:;"
        self.lines.append(f"{linkage}unsigned {name}(unsigned x) {{\n{body}\nreturn x;\n}}")
        self.functions.append(name)

    def add_table(self, name):
        self.lines.append(f"static unsigned (*const {name}[])(unsigned) = "
                          f"{{{', '.join(self.rng.choices(self.functions, k=2))}}};")
        self.tables.append(name)

    def add_alias(self, name):
        self.lines.append(f"unsigned {name}_(unsigned x) {{ {self.statement()} return x; }}\n"
                          f"{self.rng.choice(['static ', ''])}unsigned {name}(unsigned)"
                          f' __attribute__((alias("{name}_")));')
        self.functions.append(name)

    def add_constructor(self, name):
        self.lines.append(f"__attribute__((constructor)) static void {name}(void) {{"
                          f' unsigned x = 1; {self.statement()} printf("{name} %u\\n", x); }}')


class RandomPrograms(Case):
    def test_many_parts_print_what_one_does(self):
        first = int(os.environ.get("BRAID_FIRST_SEED", 0))
        for seed in range(first, first + int(os.environ.get("BRAID_SEEDS", 8))):
            with self.subTest(seed=seed):
                program = Program(seed)
                source = self.import_source(self.put("in.c", "\n".join(program.lines)),
                                            program.rng.choice(["-g", "-g0"]))
                level = program.rng.choice(["-O0", "-O1", "-O2", "-O2", "-Os"])
                one = self.emit(source, level, "--object-parts=1", name="one.o")
                many = self.emit(source, level, f"--object-parts={program.rng.randrange(2, 20)}")
                self.assertNotEqual(self.read(many), self.read(one))
                self.assertEqual(self.exports(many), self.exports(one))
                expected = self.link_and_run(one)
                self.assertTrue(expected.endswith("end\n"))
                self.assertEqual(self.link_and_run(many), expected)
