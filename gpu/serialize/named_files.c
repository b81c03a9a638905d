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

typedef struct Search {
  Text *contents;
  StringList seen; /* a file may name itself */
  bool is_for_tool, is_complete;
} Search;

static void add_argument(Search *search, const char *argument);

/* Splits a file of options at white space that is not between double quotes. */
static void add_arguments_in(Search *search, char *text) {
  while (*text && search->is_complete) {
    const char *argument = text;
    for (bool is_quoted = false; *text && (is_quoted || !isspace((unsigned char)*text)); text++)
      is_quoted ^= *text == '"';
    if (*text)
      *text++ = '\0';
    add_argument(search, argument);
  }
}

static void add_file(Search *search, const char *path) {
  struct stat info;
  if (stat(path, &info) != 0 || S_ISDIR(info.st_mode) ||
      braid__ref_in(braid__ref(path), braid__list_view(&search->seen)))
    return;
  braid__list_add(&search->seen, path);
  Text file = {0};
  /* Reading a pipe would take its contents from the tool. */
  search->is_complete &= S_ISREG(info.st_mode) && braid__text_add_file(&file, path) == 0;
  braid__text_printf(search->contents, "%zu %s %zu ", strlen(path), path, file.length);
  braid__text_add(search->contents, file.data, file.length);
  char *text = braid__text_string(&file);
  if (search->is_for_tool && strlen(text) == file.length)
    add_arguments_in(search, text);
  free(file.data);
}

static void add_parts(Search *search, const char *text) {
  for (const char *start = text; *start; start++) {
    if (start > text && !strchr(separators, start[-1]))
      continue;
    for (size_t length = 1; start[length - 1] && length < PATH_MAX; length++) {
      if (start[length] && !strchr(separators, start[length]))
        continue;
      char *part = braid__copy_string(start, length);
      add_file(search, part);
      free(part);
    }
  }
}

/* Tools agree on double quotes, but not on other ways of quoting. */
static void add_argument(Search *search, const char *argument) {
  search->is_complete &= !strpbrk(argument, "\\'[");
  add_parts(search, argument);
  if (!strchr(argument, '"'))
    return;
  Text unquoted = {0};
  for (const char *next = argument; *next; next++)
    braid__text_add(&unquoted, next, *next != '"');
  add_parts(search, braid__text_string(&unquoted));
  free(unquoted.data);
}

bool braid__read_named_files(const char *flags, const char *const *arguments, Text *contents) {
  Search search = {.contents = contents, .is_for_tool = true, .is_complete = true};
  for (; arguments && *arguments; arguments++)
    add_argument(&search, *arguments);
  search.is_for_tool = false;
  char *lines = braid__format("%s", flags);
  for (char *rest = lines; rest;)
    add_parts(&search, strsep(&rest, "\n"));
  free(lines);
  braid__list_free(&search.seen);
  return search.is_complete;
}
