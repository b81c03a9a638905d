#include "predict/serial_advice.h"

#include "format.h"

#define TEST_IT "Test that with --check-determinism, on as much real input as you can."

/* What each word of a declaration promises. docs/reference/declarations.md has it in full. */
static const struct {
  const char *word, *promise;
} promises[] = {
    {" splits", "the pass treats each child of the module on its own, reads no other function's "
                "body, adds no symbol, and has no effect outside the IR"},
    {" rewrites-locally", "the dialect's folders and patterns change nothing outside their "
                          "function and read no other function's body"},
    {" verifies-locally", "the dialect's verifiers read no other function's body"},
    {" parses-safely", "the dialect's parsers share no state between threads"},
    {" prints-safely", "the dialect's printers share no state between threads"},
};

/* The spans that have one `declare`, or one name and `limit`. */
typedef struct Group {
  const Span *first;
  uint64_t ns;
  BRAID_ARRAY(Name) names;
} Group;

typedef BRAID_ARRAY(Group) Groups;

static bool belongs(const Span *span, const Group *group) {
  const Span *first = group->first;
  return span->declare ? span->declare == first->declare
                       : span->limit == first->limit && span->name == first->name;
}

static void add_to_group(Groups *groups, const Span *span) {
  size_t i = 0;
  while (i < groups->count && !belongs(span, &groups->items[i]))
    i++;
  if (i == groups->count)
    BRAID_PUSH(*groups, (Group){.first = span});
  Group *group = &groups->items[i];
  group->ns += span->kind == SPAN_BOOKKEEPING ? span->work_ns : span->self_ns;
  BRAID_EACH (name, group->names)
    if (*name == span->name)
      return;
  BRAID_PUSH(group->names, span->name);
}

/* A plan's span has the declaration that the verifier lacks. */
static bool is_about_verifier(const Profile *profile, const Span *span) {
  return span->kind == SPAN_PHASE && strcmp(profile_text(profile, span->name), "plan") == 0;
}

static void add_subject(Text *text, const Profile *profile, const Group *group) {
  if (group->first->kind == SPAN_BOOKKEEPING)
    braid__text_puts(text, "Nested passes");
  else
    BRAID_EACH (name, group->names)
      braid__text_printf(text, "%s'%s'", name == group->names.items ? "" : ", ",
                         profile_text(profile, *name));
  braid__text_printf(text, " ran on one thread for %s", format_duration(group->ns).text);
}

static void add_reason(Text *text, const Profile *profile, const Group *group) {
  if (is_about_verifier(profile, group->first)) {
    braid__text_puts(text, "The verifier cannot skip what is unchanged, since a dialect is not "
                           "vetted; this is the gain if skipping halves its time.");
    return;
  }
  add_subject(text, profile, group);
  Name why = group->first->why_whole;
  braid__text_printf(text, ", since %s.",
                     why ? profile_text(profile, why) : "a dialect may not be thread-safe");
}

static void add_promises(Text *text, const char *declarations) {
  const char *joint = " The declaration promises that";
  for (size_t i = 0; i < BRAID_COUNT(promises); i++)
    if (strstr(declarations, promises[i].word)) {
      braid__text_printf(text, "%s %s", joint, promises[i].promise);
      joint = "; and that";
    }
  braid__text_puts(text, ". " TEST_IT);
}

static void add_flag(StringList *flags, const char *declarations) {
  char *flag = braid__format("--declare=%s", declarations);
  braid__list_add(flags, flag);
  free(flag);
}

static uint64_t gain_of(const Advice *advice, const Profile *profile,
                        BraidSimulationOptions schedule, Name declarations, bool helps_verifier) {
  Change changes[] = {{DECLARE, .name = declarations}, {FASTER_VERIFY_EACH, .speedup = 2}};
  BraidGraph *graph = predict_graph(profile, changes, helps_verifier ? 2 : 1);
  uint64_t wall_ns = predict(graph, schedule).wall_ns;
  braid_graph_destroy(graph);
  return advice->baseline_ns - BRAID_MIN(wall_ns, advice->baseline_ns);
}

/* Takes over the text and the flags. */
static void add_tip(Advice *advice, const char *kind, Text text, uint64_t gain_ns,
                    StringList flags) {
  char *typed = format_flags(&flags);
  if (flags.count)
    braid__text_printf(&text, " Use %s.", typed);
  free(typed);
  BRAID_PUSH(advice->tips, (Tip){kind, braid__text_string(&text), gain_ns, flags});
}

static void explain_limit(Advice *advice, const Profile *profile, const Group *group) {
  Text text = {0};
  add_subject(&text, profile, group);
  braid__text_printf(&text, ". No declaration would help, since %s.",
                     profile_text(profile, group->first->limit));
  add_tip(advice, "serial", text, 0, (StringList){0});
}

void advise_on_serial_work(Advice *advice, const Profile *profile, BraidSimulationOptions schedule,
                           uint64_t noise_ns) {
  Groups groups = {0};
  BRAID_EACH (span, profile->spans)
    if (span->declare || span->limit)
      add_to_group(&groups, span);

  StringList all = {0};
  bool helps_verifier = false;
  BRAID_EACH (group, groups) {
    Name name = group->first->declare;
    if (name) {
      Text text = {0};
      StringList flags = {0};
      add_reason(&text, profile, group);
      add_promises(&text, profile_text(profile, name));
      add_flag(&flags, profile_text(profile, name));
      add_flag(&all, profile_text(profile, name));
      bool is_verifier = is_about_verifier(profile, group->first);
      helps_verifier |= is_verifier;
      add_tip(advice, "declare", text, gain_of(advice, profile, schedule, name, is_verifier),
              flags);
    } else if (group->ns > noise_ns) {
      explain_limit(advice, profile, group);
    }
    free(group->names.items);
  }
  free(groups.items);

  if (all.count < 2) {
    braid__list_free(&all);
    return;
  }
  Text text = {0};
  braid__text_puts(&text, "This is the gain of all the declarations here together, if each one's "
                          "promise holds. " TEST_IT);
  add_tip(advice, "declare-all", text, gain_of(advice, profile, schedule, 0, helps_verifier), all);
}
