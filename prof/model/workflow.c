/* From version 1.5 on, the edges are under "specification" and the times under "execution". Before
 * that one list has both, and a task is known by its name. */
#include "model/workflow.h"

#include "model/names.h"
#include "support/text.h"

#include <yajl/yajl_tree.h>

/* Sums of times must stay far from overflowing. This is eleven days. */
static const double max_seconds = 1e6;

typedef struct Task {
  const char *id, *name;
  double seconds; /* negative until it is known */
  BRAID_ARRAY(size_t) children;
  size_t blockers;
  uint64_t number; /* in the order of the run, from 1 */
} Task;

typedef struct Workflow {
  Names ids; /* task i has the name i + 1 */
  BRAID_ARRAY(Task) tasks;
} Workflow;

static yajl_val member(yajl_val object, const char *key, yajl_type type) {
  return yajl_tree_get(object, (const char *[]){key, NULL}, type);
}

static const char *string_in(yajl_val object, const char *key) {
  yajl_val value = member(object, key, yajl_t_string);
  return value ? value->u.string : NULL;
}

static size_t length_of(yajl_val array) { return array ? array->u.array.len : 0; }

static Task *find_task(const Workflow *workflow, const char *id) {
  Name name = id ? names_find(&workflow->ids, id) : 0;
  return name ? &workflow->tasks.items[name - 1] : NULL;
}

static Problem blame(const char *id, const char *fault) {
  Text safe = {0};
  braid__text_add_printable(&safe, id, strlen(id));
  Problem problem = braid__problem("task '%s' %s", braid__text_string(&safe), fault);
  free(safe.data);
  return problem;
}

static Problem add_tasks(Workflow *workflow, yajl_val list, const char *key) {
  for (size_t i = 0; i < length_of(list); i++) {
    const char *id = string_in(list->u.array.values[i], key);
    const char *name = string_in(list->u.array.values[i], "name");
    if (!id || !*id)
      return braid__problem("a task has no %s", key);
    if (names_intern(&workflow->ids, id) != i + 1)
      return blame(id, "is listed twice");
    BRAID_PUSH(workflow->tasks, (Task){id, name ? name : id, .seconds = -1});
  }
  return workflow->tasks.count ? NULL : braid__problem("it has no tasks");
}

static void add_times(const Workflow *workflow, yajl_val list, const char *key) {
  for (size_t i = 0; i < length_of(list); i++) {
    yajl_val entry = list->u.array.values[i];
    yajl_val time = member(entry, "runtimeInSeconds", yajl_t_number);
    time = time ? time : member(entry, "runtime", yajl_t_number);
    Task *task = find_task(workflow, string_in(entry, key));
    if (task && time)
      task->seconds = time->u.number.d;
  }
}

/* An edge may be listed at either end, or at both. */
static Problem add_edges(const Workflow *workflow, Task *task, yajl_val list, bool are_parents) {
  for (size_t i = 0; i < length_of(list); i++) {
    Task *other = find_task(workflow, YAJL_GET_STRING(list->u.array.values[i]));
    if (!other)
      return blame(task->id, "has an edge to a task that is not listed");
    Task *before = are_parents ? other : task, *after = are_parents ? task : other;
    BRAID_PUSH(before->children, (size_t)(after - workflow->tasks.items));
  }
  return NULL;
}

