/* The parser of command lines, and the readers of values. */
#include "helpers/test.h"
#include "support/flags.h"
#include "support/string_list.h"

typedef struct Settings {
  unsigned workers, colour;
  const char *trace, *first;
  bool is_true;
  StringList files, parts;
} Settings;

static Problem note_if_first(const FlagUse *use) {
  Settings *settings = use->field;
  settings->first = settings->trace ? "no" : "yes";
  return NULL;
}

#define AT(field) offsetof(Settings, field)

static const Flag flags[] = {
    {"file", braid__read_word, AT(files), .syntax = FLAG_POSITIONAL},
    {"j", braid__read_unsigned, AT(workers), "N", .alias = "workers", .least = 1, .most = 1024},
    {"trace", braid__read_text, AT(trace), .values = "FILE"},
    {"trace-parts", braid__read_list, AT(parts), .values = "PART,..."},
    {"true", braid__read_switch, AT(is_true), .syntax = FLAG_SWITCH},
    {"colour", braid__read_choice, AT(colour), .values = "red|green|blue"},
    {"early", note_if_first, 0, .syntax = FLAG_SWITCH, .is_early = true},
    {0},
};

static Settings settings;
static uint64_t given;

static Problem parse(char **words) {
  braid__list_free(&settings.files);
  braid__list_free(&settings.parts);
  settings = (Settings){0};
  given = 0;
  char *argv[16] = {"program"};
  int argc = 1;
  while (*words)
    argv[argc++] = *words++;
  return braid__flags_parse(&(CommandLine){.flags = flags}, argc, argv, &settings, &given);
}

#define PARSE(...) parse((char *[]){__VA_ARGS__, NULL})

static void assert_problem(Problem problem, const char *message) {
  assert_non_null(problem);
  assert_string_equal(problem, message);
  free(problem);
}

TEST(a_value_has_several_spellings) {
  char *lines[][3] = {{"-j4"},    {"-j", "4"},   {"--workers=4"}, {"--workers", "4"},
                      {"--wo=4"}, {"-j9", "-j4"}};
  for (size_t i = 0; i < BRAID_COUNT(lines); i++) {
    assert_null(parse(lines[i]));
    assert_int_equal(settings.workers, 4);
    assert_int_equal(given, 1 << 1);
  }
}

TEST(flags_and_other_words_mix_until_two_dashes) {
  assert_null(PARSE("a", "--trace", "-j1", "-", "--early", "--colour=blue", "--trace-parts=x,y",
                    "--trace-p=z", "--", "--true"));
  assert_string_equal(settings.trace, "-j1");
  assert_string_equal(settings.first, "yes");
  assert_int_equal(settings.colour, 2);
  assert_false(settings.is_true);
  assert_int_equal(settings.parts.count, 3);
  assert_string_equal(settings.parts.items[1], "y");
  assert_int_equal(settings.files.count, 3);
  assert_string_equal(settings.files.items[2], "--true");
}

TEST(a_mistake_is_named) {
  assert_problem(PARSE("--tr"), "unknown option '--tr'; see --help");
  assert_problem(PARSE("--file=a"), "unknown option '--file=a'; see --help");
  assert_problem(PARSE("--=4"), "unknown option '--=4'; see --help");
  assert_problem(PARSE("-w4"), "unknown option '-w4'; see --help");
  assert_problem(PARSE("-j"), "-j needs a value");
  assert_problem(PARSE("--true=1"), "--true takes no value");
  assert_problem(PARSE("--trace="), "--trace cannot be ''; it takes a value that is not empty");
  assert_problem(PARSE("--colour=gree"), "--colour cannot be 'gree'; it takes red|green|blue");
  assert_problem(PARSE("--workers=4x"),
                 "--workers cannot be '4x'; it takes a number from 1 to 1024");
  assert_problem(PARSE("-j4294967297"),
                 "-j cannot be '4294967297'; it takes a number from 1 to 1024");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_value_has_several_spellings),
      cmocka_unit_test(flags_and_other_words_mix_until_two_dashes),
      cmocka_unit_test(a_mistake_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
