"""Prints a program for the small compiler."""

for function in range(200):
    print(f"func.func @f{function}(%v0: i32) -> i32 {{")
    for step in range(100):
        print(f'  %v{step + 1} = "toy.square"(%v{step}) : (i32) -> i32')
    print("  return %v100 : i32\n}")