static int compare_indices(const void *a, const void *b) {
  return BRAID_COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static void count_edges_once(const Workflow *workflow, Task *task) {
  BRAID_SORT(task->children, compare_indices);
  size_t *children = task->children.items, count = 0;
  for (size_t i = 0; i < task->children.count; i++)
    if (count == 0 || children[i] != children[count - 1])
      workflow->tasks.items[children[count++] = children[i]].blockers++;
  task->children.count = count;
}

static Problem read_graph(Workflow *workflow, yajl_val document) {
  yajl_val outer = member(document, "workflow", yajl_t_object);
  yajl_val specification = member(outer, "specification", yajl_t_object);
  yajl_val list = member(specification ? specification : outer, "tasks", yajl_t_array);
  const char *key = specification ? "id" : "name";
  Problem problem = add_tasks(workflow, list, key);
  if (problem)
    return problem;
  add_times(workflow,
            specification ? member(member(outer, "execution", yajl_t_object), "tasks", yajl_t_array)
                          : list,
            key);
  for (size_t i = 0; i < workflow->tasks.count && !problem; i++) {
    Task *task = &workflow->tasks.items[i];
    yajl_val entry = list->u.array.values[i];
    if (!(task->seconds >= 0 && task->seconds <= max_seconds))
      return blame(task->id, "has no runtimeInSeconds from 0 to a million");
    problem = add_edges(workflow, task, member(entry, "parents", yajl_t_array), true);
    if (!problem)
      problem = add_edges(workflow, task, member(entry, "children", yajl_t_array), false);
  }
  BRAID_EACH (task, workflow->tasks)
    count_edges_once(workflow, task);
  return problem;
}

static void visit_span(const TraceVisitor *visitor, const char *category, const char *name,
                       TraceSpan span) {
  span.category = category;
  span.name = name;
  span.op = span.symbol = span.whole = span.sizes = "";
  span.split_by = span.declare = span.limit = span.before = "";
  visitor->span(visitor->data, &span);
}

/* A task lasts two nanoseconds at least, so that it nests and the simulator keeps it. Returns its
 * end. */
static uint64_t visit_task(const TraceVisitor *visitor, const Task *task, uint64_t start_ns) {
  uint64_t ns = BRAID_MAX((uint64_t)(task->seconds * 1e9 + 0.5), 2);
  BraidText none = {"", 0}, name = {task->name, strlen(task->name)};
  visit_span(visitor, "task", "task",
             (TraceSpan){.start_ns = start_ns,
                         .duration_ns = ns,
                         .id = task->number,
                         .group = 1,
                         .cost = ns / 1000,
                         .key = task->number + 1,
                         .task = {none, none, none, name, 0}});
  visit_span(visitor, "pass", task->name,
             (TraceSpan){.start_ns = start_ns + 1, .duration_ns = ns - 1});
  return start_ns + ns;
}

/* Tasks keep the file's order, but for one that must wait for a later one. */
static Problem visit_graph(const Workflow *workflow, const TraceVisitor *visitor) {
  Task *tasks = workflow->tasks.items;
  uint64_t count = 0, now_ns = 1;
  BRAID_ARRAY(size_t) ready = {0};
  for (size_t i = 0; i < workflow->tasks.count; i++) {
    if (tasks[i].blockers == 0)
      BRAID_PUSH(ready, i);
    while (ready.count > 0) {
      Task *task = &tasks[ready.items[--ready.count]];
      task->number = ++count;
      now_ns = visit_task(visitor, task, now_ns);
      BRAID_EACH (child, task->children)
        if (--tasks[*child].blockers == 0 && *child < i)
          BRAID_PUSH(ready, *child);
    }
  }
  free(ready.items);
  BRAID_EACH (task, workflow->tasks) {
    if (!task->number)
      return blame(task->id, "is in a cycle, or waits for one");
    BRAID_EACH (child, task->children)
      visitor->edge(visitor->data, task->number, tasks[*child].number);
  }
  visit_span(visitor, "join", "join", (TraceSpan){.duration_ns = now_ns, .group = 1});
  return NULL;
}

Problem workflow_read(const char *path, const TraceVisitor *visitor) {
  Text text = {0};
  int error = strcmp(path, "-") == 0 ? 0 : braid__text_add_file(&text, path);
  const char *json = braid__text_string(&text);
  yajl_val document = yajl_tree_parse(json + (strncmp(json, "\uFEFF", 3) == 0 ? 3 : 0), NULL, 0);
  free(text.data);
  if (!document)
    return braid__problem("cannot read '%s' again, as WfFormat: %s", path,
                          error ? strerror(error) : "give a plain file, not a pipe or an archive");
  Workflow workflow = {0};
  names_init(&workflow.ids);
  Problem problem = read_graph(&workflow, document);
  if (!problem)
    problem = visit_graph(&workflow, visitor);
  const char *name = string_in(document, "name");
  if (name)
    visitor->fact(visitor->data, &(BraidTraceArg){"command", name, strlen(name), 0});
  BRAID_EACH (task, workflow.tasks)
    free(task->children.items);
  free(workflow.tasks.items);
  names_destroy(&workflow.ids);
  yajl_tree_free(document);
  return braid__problem_in(problem, "'%s' is not a workflow", path);
}
