/* A file that appears whole or not at all.
 *
 * Bytes go to a temporary file beside the target, which replaces it only on commit, so a failed run
 * leaves an old file as it was. Standard output, devices and pipes are written directly. */
#ifndef BRAID_SUPPORT_OUTPUT_H
#define BRAID_SUPPORT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Output Output;

/* "-" is standard output. Returns null, with errno set, on failure. */
Output *braid__output_open(const char *path);

/* The same for a log, which is of use before it is whole: an old file is emptied at once. */
Output *braid__output_open_in_place(const char *path);

bool braid__output_has_failed(const Output *output);

/* Unbuffered. `output` is an Output. After a failure, later writes fail too, and so does commit. */
bool braid__output_write(void *output, const char *bytes, size_t length);

/* The same, for a caller that has signals blocked. A pipe that nobody is reading would then keep
 * the process from ending, so the write fails instead. */
bool braid__output_write_unless_ending(void *output, const char *bytes, size_t length);

/* Lets whoever may read the new file run it. */
void braid__output_make_executable(Output *output);

/* Each frees the output. Commit returns 0 or an errno value. */
int braid__output_commit(Output *output);
void braid__output_discard(Output *output);

/* Commits without freeing, which makes it, like writing, safe in a signal handler. */
int braid__output_publish(Output *output);

/* Opens, writes and commits. Returns 0 or an errno value. */
int braid__output_save(const char *path, const char *bytes, size_t length);

/* Makes the directories that lead to `path`. A failure shows when the file is opened. */
void braid__make_parent_directories(const char *path);

#endif
