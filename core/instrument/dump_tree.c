/* A file's name counts the dumps before it, so it is known only in its turn. That may come in a
 * signal handler, so all that needs memory is done beforehand. */
#include "instrument/dump_tree.h"

#include "braid/instrument.h"
#include "support/hash.h"
#include "support/os.h"
#include "support/output.h"
#include "support/problem.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of one directory. The key is its path, as an identifier, since which op's address is reused
 * depends on the schedule. Only writers use the rest, and they take turns. */
typedef struct Counter {
  ChildEntry entry;
  bool is_used;
  size_t dumps;
} Counter;

typedef struct File {
  DumpTree *tree;
  Text directory;
  char *pass;
  BRAID_ARRAY(Counter *) counters; /* of each directory on the way, outermost first */
} File;

/* A name that is too long for a file system ends with its hash instead, and so stays unique. */
static void add_directory(Text *path, MlirOperation op) {
  MlirStringRef name = braid__op_name(op), symbol = braid_op_symbol(op);
  if (!symbol.data)
    symbol = braid__ref("no-symbol-name");
  char *directory = braid__format("%.*s_%.*s", BRAID_REF_ARGS(name), BRAID_REF_ARGS(symbol));
  for (size_t i = 0; directory[i]; i++)
    if (directory[i] == '/' || directory[i] == '\\' || (directory[i] == '.' && i < name.length))
      directory[i] = '_';
  if (strlen(directory) <= NAME_MAX)
    braid__text_printf(path, "/%s", directory);
  else
    braid__text_printf(path, "/%.*s-%016" PRIx64, NAME_MAX - 17, directory,
                       braid__hash_bytes(directory, strlen(directory)));
  free(directory);
}

static Counter *counter_of(DumpTree *tree, MlirContext context, const Text *path) {
  const void *key = mlirIdentifierGet(context, braid__text_ref(path)).ptr;
  ChildEntry *found = braid__child_map_find(&tree->counters, key);
  if (found)
    return (Counter *)found;
  Counter *counter = BRAID_NEW(Counter);
  counter->entry.key = key;
  found = braid__child_map_insert(&tree->counters, &counter->entry);
  if (found != &counter->entry)
    free(counter);
  return (Counter *)found;
}

/* Makes the directories, and returns whether the whole path fits. */
static bool take_next_path(const File *file, char path[static PATH_MAX]) {
  size_t length = (size_t)snprintf(path, PATH_MAX, "%s/", file->directory.data);
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  for (size_t i = 0; i < file->counters.count; i++) {
    Counter *counter = file->counters.items[i];
    counter->dumps += counter->is_used && i + 1 == file->counters.count;
    counter->is_used = true;
    if (length < PATH_MAX)
      length += (size_t)snprintf(path + length, PATH_MAX - length, "%zu_", counter->dumps);
  }
  return length < PATH_MAX && (size_t)snprintf(path + length, PATH_MAX - length, "%s.mlir",
                                               file->pass) < PATH_MAX - length;
}

/* An Output would allocate. Half a dump is worse than none. */
static void rescue(const char *path, MlirStringRef text) {
  unlink(path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return;
  if (braid__write_all(fd, text.data, text.length) != 0)
    unlink(path);
  close(fd);
}

static int save(const char *path, MlirStringRef text) {
  Text renamed = {0};
  braid_rename_resources(text, braid__collect, &renamed);
  int error = braid__output_save(path, renamed.data, renamed.length);
  free(renamed.data);
  return error;
}

static void write_file(MlirStringRef text, BraidTurn turn, void *data) {
  File *file = data;
  char path[PATH_MAX];
  bool fits = turn != BRAID_TURN_DROP && take_next_path(file, path);
  if (turn == BRAID_TURN_RESCUE) {
    if (fits)
      rescue(path, text);
    return;
  }
  int error = turn == BRAID_TURN_DROP ? 0 : fits ? save(path, text) : ENAMETOOLONG;
  if (error)
    braid__report(braid__problem("cannot write IR dump '%s': %s", path, strerror(error)));
  if (error && file->tree->has_lost_file)
    *file->tree->has_lost_file = true;
  free(file->directory.data);
  free(file->pass);
  free((void *)file->counters.items);
  free(file);
}

void braid__dump_tree_add(DumpTree *tree, MlirOperation op, MlirStringRef pass,
                          MlirStringRef text) {
  File *file = BRAID_NEW(File);
  *file = (File){tree, .pass = braid__copy_string(pass.data, pass.length)};
  braid__text_puts(&file->directory, tree->root);
  OpPath ops = {0};
  braid__op_path((MlirOperation){NULL}, op, &ops);
  for (size_t i = ops.count; i-- > 0;) {
    add_directory(&file->directory, ops.items[i]);
    BRAID_PUSH(file->counters, counter_of(tree, mlirOperationGetContext(op), &file->directory));
  }
  free(ops.items);
  braid__text_string(&file->directory);
  braid_write_in_order(text, write_file, file);
}

void braid__dump_tree_begin_run(DumpTree *tree) {
  pthread_mutex_lock(&tree->lock);
  tree->runs++;
  pthread_mutex_unlock(&tree->lock);
}

static void end_run(void *data, bool wanted) {
  (void)wanted;
  DumpTree *tree = data;
  pthread_mutex_lock(&tree->lock);
  if (--tree->runs == 0)
    braid__child_map_drain(&tree->counters, braid__child_entry_free, NULL);
  pthread_mutex_unlock(&tree->lock);
}

/* The run may be inside another runner's task, and its dumps still waiting. */
void braid__dump_tree_end_run(DumpTree *tree) { braid_emit_in_order(end_run, tree); }
