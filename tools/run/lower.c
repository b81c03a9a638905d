/* One pipeline for both vendors, who differ only in the target and in the kernels' conversion. */
#include "lower.h"

#include "braid/gpu.h"

static const char before_targets[] =
    "gpu-launch-sink-index-computations,gpu-kernel-outlining,braid-gpu-streams,"
    "convert-linalg-to-loops,convert-vector-to-scf,expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf";

static const char clean_up[] = "reconcile-unrealized-casts,canonicalize,cse";

/* With no features named, LLVM picks the oldest PTX that the chip allows. */
static void add_cuda(Text *text, const char *chip) {
  braid__text_printf(text, "nvvm-attach-target{chip=%s features= O=3},", chip);
  braid__text_printf(text, "gpu.module(convert-gpu-to-nvvm,%s)", clean_up);
}

/* Chips from gfx10 on run waves of 32. Version 5 objects load in ROCm 5 and later. */
static void add_rocm(Text *text, const char *chip) {
  bool is_wave64 = chip[strlen("gfx")] != '1';
  braid__text_printf(text, "rocdl-attach-target{chip=%s abi=500 wave64=%d O=3},", chip, is_wave64);
  braid__text_printf(text, "gpu.module(convert-gpu-to-rocdl{chipset=%s runtime=HIP},%s)", chip,
                     clean_up);
}

/* A fatbin also holds PTX, for later chips. Without the tools, the driver compiles PTX itself, and
 * then libdevice has to be named. */
static void add_serializer(Text *text, const Request *request) {
  char *libdevice = NULL;
  const char *format = "bin";
  if (request->vendor == BRAID_GPU_CUDA) {
    libdevice = braid_gpu_find_libdevice();
    format = request->format ? request->format : braid_gpu_has_nvidia_tools() ? "fatbin" : "isa";
  }
  braid__text_printf(text, "gpu-module-to-binary{format=%s", format);
  if (libdevice && strcmp(format, "isa") == 0)
    braid__text_printf(text, " l=\"%s\"", libdevice);
  braid__text_puts(text, "}");
  free(libdevice);
}

bool lower(BraidRunner *runner, const Request *request, MlirOperation module) {
  Text text = {0};
  braid__text_printf(&text, "builtin.module(%s,", before_targets);
  (request->vendor == BRAID_GPU_CUDA ? add_cuda : add_rocm)(&text, request->chip);
  braid__text_printf(&text, ",gpu-to-llvm,%s,", clean_up);
  add_serializer(&text, request);
  braid__text_puts(&text, ")");
  bool succeeded = mlirLogicalResultIsSuccess(
      braid_runner_run_text(runner, mlirStringRefCreate(text.data, text.length), module));
  free(text.data);
  return succeeded;
}
