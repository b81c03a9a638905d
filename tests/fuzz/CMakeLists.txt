# Each target has its own copy of the code under test, compiled for coverage. Without ASan it is only
# compiled, for the linter. The test replays corpus/NAME and then mutates for a moment.
function(braid_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  set(target ${name}_fuzzer)
  if(BRAID_SANITIZE MATCHES address)
    add_executable(${target} ${target}.c ${ARGN})
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer -fvisibility=hidden)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    file(GLOB seeds CONFIGURE_DEPENDS corpus/${name}/*)
    list(JOIN seeds "," seeds)
    add_test(NAME fuzz/${name}
      COMMAND ${target} -seed=1 -runs=20000 -close_fd_mask=3 -seed_inputs=${seeds})
  else()
    list(FILTER ARGN INCLUDE REGEX "/tests/fuzz/[^/]*$")
    add_library(${target} OBJECT ${target}.c ${ARGN})
  endif()
  list(TRANSFORM folders PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE includes)
  target_include_directories(${target} PRIVATE ${includes} ${PROJECT_BINARY_DIR}/tools/prof)
  target_link_libraries(${target} PRIVATE braid_static PkgConfig::CMOCKA)
endfunction()

set(folders tests tools driver gpu)
get_target_property(prof braid-prof SOURCES)
list(REMOVE_ITEM prof main.c)
list(TRANSFORM prof PREPEND tools/prof/)

braid_fuzzer(cache gpu/serialize/cache.c)
braid_fuzzer(options tests/fuzz/prof_options.c driver/arguments.c driver/flags.c driver/uniquing.c
  core/plan/text.c sched/machine/jobserver.c sched/support/flags.c sched/support/flag_values.c
  sched/support/shared_flags.c ${prof})
target_link_options(options_fuzzer PRIVATE LINKER:--wrap=exit,--wrap=braid_policy_load)
braid_fuzzer(scan core/io/blobs.c core/io/blocks.c core/io/excerpt.c core/io/input.c core/io/names.c
  core/io/scan.c core/io/tokens.c)
braid_fuzzer(trace sched/support/json.c sched/trace/reader.c sched/simulator/graph.c
  sched/simulator/replay.c ${prof})
