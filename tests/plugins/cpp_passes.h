/* Ordinary C++ passes that run pipelines from many threads. They are a plugin for mlir-opt too. */
#ifndef BRAID_TESTS_CPP_PASSES_H
#define BRAID_TESTS_CPP_PASSES_H

#ifdef __cplusplus
extern "C"
#endif
    void register_cpp_passes(void);

#endif
