"""Usage: tangled_aliases.py FIRST_SEED COUNT

Prints a module for each seed, between split markers. Its functions share a few dozen types and
attributes that hold each other, with names from the "alias" plugin.
"""

import random
import sys

NAMES = ["", "", "a", "b", "loc", "v2", "x.y", "9"]


def module(rng):
    types, attributes, locations = ["i1"], ["unit", "1 : i8"], ["unknown", '"f":1:1']
    t, a, at = (lambda pool=pool: rng.choice(pool[-12:]) for pool in (types, attributes, locations))
    lines = []
    for i in range(40):
        name = rng.choice(NAMES)
        lines += [f"!t{i} = " + rng.choice([
            f'!alias.t<"{name}", {a()}, {t()}>', f"tuple<{t()}, {t()}>", f"({t()}) -> ({t()})",
            f"tensor<1xi8, [{a()}]>", f"memref<1xi8, strided<[2]>, {{k = {a()}}}>",
            f'!llvm.struct<"s{i}", (!alias.t<"{name}", !llvm.struct<"s{i}">, {a()}>)>'])]
        types.append(f"!t{i}")
        lines += [f"#a{i} = " + rng.choice([
            f'#alias.a<"{name}", {a()}>', f'#alias.untyped<"{name}", {a()}, {a()}>', t(),
            f'"s" : {t()}', f"[{a()}, {a()}]", f"distinct[{i}]<{a()}>", f"loc({at()})"])]
        attributes.append(f"#a{i}")
        lines += [f"#l{i} = loc(" + rng.choice([
            f'"f":{i}:2', f'"n"({at()})', f"callsite({at()} at {at()})",
            f"fused<{a()}>[{at()}]"]) + ")"]
        locations.append(f"#l{i}")
    for i in range(8):
        lines += [f"func.func private @f{i}({rng.choice(types[:6])}) attributes "
                  f"{{x = {rng.choice(attributes)}}} loc({rng.choice(locations)})"]
    return "\n".join(lines)


first, count = map(int, sys.argv[1:])
print("\n// -----\n".join(module(random.Random(seed)) for seed in range(first, first + count)))
