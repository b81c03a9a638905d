#include "model/names.h"

#include "support/hash.h"

#include <string.h>

enum { FIRST_SLOTS = 256 };

void names_init(Names *names) {
  *names = (Names){.slots = BRAID_NEW_ARRAY(Name, FIRST_SLOTS), .num_slots = FIRST_SLOTS};
  BRAID_PUSH(names->texts, braid__copy_string("", 0));
}

void names_destroy(Names *names) {
  BRAID_EACH (text, names->texts)
    free(*text);
  free((void *)names->texts.items);
  free(names->slots);
}

static Name *slot_for(const Names *names, const char *text) {
  for (uint64_t probe = braid__hash_bytes(text, strlen(text));; probe++) {
    Name *slot = &names->slots[probe & (names->num_slots - 1)];
    if (!*slot || strcmp(names_text(names, *slot), text) == 0)
      return slot;
  }
}

static void grow(Names *names) {
  free(names->slots);
  names->num_slots *= 2;
  names->slots = BRAID_NEW_ARRAY(Name, names->num_slots);
  for (Name name = 1; name < names->texts.count; name++)
    *slot_for(names, names_text(names, name)) = name;
}

Name names_find(const Names *names, const char *text) { return *slot_for(names, text); }

Name names_intern(Names *names, const char *text) {
  if (!*text)
    return 0;
  if (2 * names->texts.count > names->num_slots)
    grow(names);
  Name *slot = slot_for(names, text);
  if (!*slot) {
    *slot = (Name)names->texts.count;
    BRAID_PUSH(names->texts, braid__copy_string(text, strlen(text)));
  }
  return *slot;
}
