/* MLIR's parser on a part of a file, with the names that the other parts define. */
#ifndef BRAID_BRIDGE_PARSER_H
#define BRAID_BRIDGE_PARSER_H

#include "braid/io.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What one parser remembers by name for the length of a file. */
/* Whether this MLIR lays out its parser as the rest of this file expects. */
bool braid__parser_layout_holds(void);

typedef struct ParserNames ParserNames;

typedef enum NameKind {
  NAME_ATTRIBUTE, /* the "map" of #map; its value is an attribute */
  NAME_TYPE,      /* the "t" of !t; a type */
  NAME_DISTINCT,  /* the "7" of distinct[7]<>, in decimal; an attribute */
  NAME_RESOURCE,  /* the "w" of dense_resource<w>; a result of braid__resource_declare */
} NameKind;

void braid__parser_define(ParserNames *names, NameKind kind, MlirStringRef name, const void *value);
size_t braid__parser_count_names(const ParserNames *names);

/* Null if it is not defined. Not for resources. */
const void *braid__parser_look_up(const ParserNames *names, NameKind kind, MlirStringRef name);

/* Where this stands between top-level items, the parser stops and calls back. */
#define BRAID_PARSER_STOP "{-#external_resources:{braid.stop:{here:true}}#-}"

typedef struct PartialParse {
  MlirStringRef file_name;
  MlirStringRef text;      /* begins with a stop, and a zero byte follows it */
  const char *origin;      /* line 1, column 1; before `text` ends, and readable from there on */
  BraidMetadata *metadata; /* may be null */
  void (*at_stop)(ParserNames *names, void *data);
  void *data;
} PartialParse;

/* Parses into a new block, without verifying it. Returns null on failure. Threads may do this at
 * once if the context is multithreaded and loads no dialect. */
MlirBlock braid__parse_partly(MlirContext context, const PartialParse *parse);

/* Parses only to see where ops end, and may fail meanwhile. Returns the last such place up to
 * `limit` in the text, or null. */
const char *braid__find_end_of_op(MlirContext context, const PartialParse *parse,
                                  const char *limit);

/* A new attribute, as `distinct[N]<>` makes. */
const void *braid__distinct_create(MlirContext context);

/* Makes a builtin resource with no data; or returns null if the context has one of that name. */
const void *braid__resource_declare(MlirContext context, MlirStringRef name);

/* Undoes that. No op may refer to it. */
void braid__resource_forget(MlirContext context, MlirStringRef name);

/* Gives it data, for the caller to fill, and returns true; unless it has some already. */
bool braid__resource_allocate(const void *resource, size_t size, size_t alignment, char **data);

#ifdef __cplusplus
}
#endif
#endif
