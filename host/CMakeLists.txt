add_library(braid_host STATIC
  bridge/codegen.cpp
  data.c
  join.c
  object.c
  part.c
  partition.c
  placeholders.c
  sample.c
  symbols.c)
target_include_directories(braid_host PUBLIC include PRIVATE .)
target_compile_definitions(braid_host PRIVATE BRAID_LLVM_BINDIR="${LLVM_BINDIR}")
target_link_libraries(braid_host PUBLIC braid_core)
braid_use_precompiled(precompiled braid_host)
