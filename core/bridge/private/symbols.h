/* The members of MLIR's that an attached program gets from Braid, by their mangled names. */
#ifndef BRAID_BRIDGE_PRIVATE_SYMBOLS_H
#define BRAID_BRIDGE_PRIVATE_SYMBOLS_H

#define BRAID_RUN_SYMBOL "_ZN4mlir11PassManager3runEPNS_9OperationE"
#define BRAID_THREAD_POOL_SYMBOL "_ZN4mlir11MLIRContext13getThreadPoolEv"
#define BRAID_NUM_THREADS_SYMBOL "_ZN4mlir11MLIRContext13getNumThreadsEv"

/* llvm::report_fatal_error, for a string and for a Twine. */
#define BRAID_FATAL_STRING_SYMBOL "_ZN4llvm18report_fatal_errorEPKcb"
#define BRAID_FATAL_TWINE_SYMBOL "_ZN4llvm18report_fatal_errorERKNS_5TwineEb"

#define BRAID_UNIQUER(member) "_ZN4mlir14StorageUniquer" member
#define BRAID_BLOBS(member) "_ZN4mlir26DialectResourceBlobManager" member

/* Every context calls one of these before it calls any of the rest. */
#define BRAID_EACH_FIRST_SYMBOL(X)         \
  X(uniquer_create, BRAID_UNIQUER("C1Ev")) \
  X(uniquer_create_base, BRAID_UNIQUER("C2Ev"))

#define BRAID_EACH_OTHER_SYMBOL(X)                                                                \
  X(run, BRAID_RUN_SYMBOL)                                                                        \
  X(thread_pool, BRAID_THREAD_POOL_SYMBOL)                                                        \
  X(num_threads, BRAID_NUM_THREADS_SYMBOL)                                                        \
  X(destroy_op, "_ZN4mlir9OperationD1Ev")                                                         \
  X(destroy_region, "_ZN4mlir6RegionD1Ev")                                                        \
  X(destroy_op_manager, "_ZN4mlir13OpPassManagerD1Ev")                                            \
  X(destroy_manager, "_ZN4mlir11PassManagerD1Ev")                                                 \
  X(set_body, "_ZN4mlir4LLVM14LLVMStructType7setBodyEN4llvm8ArrayRefINS_4TypeEEEb")               \
  X(blob_insert, BRAID_BLOBS("6insertEN4llvm9StringRefESt8optionalINS_15AsmResourceBlobEE"))      \
  X(blob_lookup, BRAID_BLOBS("6lookupEN4llvm9StringRefE"))                                        \
  X(blob_update, BRAID_BLOBS("6updateEN4llvm9StringRefEONS_15AsmResourceBlobE"))                  \
  X(uniquer_destroy, BRAID_UNIQUER("D1Ev"))                                                       \
  X(uniquer_destroy_base, BRAID_UNIQUER("D2Ev"))                                                  \
  X(uniquer_threading, BRAID_UNIQUER("21disableMultithreadingEb"))                                \
  X(uniquer_add, BRAID_UNIQUER("33registerParametricStorageTypeImplENS_6TypeIDEN4llvm12function_" \
                               "refIFvPNS0_11BaseStorageEEEE"))                                   \
  X(uniquer_has, BRAID_UNIQUER("30isParametricStorageInitializedENS_6TypeIDE"))                   \
  X(uniquer_get,                                                                                  \
    BRAID_UNIQUER("28getParametricStorageTypeImplENS_6TypeIDEjN4llvm12function_refIFbPKNS0_"      \
                  "11BaseStorageEEEENS3_IFPS4_RNS0_16StorageAllocatorEEEE"))                      \
  X(singleton_add, BRAID_UNIQUER("21registerSingletonImplENS_6TypeIDEN4llvm12function_refIFPNS0_" \
                                 "11BaseStorageERNS0_16StorageAllocatorEEEE"))                    \
  X(singleton_has, BRAID_UNIQUER("29isSingletonStorageInitializedENS_6TypeIDE"))                  \
  X(singleton_get, BRAID_UNIQUER("16getSingletonImplENS_6TypeIDE"))                               \
  X(uniquer_mutate,                                                                               \
    BRAID_UNIQUER("10mutateImplENS_6TypeIDEPNS0_11BaseStorageEN4llvm12function_refIFNS4_"         \
                  "13LogicalResultERNS0_16StorageAllocatorEEEE"))

#endif
