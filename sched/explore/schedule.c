#include "explore/schedule.h"

#include <ctype.h>
#include <inttypes.h>

void braid__schedule_print(const Schedule *schedule, Text *out) {
  BRAID_EACH (move, *schedule) {
    braid__text_printf(out, "%s%" PRIu64, move == schedule->items ? "" : " ", move->key);
    if (move->until != TO_END)
      braid__text_printf(out, "@%" PRIu32, move->until);
  }
}

bool braid__schedule_parse(const char *text, Schedule *schedule) {
  while (isdigit((unsigned char)*text)) {
    char *end;
    uint64_t key = strtoull(text, &end, 10);
    uint64_t until = *end == '@' ? strtoull(end + 1, &end, 10) : TO_END;
    BRAID_PUSH(*schedule, (Move){key, (uint32_t)BRAID_MIN(until, TO_END)});
    text = end + (*end == ' ');
  }
  return !*text;
}
