#include "parse/tasks.h"

#include "braid/instrument.h"
#include "facts/dialects.h"
#include "parse/limits.h"

enum {
  ALIASES_PER_MICROSECOND = 8,
  SEARCHED_BYTES_PER_MICROSECOND = 512,
  /* MLIR's parser takes some twenty times the size of a list of numbers, and twice that of a
   * string. Larger limits leave more to the workers, and cost more memory for each. */
  LARGE_LIST_BYTES = 32 << 10,
  LARGE_STRING_BYTES = 256 << 10,
  /* A fragment is parsed from a copy. One this large is worth that only in a much larger text. */
  LARGE_COPY_BYTES = 4 << 20,
};

static void add_tasks(ParseTasks *tasks, MlirStringRef text, const Layout *layout, bool of_ops) {
  BRAID_EACH (fragment, layout->fragments)
    if (fragment->kind != FRAGMENT_BLOBS && (fragment->kind != FRAGMENT_ALIASES) == of_ops)
      BRAID_PUSH(tasks->all, (ParseTask){fragment,
                                         {text.data + fragment->offset, fragment->length},
                                         .first_alias = NO_DEFINER});
}

static Name name_of(MlirStringRef text, MlirStringRef alias, size_t definer) {
  return (Name){*alias.data == '#' ? NAME_ATTRIBUTE : NAME_TYPE,
                {alias.data + 1, alias.length - 1},
                (size_t)(alias.data - text.data),
                .definer = definer};
}

static const char *add_aliases(ParseTasks *tasks, MlirStringRef text, const Layout *layout) {
  size_t definer = 0;
  braid__names_reserve(&tasks->names, layout->aliases.count);
  for (size_t i = 0; i < layout->aliases.count; i++) {
    if (i + PREFETCH_DISTANCE < layout->aliases.count) {
      Name later = name_of(text, layout->aliases.items[i + PREFETCH_DISTANCE], NO_DEFINER);
      braid__names_prefetch(&tasks->names, later.kind, later.text);
    }
    MlirStringRef alias = layout->aliases.items[i];
    const ParseTask *task = &tasks->all.items[definer];
    definer += alias.data >= task->text.data + task->text.length;
    size_t *first = &tasks->all.items[definer].first_alias;
    *first = BRAID_MIN(*first, i);
    if (braid__names_add(&tasks->names, name_of(text, alias, definer)) != i)
      return "an alias is defined twice";
  }
  return NULL;
}

/* Looks at the text in steps, for one that is all inside a constant. Code has lines, and it has
 * results or arguments. */
static bool has_large_constant(MlirStringRef text) {
  size_t length = 0;
  for (size_t i = 0; i < text.length / LARGE_LIST_BYTES; i++) {
    const char *step = text.data + i * LARGE_LIST_BYTES;
    bool is_code = memchr(step, '\n', LARGE_LIST_BYTES) &&
                   (memchr(step, '=', LARGE_LIST_BYTES) || memchr(step, '(', LARGE_LIST_BYTES));
    length = is_code ? 0 : length + LARGE_LIST_BYTES;
    if (length >= LARGE_STRING_BYTES || (length > 0 && memchr(step, ',', LARGE_LIST_BYTES)))
      return true;
  }
  return false;
}

typedef struct Search {
  ParseTasks *tasks;
  MlirStringRef text;
  const Layout *layout;
  const char *why_no_aliases;
} Search;

/* The first item lists the aliases. Each other does for one task what needs no such list. */
static void list_or_look(void *data, size_t index) {
  Search *search = data;
  ParseTasks *tasks = search->tasks;
  if (index == 0) {
    search->why_no_aliases = add_aliases(tasks, search->text, search->layout);
    return;
  }
  ParseTask *task = &tasks->all.items[index - 1];
  task->is_large = task->fragment && has_large_constant(task->text);
  braid__find_mentions(task->text, &task->uses);
  task->why_unsafe = braid__why_unsafe_to_parse(tasks->context, task->text, &task->takes_turns);
}

