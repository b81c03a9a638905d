#include "plan/text.h"

#include <ctype.h>

void braid__pipeline_text_tidy(PipelineText *state, char *text) {
  for (; *text; text++) {
    if (state->quote) {
      if (*text == state->quote)
        state->quote = 0;
    } else if (*text == '"' || *text == '\'') {
      state->quote = *text;
    } else if (isspace((unsigned char)*text)) {
      *text = ' ';
    }
    /* What is quoted may be a pipeline too. */
    state->depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
    state->is_too_deep |= state->depth > BRAID_MAX_NESTING;
  }
}
