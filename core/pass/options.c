/* A C pass's options. MLIR parses them; the prototype keeps a copy, which its clones share. */
#include "bridge/passes.h"
#include "pass/pass.h"

struct OptionValue {
  int64_t number;
  double real;
  BRAID_ARRAY(char *) strings; /* one, or a list's items; then null */
  BraidPipeline *pipeline;
};

static size_t count_options(const BraidPassDef *def) {
  size_t count = 0;
  while (def->options && def->options[count].name)
    count++;
  return count;
}

static void add_string(MlirStringRef text, void *value) {
  BRAID_PUSH(((OptionValue *)value)->strings, braid__copy_string(text.data, text.length));
}

static void check_choice(BraidPass *pass, const BraidOptionDef *option, const char *value) {
  if (braid__ref_in(braid__ref(value), option->choices))
    return;
  Text choices = {0};
  for (const char *const *choice = option->choices; *choice; choice++)
    braid__text_printf(&choices, "%s%s", choices.length ? ", " : "", *choice);
  braid_pass_error(pass, "option '%s' cannot be '%s'; it is one of %s", option->name, value,
                   braid__text_string(&choices));
  free(choices.data);
}

static void parse_pipeline(BraidPass *pass, const BraidOptionDef *option, OptionValue *value) {
  Text problem = {0};
  value->pipeline =
      pass->site->intern(pass, braid__ref(value->strings.items[0]), braid__collect, &problem);
  if (!value->pipeline)
    braid_pass_error(pass, "option '%s' is not a pipeline: %s", option->name,
                     braid__text_string(&problem));
  free(problem.data);
}

void braid__options_read(BraidPass *pass) {
  size_t count = count_options(pass->def);
  pass->options = BRAID_NEW_ARRAY(OptionValue, count);
  for (size_t i = 0; i < count; i++) {
    const BraidOptionDef *option = &pass->def->options[i];
    OptionValue *value = &pass->options[i];
    if (!braid__mlir_pass_option(pass->view.mlir, option, &value->number, &value->real, add_string,
                                 value))
      braid_pass_error(pass, "the pass that this one replaces has no option '%s'", option->name);
    else if (option->type == BRAID_OPTION_STRING && option->choices)
      check_choice(pass, option, value->strings.items[0]);
    else if (option->type == BRAID_OPTION_PIPELINE)
      parse_pipeline(pass, option, value);
    BRAID_PUSH(value->strings, NULL);
  }
}

void braid__options_destroy(BraidPass *pass) {
  for (size_t i = 0; pass->options && i < count_options(pass->def); i++) {
    BRAID_EACH (string, pass->options[i].strings)
      free(*string);
    free((void *)pass->options[i].strings.items);
  }
  free(pass->options);
}

static const OptionValue *find(const BraidPass *pass, const char *name, BraidOptionType type) {
  const BraidOptionDef *options = pass->def ? pass->def->options : NULL;
  for (size_t i = 0; options && options[i].name; i++)
    if (options[i].type == type && strcmp(options[i].name, name) == 0)
      return &pass->prototype->options[i];
  braid__fatal(braid__format("pass '%.*s' has no option '%s' of that type",
                             BRAID_REF_ARGS(pass->name), name));
}

bool braid_pass_bool(const BraidPass *pass, const char *option) {
  return find(pass, option, BRAID_OPTION_BOOL)->number != 0;
}

int64_t braid_pass_int(const BraidPass *pass, const char *option) {
  return find(pass, option, BRAID_OPTION_INT)->number;
}

double braid_pass_double(const BraidPass *pass, const char *option) {
  return find(pass, option, BRAID_OPTION_DOUBLE)->real;
}

const char *braid_pass_string(const BraidPass *pass, const char *option) {
  return find(pass, option, BRAID_OPTION_STRING)->strings.items[0];
}

const char *const *braid_pass_list(const BraidPass *pass, const char *option) {
  return (const char *const *)find(pass, option, BRAID_OPTION_LIST)->strings.items;
}

BraidPipeline *braid_pass_pipeline(const BraidPass *pass, const char *option) {
  return find(pass, option, BRAID_OPTION_PIPELINE)->pipeline;
}
