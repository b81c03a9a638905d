#include "needs.h"

#include "common.h"

#include <mlir-c/BuiltinAttributes.h>

static bool begins_with_any(MlirStringRef name, const char *const *prefixes) {
  while (*prefixes && !braid__ref_starts_with(name, *prefixes))
    prefixes++;
  return *prefixes != NULL;
}

static const char *const sparse_ops[] = {"gpu.create_", "gpu.destroy_", "gpu.sddmm", "gpu.set_csr_",
                                         "gpu.spgemm_", "gpu.spm",      NULL};
static const char *const sparse_calls[] = {"mgpuCreate",   "mgpuDestroy", "mgpuSp",
                                           "mgpuSDDMM",    "mgpuSetCsr",  "mgpuCuSparse",
                                           "mgpuCusparse", NULL};

typedef struct Walk {
  MlirOperation module;
  Needs *needs;
  MlirStringRef sparse; /* the first such op or callee */
} Walk;

static bool defines(MlirOperation module, MlirStringRef name) {
  BRAID_EACH_CHILD (child, module)
    if (braid_op_has_callable_body(child) && mlirStringRefEqual(braid_op_symbol(child), name))
      return true;
  return false;
}

static MlirStringRef sparse_name(MlirOperation op, MlirOperation module) {
  if (begins_with_any(braid__op_name(op), sparse_ops))
    return braid__op_name(op);
  MlirAttribute callee = mlirOperationGetAttributeByName(op, braid__ref("callee"));
  if (mlirAttributeIsNull(callee) || !mlirAttributeIsAFlatSymbolRef(callee))
    return (MlirStringRef){0};
  MlirStringRef name = mlirFlatSymbolRefAttrGetValue(callee);
  return begins_with_any(name, sparse_calls) && !defines(module, name) ? name : (MlirStringRef){0};
}

static MlirWalkResult look_at(MlirOperation op, void *data) {
  Walk *walk = data;
  MlirStringRef name = braid__op_name(op);
  walk->needs->has_kernels |=
      braid__ref_is(name, "gpu.launch") || braid__ref_is(name, "gpu.module");
  walk->needs->has_nvidia_ops |=
      begins_with_any(name, (const char *const[]){"nvgpu.", "nvvm.", NULL});
  if (!walk->sparse.data)
    walk->sparse = sparse_name(op, walk->module);
  return MlirWalkResultAdvance;
}

/* The library is read and not loaded, since it may be for another machine. One that only the loader
 * can find gets the benefit of the doubt. */
static bool may_have_sparse_calls(const char *library) {
  Text bytes = {0};
  bool may = braid__text_add_file(&bytes, library) != 0;
  for (const char *const *prefix = sparse_calls; *prefix && !may; prefix++)
    may = memmem(braid__text_string(&bytes), bytes.length, *prefix, strlen(*prefix)) != NULL;
  free(bytes.data);
  return may;
}

Problem find_needs(const Options *options, MlirOperation module, Needs *needs) {
  *needs = (Needs){0};
  Walk walk = {.module = module, .needs = needs};
  mlirOperationWalk(module, look_at, &walk, MlirWalkPreOrder);
  if (!walk.sparse.data)
    return NULL;
  BRAID_EACH (path, options->libraries)
    if (may_have_sparse_calls(*path))
      return NULL;
  return braid__problem("%.*s needs the sparse calls, which Braid's runtime lacks; name a library "
                        "that has them with --shared-libs",
                        BRAID_REF_ARGS(walk.sparse));
}
