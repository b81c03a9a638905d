/* Giving a table of flags to getopt_long, and the help screen. */
#include "support/flags.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns, beside a letter. A long name has FIRST_LONG plus its flag's index. */
enum { POSITIONAL = 1, NO_VALUE = ':', WRONG = '?', HELP = 'h', VERSION = 256, FIRST_LONG };

typedef struct Parser {
  const CommandLine *line;
  /* The table, as getopt_long wants it. Each has room for the parser's own flags and an end. */
  char letters[2 * MAX_PARSED_FLAGS + 4];
  struct option names[MAX_PARSED_FLAGS + 3];
  bool is_early; /* which flags to read */
  void *settings;
  char ***command; /* the field of a FLAG_COMMAND, or null */
  uint64_t given;
} Parser;

static void make_table(Parser *parser) {
  char *letter = stpcpy(parser->letters, "-:h"); /* keep the words in order, and print nothing */
  struct option *option = parser->names;
  *option++ = (struct option){"help", .val = HELP};
  *option++ = (struct option){"version", .val = VERSION};
  for (int i = 0; parser->line->flags[i].name; i++) {
    const Flag *flag = &parser->line->flags[i];
    assert(i < MAX_PARSED_FLAGS);
    if (flag->syntax == FLAG_COMMAND) {
      parser->letters[0] = '+'; /* stop at the first word */
      parser->command = (char ***)((char *)parser->settings + flag->offset);
      continue;
    }
    int argument = flag->syntax == FLAG_SWITCH     ? no_argument
                   : flag->syntax == FLAG_OPTIONAL ? optional_argument
                                                   : required_argument;
    const char *name = flag->name[1] ? flag->name : flag->alias;
    if (name && flag->syntax != FLAG_POSITIONAL)
      *option++ = (struct option){name, argument, NULL, FIRST_LONG + i};
    if (!flag->name[1])
      letter = stpcpy(stpcpy(letter, flag->name), argument ? ":" : "");
  }
}

Problem braid__flag_apply(const Flag *flag, const char *name, char *value, void *settings) {
  return flag->read(&(FlagUse){flag, name, value, (char *)settings + flag->offset});
}

static Problem apply(Parser *parser, int code, char *value) {
  for (int i = 0; parser->line->flags[i].name; i++) {
    const Flag *flag = &parser->line->flags[i];
    int letter = flag->syntax == FLAG_POSITIONAL ? POSITIONAL : flag->name[1] ? 0 : flag->name[0];
    if (code != letter && code != FIRST_LONG + i)
      continue;
    parser->given |= UINT64_C(1) << i;
    const char *name = code != letter && flag->alias ? flag->alias : flag->name;
    if (!value)
      value = flag->syntax == FLAG_SWITCH ? "true" : "";
    return flag->is_early == parser->is_early
               ? braid__flag_apply(flag, name, value, parser->settings)
               : NULL;
  }
  return braid__problem("unknown argument '%s'; see --help", value);
}

static Problem read_words(Parser *parser, int argc, char **argv) {
  Problem problem = NULL;
  optind = 0;
  for (int word = 1, code;
       !problem && (code = getopt_long(argc, argv, parser->letters, parser->names, NULL)) != -1;
       word = optind) {
    if (code == HELP)
      braid__flags_print_help(parser->line);
    else if (code == VERSION)
      printf("%s%s\n", braid__program_name(),
             parser->line->version ? parser->line->version : ": Braid " BRAID_VERSION);
    else if (code == NO_VALUE)
      problem = braid__problem("%s needs a value", argv[word]);
    else if (code == WRONG && optopt >= FIRST_LONG)
      problem = braid__problem("%.*s takes no value", (int)strcspn(argv[word], "="), argv[word]);
    else if (code == WRONG)
      problem = braid__problem("unknown option '%s'; see --help", argv[word]);
    else
      problem = apply(parser, code, optarg);
    if (code == HELP || code == VERSION)
      exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (parser->command)
    *parser->command = argv + optind;
  for (int word = optind; !problem && !parser->command && word < argc; word++) /* after "--" */
    problem = apply(parser, POSITIONAL, argv[word]);
  return problem;
}

Problem braid__flags_parse(const CommandLine *line, int argc, char **argv, void *settings,
                           uint64_t *given) {
  Parser parser = {line, .is_early = true, .settings = settings};
  make_table(&parser);
  Problem problem = read_words(&parser, argc, argv);
  parser.is_early = false;
  problem = problem ? problem : read_words(&parser, argc, argv);
  if (given)
    *given = parser.given;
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
