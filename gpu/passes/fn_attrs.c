/* braid-fn-attrs: gives functions LLVM attributes.
 *
 * They go in the "passthrough" attribute, which MLIR's lowerings carry along and its translation
 * puts on the LLVM function. Only outlining loses them, since it makes a new function of a
 * gpu.launch; so a launch is marked as well, and Braid's wrapper around gpu-kernel-outlining moves
 * the mark to the kernel. */
#include "braid/analysis.h"
#include "common.h"
#include "passes/passes.h"

#include <ctype.h>
#include <mlir-c/BuiltinAttributes.h>
#include <regex.h>

static const char on_function[] = "passthrough", on_launch[] = "braid.fn_attrs";

typedef BRAID_ARRAY(MlirAttribute) Attributes;

typedef struct Request {
  regex_t match;
  bool has_match;
  MlirAttribute entries; /* an array; each is "name" or ["name", "value"] */
} Request;

static MlirAttribute name_of(MlirAttribute entry) {
  bool is_pair = mlirAttributeIsAArray(entry) && mlirArrayAttrGetNumElements(entry) > 0;
  return is_pair ? mlirArrayAttrGetElement(entry, 0) : entry;
}

/* A later entry takes the place of an earlier one of the same name. */
static void merge(Attributes *merged, MlirAttribute entries) {
  if (mlirAttributeIsNull(entries) || !mlirAttributeIsAArray(entries))
    return;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(entries); i++) {
    MlirAttribute entry = mlirArrayAttrGetElement(entries, i), *same = NULL;
    BRAID_EACH (earlier, *merged)
      if (mlirAttributeEqual(name_of(*earlier), name_of(entry)))
        same = earlier;
    if (same)
      *same = entry;
    else
      BRAID_PUSH(*merged, entry);
  }
}

static void add_entries(MlirOperation op, const char *where, MlirAttribute entries) {
  Attributes merged = {0};
  merge(&merged, mlirOperationGetAttributeByName(op, braid__ref(where)));
  merge(&merged, entries);
  mlirOperationSetAttributeByName(
      op, braid__ref(where),
      mlirArrayAttrGet(mlirOperationGetContext(op), (intptr_t)merged.count, merged.items));
  free(merged.items);
}

static MlirAttribute make_entry(MlirContext context, const char *text) {
  const char *equals = strchr(text, '=');
  if (!equals)
    return mlirStringAttrGet(context, braid__ref(text));
  MlirAttribute pair[] = {
      mlirStringAttrGet(context, mlirStringRefCreate(text, (size_t)(equals - text))),
      mlirStringAttrGet(context, braid__ref(equals + 1))};
  return mlirArrayAttrGet(context, 2, pair);
}

/* The list was split at every comma, but an item that begins with a digit is no name: it continues
 * a value, as in amdgpu-flat-work-group-size=1,64. */
static MlirAttribute parse_entries(BraidPass *pass) {
  MlirContext context = braid_pass_context(pass);
  Attributes entries = {0};
  for (const char *const *item = braid_pass_list(pass, "attrs"); *item;) {
    if (!**item || **item == '=' || isdigit((unsigned char)**item))
      braid_pass_error(pass, "'%s' in option 'attrs' is neither NAME nor NAME=VALUE", *item);
    Text text = {0};
    bool has_value = strchr(*item, '=') != NULL;
    braid__text_puts(&text, *item);
    for (item++; has_value && *item && isdigit((unsigned char)**item); item++)
      braid__text_printf(&text, ",%s", *item);
    BRAID_PUSH(entries, make_entry(context, braid__text_string(&text)));
    free(text.data);
  }
  if (entries.count == 0)
    braid_pass_error(pass, "option 'attrs' names no attribute");
  MlirAttribute array = mlirArrayAttrGet(context, (intptr_t)entries.count, entries.items);
  free(entries.items);
  return array;
}

