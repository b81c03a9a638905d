#include "passes.h"

typedef struct Search {
  const char *prefix;
  BRAID_ARRAY(MlirOperation) found;
} Search;

static MlirWalkResult collect(MlirOperation op, void *data) {
  Search *search = data;
  if (braid__ref_starts_with(braid__op_name(op), search->prefix))
    BRAID_PUSH(search->found, op);
  return MlirWalkResultAdvance;
}

size_t edit_each(MlirOperation root, const char *prefix, void (*edit)(MlirOperation op)) {
  Search search = {.prefix = prefix};
  mlirOperationWalk(root, collect, &search, MlirWalkPostOrder);
  for (size_t i = 0; edit && i < search.found.count; i++)
    edit(search.found.items[i]);
  free(search.found.items);
  return search.found.count;
}

MlirOperationState edit_begin(const char *name, MlirOperation model) {
  return mlirOperationStateGet(braid__ref(name), mlirOperationGetLocation(model));
}

void edit_add_attribute(MlirOperationState *state, const char *name, const char *text) {
  MlirContext context = mlirLocationGetContext(state->location);
  MlirNamedAttribute named =
      mlirNamedAttributeGet(mlirIdentifierGet(context, braid__ref(name)),
                            mlirAttributeParseGet(context, braid__ref(text)));
  mlirOperationStateAddAttributes(state, 1, &named);
}

MlirOperation edit_insert(MlirOperationState *state, MlirType result, MlirOperation next) {
  mlirOperationStateAddResults(state, !mlirTypeIsNull(result), &result);
  MlirOperation made = mlirOperationCreate(state);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(next), next, made);
  return made;
}
