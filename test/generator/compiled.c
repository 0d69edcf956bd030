#include "externals.h"
#include "runners.h"

#include <weft/compiler.h>
#include <weft/dialect/func.h>
#include <weft/ir.h>

typedef struct {
  WeftArena *arena;
  WeftContext *ctx;
  WeftDevice *device;
  WeftRunError error;
  bool has_failed; // a transfer has, and `error` says why
  int64_t highest_stamp;
} Run;

static void check(Run *run, WeftStatus status) { run->has_failed |= status != WEFT_OK; }

// Between the host and the device

static const WeftType *element_of(WeftContext *ctx, DLDataType dtype) {
  if (dtype.code == kDLBfloat) return weft_type_float(ctx, WEFT_FLOAT_BF16);
  if (dtype.code != kDLFloat)
    return weft_type_int(ctx, dtype.code == WEFT_DL_BOOL ? 1 : dtype.bits);
  return weft_type_float(ctx, dtype.bits == 16   ? WEFT_FLOAT_F16
                              : dtype.bits == 32 ? WEFT_FLOAT_F32
                                                 : WEFT_FLOAT_F64);
}

static void download(Run *run, const WeftHostArray *array, const WeftTensor *tensor) {
  size_t bytes = array_span_bytes(array);
  if (bytes)
    check(run, weft_device_download(run->device, array->data, weft_tensor_address(tensor), bytes,
                                    NULL, &run->error));
}

static void upload(Run *run, const WeftTensor *tensor, const WeftHostArray *array) {
  size_t bytes = array_span_bytes(array);
  if (bytes)
    check(run, weft_device_upload(run->device, weft_tensor_address(tensor), array->data, bytes,
                                  NULL, &run->error));
}

static WeftHostArray host_copy(Run *run, const WeftTensor *tensor) {
  const DLTensor *view = &tensor->view;
  WeftHostArray array = {element_of(run->ctx, view->dtype), NULL,
                         weft_ints_copy(run->arena, weft_ints(view->shape, view->ndim)),
                         weft_ints_copy(run->arena, weft_ints(view->strides, view->ndim))};
  array.data = weft_arena_alloc(run->arena, array_span_bytes(&array) + 1);
  download(run, &array, tensor);
  return array;
}

static WeftRunValue device_copy(Run *run, const WeftHostArray *array) {
  WeftRunValue value = {WEFT_RUN_TENSOR};
  value.tensor.view = (DLTensor){NULL,
                                 weft_device_info(run->device)->id,
                                 (int)array->sizes.count,
                                 weft_dtype_of(array->element),
                                 (int64_t *)array->sizes.items,
                                 (int64_t *)array->strides.items};
  WeftAllocator *allocator = weft_device_allocator(run->device);
  check(run,
        allocator->allocate(allocator, array_span_bytes(array), NULL, &value.tensor, &run->error));
  if (!run->has_failed) upload(run, &value.tensor, array);
  return value;
}

// External ops

typedef struct {
  Call call;
  Run *run;
  WEFT_ARRAY(const WeftTensor *) tensors;
} DeviceCall;

static void fetch(const Call *call, size_t index) {
  const DeviceCall *self = (const DeviceCall *)call;
  download(self->run, &call->arrays.items[index], self->tensors.items[index]);
}

static void commit(const Call *call, size_t index) {
  const DeviceCall *self = (const DeviceCall *)call;
  upload(self->run, self->tensors.items[index], &call->arrays.items[index]);
}

static void collect_tensors(DeviceCall *call, const WeftRunValue *values, size_t count) {
  for (const WeftRunValue *value = values; value < values + count; value++) {
    if (value->kind == WEFT_RUN_LIST)
      collect_tensors(call, value->list.items, value->list.count);
    else if (value->kind == WEFT_RUN_TENSOR)
      WEFT_PUSH(&call->tensors, &value->tensor);
  }
}

