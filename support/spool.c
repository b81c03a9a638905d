#include "support/spool.h"

#include "support/os.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* With no directory to write in, memory is better than losing the bytes. */
static int open_nameless_file(void) {
  int fd = open(braid__scratch_parent(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  return fd >= 0 ? fd : memfd_create("braid-spool", MFD_CLOEXEC);
}

int braid__spool_add(Spool *spool, const char *bytes, size_t length) {
  if (!spool->is_open && (spool->fd = open_nameless_file()) < 0)
    return errno;
  spool->is_open = true;
  lseek(spool->fd, (off_t)spool->length, SEEK_SET); /* over what a failed call may have left */
  int error = braid__write_all(spool->fd, bytes, length);
  if (!error)
    spool->length += length;
  return error;
}

int braid__spool_view(const Spool *spool, size_t offset, size_t length,
                      void (*use)(const char *, size_t, void *), void *data) {
  size_t slack = offset % (size_t)getpagesize();
  char *pages = mmap(NULL, slack + length, PROT_READ, MAP_SHARED | MAP_POPULATE, spool->fd,
                     (off_t)(offset - slack));
  if (pages == MAP_FAILED)
    return errno;
  use(pages + slack, length, data);
  munmap(pages, slack + length);
  return 0;
}

void braid__spool_clear(Spool *spool) {
  if (spool->is_open)
    close(spool->fd);
  *spool = (Spool){0};
}
