#include "strand/once.h"

#include "braid/instrument.h"
#include "bridge/diagnostics.h"
#include "common.h"

#include <stdatomic.h>

struct ShownDiagnostics {
  atomic_size_t references;
  BRAID_ARRAY(MlirLocation) keys; /* only the one task that emits uses these */
};

typedef struct Offer {
  ShownDiagnostics *shown;
  MlirDiagnostic diagnostic;
} Offer;

ShownDiagnostics *braid__shown_create(void) {
  ShownDiagnostics *shown = BRAID_NEW(ShownDiagnostics);
  atomic_init(&shown->references, 1);
  return shown;
}

void braid__shown_release(ShownDiagnostics *shown) {
  if (atomic_fetch_sub(&shown->references, 1) > 1)
    return;
  free(shown->keys.items);
  free(shown);
}

/* The context uniques a named location, so one pointer stands for the words and the place. */
static MlirLocation key_of(MlirDiagnostic diagnostic) {
  MlirLocation place = mlirDiagnosticGetLocation(diagnostic);
  Text words = {0};
  mlirDiagnosticPrint(diagnostic, braid__collect, &words);
  MlirLocation key =
      mlirLocationNameGet(mlirLocationGetContext(place), braid__text_ref(&words), place);
  free(words.data);
  return key;
}

static void take_turn(void *data, bool wanted) {
  Offer *offer = data;
  MlirLocation key = key_of(offer->diagnostic);
  for (size_t i = 0; wanted && i < offer->shown->keys.count; i++)
    wanted = !mlirLocationEqual(offer->shown->keys.items[i], key);
  if (wanted) {
    BRAID_PUSH(offer->shown->keys, key);
    braid__diagnostic_emit(offer->diagnostic);
  } else {
    braid__diagnostic_destroy(offer->diagnostic);
  }
  braid__shown_release(offer->shown);
  free(offer);
}

void braid__emit_once(ShownDiagnostics *shown, MlirDiagnostic diagnostic) {
  atomic_fetch_add(&shown->references, 1);
  Offer *offer = BRAID_NEW(Offer);
  *offer = (Offer){shown, braid__diagnostic_copy(diagnostic)};
  braid_emit_in_order(take_turn, offer);
}
