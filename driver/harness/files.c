#include "harness/files.h"

#include "common.h"
#include "parse/parse.h"
#include "support/process.h"

#include <stdio.h>

struct BraidInput {
  Source *source;
  SourceHandler *handler;
  BraidMetadata *metadata;
  MlirContext context;
};

struct BraidScratch {
  Scratch directory;
};

Problem braid__open_source(const char *path, Expectations expectations, Source **source) {
  Text reason = {0};
  *source = braid__source_open(path, expectations, braid__collect, &reason);
  return *source ? NULL : braid__text_string(&reason);
}

static void print(MlirStringRef diagnostic, void *data) {
  (void)data;
  fwrite(diagnostic.data, 1, diagnostic.length, stderr);
}

BraidInput *braid_input_open(const char *path, MlirContext context) {
  Source *source;
  if (!braid__report(braid__open_source(path, EXPECT_NOTHING, &source)))
    return NULL;
  BraidInput *input = BRAID_NEW(BraidInput);
  *input = (BraidInput){source, braid__source_handler_open(source, context, print, NULL),
                        braid_metadata_create(), context};
  return input;
}

MlirOperation braid_input_parse(BraidInput *input) {
  return braid__module_read(input->context, braid__source_text(input->source),
                            &(BraidParseOptions){.name = braid__source_name(input->source),
                                                 .metadata = input->metadata,
                                                 .is_lasting = true});
}

void braid_input_close(BraidInput *input) {
  if (!input)
    return;
  braid_metadata_destroy(input->metadata);
  braid__source_handler_close(input->handler);
  braid__source_close(input->source);
  free(input);
}

/* `file` has just been opened, or is null with the cause in errno. */
static BraidOutput *adopt(Output *file, const char *path, const char *kind) {
  if (!file) {
    braid__report(braid__problem("cannot open %s file '%s': %s", kind, path, strerror(errno)));
    return NULL;
  }
  BraidOutput *output = BRAID_NEW(BraidOutput);
  *output = (BraidOutput){file, braid__format("%s file '%s'", kind, path)};
  return output;
}

BraidOutput *braid_output_open(const char *path, const char *kind) {
  return adopt(braid__output_open(path), path, kind);
}

BraidOutput *braid__log_open(const char *path, const char *kind) {
  return adopt(braid__output_open_in_place(path), path, kind);
}

bool braid_output_has_failed(const BraidOutput *output) {
  return braid__output_has_failed(output->file);
}

void braid_output_write(BraidOutput *output, MlirStringRef bytes) {
  braid__output_write(output->file, bytes.data, bytes.length);
}

void braid_output_make_executable(BraidOutput *output) {
  braid__output_make_executable(output->file);
}

bool braid_output_commit(BraidOutput *output) {
  int error = braid__output_publish(output->file);
  if (error)
    braid__report(braid__problem("cannot write %s: %s", output->description, strerror(error)));
  braid_output_discard(output);
  return !error;
}

bool braid_output_finish(BraidOutput *output, bool succeeded) {
  if (output && (succeeded || braid_output_has_failed(output)))
    return braid_output_commit(output) && succeeded;
  braid_output_discard(output);
  return succeeded;
}

void braid_output_discard(BraidOutput *output) {
  if (!output)
    return;
  braid__output_discard(output->file);
  free(output->description);
  free(output);
}

BraidScratch *braid_scratch_create(void) {
  BraidScratch *scratch = BRAID_NEW(BraidScratch);
  int error = braid__scratch_make(&scratch->directory);
  if (!error)
    return scratch;
  braid__report(
      braid__problem("cannot write in '%s': %s", braid__scratch_parent(), strerror(error)));
  free(scratch);
  return NULL;
}

const char *braid_scratch_path(const BraidScratch *scratch) { return scratch->directory.path; }

void braid_scratch_destroy(BraidScratch *scratch) {
  if (scratch)
    braid__scratch_remove(&scratch->directory);
  free(scratch);
}

int braid_process_run(const char *const *arguments, const char *log, int *status) {
  return braid__process_run(arguments, log, status);
}