static const char *search_text(ParseTasks *tasks, MlirStringRef text, const Layout *layout) {
  Search search = {tasks, text, .layout = layout};
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, 1 + tasks->all.count);
  costs[0] = layout->aliases.count / ALIASES_PER_MICROSECOND;
  for (size_t i = 0; i < tasks->all.count; i++)
    costs[1 + i] = tasks->all.items[i].text.length / SEARCHED_BYTES_PER_MICROSECOND;
  braid_phase_loop(1 + tasks->all.count, list_or_look, &search, costs);
  free(costs);
  const char *reason = search.why_no_aliases;
  for (size_t i = 0; !reason && i < tasks->all.count; i++) {
    const ParseTask *task = &tasks->all.items[i];
    reason = task->why_unsafe;
    if (task->is_large && task->text.length > BRAID_MAX(LARGE_COPY_BYTES, text.length / 16))
      reason = "one constant is much of it";
  }
  return reason;
}

/* An alias cannot use a later one, and its parser will say so. */
static void find_uses(void *data, size_t index) {
  ParseTasks *tasks = data;
  ParseTask *task = &tasks->all.items[index];
  braid__find_aliases(&tasks->names, task->text, task->first_alias, &task->uses);
  size_t kept = 0;
  BRAID_EACH (use, task->uses.names)
    if (tasks->names.all.items[*use].definer <= index)
      task->uses.names.items[kept++] = *use;
  task->uses.names.count = kept;
}

/* A chain has no more brackets than its definitions have bytes, and each of those takes at least
 * four. So this rules out most texts without another look at them. */
static bool may_have_long_chain(const ParseTasks *tasks) {
  _Static_assert(BRAID_MAX_CHAIN_BRACKETS <= 4 * BRAID_MAX_ALIAS_CHAIN, "bytes bound both limits");
  const Names *aliases = &tasks->names;
  uint32_t *bytes = BRAID_NEW_ARRAY(uint32_t, aliases->all.count); /* in the longest to each */
  size_t longest = 0;
  for (const ParseTask *task = tasks->all.items; task->first_alias != NO_DEFINER; task++) {
    size_t end = task->fragment->offset + task->fragment->length;
    BRAID_EACH (link, task->uses.links) {
      const Name *user = &aliases->all.items[link->user];
      size_t next = link->user + 1 < aliases->all.count ? BRAID_MIN(user[1].offset, end) : end;
      size_t length = bytes[link->used] + (next - user->offset);
      longest = BRAID_MAX(longest, length);
      bytes[link->user] = BRAID_MAX(bytes[link->user], (uint32_t)length);
    }
  }
  free(bytes);
  return longest >= BRAID_MAX_CHAIN_BRACKETS;
}

/* The first task that mentions a distinct attribute defines it, unless it can be made at once. */
static const char *add_mentions(ParseTasks *tasks) {
  Names *names = &tasks->names;
  size_t first = names->all.count;
  BRAID_ARRAY(size_t) last_users = {0};
  bool is_usual = true;
  for (size_t i = 0; is_usual && i < tasks->all.count; i++) {
    Uses *uses = &tasks->all.items[i].uses;
    is_usual = !uses->has_unusual_mention;
    for (size_t j = 0; is_usual && j < uses->mentions.count; j++) {
      Mention mention = uses->mentions.items[j];
      size_t index =
          braid__names_add(names, (Name){mention.kind, mention.text,
                                         .definer = mention.needs_parser ? i : NO_DEFINER});
      if (index - first >= last_users.count)
        BRAID_PUSH(last_users, i);
      else if (last_users.items[index - first] == i)
        continue;
      last_users.items[index - first] = i;
      BRAID_PUSH(uses->names, index);
    }
  }
  free(last_users.items);
  return is_usual ? NULL : "a distinct attribute or a resource is not written as MLIR prints it";
}

