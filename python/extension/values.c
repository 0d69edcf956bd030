#include "values.h"

#include <stdlib.h>
#include <string.h>

// These two are DLPack 1.2's, which many systems' headers predate.
typedef struct ManagedTensor {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct ManagedTensor *self);
  uint64_t flags;
  DLTensor view;
} ManagedTensor;

typedef struct {
  uint32_t major, minor;
  const void *older_table, *allocate, *managed_from_object;
  int (*object_from_managed)(ManagedTensor *tensor, PyObject **object);
  int (*view_of_object)(PyObject *object, DLTensor *view);
  int (*current_stream)(DLDeviceType type, int32_t id, void **stream);
} ExchangeApi;

// In the order of weft._torch.dtypes.
static const DLDataType dtypes[] = {
    {kDLFloat, 32, 1}, {kDLBfloat, 16, 1},   {kDLFloat, 16, 1}, {kDLFloat, 64, 1},
    {kDLInt, 64, 1},   {kDLInt, 32, 1},      {kDLInt, 16, 1},   {kDLInt, 8, 1},
    {kDLUInt, 8, 1},   {WEFT_DL_BOOL, 8, 1},
};

// Constant once the module is imported.
static struct {
  const ExchangeApi *exchange;
  PyObject *tensor_type, *dtypes, *empty_cpu, *empty_cuda, *exchange_device;
  PyObject *reinterpret, *retype, *restride;
} torch;

WeftStatus import_torch(void) {
  PyObject *module = PyImport_ImportModule("weft._torch"), *capsule = NULL;
  if (!module) return WEFT_FAILED;
  const struct {
    const char *name;
    PyObject **object;
  } members[] = {
      {"exchange_api", &capsule},          {"tensor_type", &torch.tensor_type},
      {"dtypes", &torch.dtypes},           {"empty_cpu", &torch.empty_cpu},
      {"empty_cuda", &torch.empty_cuda},   {"exchange_device", &torch.exchange_device},
      {"reinterpret", &torch.reinterpret}, {"retype", &torch.retype},
      {"restride", &torch.restride},
  };
  for (size_t i = 0; i < WEFT_COUNT(members) && !PyErr_Occurred(); i++)
    *members[i].object = PyObject_GetAttrString(module, members[i].name);
  Py_DECREF(module);
  if (!PyErr_Occurred()) torch.exchange = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
  return torch.exchange ? WEFT_OK : WEFT_FAILED;
}

WeftStatus current_stream(DLDevice device, void **stream) {
  int failed = torch.exchange->current_stream(device.device_type, device.device_id, stream);
  return failed ? WEFT_FAILED : WEFT_OK;
}

WeftStatus exchange_gpu(long *gpu) {
  PyObject *wanted = PyLong_FromLong(*gpu);
  PyObject *was = wanted ? PyObject_CallFunctionObjArgs(torch.exchange_device, wanted, NULL) : NULL;
  Py_XDECREF(wanted);
  if (!was) return WEFT_FAILED;
  *gpu = PyLong_AsLong(was);
  Py_DECREF(was);
  return WEFT_OK;
}

PyObject *tuple_from_ints(const int64_t *items, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *item = PyLong_FromLongLong(items[i]);
    if (item)
      PyTuple_SetItem(tuple, i, item);
    else
      Py_CLEAR(tuple);
  }
  return tuple;
}

static bool same_dtype(DLDataType a, DLDataType b) { return a.code == b.code && a.bits == b.bits; }

// Borrowed.
static PyObject *dtype_object(DLDataType dtype) {
  size_t i = 0;
  while (i < WEFT_COUNT(dtypes) && !same_dtype(dtypes[i], dtype)) i++;
  return PyTuple_GetItem(torch.dtypes, (Py_ssize_t)i);
}

static WeftStatus view_of(PyObject *tensor, DLTensor *view) {
  if (WEFT_LIKELY(PyObject_TypeCheck(tensor, (PyTypeObject *)torch.tensor_type)))
    return torch.exchange->view_of_object(tensor, view) ? WEFT_FAILED : WEFT_OK;
  PyErr_Format(PyExc_TypeError, "expected a tensor, but got %R", Py_TYPE(tensor));
  return WEFT_FAILED;
}

// Allocation

static PyObject *empty_tensor(const DLTensor *like, DLDeviceType device) {
  PyObject *sizes = tuple_from_ints(like->shape, like->ndim);
  PyObject *strides = sizes ? tuple_from_ints(like->strides, like->ndim) : NULL;
  PyObject *dtype = strides ? dtype_object(like->dtype) : NULL;
  PyObject *empty = device == kDLCPU ? torch.empty_cpu : torch.empty_cuda;
  PyObject *tensor =
      dtype ? PyObject_CallFunctionObjArgs(empty, sizes, strides, dtype, NULL) : NULL;
  Py_XDECREF(sizes);
  Py_XDECREF(strides);
  return tensor;
}

