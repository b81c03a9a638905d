/* The files that arguments name, for the key of the cache.
 *
 * Tools have options that no document lists, so this knows none of them. Any part of an argument
 * that is the name of a file counts, which at worst costs a miss. */
#include "serialize/named_files.h"

#include "support/string_list.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

/* A name may stand between any two of these, as in --options=a,b or @a. */
static const char separators[] = "=,@ ";

typedef struct Survey {
  Text *contents;
  StringList seen; /* a file may name itself */
  bool is_for_tool, is_complete;
} Survey;

static void add_argument(Survey *survey, const char *argument);

/* Splits a file of options at white space that is not between double quotes. */
static void add_arguments_in(Survey *survey, char *text) {
  while (*text && survey->is_complete) {
    const char *argument = text;
    for (bool is_quoted = false; *text && (is_quoted || !isspace((unsigned char)*text)); text++)
      is_quoted ^= *text == '"';
    if (*text)
      *text++ = '\0';
    add_argument(survey, argument);
  }
}

static void add_file(Survey *survey, const char *path) {
  struct stat info;
  if (stat(path, &info) != 0 || S_ISDIR(info.st_mode) ||
      braid__ref_in(braid__ref(path), braid__list_view(&survey->seen)))
    return;
  braid__list_add(&survey->seen, path);
  Text file = {0};
  /* Reading a pipe would take its contents from the tool. */
  survey->is_complete &= S_ISREG(info.st_mode) && braid__text_add_file(&file, path) == 0;
  braid__text_printf(survey->contents, "%zu %s %zu ", strlen(path), path, file.length);
  braid__text_add(survey->contents, file.data, file.length);
  char *text = braid__text_string(&file);
  if (survey->is_for_tool && strlen(text) == file.length)
    add_arguments_in(survey, text);
  free(file.data);
}

static void add_parts(Survey *survey, const char *text) {
  for (const char *start = text; *start; start++) {
    if (start > text && !strchr(separators, start[-1]))
      continue;
    for (size_t length = 1; start[length - 1] && length < PATH_MAX; length++) {
      if (start[length] && !strchr(separators, start[length]))
        continue;
      char *part = braid__copy_string(start, length);
      add_file(survey, part);
      free(part);
    }
  }
}

/* Tools agree on double quotes, but not on other ways of quoting. */
static void add_argument(Survey *survey, const char *argument) {
  survey->is_complete &= !strpbrk(argument, "\\'[");
  add_parts(survey, argument);
  if (!strchr(argument, '"'))
    return;
  Text unquoted = {0};
  for (const char *next = argument; *next; next++)
    braid__text_add(&unquoted, next, *next != '"');
  add_parts(survey, braid__text_string(&unquoted));
  free(unquoted.data);
}

bool braid__read_named_files(const char *flags, const char *const *arguments, Text *contents) {
  Survey survey = {.contents = contents, .is_for_tool = true, .is_complete = true};
  for (; arguments && *arguments; arguments++)
    add_argument(&survey, *arguments);
  survey.is_for_tool = false;
  char *lines = braid__format("%s", flags);
  for (char *rest = lines; rest;)
    add_parts(&survey, strsep(&rest, "\n"));
  free(lines);
  braid__list_free(&survey.seen);
  return survey.is_complete;
}
