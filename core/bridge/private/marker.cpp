#include "bridge/private/marker.h"

#include "bridge/printer.h"

#include <mlir/CAPI/IR.h>

using namespace mlir;
using braid::Marker;

OperationName::PrintAssemblyFn braid::MarkerOp::getPrintAssemblyFn() {
  return [](Operation *op, OpAsmPrinter &printer, StringRef) { Marker::of(op).reached(printer); };
}

Marker::Marker(Location location, Callback reached)
    : Model(location.getContext()->getLoadedDialect("builtin")), reached(std::move(reached)),
      op(Operation::create(OperationState(location, OperationName(this)))) {}

Marker &Marker::of(Operation *op) { return static_cast<Marker &>(*op->getName().getImpl()); }

MlirOperation braid__marker_create(MlirLocation location, void (*reached)(void *), void *data) {
  auto forward = [=](OpAsmPrinter &) { reached(data); };
  return wrap((new Marker(unwrap(location), forward))->op);
}

void braid__marker_destroy(MlirOperation marker) { delete &Marker::of(unwrap(marker)); }
