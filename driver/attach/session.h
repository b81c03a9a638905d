/* A session is one use of braid-exec. Its processes report to it through a folder, whose path is in
 * this environment variable. The files there have these prefixes. */
#ifndef BRAID_DRIVER_ATTACH_SESSION_H
#define BRAID_DRIVER_ATTACH_SESSION_H

#define BRAID_SESSION_VARIABLE "BRAID_SESSION"

#define BRAID_SESSION_TRACE "trace-"   /* of one process */
#define BRAID_SESSION_BINARY "binary-" /* a link to a program or library that may hold an MLIR */
#define BRAID_SESSION_ALLOCATOR "allocator" /* a link to the name of the library to preload */

/* Links, whose names end alike for one name in a declaration. The first holds a warning, which is
 * given unless some process has made the second. */
#define BRAID_SESSION_UNKNOWN "unknown-"
#define BRAID_SESSION_KNOWN "known-"

#endif
