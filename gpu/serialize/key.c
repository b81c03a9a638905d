/* What a job's key holds, and whether its object may be cached at all.
 *
 * A hit must give and say what a miss would. An entry holds only the object, so a job that has said
 * anything stays out of the cache. So does one that may read a file which the key cannot cover. */
#include "serialize/job.h"
#include "serialize/named_files.h"

#include <llvm-c/Core.h>

static void add_inline_assembly_of(LLVMValueRef instruction, Text *text) {
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction) &&
      !LLVMIsACallBrInst(instruction))
    return;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  if (!LLVMIsAInlineAsm(callee))
    return;
  size_t length = 0;
  const char *assembly = LLVMGetInlineAsmAsmString(callee, &length);
  braid__text_add(text, assembly, length);
}

static Text inline_assembly_of(LLVMModuleRef code) {
  Text text = {0};
  size_t length = 0;
  const char *assembly = LLVMGetModuleInlineAsm(code, &length);
  braid__text_add(&text, assembly, length);
  for (LLVMValueRef fn = LLVMGetFirstFunction(code); fn; fn = LLVMGetNextFunction(fn))
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(fn); block;
         block = LLVMGetNextBasicBlock(block))
      for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
           next = LLVMGetNextInstruction(next))
        add_inline_assembly_of(next, &text);
  return text;
}

/* LLVM's assembler can read files, by names that a macro may compute. It can also give warnings,
 * despite which release 0.1 stored the object; adding to the key leaves such entries unused. */
static bool add_inline_assembly(BraidGpuJob *job, LLVMModuleRef code) {
  if (braid__ref_starts_with(job->target.triple, "nvptx"))
    return true;
  Text text = inline_assembly_of(code);
  const char *assembly = braid__text_string(&text);
  bool reads_files = strcasestr(assembly, "include") || strcasestr(assembly, "incbin");
  if (text.length > 0)
    braid_gpu_job_key(job, braid__text_ref(&text));
  free(text.data);
  return !reads_files;
}

static bool read_named_files(const BraidGpuJob *job, Text *contents) {
  return braid__read_named_files(braid__cache_salt(job->set->cache),
                                 braid__list_view(&job->key_arguments), contents);
}

static void add_to_key(MlirStringRef text, void *job) { braid_gpu_job_key(job, text); }

void braid__job_key_argument(MlirStringRef argument, void *data) {
  BraidGpuJob *job = data;
  braid__list_add_bytes(&job->key_arguments, argument.data, argument.length);
}

/* The linked code stands for the module, for how it was lowered, and for every library. */
bool braid__job_make_key(BraidGpuJob *job, LLVMModuleRef code) {
  const BraidGpuOptions *options = &job->set->options;
  job->key = braid__cache_begin_key(job->set->cache);
  braid__write_bitcode(code, add_to_key, job);
  Text text = {0};
  braid__text_printf(&text, "%s\n%d\n%s\n%.*s\n%.*s\n%.*s\n%d\n", job->backend->name,
                     options->format, options->tool_arguments, BRAID_REF_ARGS(job->target.triple),
                     BRAID_REF_ARGS(job->target.chip), BRAID_REF_ARGS(job->target.features),
                     job->target.opt_level);
  mlirAttributePrint(job->attribute, braid__collect, &text);
  braid_gpu_job_key(job, braid__text_ref(&text));
  free(text.data);
  if (options->format >= BRAID_GPU_BINARY) {
    braid__split_arguments(options->tool_arguments, braid__job_key_argument, job);
    if (mlirLogicalResultIsFailure(job->backend->identify(job, job->backend->data)))
      return false;
  }
  if (job->base.has_messages || !add_inline_assembly(job, code) ||
      !read_named_files(job, &job->named_files)) {
    free(job->key);
    job->key = NULL;
  } else if (job->named_files.length > 0) {
    braid_gpu_job_key(job, braid__text_ref(&job->named_files));
  }
  return true;
}

/* A file may have been changed while the tool ran. */
bool braid__job_may_store(const BraidGpuJob *job) {
  if (!job->key || job->base.has_messages)
    return false;
  Text now = {0};
  const Text *before = &job->named_files;
  bool is_same = read_named_files(job, &now) && now.length == before->length &&
                 (now.length == 0 || memcmp(now.data, before->data, now.length) == 0);
  free(now.data);
  return is_same;
}

void braid__job_free_key(BraidGpuJob *job) {
  free(job->key);
  free(job->named_files.data);
  braid__list_free(&job->key_arguments);
}

void braid_gpu_job_key(BraidGpuJob *job, MlirStringRef text) {
  assert(job->key); /* it exists while `identify` runs */
  braid__cache_add_to_key(job->key, text);
}
