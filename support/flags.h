/* Command lines, as tables. A flag names a field of the program's settings, and a reader that fills
 * it in. braid-opt gives its table to LLVM's parser; the other programs give theirs to getopt_long.
 */
#ifndef BRAID_SUPPORT_FLAGS_H
#define BRAID_SUPPORT_FLAGS_H

#include "support/problem.h"

#include <stddef.h>
#include <stdint.h>

typedef enum FlagSyntax {
  FLAG_VALUE,      /* --name=value, --name value; a name of one letter also takes -nvalue */
  FLAG_SWITCH,     /* --name, whose value is "true"; LLVM's parser also takes --name=false */
  FLAG_OPTIONAL,   /* --name=value, or --name for the value "" */
  FLAG_POSITIONAL, /* a word that is not a flag */
  FLAG_COMMAND, /* the first such word and all after it; the field is a char **, and has no reader
                 */
} FlagSyntax;

typedef struct Flag Flag;

/* One occurrence of a flag. */
typedef struct FlagUse {
  const Flag *flag;
  const char *name; /* the flag's name or its alias */
  char *value;      /* it outlives the settings */
  void *field;
} FlagUse;

typedef Problem FlagReader(const FlagUse *use);

/* A table of these ends with one that has no name. */
struct Flag {
  const char *name;
  FlagReader *read;
  size_t offset;      /* of its field in the settings */
  const char *values; /* a placeholder, or the choices with "|" between them */
  const char *help;   /* null keeps the flag off the help screen; it may have line breaks */
  FlagSyntax syntax;
  const char *alias;    /* a long name for a letter, or null; LLVM's parser is not told of it */
  uint64_t least, most; /* for a number */
  bool is_early;        /* it is read before the flags that are not, wherever it stands */
};

typedef struct CommandLine {
  const char *usage; /* what follows "Usage: PROGRAM " on the help screen */
  const Flag *flags;
  const char *epilogue; /* may be null */
  const char *version;  /* what follows the program's name for --version; null for the usual */
} CommandLine;

enum { MAX_PARSED_FLAGS = 64 };

/* Reads the command line into `settings`. A long name may be cut short if no other
 * begins the same way, and no word after "--" is a flag. Sets bit i of `*given`, if that is not
 * null, for flag i. Exits after --help, -h or --version. */
BRAID_MUST_USE Problem braid__flags_parse(const CommandLine *line, int argc, char **argv,
                                          void *settings, uint64_t *given);

/* Reads one value, given under `name`. */
BRAID_MUST_USE Problem braid__flag_apply(const Flag *flag, const char *name, char *value,
                                         void *settings);

void braid__flags_print_help(const CommandLine *line);

/* "-" for a name of one letter, and otherwise "--". */
static inline const char *braid__flag_dashes(const char *name) { return name[1] ? "--" : "-"; }

/* For a reader: says that the value is wrong, and what the flag takes. */
BRAID_MUST_USE __attribute__((format(printf, 2, 3))) Problem braid__flag_refuse(const FlagUse *use,
                                                                                const char *format,
                                                                                ...);

/* Readers, with the type of the field that each fills in. */
FlagReader braid__read_switch;   /* bool */
FlagReader braid__read_text;     /* const char *, which may not be empty */
FlagReader braid__read_word;     /* StringList, which gains the value */
FlagReader braid__read_list;     /* StringList, which gains each part between commas */
FlagReader braid__read_unsigned; /* unsigned, from `least` to `most` */
FlagReader braid__read_uint64;   /* uint64_t, likewise */
FlagReader braid__read_choice;   /* an enum whose enumerators are the choices, in order */
FlagReader braid__read_either;   /* bool, which is false for the first of two choices */

/* Reads the value with `read` into another field, for a reader that goes on to convert it. */
BRAID_MUST_USE static inline Problem braid__read_into(const FlagUse *use, FlagReader *read,
                                                      void *field) {
  FlagUse redirected = {use->flag, use->name, use->value, field};
  return read(&redirected);
}

#endif