// PyTorch allocates for the current stream, which is that of the run.
static WeftStatus allocate(WeftAllocator *self, WEFT_UNUSED int64_t bytes, WEFT_UNUSED void *stream,
                           WeftTensor *tensor, WeftRunError *error) {
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *object = empty_tensor(&tensor->view, ((Device *)self)->id.device_type);
  DLTensor view = {0};
  if (object && view_of(object, &view)) Py_CLEAR(object);
  PyGILState_Release(gil);
  tensor->view.data = view.data;
  tensor->storage = object;
  return object ? WEFT_OK : fail_with_exception(error);
}

static void retain(WEFT_UNUSED WeftAllocator *self, void *storage) {
  PyGILState_STATE gil = PyGILState_Ensure();
  Py_INCREF((PyObject *)storage);
  PyGILState_Release(gil);
}

static void release(WEFT_UNUSED WeftAllocator *self, void *storage) {
  PyGILState_STATE gil = PyGILState_Ensure();
  Py_DECREF((PyObject *)storage);
  PyGILState_Release(gil);
}

WeftAllocator torch_allocator(void) {
  return (WeftAllocator){.allocate = allocate, .retain = retain, .release = release};
}

// From Python

static WeftTensor carrier_of(PyObject *object, DLDevice device) {
  static const int64_t size = 0, stride = 1;
  DLTensor view = {.device = device, .ndim = 1, .dtype = {kDLInt, 8, 1}};
  view.shape = (int64_t *)&size;
  view.strides = (int64_t *)&stride;
  return (WeftTensor){.view = view, .storage = object};
}

static WeftStatus tensor_from_object(PyObject *object, DLDevice device, WeftTensor *tensor) {
  tensor->storage = object;
  WEFT_TRY(view_of(object, &tensor->view));
  DLDevice actual = tensor->view.device;
  bool is_there = actual.device_type == device.device_type &&
                  (device.device_type == kDLCPU || actual.device_id == device.device_id);
  if (WEFT_LIKELY(is_there && (tensor->view.data || !weft_tensor_element_count(tensor))))
    return WEFT_OK;
  PyErr_SetString(PyExc_RuntimeError, is_there ? "a tensor has elements but no memory"
                                               : "a tensor is not on the device it was traced on");
  return WEFT_FAILED;
}

WeftStatus value_from_object(PyObject *object, Kind kind, DLDevice device, WeftRunValue *value) {
  *value = (WeftRunValue){.kind = WEFT_RUN_TENSOR};
  switch (kind) {
  case KIND_TENSOR:
  case KIND_UNSIGNED: return tensor_from_object(object, device, &value->tensor);
  case KIND_OBJECT: value->tensor = carrier_of(object, device); return WEFT_OK;
  case KIND_INT:
    *value = (WeftRunValue){.kind = WEFT_RUN_INT, .integer = PyLong_AsLongLong(object)};
    break;
  case KIND_BOOL:
    *value = (WeftRunValue){.kind = WEFT_RUN_BOOL, .integer = PyObject_IsTrue(object)};
    break;
  case KIND_FLOAT:
    *value = (WeftRunValue){.kind = WEFT_RUN_FLOAT, .real = PyFloat_AsDouble(object)};
    break;
  }
  return PyErr_Occurred() ? WEFT_FAILED : WEFT_OK;
}

static bool has_other_strides(const WeftTensor *tensor, const DLTensor *expected) {
  const DLTensor *view = &tensor->view;
  for (int i = 0; i < view->ndim; i++)
    if (expected->strides[i] >= 0 && view->shape[i] > 1 && view->strides[i] != expected->strides[i])
      return weft_tensor_element_count(tensor) > 0;
  return false;
}

static WeftStatus check_type(const DLTensor *view, const DLTensor *expected) {
  DLDataType signless = view->dtype;
  if (signless.code == kDLUInt) signless.code = expected->dtype.code == kDLInt ? kDLInt : kDLUInt;
  if (view->ndim == expected->ndim && same_dtype(signless, expected->dtype)) return WEFT_OK;
  PyErr_Format(PyExc_RuntimeError,
               "an op returned %s of rank %d, but its fake kernel %s of rank %d",
               weft_dtype_name(view->dtype).text, view->ndim, weft_dtype_name(expected->dtype).text,
               expected->ndim);
  return WEFT_FAILED;
}