/* Whoever uses what an unsafe parser made takes turns too, since the next one may change it. */
static void follow_definers(ParseTasks *tasks) {
  size_t *last_followers = BRAID_NEW_ARRAY(size_t, tasks->all.count);
  for (size_t i = 0; i < tasks->all.count; i++) {
    ParseTask *task = &tasks->all.items[i];
    BRAID_EACH (use, task->uses.names) {
      size_t definer = tasks->names.all.items[*use].definer;
      if (definer >= i || last_followers[definer] == i)
        continue;
      last_followers[definer] = i;
      task->takes_turns |= tasks->all.items[definer].takes_turns;
      BRAID_PUSH(tasks->edges, (BraidEdge){definer, i});
    }
  }
  free(last_followers);
}

/* The turns must come in the order of the text, where the skeleton has no one place. */
static const char *take_turns(ParseTasks *tasks) {
  const ParseTask *previous = NULL;
  BRAID_EACH (task, tasks->all) {
    if (!task->takes_turns)
      continue;
    if (previous && (!task->fragment || task->fragment < previous->fragment))
      return "what is not thread-safe to parse cannot be kept in order";
    if (previous)
      BRAID_PUSH(tasks->edges, (BraidEdge){(size_t)(previous - tasks->all.items),
                                           (size_t)(task - tasks->all.items)});
    previous = task;
  }
  return NULL;
}

/* If a name were taken, the one that MLIR picks in its place would depend on the order. */
static const char *make_values(ParseTasks *tasks, Blobs *blobs) {
  Names *names = &tasks->names;
  BRAID_EACH (blob, *blobs)
    braid__names_add(names, (Name){NAME_RESOURCE, blob->key, .definer = NO_DEFINER});
  BRAID_EACH (name, names->all) {
    if (name->definer != NO_DEFINER)
      continue;
    name->value = name->kind == NAME_DISTINCT ? braid__distinct_create(tasks->context)
                                              : braid__resource_declare(tasks->context, name->text);
    if (!name->value)
      return "the context already has a resource of the same name";
  }
  BRAID_EACH (blob, *blobs) {
    size_t index = braid__names_add(names, (Name){NAME_RESOURCE, .text = blob->key});
    if (!braid__resource_allocate(names->all.items[index].value, blob->digits.length / 2,
                                  blob->alignment, &blob->bytes))
      return "a resource is defined twice";
  }
  return NULL;
}

const char *braid__parse_tasks_prepare(ParseTasks *tasks, MlirContext context, MlirStringRef text,
                                       Position position, Layout *layout) {
  *tasks = (ParseTasks){context, .skeleton = braid__excerpt_of_skeleton(text, position, layout)};
  add_tasks(tasks, text, layout, false);
  add_tasks(tasks, text, layout, true);
  BRAID_PUSH(tasks->all, (ParseTask){.text = braid__text_ref(&tasks->skeleton.text),
                                     .first_alias = NO_DEFINER});
  const char *reason = search_text(tasks, text, layout);
  if (reason)
    return reason;
  braid_phase_loop(tasks->all.count, find_uses, tasks, NULL);
  if (may_have_long_chain(tasks) && braid__find_excess(text, BRAID_MAX_NESTING).at)
    return "it nests too deep";
  if ((reason = add_mentions(tasks)))
    return reason;
  follow_definers(tasks);
  reason = take_turns(tasks);
  return reason ? reason : make_values(tasks, &layout->blobs);
}

void braid__parse_tasks_destroy(ParseTasks *tasks, bool keeps_resources) {
  BRAID_EACH (task, tasks->all) {
    if (!mlirBlockIsNull(task->block))
      mlirBlockDestroy(task->block);
    braid__uses_destroy(&task->uses);
  }
  BRAID_EACH (name, tasks->names.all)
    if (!keeps_resources && name->kind == NAME_RESOURCE && name->value)
      braid__resource_forget(tasks->context, name->text);
  braid__names_destroy(&tasks->names);
  braid__excerpt_destroy(&tasks->skeleton);
  free(tasks->all.items);
  free(tasks->edges.items);
}
