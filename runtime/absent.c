// What stands in for the parts whose headers were not there at build time.
#include "cuda/cuda.h"
#include "program/nvtx.h"

#include <weft/runtime/communicator.h>

WEFT_UNUSED static void *absent(const char *library, const char *option, WeftRunError *error) {
  weft_run_fail(error,
                "weft was built without %s; install its headers (or name their folder with "
                "-DWEFT_%s_INCLUDE) and build again",
                library, option);
  return NULL;
}

#ifndef WEFT_HAS_CUDA
int weft_gpu_count(void) { return 0; }

WeftDevice *cuda_device_create(WEFT_UNUSED int index, WeftRunError *error) {
  return absent("CUDA", "CUDA", error);
}
#endif

#ifndef WEFT_HAS_CUBLAS
Cublas *cublas_create(WEFT_UNUSED WeftDevice *device, WeftRunError *error) {
  return absent("cuBLASLt", "CUBLAS", error);
}

void cublas_destroy(WEFT_UNUSED Cublas *cublas) {}

WeftStatus cublas_matmul(WEFT_UNUSED Cublas *cublas, WEFT_UNUSED const Matmul *matmul,
                         WEFT_UNUSED Workspace workspace, WEFT_UNUSED void *stream,
                         WEFT_UNUSED WeftRunError *error) {
  __builtin_unreachable();
}
#endif

#ifndef WEFT_HAS_NCCL
WeftStatus weft_nccl_create_id(WEFT_UNUSED const WeftNcclOptions *options,
                               WEFT_UNUSED WeftNcclId *id, WeftRunError *error) {
  absent("NCCL", "NCCL", error);
  return WEFT_FAILED;
}

WeftCommunicator *weft_nccl_communicator_create(WEFT_UNUSED WeftDevice *device,
                                                WEFT_UNUSED const WeftNcclOptions *options,
                                                WEFT_UNUSED const WeftNcclId *id,
                                                WEFT_UNUSED int rank, WEFT_UNUSED int size,
                                                WeftRunError *error) {
  return absent("NCCL", "NCCL", error);
}

WeftCommunicator *weft_nccl_communicator_borrow(WEFT_UNUSED WeftDevice *device,
                                                WEFT_UNUSED const WeftNcclOptions *options,
                                                WEFT_UNUSED void *nccl_comm, WeftRunError *error) {
  return absent("NCCL", "NCCL", error);
}
#endif

#ifndef WEFT_HAS_MPI
WeftCommunicator *weft_mpi_communicator_create(WEFT_UNUSED double timeout_seconds,
                                               WeftRunError *error) {
  return absent("Open MPI", "MPI", error);
}

WeftCommunicator *weft_mpi_communicator_split(WEFT_UNUSED WeftCommunicator *parent,
                                              WEFT_UNUSED int color, WEFT_UNUSED int key,
                                              WeftRunError *error) {
  return absent("Open MPI", "MPI", error);
}
#endif

#ifndef WEFT_HAS_NVTX
void nvtx_push(WEFT_UNUSED const char *name) {}
void nvtx_pop(void) {}
#endif
