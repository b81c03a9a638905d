#include "check/culprit.h"

Culprit braid__culprit_of(const BraidScope *scope) {
  MlirOperation op = braid_scope_op(scope);
  MlirContext context = mlirOperationGetContext(op);
  Text text = {0};
  mlirLocationPrint(mlirOperationGetLocation(op), braid__collect, &text);
  return (Culprit){mlirIdentifierStr(mlirIdentifierGet(context, braid_scope_name(scope))),
                   braid__op_name(op), braid_op_symbol(op), braid__intern(context, text)};
}

static void add_name(Text *out, const char *before, MlirStringRef name, const char *after) {
  braid__text_puts(out, before);
  braid__text_add_printable(out, name.data, name.length);
  braid__text_puts(out, after);
}

void braid__name_op(Text *out, const Culprit *culprit) {
  add_name(out, "'", culprit->op, "'");
  if (culprit->symbol.data)
    add_name(out, " @", culprit->symbol, "");
}

void braid__name_pass(Text *out, const Culprit *culprit) {
  add_name(out, "pass '", culprit->pass, "' on ");
  braid__name_op(out, culprit);
}

MlirLocation braid__culprit_location(const Culprit *culprit, MlirOperation op) {
  if (!culprit)
    return mlirOperationGetLocation(op);
  char *text = braid__copy_string(culprit->location.data, culprit->location.length);
  MlirAttribute location = mlirAttributeParseGet(mlirOperationGetContext(op), braid__ref(text));
  free(text);
  return location.ptr ? mlirLocationFromAttribute(location) : mlirOperationGetLocation(op);
}
