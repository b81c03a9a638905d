/* A list of strings that it owns. Null follows the last; but zero is empty, and has no items. */
#ifndef BRAID_SUPPORT_STRING_LIST_H
#define BRAID_SUPPORT_STRING_LIST_H

#include "support/text.h"

typedef BRAID_ARRAY(char *) StringList;

/* Adds a copy of the bytes, and returns it. */
static inline char *braid__list_add_bytes(StringList *list, const char *bytes, size_t length) {
  char *copy = braid__copy_string(bytes, length);
  BRAID_PUSH(*list, copy);
  BRAID_PUSH(*list, NULL);
  list->count--;
  return copy;
}

static inline char *braid__list_add(StringList *list, const char *string) {
  return braid__list_add_bytes(list, string, strlen(string));
}

static inline const char *const *braid__list_view(const StringList *list) {
  return (const char *const *)list->items;
}

static inline void braid__list_free(StringList *list) {
  BRAID_EACH (string, *list)
    free(*string);
  free((void *)list->items);
  *list = (StringList){0};
}

#endif
