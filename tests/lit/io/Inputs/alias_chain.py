"""Prints a very long chain of locations, which functions mention from its start to its end."""

LINKS, STRIDE = 600_000, 500

print('#l0 = loc("a":1:1)')
print("\n".join(f"#l{i} = loc(callsite(#l0 at #l{i - 1}))" for i in range(1, LINKS)))
for i in range(0, LINKS, STRIDE):
    print(f"func.func @f{i}() attributes {{a = #l{i}}} {{ return }}")
