# braid_fuzzer(NAME PATTERNS...) builds NAME_fuzzer.c with its own copy, compiled for coverage, of the
# sources that the patterns match. Without ASan only the files of this folder are compiled, for the
# linter. The test replays corpus/NAME and then mutates for a moment.
function(braid_fuzzer name)
  set(target ${name}_fuzzer)
  set(sources ${CMAKE_CURRENT_SOURCE_DIR}/${target}.c)
  foreach(pattern ${ARGN})
    file(GLOB found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
    # In every build, so that whoever moves a file hears of it at once.
    if(NOT found)
      message(FATAL_ERROR "${target} is made of ${pattern}, which matches no file")
    endif()
    list(APPEND sources ${found})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")

  if(BRAID_SANITIZE MATCHES address)
    add_executable(${target} ${sources})
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer -fvisibility=hidden)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    braid_add_to_group(fuzzers ${target})
    file(GLOB seeds CONFIGURE_DEPENDS corpus/${name}/*)
    list(JOIN seeds "," seeds)
    add_test(NAME fuzz/${name}
      COMMAND ${target} -seed=1 -runs=20000 -close_fd_mask=3 -seed_inputs=${seeds})
  else()
    list(FILTER sources INCLUDE REGEX "/tests/fuzz/[^/]*$")
    add_library(${target} OBJECT ${sources})
  endif()
  set(folders tests driver gpu prof prof/include)
  list(TRANSFORM folders PREPEND ${PROJECT_SOURCE_DIR}/)
  target_include_directories(${target} PRIVATE ${folders} ${PROJECT_BINARY_DIR}/prof)
  target_link_libraries(${target} PRIVATE braid_static PkgConfig::CMOCKA)
endfunction()

braid_fuzzer(cache gpu/serialize/cache.c)
braid_fuzzer(options tests/fuzz/prof_options.c driver/*/*.c core/plan/text.c sched/machine/jobserver.c
  support/*flag*.c prof/format.c prof/*/*.c)
target_link_options(options_fuzzer PRIVATE LINKER:--wrap=exit,--wrap=braid_policy_load)
braid_fuzzer(scan core/text/*.c core/parse/*.c)
braid_fuzzer(trace sched/trace/reader.c sched/simulator/*.c prof/format.c prof/*/*.c)
