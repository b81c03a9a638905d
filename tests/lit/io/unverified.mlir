// IR that no verifier has seen is printed in parallel if it is valid, and generically if not.

// DEFINE: %{flags} = --verify-each=false --mlir-very-unsafe-disable-verifier-on-parsing
// DEFINE: %{path} = %{flags} -j4 --parallel-io=always --trace=%t.json -o %t.out && grep '"name":"print"' %t.json

// RUN: braid-opt %s %{path} | grep '"reason":"the IR is invalid"'
// RUN: mlir-opt %s %{flags} | cmp - %t.out

// RUN: sed 's/ -> i32//' %s > %t.valid
// RUN: braid-opt %t.valid %{path} | grep '"path":"parallel"'
// RUN: mlir-opt %t.valid %{flags} | cmp - %t.out

func.func @a() -> i32 { return }
func.func @b() { return }

// REQUIRES: fast-paths
