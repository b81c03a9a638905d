/* A session is one use of braid-exec. Its processes report to it through a folder, whose path is in
 * this environment variable. The files there have these prefixes. */
#ifndef BRAID_DRIVER_ATTACH_SESSION_H
#define BRAID_DRIVER_ATTACH_SESSION_H

#define BRAID_SESSION_VARIABLE "BRAID_SESSION"

#define BRAID_SESSION_TRACE "trace-"   /* of one process */
#define BRAID_SESSION_BINARY "binary-" /* a link to a program or library that may hold an MLIR */
#define BRAID_SESSION_ALLOCATOR "allocator" /* a link to the name of the library to preload */

#endif
