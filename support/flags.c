/* Finding the flags on a command line, and the help screen. */
#include "support/flags.h"

#include "support/text.h"

#include <stdio.h>

/* The parser's own. They come after a program's flags. */
enum { HELP, VERSION };
static const Flag built_in[] = {[HELP] = {"help", .syntax = FLAG_SWITCH, .alias = "h"},
                                [VERSION] = {"version", .syntax = FLAG_SWITCH},
                                {0}};

typedef struct Match {
  const Flag *flag; /* null if there is none */
  const char *name;
  char *value;
} Match;

typedef BRAID_ARRAY(Match) Matches;

/* Looks for the first `length` bytes of `text` among the names of one letter, or among the longer
 * ones and their beginnings. */
static Problem find(const Flag *flags, const char *text, size_t length, bool is_long,
                    Match *match) {
  const Flag *tables[] = {flags, built_in};
  const char *rival = NULL;
  for (size_t table = 0; table < BRAID_COUNT(tables); table++)
    for (const Flag *flag = tables[table]; flag->name; flag++) {
      const char *names[] = {flag->name, flag->alias};
      for (size_t i = 0; i < BRAID_COUNT(names) && flag->syntax != FLAG_POSITIONAL; i++) {
        const char *name = names[i];
        if (!name || (name[1] != '\0') != is_long || !length || strncmp(name, text, length) != 0)
          continue;
        rival = match->name;
        *match = (Match){flag, name, NULL};
        if (!name[length])
          return NULL;
      }
    }
  if (rival)
    return braid__problem("'--%.*s' could be --%s or --%s", (int)length, text, rival, match->name);
  return NULL;
}

/* Reads the flag at `**words`, and moves to its last word. */
static Problem match_flag(const Flag *flags, char ***words, Match *match) {
  char *word = **words;
  bool is_long = word[1] == '-';
  char *name = word + 1 + is_long, *rest = name + (is_long ? strcspn(name, "=") : 1);
  Problem problem = find(flags, name, (size_t)(rest - name), is_long, match);
  if (problem)
    return problem;
  if (!match->flag)
    return braid__problem("unknown option '%s'; see --help", word);
  const char *dashes = braid__flag_dashes(match->name);
  if (match->flag->syntax == FLAG_SWITCH) {
    match->value = "true";
    return *rest ? braid__problem("%s%s takes no value", dashes, match->name) : NULL;
  }
  if (*rest)
    match->value = rest + is_long;
  else if (match->flag->syntax == FLAG_OPTIONAL)
    match->value = rest;
  else if ((*words)[1])
    match->value = *++*words;
  return match->value ? NULL : braid__problem("%s%s needs a value", dashes, match->name);
}

static Problem match_positional(const Flag *flag, char *word, Match *match) {
  while (flag->name && flag->syntax != FLAG_POSITIONAL)
    flag++;
  *match = (Match){flag, flag->name, word};
  return flag->name ? NULL : braid__problem("unknown argument '%s'; see --help", word);
}

static Problem match_all(const CommandLine *line, char **words, Matches *matches) {
  for (bool has_flags = true; *words; words++) {
    if (has_flags && strcmp(*words, "--") == 0) {
      has_flags = false;
      continue;
    }
    Match match = {0};
    Problem problem = has_flags && **words == '-' && (*words)[1]
                          ? match_flag(line->flags, &words, &match)
                          : match_positional(line->flags, *words, &match);
    if (problem)
      return problem;
    if (match.flag == &built_in[HELP] || match.flag == &built_in[VERSION]) {
      if (match.flag == &built_in[HELP])
        braid__flags_print_help(line);
      else
        printf("%s%s\n", braid__program_name(),
               line->version ? line->version : ": Braid " BRAID_VERSION);
      free(matches->items);
      exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    BRAID_PUSH(*matches, match);
  }
  return NULL;
}

Problem braid__flag_apply(const Flag *flag, const char *name, char *value, void *settings) {
  return flag->read(&(FlagUse){flag, name, value, (char *)settings + flag->offset});
}

Problem braid__flags_parse(const CommandLine *line, char **words, void *settings, uint64_t *given) {
  Matches matches = {0};
  Problem problem = match_all(line, words, &matches);
  for (int is_early = 1; is_early >= 0; is_early--)
    BRAID_EACH (match, matches) {
      if (problem || match->flag->is_early != is_early)
        continue;
      problem = braid__flag_apply(match->flag, match->name, match->value, settings);
      assert(match->flag - line->flags < MAX_PARSED_FLAGS);
      if (given)
        *given |= UINT64_C(1) << (match->flag - line->flags);
    }
  free(matches.items);
  return problem;
}

static void print_flag(const Flag *flag) {
  enum { HELP_COLUMN = 36 };
  const char *last = flag->alias ? flag->alias : flag->name;
  int width = printf("  ");
  if (flag->alias)
    width += printf("%s%s, ", braid__flag_dashes(flag->name), flag->name);
  width += printf("%s%s", braid__flag_dashes(last), last);
  if (flag->values && flag->syntax == FLAG_OPTIONAL)
    width += printf("[=%s]", flag->values);
  else if (flag->values)
    width += printf("%s%s", last[1] ? "=" : " ", flag->values);
  if (width >= HELP_COLUMN)
    width = printf("\n") - 1;
  for (const char *help = flag->help; *help; width = 0) {
    int length = (int)strcspn(help, "\n");
    printf("%*s%.*s\n", HELP_COLUMN - width, "", length, help);
    help += length + (help[length] == '\n');
  }
}

void braid__flags_print_help(const CommandLine *line) {
  printf("Usage: %s %s", braid__program_name(), line->usage);
  for (const Flag *flag = line->flags; flag->name; flag++)
    if (flag->help)
      print_flag(flag);
  fputs(line->epilogue ? line->epilogue : "", stdout);
}
