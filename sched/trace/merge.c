#include "trace/merge.h"

#include <stdio.h>

Problem braid__traces_merge(const char *const *paths, size_t count,
                            bool (*write)(void *, const char *, size_t), void *data) {
  if (count > 1)
    return braid__problem("several processes cannot make one trace yet");
  FILE *file = fopen(paths[0], "re");
  char chunk[1 << 16];
  for (size_t length; file && (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
    write(data, chunk, length);
  if (file)
    fclose(file);
  return NULL;
}
