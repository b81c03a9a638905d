#include "facts/dialects.h"

#include "bridge/context.h"
#include "bridge/dialects.h"
#include "common.h"
#include "facts/declared.h"
#include "support/string_list.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>

typedef struct Safety {
  char *dialect;
  unsigned flags;
  StringList exceptions;
  char *why_not_parsed, *why_not_printed;
} Safety;

/* Those of libMLIR. What state their parsers and printers have is for each thread or each parse. */
static const char *const upstream[] = {
    "acc",       "affine", "amdgpu",        "amx",           "arith",     "arm_neon", "arm_sme",
    "arm_sve",   "async",  "bufferization", "builtin",       "cf",        "complex",  "dlti",
    "emitc",     "func",   "gpu",           "index",         "irdl",      "linalg",   "llvm",
    "math",      "memref", "mesh",          "ml_program",    "mpi",       "nvgpu",    "nvvm",
    "omp",       "pdl",    "pdl_interp",    "ptr",           "quant",     "rocdl",    "scf",
    "shape",     "shard",  "smt",           "sparse_tensor", "spirv",     "tensor",   "tosa",
    "transform", "ub",     "vector",        "wasmssa",       "x86vector", "xegpu",    "xevm",
    NULL};

/* Any dialect may bring patterns of its own to a conversion to LLVM, or to canonicalize. Those of
 * these dialects leave a gpu.module only at the ops that passes.c lists, and make none of those
 * ops. tests/audit checks that against MLIR's object code. */
static const char *const with_known_escapes[] = {
    "llvm",   "arith", "memref", "gpu",    "scf",     "cf",      "math", "vector",
    "nvvm",   "rocdl", "affine", "amdgpu", "builtin", "complex", "func", "index",
    "linalg", "nvgpu", "ptr",    "spirv",  "ub",      "xegpu",   "xevm", NULL};

/* Every dialect that was declared or asked about. An entry stays where it is for good. */
static BRAID_ARRAY(Safety *) known;
static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;

static unsigned default_flags(MlirStringRef dialect) {
  return braid__ref_in(dialect, upstream)
             ? BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY |
                   BRAID_DIALECT_VERIFIES_LOCALLY | BRAID_DIALECT_REWRITES_LOCALLY |
                   BRAID_DIALECT_ENDS_OPS_CLEARLY
             : 0;
}

static Safety *default_safety(MlirStringRef dialect) {
  Safety *safety = BRAID_NEW(Safety);
  safety->dialect = braid__copy_string(dialect.data, dialect.length);
  safety->flags = default_flags(dialect);
  safety->why_not_parsed =
      braid__format("the parser of dialect '%s' may not be thread-safe", safety->dialect);
  safety->why_not_printed =
      braid__format("the printer of dialect '%s' may not be thread-safe", safety->dialect);
  return safety;
}

static Safety *safety_of(MlirStringRef dialect) {
  pthread_mutex_lock(&known_lock);
  size_t i = 0;
  while (i < known.count && !braid__ref_is(dialect, known.items[i]->dialect))
    i++;
  if (i == known.count)
    BRAID_PUSH(known, default_safety(dialect));
  Safety *safety = known.items[i];
  pthread_mutex_unlock(&known_lock);
  return safety;
}

static void apply(const Declaration *declaration, void *data) {
  Safety *safety = data;
  if (declaration->is_unvetted) {
    safety->flags = 0;
    braid__list_free(&safety->exceptions);
  }
  safety->flags |= declaration->safety;
  for (const char *const *name = declaration->exceptions; name && *name; name++)
    braid__list_add(&safety->exceptions, *name);
}

void braid__dialect_update(MlirStringRef dialect) {
  Safety *safety = safety_of(dialect);
  pthread_mutex_lock(&known_lock);
  apply(&(Declaration){.is_unvetted = true, .safety = default_flags(dialect)}, safety);
  braid__each_declaration(true, dialect, apply, safety);
  pthread_mutex_unlock(&known_lock);
}

bool braid__dialect_has(MlirStringRef dialect, unsigned flag) {
  return safety_of(dialect)->flags & flag;
}

static bool lacks(MlirStringRef dialect, const void *flag) {
  return !braid__dialect_has(dialect, *(const unsigned *)flag);
}

