#include "bridge/diagnostics.h"

#include <mlir/CAPI/Diagnostics.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Diagnostics.h>

using namespace mlir;

MlirDiagnostic braid__diagnostic_take(MlirDiagnostic diagnostic) {
  return wrap(*new Diagnostic(std::move(unwrap(diagnostic))));
}

MlirDiagnostic braid__diagnostic_copy(MlirDiagnostic diagnostic) {
  const Diagnostic &original = unwrap(diagnostic);
  auto *copy = new Diagnostic(original.getLocation(), original.getSeverity());
  *copy << Twine(original.str());
  for (const Diagnostic &note : original.getNotes())
    copy->attachNote(note.getLocation()) << Twine(note.str());
  return wrap(*copy);
}

void braid__diagnostic_emit(MlirDiagnostic diagnostic) {
  std::unique_ptr<Diagnostic> owned(&unwrap(diagnostic));
  owned->getLocation()->getContext()->getDiagEngine().emit(std::move(*owned));
}

void braid__diagnostic_destroy(MlirDiagnostic diagnostic) { delete &unwrap(diagnostic); }

void braid__diagnostic_edit(MlirDiagnostic diagnostic, MlirStringRef (*edit)(MlirStringRef, void *),
                            void *data) {
  MLIRContext *context = unwrap(diagnostic).getLocation()->getContext();
  for (DiagnosticArgument &piece : unwrap(diagnostic).getArguments()) {
    if (piece.getKind() != DiagnosticArgument::DiagnosticArgumentKind::String)
      continue;
    StringRef edited = unwrap(edit(wrap(piece.getAsString()), data));
    if (edited != piece.getAsString())
      piece = DiagnosticArgument(StringAttr::get(context, edited).getValue());
  }
  for (Diagnostic &note : unwrap(diagnostic).getNotes())
    braid__diagnostic_edit(wrap(note), edit, data);
}