static WeftStatus call_external(void *is_mix, const WeftCustomCall *custom) {
  Run *run = custom->context;
  DeviceCall call = {{custom->operands[0].integer, {0}, fetch, commit}, run, {run->arena}};
  collect_tensors(&call, custom->operands, custom->operand_count);
  size_t count = call.tensors.count;
  call.call.arrays = (WeftHostArrays){WEFT_NEW_ARRAY(run->arena, WeftHostArray, count), count};
  for (size_t i = 0; i < count; i++)
    call.call.arrays.items[i] = host_copy(run, call.tensors.items[i]);
  Checksum sum = is_mix ? external_mix(run->arena, &call.call)
                        : external_stamp(&run->highest_stamp, &call.call);
  if (!custom->result_count) return WEFT_OK;
  WeftTensor *result = &custom->results[0].tensor;
  WEFT_TRY(custom->allocator->allocate(custom->allocator, sizeof sum, custom->stream, result,
                                       custom->error));
  return weft_device_upload(run->device, weft_tensor_address(result), &sum, sizeof sum,
                            custom->stream, custom->error);
}

// Runs

static void collect_results(Run *run, const WeftRunValue *results, size_t count, Outcome *outcome) {
  outcome->results = (WeftHostArrays){WEFT_NEW_ARRAY(run->arena, WeftHostArray, count), count};
  for (size_t i = 0; i < count; i++) {
    outcome->results.items[i] = host_copy(run, &results[i].tensor);
    outcome->addresses[outcome->arguments.count + i] = weft_tensor_address(&results[i].tensor);
  }
}

static void execute(Run *run, WeftProgram *program, const WeftRunValue *arguments,
                    Outcome *outcome) {
  WeftSignature signature = weft_program_signature(program);
  WeftRun call = {arguments, signature.argument_count,
                  WEFT_NEW_ARRAY(run->arena, WeftRunValue, signature.result_count),
                  WEFT_NEW_ARRAY(run->arena, int64_t, signature.result_dim_count), .context = run};
  outcome->addresses =
      WEFT_NEW_ARRAY(run->arena, const void *, signature.argument_count + signature.result_count);
  check(run, weft_program_run(program, &call, &run->error));
  if (run->has_failed) return;
  check(run, weft_program_synchronize(program, NULL, &run->error));
  collect_results(run, call.results, signature.result_count, outcome);
  weft_program_release_results(program, call.results, NULL);
}

static void run_program(Run *run, WeftProgram *program, int64_t key, Outcome *outcome) {
  size_t count = outcome->arguments.count;
  WeftRunValue *arguments = WEFT_NEW_ARRAY(run->arena, WeftRunValue, count);
  arguments[0] = (WeftRunValue){WEFT_RUN_INT, .integer = key};
  for (size_t i = 1; i < count; i++) arguments[i] = device_copy(run, &outcome->arguments.items[i]);
  if (!run->has_failed) execute(run, program, arguments, outcome);
  WeftAllocator *allocator = weft_device_allocator(run->device);
  for (size_t i = 1; i < count; i++) {
    const WeftTensor *tensor = &arguments[i].tensor;
    if (!run->has_failed) {
      download(run, &outcome->arguments.items[i], tensor);
      outcome->addresses[i] = weft_tensor_address(tensor);
    }
    if (tensor->storage) allocator->release(allocator, tensor->storage);
  }
}

WeftStatus run_compiled(WeftArena *arena, const Program *program, WeftOp *module,
                        WeftDevice *device, Outcome *outcome) {
  Run run = {arena, weft_op_context(module), device};
  *outcome = (Outcome){make_arguments(arena, program, weft_func_find_entry(module))};
  WeftNamedCustomOp externals[] = {{"mix", {call_external, &run}},
                                   {"stamp", {call_external, NULL}}};
  // Few generated kernels come up twice, so they would only crowd others out of a cache.
  WeftCompileOptions options = {
      {device, NULL, externals, WEFT_COUNT(externals)}, .cache_dir = "", .threads = 1};
  if (program->key % 2) options.pipeline.first_passes = "pad-matmuls{always}";
  WeftExecutable *executable = weft_compile_module(module, &options);
  if (!executable) return WEFT_FAILED;
  run_program(&run, weft_executable_program(executable), program->key, outcome);
  weft_executable_destroy(executable);
  return run.has_failed ? weft_error(run.ctx, module->loc, "%s", run.error.message) : WEFT_OK;
}
