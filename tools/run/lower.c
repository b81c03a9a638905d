/* One pipeline for both vendors, who differ only in the target and in the kernels' conversion. */
#include "lower.h"

#include "braid/gpu.h"
#include "format.h"
#include "needs.h"
#include "passes.h"

/* The functions that stand in for integer powers are made first, so that outlining copies them. */
static const char before_outlining[] =
    "gpu-launch-sink-index-computations,convert-math-to-funcs{min-width-of-fpowi-exponent=64}";

/* Transfers that are not unrolled would go through buffers on the stack. */
static const char to_loops[] =
    "gpu-kernel-outlining,braid-gpu-streams,convert-linalg-to-loops,"
    "any(braid-run-expand-math,braid-run-prepare-vectors),convert-vector-to-scf{full-unroll},"
    "any(braid-run-split-vectors),expand-strided-metadata,lower-affine";

/* The C library has the math for which LLVM has no intrinsic. */
static const char host_to_llvm[] =
    "convert-math-to-llvm,convert-math-to-libm,gpu-to-llvm,braid-run-device-pointers";

static const char clean_up[] = "reconcile-unrealized-casts,canonicalize,cse";

/* With no features named, LLVM picks the oldest PTX that the chip allows. For sm_90 that is one
 * version short of its bulk copies and their barriers. */
static void add_cuda(Text *text, const char *chip, const Needs *needs) {
  bool needs_ptx80 = needs->has_nvidia_ops && strcmp(chip, "sm_90") == 0;
  braid__text_printf(text, "convert-scf-to-cf,%snvvm-attach-target{chip=%s features=%s O=3},",
                     needs->has_nvidia_ops ? "convert-nvvm-to-llvm," : "", chip,
                     needs_ptx80 ? "+ptx80" : "");
  braid__text_printf(text, "gpu.module(convert-gpu-to-nvvm,%s)", clean_up);
}

/* Chips from gfx10 on run waves of 32. Version 5 objects load in ROCm 5 and later. */
static void add_rocm(Text *text, const char *chip) {
  bool is_wave64 = chip[strlen("gfx")] != '1';
  braid__text_puts(text, "gpu.module(braid-run-traps),convert-scf-to-cf,");
  braid__text_printf(text, "rocdl-attach-target{chip=%s abi=500 wave64=%d O=3},", chip, is_wave64);
  braid__text_printf(text, "gpu.module(convert-gpu-to-rocdl{chipset=%s runtime=HIP},%s)", chip,
                     clean_up);
}

/* When the driver is to compile the PTX, libdevice has to be named. */
static void add_serializer(Text *text, const char *format) {
  char *libdevice = strcmp(format, "isa") == 0 ? braid_gpu_find_libdevice() : NULL;
  braid__text_printf(text, "gpu-module-to-binary{format=%s", format);
  if (libdevice)
    braid__text_printf(text, " l=\"%s\"", libdevice);
  braid__text_puts(text, "}");
  free(libdevice);
}

static Text pipeline_for(const Options *options, const Needs *needs, const char *format) {
  bool is_cuda = options->vendor == BRAID_GPU_CUDA;
  Text text = {0};
  braid__text_printf(&text, "builtin.module(%s,%s%s,", before_outlining,
                     is_cuda && needs->has_nvidia_ops ? "convert-nvgpu-to-nvvm," : "", to_loops);
  if (is_cuda)
    add_cuda(&text, options->chip, needs);
  else
    add_rocm(&text, options->chip);
  braid__text_printf(&text, ",%s,%s,braid-run-leftovers,", host_to_llvm, clean_up);
  add_serializer(&text, format);
  braid__text_puts(&text, ")");
  return text;
}

void lower_register_passes(void) {
  braid_pass_register(&prepare_vectors_pass);
  braid_pass_register(&split_vectors_pass);
  braid_pass_register(&expand_math_pass);
  braid_pass_register(&traps_pass);
  braid_pass_register(&device_pointers_pass);
  braid_pass_register(&leftovers_pass);
}

bool lower(BraidRunner *runner, const Options *options, MlirOperation module) {
  Needs needs;
  if (!braid__report(find_needs(options, module, &needs)))
    return false;
  const char *format = options->format;
  if (!format)
    format = options->vendor == BRAID_GPU_CUDA && needs.has_kernels ? format_for_cuda(options->chip)
                                                                    : "bin";
  if (!format)
    return false;
  Text text = pipeline_for(options, &needs, format);
  bool succeeded =
      mlirLogicalResultIsSuccess(braid_runner_run_text(runner, braid__text_ref(&text), module));
  free(text.data);
  return succeeded;
}
