// The parts of the CUDA device that can be named without NVIDIA's headers.
#ifndef WEFT_RUNTIME_CUDA_CUDA_H
#define WEFT_RUNTIME_CUDA_CUDA_H

#include "device/device.h"

WeftDevice *cuda_device_create(int index, WeftRunError *error);

// cuBLASLt, with the algorithms chosen so far. One thread at a time may use it.
typedef struct Cublas Cublas;

// Scratch memory that only one stream uses.
typedef struct {
  void *data;
  size_t bytes;
} Workspace;

Cublas *cublas_create(WeftDevice *device, WeftRunError *error);
void cublas_destroy(Cublas *cublas);
WeftStatus cublas_matmul(Cublas *cublas, const Matmul *matmul, Workspace workspace, void *stream,
                         WeftRunError *error);

#endif
