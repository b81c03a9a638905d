"""Drawing a module: the children of several samples, scattered among padding."""

import re

SYMBOL = re.compile(r"(?<![\w:])@[\w$.]+")  # not the parts of a nested reference after the first
ALIAS = re.compile(r"[#!][\w$.]+")

# Padding that no pass changes, that the greedy driver changes, and that has nothing to convert.
PADDING = [
    "  func.func @padding{0}(%x: i32) -> i32 {{\n    %square = arith.muli %x, %x : i32\n"
    "    %cube = arith.muli %square, %x : i32\n    return %cube : i32\n  }}\n",
    "  func.func @padding{0}(%x: i64) -> i64 {{\n    %one = arith.constant 1 : i64\n"
    "    %same = arith.muli %x, %one : i64\n    return %same : i64\n  }}\n",
    "  llvm.func @padding{0}(%x: i32) -> i32 {{\n    %square = llvm.mul %x, %x : i32\n"
    "    %cube = llvm.mul %square, %x : i32\n    llvm.return %cube : i32\n  }}\n",
]
LARGE = 520  # so many of those make a module that is split, parsed and printed in parallel unasked


def symbol_of(op):
    """The first that it mentions, which for a symbol is its own name."""
    found = SYMBOL.search(op.partition("\n")[0])
    return found and found[0]


class Module:
    def __init__(self):
        self.aliases, self.attributes, self.ops, self.resources = [], {}, [], ""

    def add(self, sample, tag):
        """Names that are taken get the tag. A declaration that is there already is shared."""
        ops = [op for op in sample.ops if op.count("\n") > 1 or op not in self.ops]
        symbols = set(map(symbol_of, ops)) & set(map(symbol_of, self.ops))
        aliases = {ALIAS.match(alias)[0] for alias in sample.aliases}

        def rename(text):
            text = SYMBOL.sub(lambda name: name[0] + f"_{tag}" * (name[0] in symbols), text)
            text = ALIAS.sub(lambda name: name[0] + f"_{tag}" * (name[0] in aliases), text)
            return re.sub(r"(?<=distinct\[)\d+", lambda number: f"{number[0]}{tag:02}", text)

        self.aliases += map(rename, sample.aliases)
        self.ops += map(rename, ops)
        self.attributes = {name: rename(text)
                           for name, text in sample.attributes.items()} | self.attributes
        self.resources = self.resources or sample.resources

    def damage(self, rng):
        """Usually makes the module invalid."""
        index = rng.randrange(len(self.ops))
        op = self.ops[index]
        words = list(re.finditer(r"\b[if]32\b|%\w+|(?<=@)\w+", op)) or [re.search(r"\w+", op)]
        word = rng.choice(words)
        other = {"i32": "i64", "f32": "f64"}.get(word[0], word[0] + "_")
        self.ops[index] = rng.choice(["", op + op, op[:word.start()] + other + op[word.end():]])

    def scatter(self, rng, padding):
        if rng.random() < 0.7:
            rng.shuffle(self.ops)
        kinds = rng.sample(PADDING, rng.randint(1, len(PADDING)))
        for number in range(padding):
            self.ops.insert(rng.randint(0, len(self.ops)), rng.choice(kinds).format(number))

    def as_op(self):
        attributes = ", ".join(self.attributes.values())
        return f"module attributes {{{attributes}}} {{\n{''.join(self.ops)}}}\n"

    def text(self, depth):
        """With `depth` plain modules around it."""
        return ("".join(self.aliases) + "module {\n" * depth + self.as_op() + "}\n" * depth
                + self.resources)
