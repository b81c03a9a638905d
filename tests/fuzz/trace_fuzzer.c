/* Whatever the bytes, braid-prof refuses them with a message or runs every command on them. */
#include "commands/options.h"
#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void run_commands(const Build *build, bool as_json) {
  CommandFn *const commands[] = {command_report, command_simulate, command_policies,
                                 command_export, command_diff,     command_html};
  const Profile *both[] = {&build->items[0], &build->items[build->count - 1]};
  Options options = {.traces = (const char *const[]){"a", "b"},
                     .num_traces = 2,
                     .format = (ExportFormat)(build->items[0].spans.count % 3),
                     .as_json = as_json,
                     .top = 3,
                     .simulation.workers = 3};
  for (size_t i = 0; i < BRAID_COUNT(commands); i++) {
    Text out = {0};
    char *error = commands[i](&options, both, &out);
    CHECK(error || out.length > 0);
    free(error);
    free(out.data);
  }
  if (build->count == 1)
    return;
  Text out = {0};
  command_report_build(&options, build, &out);
  command_html_build(&options, build, &out);
  free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int file = memfd_create("trace", MFD_CLOEXEC);
  CHECK(file >= 0 && write(file, data, size) == (ssize_t)size);
  char *path = braid__format("/proc/self/fd/%d", file);
  Build build;
  char *error = build_load(&build, path);
  if (error)
    CHECK(strstr(error, path));
  else
    run_commands(&build, size % 2);
  build_destroy(&build);
  free(error);
  free(path);
  close(file);
  return 0;
}
