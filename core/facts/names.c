#include "facts/names.h"

#include "bridge/context.h"
#include "bridge/dialects.h"
#include "bridge/passes.h"
#include "common.h"
#include "support/hash.h"
#include "support/problem.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* A name is suggested if it differs in no more than one letter in this many, and one more. */
enum { LETTERS_PER_MISTAKE = 5 };

typedef struct Name {
  bool is_dialect, is_settled; /* the second once it is known, or has been reported */
  char *text;
  const char *place;
  char *nearest;
  unsigned distance; /* a better suggestion would be nearer than this */
} Name;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static BRAID_ARRAY(Name) names;
static NameListener *listener;
static bool has_met_pass;
static pid_t reporter; /* not a child that it forks */

static Problem describe(const Name *name) {
  Text text = {0};
  braid__text_printf(&text, "%s: there is no %s '", name->place ? name->place : "a declaration",
                     name->is_dialect ? "dialect" : "pass");
  braid__text_add_printable(&text, name->text, strlen(name->text));
  braid__text_puts(&text, "'");
  if (name->nearest)
    braid__text_printf(&text, "; did you mean '%s'?", name->nearest);
  return braid__text_string(&text);
}

static void tell_listener(const Name *name) {
  if (!listener)
    return;
  char *warning = name->is_settled ? NULL : describe(name);
  listener(braid__hash_bytes(name->text, strlen(name->text)) + name->is_dialect, warning,
           name->nearest != NULL);
  free(warning);
}

static void warn_of_unknown(void) {
  if (getpid() != reporter)
    return;
  pthread_mutex_lock(&lock);
  BRAID_EACH (name, names)
    if (has_met_pass && !name->is_settled) {
      char *warning = describe(name);
      fprintf(stderr, "%s: warning: %s\n", braid__program_name(), warning);
      free(warning);
    }
  pthread_mutex_unlock(&lock);
}

static bool is_expected(bool is_dialect, const char *text) {
  BRAID_EACH (name, names)
    if (name->is_dialect == is_dialect && strcmp(name->text, text) == 0)
      return true;
  return false;
}

static void settle_if_registered(Name *name) {
  if (name->is_dialect || name->is_settled ||
      !braid__mlir_pass_is_registered(braid__ref(name->text)))
    return;
  name->is_settled = true;
  tell_listener(name);
}

void braid__names_expect(bool of_dialects, const char *const *texts, const char *place) {
  pthread_mutex_lock(&lock);
  for (; texts && *texts; texts++) {
    if (is_expected(of_dialects, *texts))
      continue;
    BRAID_PUSH(names, (Name){of_dialects, .text = braid__format("%s", *texts), .place = place,
                             .distance = (unsigned)strlen(*texts) / LETTERS_PER_MISTAKE + 2});
    tell_listener(&names.items[names.count - 1]);
  }
  if (names.count > 0 && !listener && !reporter) {
    reporter = getpid();
    atexit(warn_of_unknown);
  }
  pthread_mutex_unlock(&lock);
}

static void meet(bool is_dialect, MlirStringRef text) {
  BRAID_EACH (name, names) {
    if (name->is_settled || name->is_dialect != is_dialect || text.length == 0)
      continue;
    unsigned distance = braid__edit_distance(braid__ref(name->text), text);
    if (distance >= name->distance)
      continue;
    free(name->nearest);
    name->nearest = braid__copy_string(text.data, text.length);
    name->distance = distance;
    name->is_settled = distance == 0;
    tell_listener(name);
  }
}

static bool meet_dialect(MlirStringRef dialect, const void *unused) {
  (void)unused;
  meet(true, dialect);
  return false;
}

void braid__names_meet_context(MlirContext context) {
  pthread_mutex_lock(&lock);
  bool lacks_dialect = false;
  BRAID_EACH (name, names) {
    lacks_dialect |= name->is_dialect && !name->is_settled;
    settle_if_registered(name);
  }
  if (lacks_dialect) {
    braid__find_dialect(context, DIALECTS_REGISTERED, meet_dialect, NULL);
    braid__find_dialect(context, DIALECTS_LOADED, meet_dialect, NULL);
  }
  pthread_mutex_unlock(&lock);
}

void braid__names_meet_pass(MlirPass pass) {
  pthread_mutex_lock(&lock);
  has_met_pass = true;
  meet(false, braid__mlir_pass_name(pass));
  meet(false, braid__mlir_pass_title(pass));
  pthread_mutex_unlock(&lock);
}

bool braid__names_check(bool has_succeeded) {
  bool are_known = true;
  pthread_mutex_lock(&lock);
  BRAID_EACH (name, names)
    if ((has_succeeded || has_met_pass) && !name->is_settled && name->place) {
      name->is_settled = true;
      are_known &= braid__report(describe(name));
    }
  pthread_mutex_unlock(&lock);
  return are_known;
}

void braid__names_set_listener(NameListener *given) { listener = given; }
