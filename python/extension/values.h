// Python objects as values of the runtime, and back. Every function needs the GIL, and reports
// failure with a Python exception.
//
// A tensor's storage handle is a reference to a torch.Tensor, so views, adoption and donation are
// all PyTorch's own reference counting.
#ifndef WEFT_PYTHON_VALUES_H
#define WEFT_PYTHON_VALUES_H

#include <Python.h>
#include <weft/runtime/device.h>

// How a value crosses. The translator gives a string of these for each list of values.
typedef enum {
  KIND_TENSOR = 't',
  KIND_UNSIGNED = 'u', // a tensor whose signless i8 means uint8
  KIND_OBJECT = 'o',   // any object, as the storage of an empty tensor
  KIND_INT = 'i',
  KIND_FLOAT = 'f',
  KIND_BOOL = 'b',
} Kind;

// A device of the runtime, on which PyTorch allocates.
typedef struct {
  WeftAllocator allocator; // takes the GIL itself
  WeftDevice *runtime;
  DLDevice id;
} Device;

// Looks up what weft._torch names. Call it once, before all else.
WeftStatus import_torch(void);

WeftAllocator torch_allocator(void);
WeftStatus current_stream(DLDevice device, void **stream);
// Makes `*gpu` the current one, and sets it to the one that was.
WeftStatus exchange_gpu(long *gpu);

// The value borrows `object`, and a tensor's sizes and strides.
WeftStatus value_from_object(PyObject *object, Kind kind, DLDevice device, WeftRunValue *value);
// Fills in a custom op's result, whose strides it repairs if they are not the expected ones.
WeftStatus adopt_result(PyObject *object, Kind kind, DLDevice device, WeftRunValue *result);

// These return a new reference: to the storage itself if it is exactly that tensor, else to a view.
PyObject *object_from_value(const WeftRunValue *value, Kind kind);
PyObject *object_from_tensor(const WeftTensor *tensor, Kind kind);
// Takes over the result's reference. No two tensors that it returns are the same object.
PyObject *object_from_result(const WeftRunValue *result, Kind kind);

PyObject *tuple_from_ints(const int64_t *items, int count);

// Fails a run from inside a callback, leaving the pending exception for the caller of the run.
static inline WeftStatus fail_with_exception(WeftRunError *error) {
  return weft_run_fail(error, "a Python exception was raised");
}

#endif
