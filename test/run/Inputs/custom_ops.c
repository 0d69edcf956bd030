// Custom ops on the CPU, for the tests of weft-run.
#include <signal.h>
#include <unistd.h>
#include <weft/runtime.h>

// (ts = [memref<?xi32>, ...], unused = none) -> the elements that are not 0
static WeftStatus nonzero(WEFT_UNUSED void *state, const WeftCustomCall *call) {
  const WeftRunValue *list = &call->operands[0];
  if (call->operands[1].kind != WEFT_RUN_NONE) return weft_run_fail(call->error, "expected none");
  int64_t room = 0, count = 0;
  for (size_t i = 0; i < list->list.count; i++) room += list->list.items[i].tensor.view.shape[0];
  WeftTensor *result = &call->results[0].tensor;
  WEFT_TRY(call->allocator->allocate(call->allocator, 4 * room, call->stream, result, call->error));
  for (size_t i = 0; i < list->list.count; i++) {
    const WeftTensor *tensor = &list->list.items[i].tensor;
    const int32_t *values = weft_tensor_address(tensor);
    for (int64_t j = 0; j < tensor->view.shape[0]; j++)
      if (values[j]) ((int32_t *)result->view.data)[count++] = values[j];
  }
  result->view.shape[0] = count;
  return count ? WEFT_OK : weft_run_fail(call->error, "all are zero");
}

// (x = mut memref<..xf32>, at = index): adds the number of calls so far to the element `at` places
// after the first, so that no two calls agree.
static WeftStatus drift(void *state, const WeftCustomCall *call) {
  ((float *)weft_tensor_address(&call->operands[0].tensor))[call->operands[1].integer] +=
      ++*(int *)state * 1e-3f;
  return WEFT_OK;
}

// (rank = index, dies = i1): rank 1 dies, or gets stuck.
static WeftStatus misbehave(WEFT_UNUSED void *state, const WeftCustomCall *call) {
  if (call->operands[0].integer != 1) return WEFT_OK;
  sleep(call->operands[1].integer ? 1 : 60);
  raise(SIGKILL);
  return WEFT_OK;
}

static int calls;

const WeftNamedCustomOp weft_custom_ops[] = {{"test::nonzero", {nonzero}},
                                             {"test::drift", {drift, &calls}},
                                             {"test::misbehave", {misbehave}},
                                             {0}};
