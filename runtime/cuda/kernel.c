// Assembles, loads and launches GPU kernels.
#include "cuda/driver.h"

#include <inttypes.h>

enum { MAX_GRID_YZ = 65535 };

// Options that make the driver's compiler explain a failure.
typedef struct {
  char text[512];
  CUjit_option options[2];
  void *values[2];
} JitLog;

static void open_log(JitLog *log) {
  *log = (JitLog){.options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
                  .values = {log->text, (void *)sizeof log->text}};
}

static WeftStatus explain(const JitLog *log, WeftStatus status, WeftRunError *error) {
  if (status == WEFT_OK || !log->text[0]) return status;
  WeftRunError cause = *error;
  return weft_run_fail(error, "%s: %s", cause.message, log->text);
}

static WeftStatus link_ptx(WeftDevice *device, CUlinkState linker, const char *ptx, void **cubin,
                           size_t *size, WeftRunError *error) {
  void *image;
  WEFT_TRY(CU_CALL(device, LinkAddData, linker, CU_JIT_INPUT_PTX, (void *)ptx, strlen(ptx) + 1,
                   "weft", 0, NULL, NULL));
  WEFT_TRY(CU_CALL(device, LinkComplete, linker, &image, size));
  if (!(*cubin = allocate_zeroed(*size, 1, error))) return WEFT_FAILED;
  memcpy(*cubin, image, *size);
  return WEFT_OK;
}

WeftStatus cuda_assemble(WeftDevice *device, const char *ptx, void **cubin, size_t *size,
                         WeftRunError *error) {
  JitLog log;
  CUlinkState linker;
  open_log(&log);
  WEFT_TRY(CU_CALL(device, LinkCreate, 2, log.options, log.values, &linker));
  WeftStatus status = link_ptx(device, linker, ptx, cubin, size, error);
  driver_of(device)->LinkDestroy(linker);
  return explain(&log, status, error);
}

// Launches choose their shared memory and clusters, so a kernel is allowed all that there is.
static WeftStatus lift_limits(WeftDevice *device, CUfunction function, WeftRunError *error) {
  int fixed;
  WEFT_TRY(
      CU_CALL(device, FuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  WEFT_TRY(CU_CALL(device, FuncSetAttribute, function,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   device->info.max_shared_bytes - fixed));
  if (device->info.compute_capability < 90) return WEFT_OK;
  return CU_CALL(device, FuncSetAttribute, function,
                 CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
}

WeftStatus cuda_load_kernel(WeftDevice *device, const char *image, const char *entry,
                            Kernel *kernel, WeftRunError *error) {
  JitLog log;
  CUmodule module;
  CUfunction function;
  open_log(&log);
  WEFT_TRY(explain(
      &log, CU_CALL(device, ModuleLoadDataEx, &module, image, 2, log.options, log.values), error));
  if (CU_CALL(device, ModuleGetFunction, &function, module, entry) ||
      lift_limits(device, function, error)) {
    driver_of(device)->ModuleUnload(module);
    return WEFT_FAILED;
  }
  kernel->module = module;
  kernel->function = function;
  return WEFT_OK;
}

void cuda_unload_kernel(WeftDevice *device, Kernel *kernel) {
  driver_of(device)->ModuleUnload(kernel->module);
}

// All parameters have 64 bits, so the arguments already are the driver's parameter buffer.
WeftStatus describe_launch(const Launch *launch, LaunchParams *params, WeftRunError *error) {
  const int64_t *grid = launch->grid, *block = launch->block;
  if (grid[0] > INT32_MAX || grid[1] > MAX_GRID_YZ || grid[2] > MAX_GRID_YZ)
    return weft_run_fail(error,
                         "a grid of %" PRId64 " x %" PRId64 " x %" PRId64 " blocks is too large",
                         grid[0], grid[1], grid[2]);
  *params = (LaunchParams){
      .node = {launch->kernel->function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
               launch->shared_bytes, .extra = launch->arg_count ? params->extra : NULL},
      .arg_bytes = launch->arg_count * sizeof *launch->args,
      .extra = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->args, CU_LAUNCH_PARAM_BUFFER_SIZE,
                &params->arg_bytes, CU_LAUNCH_PARAM_END},
  };
  return WEFT_OK;
}

WeftStatus cuda_launch(WeftDevice *device, const Launch *launch, CUstream stream,
                       WeftRunError *error) {
  LaunchParams params;
  WEFT_TRY(describe_launch(launch, &params, error));
  const CUDA_KERNEL_NODE_PARAMS_v2 *node = &params.node;
  CUlaunchAttribute attributes[2];
  CUlaunchConfig config = {node->gridDimX,       node->gridDimY,  node->gridDimZ,
                           node->blockDimX,      node->blockDimY, node->blockDimZ,
                           node->sharedMemBytes, stream,          attributes};
  if (launch->cluster > 1)
    attributes[config.numAttrs++] = (CUlaunchAttribute){
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {launch->cluster, 1, 1}};
  if (launch->dependent && device->info.compute_capability >= 90)
    attributes[config.numAttrs++] =
        (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                            .value.programmaticStreamSerializationAllowed = 1};
  if (CU_CALL(device, LaunchKernelEx, &config, node->func, NULL, node->extra) == WEFT_OK)
    return WEFT_OK;
  return prefix_error(error, "kernel %s", launch->kernel->name);
}
