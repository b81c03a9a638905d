#include "check/roundtrip.h"

#include "bridge/serial_io.h"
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

/* The messages are those of mlir-opt. Destroys the context. */
static bool comes_back(MlirOperation op, const Text *reference, const Text *encoded,
                       const char *form, bool verifies, MlirContext context) {
  if (mlirContextIsNull(context))
    return false;
  BraidParseOptions options = {braid__ref(""), .metadata = braid_metadata_create(),
                               .needs_one_op = true};
  MlirOperation copy = braid__parse_file(context, braid__text_ref(encoded), &options, verifies);
  bool same = false;
  if (mlirOperationIsNull(copy)) {
    braid_emit_op_error(op, "failed to parse %s content back, cannot verify round-trip.\n", form);
  } else {
    Text result = print_generic(copy);
    same = mlirStringRefEqual(braid__text_ref(&result), braid__text_ref(reference));
    if (!same)
      braid_emit_op_error(op,
                          "%s roundTrip testing roundtripped module differs from reference:\n"
                          "<<<<<<Reference\n%s\n=====\n%s\n>>>>>roundtripped\n",
                          form, reference->data, result.data);
    free(result.data);
    mlirOperationDestroy(copy);
  }
  braid_metadata_destroy(options.metadata);
  mlirContextDestroy(context);
  return same;
}

bool braid__verify_roundtrip(MlirOperation op, bool verifies, MlirContext (*make_context)(void *),
                             void *data) {
  Text text = print_generic(op), bytecode = {0};
  bool same = comes_back(op, &text, &text, "textual", verifies, make_context(data));
  MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
  if (mlirLogicalResultIsSuccess(
          mlirOperationWriteBytecodeWithConfig(op, config, braid__collect, &bytecode))) {
    same &= comes_back(op, &text, &bytecode, "bytecode", verifies, make_context(data));
  } else {
    braid_emit_op_error(op, "failed to write bytecode, cannot verify round-trip.\n");
    same = false;
  }
  mlirBytecodeWriterConfigDestroy(config);
  free(bytecode.data);
  free(text.data);
  return same;
}
