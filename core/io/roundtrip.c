#include "io/roundtrip.h"

#include "common.h"

static Text print_generic(MlirOperation op) {
  Text text = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOperationPrintWithFlags(op, flags, braid__collect, &text);
  mlirOpPrintingFlagsDestroy(flags);
  braid__text_string(&text);
  return text;
}

static bool comes_back(MlirOperation op, const Text *reference, const Text *encoded,
                       const char *form, MlirContext context) {
  if (mlirContextIsNull(context))
    return false;
  MlirOperation copy = mlirOperationCreateParse(context, braid__text_ref(encoded), braid__ref(""));
  bool same = false;
  if (mlirOperationIsNull(copy)) {
    braid_emit_op_error(op, "does not round-trip: its %s form cannot be read back", form);
  } else {
    Text result = print_generic(copy);
    same = strcmp(result.data, reference->data) == 0;
    if (!same)
      braid_emit_op_error(op, "does not round-trip: its %s form turns\n%s\ninto\n%s", form,
                          reference->data, result.data);
    free(result.data);
    mlirOperationDestroy(copy);
  }
  mlirContextDestroy(context);
  return same;
}

bool braid__verify_roundtrip(MlirOperation op, MlirContext (*make_context)(void *), void *data) {
  Text text = print_generic(op), bytecode = {0};
  mlirOperationWriteBytecode(op, braid__collect, &bytecode);
  bool same = comes_back(op, &text, &text, "textual", make_context(data));
  same &= comes_back(op, &text, &bytecode, "bytecode", make_context(data));
  free(bytecode.data);
  free(text.data);
  return same;
}
