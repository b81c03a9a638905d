/* Messages that belong to the program, and to no place in the IR. */
#ifndef BRAID_DRIVER_COMPLAIN_H
#define BRAID_DRIVER_COMPLAIN_H

/* What messages call the program. */
extern const char *braid__program_name;

/* Prints the program's name, "error" and the message. The second then exits with status 1. */
__attribute__((format(printf, 1, 2))) void braid__complain(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void braid__give_up(const char *format, ...);

#endif
