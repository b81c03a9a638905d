/* Braid's own part in reading a command line: braid-opt's flags and the tidying of its pipelines,
 * braid-prof's options, and MAKEFLAGS. Whatever is accepted is within its limits. */
#include "flags/table.h"
#include "fuzz/fuzz.h"
#include "machine/jobserver.h"

#include <ctype.h>

/* In prof_options.c, since the two programs' options share names. */
void fuzz_prof_options(int argc, char **argv);

static void add_all_but_spaces(Text *text, const char *const *words) {
  for (; *words; words++)
    for (const char *byte = *words; *byte; byte++)
      braid__text_add(text, byte, !isspace((unsigned char)*byte));
}

static void tidy(const char *const *words) {
  StringList tidied = {0};
  braid__tidy_arguments(words, &tidied);
  Text before = {0}, after = {0};
  add_all_but_spaces(&before, words);
  add_all_but_spaces(&after, braid__list_view(&tidied));
  CHECK(strcmp(braid__text_string(&before), braid__text_string(&after)) == 0);
  braid__list_free(&tidied);
  free(before.data);
  free(after.data);
}

static void apply(char *word) {
  MlirStringRef name = braid__flag_name(word);
  const Flag *flag = braid__opt_command_line()->flags;
  while (flag->name && !braid__ref_is(name, flag->name))
    flag++;
  /* These would load a plugin, or read a file. */
  if (!flag->name || flag->is_early || strcmp(flag->name, "declarations") == 0)
    return;
  Options options = {0};
  char *rest = word + (name.data - word) + name.length;
  Problem problem = braid__flag_apply(flag, flag->name, rest + (*rest == '='), &options);
  CHECK(problem ? strstr(problem, flag->name) != NULL
                : options.settings.scheduler.workers <= BRAID_MAX_WORKERS &&
                      options.settings.scheduler.pin <= BRAID_PIN_CORES &&
                      options.parallel_io <= BRAID_PARALLEL_IO_ALWAYS);
  free(problem);
  braid__free_options(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Words words = split_words(data, size);
  tidy((const char *const *)words.list.items);
  BRAID_EACH (word, words.list) {
    apply(*word);
    free(braid__jobserver_address(*word));
  }
  fuzz_prof_options((int)words.list.count, words.list.items);
  free_words(&words);
  return 0;
}
