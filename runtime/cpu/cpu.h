// The CPU as a device. It does each command at once.
#ifndef WEFT_RUNTIME_CPU_CPU_H
#define WEFT_RUNTIME_CPU_CPU_H

#include "device/device.h"

#include <pthread.h>

// Fortran's convention, which every BLAS has. The last two are the lengths of the strings.
typedef void Gemm(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
                  const int *k, const void *alpha, const void *a, const int *lda, const void *b,
                  const int *ldb, const void *beta, void *c, const int *ldc, size_t, size_t);

typedef struct {
  Gemm *sgemm, *dgemm;
} Blas;

typedef struct {
  WeftDevice base;
  pthread_mutex_t lock; // for loading BLAS
  Blas blas;
} CpuDevice;

WeftDevice *cpu_device_create(WeftRunError *error);
WeftStatus cpu_matmul(CpuDevice *cpu, const Matmul *matmul, WeftRunError *error);

// How many threads are worth waking for `parts` independent parts that touch `work` elements.
int cpu_thread_count(int64_t parts, int64_t work);

#endif
