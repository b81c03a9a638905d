/* Asking whether IR is valid, where it is no error if it is not. */
#ifndef BRAID_BRIDGE_SILENT_VERIFY_H
#define BRAID_BRIDGE_SILENT_VERIFY_H

#include "common.h"

static inline bool braid__verify_silently(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, braid__swallow, NULL, NULL);
  bool valid = mlirOperationVerify(op);
  mlirContextDetachDiagnosticHandler(context, handler);
  return valid;
}

#endif