MlirStringRef braid__loaded_dialect_without(MlirContext context, unsigned flag) {
  return braid__find_dialect(context, DIALECTS_LOADED, lacks, &flag);
}

typedef struct Lacking {
  unsigned flag;
  StringList *names;
} Lacking;

static bool list_if_lacking(MlirStringRef dialect, const void *data) {
  const Lacking *lacking = data;
  if (lacks(dialect, &lacking->flag))
    braid__list_add_bytes(lacking->names, dialect.data, dialect.length);
  return false;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

void braid__add_missing_declaration(Text *text, MlirContext context, unsigned flag) {
  StringList names = {0};
  braid__find_dialect(context, DIALECTS_LOADED, list_if_lacking, &(Lacking){flag, &names});
  BRAID_SORT(names, compare_names);
  const char *start = text->length > 0 ? " dialect " : "dialect ";
  BRAID_EACH (name, names) {
    braid__text_puts(text, name == names.items ? start : ",");
    braid__declarations_add_name(text, braid__ref(*name));
  }
  if (names.count > 0)
    braid__text_printf(text, " %s", braid__safety_word(flag));
  braid__list_free(&names);
}

bool braid__blames_dialect(const char *reason) {
  bool blames = false;
  pthread_mutex_lock(&known_lock);
  BRAID_EACH (safety, known)
    blames |= reason == (*safety)->why_not_parsed || reason == (*safety)->why_not_printed;
  pthread_mutex_unlock(&known_lock);
  return blames;
}

static bool parses_unsafely(MlirStringRef dialect, const void *unused) {
  (void)unused;
  return !(safety_of(dialect)->flags & BRAID_DIALECT_PARSES_SAFELY);
}

static bool prints_unsafely(MlirStringRef dialect, const void *unused) {
  (void)unused;
  return !(safety_of(dialect)->flags & BRAID_DIALECT_PRINTS_SAFELY);
}

bool braid__may_print_unsafely(MlirStringRef dialect, const void *unused) {
  return prints_unsafely(dialect, unused) || safety_of(dialect)->exceptions.count > 0;
}

static bool kind_prints_unsafely(MlirStringRef dialect, MlirStringRef kind, void *has_exception) {
  *(bool *)has_exception |= braid__ref_in(kind, braid__list_view(&safety_of(dialect)->exceptions));
  return prints_unsafely(dialect, NULL);
}

static bool contains(MlirStringRef text, const char *string) {
  return memmem(text.data, text.length, string, strlen(string)) != NULL;
}

/* Whether a word of the text seems to begin an op, a type or an attribute, and not a file's name,
 * say. */
static bool begins_name(MlirStringRef text, const char *word, const char *after) {
  const char *end = text.data + text.length, *before = word > text.data ? word - 1 : " ";
  if (after == end || (*after != '.' && (*after != '<' || !strchr("!#", *before))))
    return false;
  const char *quote = *before == '"' ? memchr(after, '"', (size_t)(end - after)) : NULL;
  return strchr(" \t\r\n{!#=})]>", *before) || (quote && quote + 1 < end && quote[1] == '(');
}

static bool is_named_in(MlirStringRef text, MlirStringRef dialect) {
  const char *end = text.data + text.length;
  for (const char *at = text.data;
       (at = memmem(at, (size_t)(end - at), dialect.data, dialect.length)); at++)
    if (begins_name(text, at, at + dialect.length))
      return true;
  return false;
}

/* Of the two bytes before `end`. */
static unsigned char hash_ending(const char *end) {
  return (unsigned char)(end[-2] * 31 + end[-1]);
}

/* Whether the text names one of these dialects just before `mark`. It takes one pass for all. */
static bool names_any(MlirStringRef text, char mark, const char *const *dialects) {
  bool is_ending[UCHAR_MAX + 1] = {0};
  for (const char *const *name = dialects; *name; name++) {
    if (strlen(*name) >= 2)
      is_ending[hash_ending(*name + strlen(*name))] = true;
    else if (is_named_in(text, braid__ref(*name)))
      return true;
  }
  const char *end = text.data + text.length;
  for (const char *at = text.data; (at = memchr(at, mark, (size_t)(end - at))); at++) {
    if (at - text.data < 2 || !is_ending[hash_ending(at)])
      continue;
    const char *word = at;
    while (word > text.data && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
      word--;
    if (begins_name(text, word, at) &&
        braid__ref_in(mlirStringRefCreate(word, (size_t)(at - word)), dialects))
      return true;
  }
  return false;
}

static bool is_missing(MlirContext context, const char *dialect) {
  return !braid__context_can_load(context, braid__ref(dialect)) &&
         !braid__context_has_loaded(context, braid__ref(dialect));
}

/* A dialect that is not registered may still load as another's dependency. Whether it is there in
 * time for an op then depends on what was parsed before. */
static bool names_missing_dialect(MlirContext context, MlirStringRef text) {
  BRAID_ARRAY(const char *) missing = {0};
  for (const char *const *name = upstream; *name; name++)
    if (is_missing(context, *name))
      BRAID_PUSH(missing, *name);
  pthread_mutex_lock(&known_lock);
  BRAID_EACH (safety, known)
    if ((*safety)->flags && is_missing(context, (*safety)->dialect))
      BRAID_PUSH(missing, (*safety)->dialect);
  pthread_mutex_unlock(&known_lock);
  BRAID_PUSH(missing, NULL);
  bool found = missing.count > 1 &&
               (names_any(text, '.', missing.items) || names_any(text, '<', missing.items));
  free((void *)missing.items);
  return found;
}

static bool parses_text_unsafely(MlirStringRef dialect, const void *text) {
  return parses_unsafely(dialect, NULL) && is_named_in(*(const MlirStringRef *)text, dialect);
}

static bool has_exception_in_text(MlirStringRef dialect, const void *data) {
  const MlirStringRef *text = data;
  const Safety *safety = safety_of(dialect);
  if (safety->exceptions.count == 0)
    return false;
  char *long_form =
      braid__format("%s<", safety->dialect); /* "!d<t>" is another way to say "!d.t" */
  bool found = contains(*text, long_form);
  free(long_form);
  for (const char *const *name = braid__list_view(&safety->exceptions); !found && *name; name++)
    found = contains(*text, *name);
  return found;
}

static const char *why_not_parsed(MlirStringRef dialect) {
  return dialect.data ? safety_of(dialect)->why_not_parsed : NULL;
}

static const char *why_not_printed(MlirStringRef dialect) {
  return dialect.data ? safety_of(dialect)->why_not_printed : NULL;
}

const char *braid__why_unsafe_to_parse_with_loaded(MlirContext context) {
  return why_not_parsed(braid__find_dialect(context, DIALECTS_LOADED, parses_unsafely, NULL));
}

const char *braid__why_unsafe_to_parse(MlirContext context, MlirStringRef text,
                                       bool *has_exception) {
  if (names_missing_dialect(context, text))
    return "it names a dialect that is not registered";
  *has_exception =
      braid__find_dialect(context, DIALECTS_REGISTERED, has_exception_in_text, &text).data ||
      braid__find_dialect(context, DIALECTS_LOADED, has_exception_in_text, &text).data;
  return why_not_parsed(
      braid__find_dialect(context, DIALECTS_REGISTERED, parses_text_unsafely, &text));
}

const char *braid__why_unsafe_to_print_with_loaded(MlirContext context) {
  return why_not_printed(
      braid__find_dialect(context, DIALECTS_LOADED, braid__may_print_unsafely, NULL));
}

const char *braid__why_unsafe_to_print(MlirOperation op, bool with_locations, bool *has_exception) {
  MlirStringRef dialect = braid__find_dialect(mlirOperationGetContext(op),
                                              DIALECTS_HOOKED_INTO_PRINTER, prints_unsafely, NULL);
  if (!dialect.data)
    dialect = braid__find_dialect_in_op(op, with_locations, kind_prints_unsafely, has_exception);
  return why_not_printed(dialect);
}

bool braid__escapes_are_known(MlirStringRef op_name) {
  const char *dot = memchr(op_name.data, '.', op_name.length);
  return dot && braid__ref_in(mlirStringRefCreate(op_name.data, (size_t)(dot - op_name.data)),
                              with_known_escapes);
}