static void *construct(BraidPass *pass, void *data) {
  (void)data;
  Request *request = BRAID_NEW(Request);
  request->entries = parse_entries(pass);
  int error = regcomp(&request->match, braid_pass_string(pass, "match"), REG_EXTENDED | REG_NOSUB);
  request->has_match = error == 0;
  if (error) {
    char reason[128];
    regerror(error, &request->match, reason, sizeof reason);
    braid_pass_error(pass, "option 'match' is not a regular expression: %s", reason);
  }
  return request;
}

static void destruct(void *data) {
  Request *request = data;
  if (request->has_match)
    regfree(&request->match);
  free(request);
}

static MlirWalkResult mark_launch(MlirOperation op, void *request) {
  if (braid__ref_is(braid__op_name(op), "gpu.launch"))
    add_entries(op, on_launch, ((const Request *)request)->entries);
  return MlirWalkResultAdvance;
}

static MlirWalkResult mark_function(MlirOperation op, void *data) {
  static const char *const functions[] = {"func.func", "gpu.func", "llvm.func", NULL};
  const Request *request = data;
  if (!braid__ref_in(braid__op_name(op), functions))
    return MlirWalkResultAdvance;
  char *symbol = braid__copy_string(braid_op_symbol(op).data, braid_op_symbol(op).length);
  if (regexec(&request->match, symbol, 0, NULL, 0) == 0) {
    add_entries(op, on_function, request->entries);
    mlirOperationWalk(op, mark_launch, data, MlirWalkPreOrder);
  }
  free(symbol);
  return MlirWalkResultSkip;
}

static void run(BraidPass *pass, MlirOperation op, void *request) {
  (void)pass;
  mlirOperationWalk(op, mark_function, request, MlirWalkPreOrder);
}

const BraidPassDef braid__fn_attrs_pass = {
    .name = "braid-fn-attrs",
    .description = "Give functions, and the kernels that they launch, LLVM attributes",
    .options = (const BraidOptionDef[]){{.name = "match",
                                         .type = BRAID_OPTION_STRING,
                                         .description =
                                             "An extended regular expression to find in the name",
                                         .default_string = ".*"},
                                        {.name = "attrs",
                                         .type = BRAID_OPTION_LIST,
                                         .description = "NAME or NAME=VALUE, for each attribute"},
                                        {0}},
    .construct = construct,
    .run = run,
    .destruct = destruct,
};

/* Outlining puts a gpu.launch_func where each gpu.launch was, so the launches of both kinds before
 * it line up with those after it. */
typedef BRAID_ARRAY(MlirOperation) Launches;

static MlirWalkResult note_launch(MlirOperation op, void *launches) {
  static const char *const kinds[] = {"gpu.launch", "gpu.launch_func", NULL};
  if (braid__ref_in(braid__op_name(op), kinds))
    BRAID_PUSH(*(Launches *)launches, op);
  else if (!braid__ref_is(braid__op_name(op), "gpu.module"))
    return MlirWalkResultAdvance;
  return MlirWalkResultSkip;
}

static void outline(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  Launches launches = {0};
  Attributes marks = {0};
  mlirOperationWalk(op, note_launch, &launches, MlirWalkPreOrder);
  BRAID_EACH (launch, launches)
    BRAID_PUSH(marks, mlirOperationGetDiscardableAttributeByName(*launch, braid__ref(on_launch)));

  launches.count = 0;
  if (mlirLogicalResultIsSuccess(braid_pass_run_replaced(pass)))
    mlirOperationWalk(op, note_launch, &launches, MlirWalkPreOrder);
  for (size_t i = 0; i < BRAID_MIN(launches.count, marks.count); i++) {
    MlirAttribute name = mlirOperationGetAttributeByName(launches.items[i], braid__ref("kernel"));
    if (mlirAttributeIsNull(marks.items[i]) || mlirAttributeIsNull(name))
      continue;
    MlirOperation kernel = braid_symbol_lookup(braid_pass_analyses(pass), name);
    if (!mlirOperationIsNull(kernel))
      add_entries(kernel, on_function, marks.items[i]);
  }
  free(marks.items);
  free(launches.items);
}

const BraidPassDef braid__outlining_pass = {.name = "gpu-kernel-outlining", .run = outline};
