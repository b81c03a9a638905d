#include "braid/analysis.h"
#include "braid/ir.h"

#include <mlir-c/BuiltinAttributes.h>

static void *compute(BraidAnalyses *analyses, MlirOperation op) {
  (void)analyses;
  return mlirSymbolTableCreate(op).ptr;
}

static void destroy(void *table) { mlirSymbolTableDestroy((MlirSymbolTable){table}); }

const BraidAnalysisDef braid_symbol_table_analysis = {
    .name = "SymbolTable", .compute = compute, .destroy = destroy};

MlirSymbolTable braid_symbol_table(BraidAnalyses *analyses) {
  return (MlirSymbolTable){braid_analyses_get(analyses, &braid_symbol_table_analysis)};
}

static MlirOperation look_up(BraidAnalyses *analyses, MlirAttribute reference) {
  MlirSymbolTable table = braid_symbol_table(analyses);
  if (mlirSymbolTableIsNull(table))
    return (MlirOperation){NULL};
  return mlirSymbolTableLookup(table, mlirSymbolRefAttrGetRootReference(reference));
}

MlirOperation braid_symbol_lookup(BraidAnalyses *analyses, MlirAttribute reference) {
  MlirOperation found = look_up(analyses, reference);
  intptr_t depth = mlirSymbolRefAttrGetNumNestedReferences(reference);
  for (intptr_t i = 0; i < depth && !mlirOperationIsNull(found); i++)
    found = look_up(braid_analyses_nest(analyses, found),
                    mlirSymbolRefAttrGetNestedReference(reference, i));
  return found;
}
