/* This library comes first in every process, so it gets all calls of the members of MLIR's that
 * Braid replaces. Each is passed on: to Braid if it was meant for the very build of libMLIR.so that
 * Braid was built for, and otherwise to where it would have gone. Braid is loaded by the first such
 * call, also if the program loaded MLIR late.
 *
 * A symbol's target is found once, and kept in a slot. But a process can have several MLIRs, each
 * in a library that was loaded on its own. Every context begins with a call that has no slot, so a
 * second MLIR is noticed, and from then on each call is passed on by where it comes from. */
#include "bridge/private/symbols.h"
#include "preload/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No member takes more than eight words, or any floating point. */
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
#define ARGUMENTS a, b, c, d, e, f, g, h
typedef void *Member(PARAMETERS);

typedef struct Symbol {
  const char *name;
  _Atomic(Member *) slot;
  _Atomic(void *) original; /* of a first symbol: what the last call was meant for */
} Symbol;

static atomic_bool has_several_mlirs;

/* Returns the definition in the library that holds `address`, or in those that it needs. */
static void *definition_near(const void *address, const char *name) {
  Dl_info info;
  struct link_map *object = NULL;
  if (!dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) || !*object->l_name)
    return NULL;
  void *library = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
  void *found = library ? dlsym(library, name) : NULL;
  if (library)
    dlclose(library);
  return found;
}

/* What the dynamic linker would have bound the call to. A tail call can hide the true caller. */
static void *original_of(const char *name, const void *caller) {
  static _Atomic(void *) last;
  void *found = dlsym(RTLD_NEXT, name);
  found = found ? found : definition_near(caller, name);
  found = found ? found : definition_near(last, name);
  if (!found) {
    fprintf(stderr, "braid-exec: no library of this program defines %s\n", name);
    abort();
  }
  return last = found;
}

static _Atomic(void *) braid;
static _Atomic(void (*)(void)) flush;

/* A program that has loaded Braid itself is left to it. Threads may race through the loading, but
 * none may hold a lock in it, since another may be waiting for that inside the dynamic linker. */
static void *load_braid(void) {
  static atomic_flag has_begun = ATOMIC_FLAG_INIT;
  static atomic_bool is_loading;
  if (braid)
    return braid;
  const char *own = loaded_braid();
  if (own && !is_loading)
    return braid = dlopen(own, RTLD_LAZY | RTLD_NOLOAD);
  is_loading = true;

  Dl_info info;
  char path[PATH_MAX + sizeof BRAID_ATTACH_LIBRARY];
  if (!dladdr((void *)&has_begun, &info) || !realpath(info.dli_fname, path))
    abort();
  memcpy(strrchr(path, '/') + 1, BRAID_ATTACH_LIBRARY, sizeof BRAID_ATTACH_LIBRARY);
  bool is_mlir_global = dlsym(RTLD_NEXT, BRAID_RUN_SYMBOL);
  void *library = dlopen(path, RTLD_LAZY | (is_mlir_global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (!library) {
    fprintf(stderr, "braid-exec: error: cannot load Braid: %s\n", dlerror());
    _Exit(EXIT_FAILURE);
  }
  if (!atomic_flag_test_and_set(&has_begun)) {
    ((void (*)(char *const *, uint64_t))dlsym(library, "braid_attach_begin"))(process_arguments,
                                                                              process_started_ns);
    call_before_exit((void (*)(void))dlsym(library, "braid_attach_abandon"));
    flush = (void (*)(void))dlsym(library, "braid_attach_flush");
    braid = library;
  }
  while (!braid)
    sched_yield();
  return library;
}

static Member *target_of(const char *name, void *original) {
  /* A program that has Braid::attach comes here only for MLIR's own definitions. */
  bool attaches = is_in_braids_mlir(original) && !dlsym(RTLD_DEFAULT, "braid__attach_is_linked");
  return (Member *)(attaches ? dlsym(load_braid(), name) : original);
}

static Member *find_first(Symbol *symbol, const void *caller) {
  void *original = original_of(symbol->name, caller);
  void *before = atomic_exchange(&symbol->original, original);
  if (before && before != original)
    has_several_mlirs = true;
  return target_of(symbol->name, original);
}

static Member *find_other(Symbol *symbol, const void *caller) {
  static _Thread_local struct {
    const void *caller;
    const Symbol *symbol;
    Member *target;
  } recent[61];
  if (!has_several_mlirs)
    return symbol->slot = target_of(symbol->name, original_of(symbol->name, caller));
  __typeof__(*recent) *entry = &recent[(uintptr_t)caller % (sizeof recent / sizeof *recent)];
  if (entry->caller != caller || entry->symbol != symbol)
    *entry = (__typeof__(*entry)){caller, symbol,
                                  target_of(symbol->name, original_of(symbol->name, caller))};
  return entry->target;
}

#define PASS_ON(function, name, find)                                                      \
  EXPORTED Member pass_on_##function __asm__(name);                                        \
  void *pass_on_##function(PARAMETERS) {                                                   \
    static Symbol symbol = {name, NULL, NULL};                                             \
    Member *target = atomic_load_explicit(&symbol.slot, memory_order_acquire);             \
    if (__builtin_expect(                                                                  \
            !target || atomic_load_explicit(&has_several_mlirs, memory_order_relaxed), 0)) \
      target = find(&symbol, __builtin_return_address(0));                                 \
    return target(ARGUMENTS);                                                              \
  }
#define PASS_ON_FIRST(function, name) PASS_ON(function, name, find_first)
#define PASS_ON_OTHER(function, name) PASS_ON(function, name, find_other)

BRAID_EACH_FIRST_SYMBOL(PASS_ON_FIRST)
BRAID_EACH_OTHER_SYMBOL(PASS_ON_OTHER)

/* LLVM's symbols have versions, so the caller's own library comes first. */
static Member *find_fatal(Symbol *symbol, const void *caller) {
  if (flush)
    flush();
  void *own = definition_near(caller, symbol->name);
  return (Member *)(own ? own : original_of(symbol->name, caller));
}

PASS_ON(fatal_string, BRAID_FATAL_STRING_SYMBOL, find_fatal)
PASS_ON(fatal_twine, BRAID_FATAL_TWINE_SYMBOL, find_fatal)
