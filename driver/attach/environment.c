/* getopt_long would disturb the program's own use of it, so the words are matched here. */
#include "attach/environment.h"

#include <wordexp.h>

Flag *braid__attach_flags(void) {
  static const Flag own[] = {
      {"uniquer", braid__read_choice, offsetof(AttachOptions, uniquer), .values = "braid|locked"},
      {"allocator", braid__read_either, offsetof(AttachOptions, keeps_allocator), "jemalloc|own",
       .help = "the malloc of programs that use MLIR"},
      {0},
  };
  return braid__scheduling_flags_and(own);
}

/* Returns the flag's value, or null if the word is not that flag. */
static char *value_in(char *word, const Flag *flag) {
  size_t dashes = strlen(braid__flag_dashes(flag->name)), length = strlen(flag->name);
  if (strspn(word, "-") != dashes || strncmp(word + dashes, flag->name, length) != 0)
    return NULL;
  char *rest = word + dashes + length;
  if (*rest == '=' || (*rest && length == 1))
    return rest + (*rest == '=');
  if (*rest || flag->syntax == FLAG_VALUE)
    return NULL;
  return flag->syntax == FLAG_SWITCH ? "true" : "";
}

static Problem read_word(const Flag *flags, char *word, bool is_early, AttachOptions *options) {
  for (const Flag *flag = flags; flag->name; flag++) {
    char *value = value_in(word, flag);
    if (value)
      return flag->is_early == is_early ? braid__flag_apply(flag, flag->name, value, options)
                                        : NULL;
  }
  return braid__problem("'%s' is not a flag of the form --name=value; see braid-exec --help", word);
}

Problem braid__read_attach_flags(AttachOptions *options) {
  static wordexp_t words;
  const char *text = getenv(BRAID_FLAGS_VARIABLE);
  if (wordexp(text ? text : "", &words, WRDE_NOCMD) != 0)
    return braid__problem("a quote is not closed, or a shell's operator is not quoted");
  Flag *flags = braid__attach_flags();
  Problem problem = NULL;
  for (int is_early = 1; is_early >= 0; is_early--)
    for (size_t i = 0; i < words.we_wordc && !problem; i++)
      problem = read_word(flags, words.we_wordv[i], is_early, options);
  free(flags);
  return problem ? problem : braid__settings_finish(&options->settings);
}
