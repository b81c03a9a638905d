/* The library that braid-exec preloads into every process. It needs only the C library, and loads
 * Braid when a program first uses the right MLIR: see calls.c. This file has the process's start
 * and end, and the programs that it starts. */
#include "preload/process.h"

#include "attach/session.h"
#include "preload/programs.h"
#include "support/os.h"

#include <dlfcn.h>
#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>

char *const *process_arguments = (char *[]){NULL};
uint64_t process_started_ns;
static char session_path[PATH_MAX];
static const char *session;

/* The libraries that are loaded */

static const char *base_name(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool has_braids_build_id(const struct dl_phdr_info *object) {
  static const unsigned char id[] = {BRAID_MLIR_BUILD_ID};
  for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
       each++)
    if (each->p_type == PT_NOTE &&
        memmem((const void *)(object->dlpi_addr + each->p_vaddr), each->p_memsz, id, sizeof id))
      return true;
  return false;
}

static int holds_address(struct dl_phdr_info *object, size_t size, void *address) {
  (void)size;
  for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
       each++)
    if (each->p_type == PT_LOAD &&
        (uintptr_t)address - object->dlpi_addr - each->p_vaddr < each->p_memsz)
      return has_braids_build_id(object);
  return false;
}

bool is_in_braids_mlir(const void *address) {
  return dl_iterate_phdr(holds_address, (void *)address);
}

static int find_braid(struct dl_phdr_info *object, size_t size, void *path) {
  (void)size;
  bool is_braid = strncmp(base_name(object->dlpi_name), "libbraid.so", strlen("libbraid.so")) == 0;
  if (is_braid)
    *(const char **)path = object->dlpi_name;
  return is_braid;
}

const char *loaded_braid(void) {
  const char *path = NULL;
  dl_iterate_phdr(find_braid, (void *)&path);
  return path;
}

static int is_braids_mlir(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  return has_braids_build_id(object);
}

/* The first `*num_to_skip` objects are passed over. LLVM's own libraries are large, and hold no
 * MLIR.
 */
static int report_if_large(struct dl_phdr_info *object, size_t size, void *num_to_skip) {
  (void)size;
  const char *name = base_name(object->dlpi_name);
  size_t bytes = 0;
  for (size_t i = 0; i < object->dlpi_phnum; i++)
    bytes += object->dlpi_phdr[i].p_type == PT_LOAD ? object->dlpi_phdr[i].p_filesz : 0;
  bool may_hold_mlir =
      strstr(name, "MLIRPass") ||
      (bytes >= MIN_MLIR_BYTES && !strstr(name, "libLLVM") && !strstr(name, "libclang"));
  if ((*(int *)num_to_skip)-- <= 0 && may_hold_mlir && !has_braids_build_id(object))
    report_binary(session, *name ? object->dlpi_name : "/proc/self/exe");
  return 0;
}

static int num_loaded_at_start;

/* A program that starts with Braid's MLIR has no other. */
static void report_first_binaries(void) {
  int skipped = dl_iterate_phdr(is_braids_mlir, NULL) ? INT_MAX : 0, left = skipped;
  dl_iterate_phdr(report_if_large, &left);
  num_loaded_at_start = skipped - left;
}

__attribute__((destructor)) static void report_later_binaries(void) {
  if (session)
    dl_iterate_phdr(report_if_large, &num_loaded_at_start);
}

/* Starting and ending */

// NOLINTBEGIN(readability-redundant-parentheses): __typeof__ needs them.
static __typeof__(execve) *next_execve;
static __typeof__(execvpe) *next_execvpe;
static __typeof__(posix_spawn) *next_spawn, *next_spawnp;
static __typeof__(_exit) *next_exit;
static _Atomic(void (*)(void)) before_exit;

/* dlsym is not for a child of vfork or a signal handler, so this is done at the start. But another
 * library's constructor may come even sooner. */
static void find_next_definitions(void) {
  if (next_exit)
    return;
  next_execve = (__typeof__(next_execve))dlsym(RTLD_NEXT, "execve");
  next_execvpe = (__typeof__(next_execvpe))dlsym(RTLD_NEXT, "execvpe");
  next_spawn = (__typeof__(next_spawn))dlsym(RTLD_NEXT, "posix_spawn");
  next_spawnp = (__typeof__(next_spawnp))dlsym(RTLD_NEXT, "posix_spawnp");
  next_exit = (__typeof__(next_exit))dlsym(RTLD_NEXT, "_exit");
}
// NOLINTEND(readability-redundant-parentheses)

__attribute__((constructor)) static void begin(int argc, char **argv) {
  (void)argc;
  int saved = errno;
  process_arguments = argv;
  process_started_ns = braid__process_started_ns();
  find_next_definitions();
  const char *path = getenv(BRAID_SESSION_VARIABLE);
  if (path && strlen(path) < sizeof session_path) {
    session = memcpy(session_path, path, strlen(path) + 1);
    stop_preloading_allocator(session);
    report_first_binaries();
  }
  errno = saved;
}

void call_before_exit(void (*function)(void)) { before_exit = function; }

EXPORTED void _exit(int status) {
  void (*function)(void) = before_exit;
  if (function)
    function();
  find_next_definitions();
  next_exit(status);
  __builtin_unreachable();
}

EXPORTED void _Exit(int status) { _exit(status); }

/* Or GCC's AddressSanitizer would refuse to run after a preloaded library. */
EXPORTED const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

/* Children */

typedef struct Start {
  const char *program;
  char *const *arguments;
  bool searches;
  pid_t *child;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
} Start;

static int replace_process(char *const *environment, void *data) {
  const Start *start = data;
  return (start->searches ? next_execvpe : next_execve)(start->program, start->arguments,
                                                        environment);
}

static int spawn_process(char *const *environment, void *data) {
  const Start *start = data;
  return (start->searches ? next_spawnp : next_spawn)(start->child, start->program, start->actions,
                                                      start->attributes, start->arguments,
                                                      environment);
}

static int start_with(int (*how)(char *const *, void *), char *const *environment, Start start) {
  find_next_definitions();
  return start_program(session, start.program, start.searches, environment, how, &start);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
  return start_with(replace_process, envp, (Start){path, argv, .searches = false});
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[]) {
  return start_with(replace_process, envp, (Start){file, argv, .searches = true});
}

EXPORTED int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }
EXPORTED int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

EXPORTED int posix_spawn(pid_t *pid, const char *path,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  return start_with(spawn_process, envp, (Start){path, argv, false, pid, file_actions, attrp});
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file,
                          const posix_spawn_file_actions_t *file_actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  return start_with(spawn_process, envp, (Start){file, argv, true, pid, file_actions, attrp});
}
