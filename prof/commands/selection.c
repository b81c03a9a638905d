#include "commands/selection.h"

#include "format.h"

/* A message lists this many of the compiles that a name could mean. */
enum { MAX_LISTED = 10 };

static bool is_whole_path(const char *path, const char *name) { return strcmp(path, name) == 0; }

static bool is_end_of_path(const char *path, const char *name) {
  size_t length = strlen(path), tail = strlen(name);
  return length > tail && path[length - tail - 1] == '/' && strcmp(path + length - tail, name) == 0;
}

/* Returns how many compiles match. It sets `found` to the last, and lists their numbers. */
static size_t match(const Build *build, const char *name,
                    bool (*matches)(const char *path, const char *name), const Profile **found,
                    Text *numbers) {
  size_t count = 0;
  for (size_t i = 0; i < build->count; i++) {
    const Profile *profile = &build->items[i];
    if (!profile->file || !matches(profile_text(profile, profile->file), name))
      continue;
    *found = profile;
    if (++count <= MAX_LISTED)
      braid__text_printf(numbers, "%s%zu", count > 1 ? ", " : "", i + 1);
  }
  braid__text_puts(numbers, count > MAX_LISTED ? ", ..." : "");
  return count;
}

static Problem find_by_file(const Build *build, const char *trace, const char *name,
                            const Profile **found) {
  Text numbers = {0}, safe = {0};
  size_t count = match(build, name, is_whole_path, found, &numbers);
  if (count == 0)
    count = match(build, name, is_end_of_path, found, &numbers);
  format_name(&safe, name);
  Problem problem = NULL;
  if (count == 0)
    problem = braid__problem("'%s' has no compile '%s'; braid-prof report --top=0 lists them",
                             trace, braid__text_string(&safe));
  else if (count > 1)
    problem = braid__problem("'%s' has %zu compiles of '%s'; give --compile one of the numbers %s",
                             trace, count, braid__text_string(&safe), braid__text_string(&numbers));
  free(numbers.data);
  free(safe.data);
  return problem;
}

static Problem find(const Build *build, const char *trace, const char *name,
                    const Profile **found) {
  unsigned long long number = name[strspn(name, "0123456789")] ? 0 : strtoull(name, NULL, 10);
  if (number < 1 || number > build->count)
    return find_by_file(build, trace, name, found);
  *found = &build->items[number - 1];
  return NULL;
}

/* Two builds rank their compiles differently, so the second is searched for the file that was found
 * in the first, where that tells. A trace of one process may be compared with any. */
Problem select_compiles(const Options *options, const Build *builds, const Profile **selected) {
  const char *name = options->compile;
  for (size_t i = 0; i < options->num_traces; i++) {
    const char *trace = options->traces[i];
    selected[i] = builds[i].items;
    if (builds[i].count == 1 && (!name || options->num_traces > 1))
      continue;
    if (!name)
      return braid__problem("'%s' holds %zu compiles; choose one with --compile=NUMBER or "
                            "--compile=FILE, as braid-prof report lists them",
                            trace, builds[i].count);
    Problem problem = i > 0 && builds[0].count > 1 && selected[0]->file
                          ? find_by_file(&builds[i], trace,
                                         profile_text(selected[0], selected[0]->file), &selected[i])
                          : find(&builds[i], trace, name, &selected[i]);
    if (problem)
      return problem;
  }
  return NULL;
}
