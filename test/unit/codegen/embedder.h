// What the tests of the embedding API share: a device, programs on it, and vectors in its memory.
#ifndef WEFT_TEST_EMBEDDER_H
#define WEFT_TEST_EMBEDDER_H

#include "check.h"

#include <weft/compiler.h>

#define F32 ((DLDataType){kDLFloat, 32, 1})

static inline void check_status(WeftStatus status, const WeftRunError *error) {
  if (status != WEFT_OK) fprintf(stderr, "%s\n", error->message);
  CHECK(status == WEFT_OK);
}

// `name` is "cuda", or anything else for the CPU.
static inline WeftDevice *open_device(const char *name) {
  WeftDeviceOptions options = {{strcmp(name, "cuda") == 0 ? kDLCUDA : kDLCPU, 0}};
  WeftRunError error;
  WeftDevice *device = weft_device_create(&options, &error);
  check_status(device ? WEFT_OK : WEFT_FAILED, &error);
  return device;
}

static inline WeftExecutable *compile(const char *text, WeftCompileOptions options) {
  char *errors;
  WeftExecutable *executable = weft_compile_text(weft_string(text), "test.mlir", &options, &errors);
  if (!executable) fprintf(stderr, "%s\n%s", text, errors ? errors : "out of memory\n");
  CHECK(executable);
  return executable;
}

// A copy of `*count` elements on the device. The value points to `count`.
static inline WeftRunValue upload(WeftDevice *device, DLDataType dtype, int64_t *count,
                                  const void *data) {
  WeftRunValue value = {WEFT_RUN_TENSOR};
  value.tensor.view =
      (DLTensor){.device = weft_device_info(device)->id, .ndim = 1, .dtype = dtype, .shape = count};
  WeftAllocator *allocator = weft_device_allocator(device);
  int64_t bytes = *count * weft_dtype_bytes(dtype);
  WeftRunError error;
  check_status(allocator->allocate(allocator, bytes, NULL, &value.tensor, &error), &error);
  check_status(weft_device_upload(device, value.tensor.view.data, data, bytes, NULL, &error),
               &error);
  return value;
}

static inline void release(WeftDevice *device, const WeftRunValue *value) {
  WeftAllocator *allocator = weft_device_allocator(device);
  allocator->release(allocator, value->tensor.storage);
}

// Copies a contiguous tensor to the host, and releases it.
static inline void collect(WeftDevice *device, const WeftRunValue *value, void *data) {
  const WeftTensor *tensor = &value->tensor;
  int64_t bytes = weft_tensor_element_count(tensor) * weft_dtype_bytes(tensor->view.dtype);
  WeftRunError error;
  check_status(weft_device_download(device, data, weft_tensor_address(tensor), bytes, NULL, &error),
               &error);
  release(device, value);
}

typedef struct {
  WeftRunValue values[2];
  int64_t dims[8];
} Results;

static inline void run(const WeftExecutable *executable, const WeftRunValue *arguments,
                       size_t count, Results *results) {
  WeftRun call = {arguments, count, results->values, results->dims};
  WeftRunError error;
  check_status(weft_program_run(weft_executable_program(executable), &call, &error), &error);
}

#endif
