#include "flags/arguments.h"

#include "bridge/passes.h"
#include "plan/text.h"

MlirStringRef braid__flag_name(const char *word) {
  if (*word != '-')
    return (MlirStringRef){0};
  const char *name = word + (word[1] == '-' ? 2 : 1);
  return mlirStringRefCreate(name, strcspn(name, "="));
}

static void add_tidied(Text *text, PipelineText *state, const char *word) {
  size_t start = text->length;
  braid__text_puts(text, word);
  braid__pipeline_text_tidy(state, braid__text_string(text) + start);
}

/* Returns how many words the pipeline that starts at the first one takes up. If its brackets never
 * close, that is one, and MLIR's parser will say what is wrong. */
static size_t count_pipeline_words(const char *const *words) {
  PipelineText state = {0};
  Text text = {0};
  size_t count = 0;
  do
    add_tidied(&text, &state, words[count++]);
  while (state.depth > 0 && words[count]);
  free(text.data);
  return state.depth > 0 ? 1 : count;
}

static bool is_pipeline_flag(MlirStringRef name) {
  return braid__ref_is(name, "pass-pipeline") || braid__ref_is(name, "p");
}

bool braid__tidy_arguments(const char *const *words, StringList *tidied) {
  bool expects_pipeline = false, fits = true;
  while (*words) {
    MlirStringRef name = expects_pipeline ? (MlirStringRef){0} : braid__flag_name(*words);
    bool names_pipeline = is_pipeline_flag(name);
    bool has_value = name.data && name.data[name.length] == '=';
    bool is_pipeline = expects_pipeline || (names_pipeline && has_value);
    expects_pipeline = names_pipeline && !has_value;

    Text text = {0};
    PipelineText state = {0};
    if (is_pipeline || (has_value && braid__mlir_pass_is_registered(name))) {
      for (size_t count = is_pipeline ? count_pipeline_words(words) : 1; count > 0; count--) {
        add_tidied(&text, &state, *words++);
        braid__text_puts(&text, count > 1 ? " " : "");
      }
    } else {
      braid__text_puts(&text, *words++);
    }
    fits &= !state.is_too_deep;
    braid__list_add(tidied, braid__text_string(&text));
    free(text.data);
  }
  return fits;
}

char *braid__pipeline_words(const char *const *words) {
  Text text = {0};
  for (; *words; words++) {
    MlirStringRef name = braid__flag_name(*words);
    const char *kept = name.data && braid__mlir_pass_is_registered(name) ? name.data : NULL;
    if (is_pipeline_flag(name) && name.data[name.length] == '=')
      kept = name.data + name.length + 1;
    else if (is_pipeline_flag(name) && words[1])
      kept = *++words;
    if (kept)
      braid__text_printf(&text, "%s%s", text.length > 0 ? " " : "", kept);
  }
  return braid__text_string(&text);
}