// On success `tensor` owns a reference.
static WeftStatus conform(WeftTensor *tensor, const DLTensor *expected) {
  WEFT_TRY(check_type(&tensor->view, expected));
  if (!has_other_strides(tensor, expected)) {
    Py_INCREF((PyObject *)tensor->storage);
    return WEFT_OK;
  }
  PyObject *strides = tuple_from_ints(expected->strides, expected->ndim);
  PyObject *copy = PyObject_CallFunction(torch.restride, "ON", tensor->storage, strides);
  if (copy && view_of(copy, &tensor->view)) Py_CLEAR(copy);
  tensor->storage = copy;
  return copy ? WEFT_OK : WEFT_FAILED;
}

WeftStatus adopt_result(PyObject *object, Kind kind, DLDevice device, WeftRunValue *result) {
  if (result->kind != WEFT_RUN_TENSOR) return value_from_object(object, kind, device, result);
  WeftRunValue value;
  DLTensor *view = &result->tensor.view;
  WEFT_TRY(value_from_object(object, kind, device, &value));
  WEFT_TRY(conform(&value.tensor, view));
  for (int i = 0; i < view->ndim; i++) {
    view->shape[i] = value.tensor.view.shape[i];
    view->strides[i] = value.tensor.view.strides[i];
  }
  view->data = value.tensor.view.data;
  view->byte_offset = value.tensor.view.byte_offset;
  result->tensor.storage = value.tensor.storage;
  return WEFT_OK;
}

// To Python

static void free_managed(ManagedTensor *tensor) { free(tensor); }

// Constant data of the program, which outlives the custom op or the collective that reads it.
static PyObject *wrap_constant(const WeftTensor *tensor, DLDataType dtype) {
  ManagedTensor *managed = malloc(sizeof *managed);
  if (!managed) return PyErr_NoMemory();
  *managed = (ManagedTensor){.major = 1, .deleter = free_managed, .view = tensor->view};
  managed->view.data = weft_tensor_address(tensor);
  managed->view.byte_offset = 0;
  managed->view.dtype = dtype;
  PyObject *object;
  return torch.exchange->object_from_managed(managed, &object) ? NULL : object;
}

static bool same_layout(const DLTensor *a, const DLTensor *b) {
  if (a->ndim != b->ndim) return false;
  for (int i = 0; i < a->ndim; i++)
    if (a->shape[i] != b->shape[i] || a->strides[i] != b->strides[i]) return false;
  return true;
}

static PyObject *make_tensor(const WeftTensor *tensor, Kind kind, bool may_be_storage) {
  const DLTensor *view = &tensor->view;
  DLDataType dtype = kind == KIND_UNSIGNED ? (DLDataType){kDLUInt, 8, 1} : view->dtype;
  if (!tensor->storage) return wrap_constant(tensor, dtype);
  WeftTensor base = {.storage = tensor->storage};
  if (view_of(base.storage, &base.view)) return NULL;
  long long offset = (char *)weft_tensor_address(tensor) - (char *)weft_tensor_address(&base);
  bool keeps_dtype = same_dtype(dtype, base.view.dtype);
  if (may_be_storage && keeps_dtype && !offset && same_layout(view, &base.view))
    return Py_NewRef((PyObject *)base.storage);

  PyObject *sizes = tuple_from_ints(view->shape, view->ndim);
  PyObject *strides = tuple_from_ints(view->strides, view->ndim);
  if (!keeps_dtype)
    return PyObject_CallFunction(torch.retype, "ONNLO", base.storage, sizes, strides, offset,
                                 dtype_object(dtype));
  offset /= weft_dtype_bytes(dtype);
  return PyObject_CallFunction(torch.reinterpret, "ONNL", base.storage, sizes, strides, offset);
}

PyObject *object_from_tensor(const WeftTensor *tensor, Kind kind) {
  return make_tensor(tensor, kind, true);
}

PyObject *object_from_value(const WeftRunValue *value, Kind kind) {
  switch (kind) {
  case KIND_INT: return PyLong_FromLongLong(value->integer);
  case KIND_BOOL: return PyBool_FromLong(value->integer);
  case KIND_FLOAT: return PyFloat_FromDouble(value->real);
  case KIND_OBJECT: return Py_NewRef((PyObject *)value->tensor.storage);
  default: return object_from_tensor(&value->tensor, kind);
  }
}

PyObject *object_from_result(const WeftRunValue *result, Kind kind) {
  if (result->kind != WEFT_RUN_TENSOR) return object_from_value(result, kind);
  PyObject *storage = result->tensor.storage;
  if (kind == KIND_OBJECT) return storage;
  PyObject *tensor = make_tensor(&result->tensor, kind, storage && Py_REFCNT(storage) == 1);
  Py_XDECREF(storage);
  return tensor;
}
