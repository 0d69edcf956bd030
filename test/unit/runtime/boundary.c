// RUN: unit-runtime-boundary
// Arguments, their overlap, and custom ops.
#include "fixture.h"

static void test_argument_checks(void) {
  WeftPlan *plan = weft_plan_create();
  WeftReg three = weft_plan_constant(plan, 3);
  WeftPlanValue x = weft_plan_argument(
      plan, &(WeftPlanPattern){WEFT_RUN_TENSOR, I32, 2, REGS(WEFT_ANY_REG, three)});
  weft_plan_argument(plan, &(WeftPlanPattern){WEFT_RUN_TENSOR, I32, 1, x.tensor.sizes});
  weft_plan_return(plan, &x, 1);
  WeftProgram *program = load(plan);
  Results results;
  int64_t shape[] = {2, 3}, strides[] = {3, 1}, length = 6;
  WeftRunValue b = upload(I32, INTS(0, 1, 2, 3, 4, 5), &length), a = b;
  a.tensor.view.ndim = 2;
  a.tensor.view.shape = shape;
  a.tensor.view.strides = strides;
  MUST_FAIL(RUN(program, &results, a, b), "argument 1: expected size 2 for axis 0, but got 6");
  MUST_FAIL(RUN(program, &results, b, b), "argument 0: expected rank 2, but got 1");
  MUST_FAIL(RUN(program, &results, a, integer(1)), "expected a tensor, but got an integer");
  length = 2;
  strides[0] = 4;
  MUST_FAIL(RUN(program, &results, a, b), "expected stride 3 for axis 0, but got 4");
  length = shape[0] = 1; // Now that stride addresses nothing.
  a.tensor.view.dtype.code = kDLUInt;
  MUST(RUN(program, &results, a, b));
  weft_program_release_results(program, results.values, NULL);
  a.tensor.view.byte_offset = 2;
  MUST_FAIL(RUN(program, &results, a, b), "not aligned for u32");
  a.tensor.view.device.device_type = kDLVulkan;
  MUST_FAIL(RUN(program, &results, a, b), "expected a tensor on");
  a.tensor.view.dtype.code = kDLFloat;
  b.donated = true; // A failure releases it, though it is never bound.
  MUST_FAIL(RUN(program, &results, a, b), "expected elements of i32, but got f32");
  CHECK(counting.references == 0);
  MUST_FAIL(weft_program_run(program, &(WeftRun){0}, &error), "expected 2 arguments, but got 0");
  weft_program_destroy(program);
}

typedef struct {
  int64_t sizes[3], strides[3], offset;
} View;

// No kernel runs, so the views need no memory.
static WeftRunValue fake_tensor(View *view, DLDataType dtype) {
  DLTensor tensor = {(void *)4096,  weft_device_info(device)->id,          3, dtype, view->sizes,
                     view->strides, view->offset * weft_dtype_bytes(dtype)};
  return (WeftRunValue){WEFT_RUN_TENSOR, .tensor = {tensor}};
}

static View random_view(void) {
  View view = {.offset = pick(24)};
  for (int i = 0; i < 3; i++) {
    view.sizes[i] = pick(40) ? 1 + pick(3) : 0;
    view.strides[i] = pick(16);
  }
  return view;
}

static void count_bytes(const View *view, int bytes, uint8_t *counts) {
  for (int i = 0; i < view->sizes[0]; i++)
    for (int j = 0; j < view->sizes[1]; j++)
      for (int k = 0; k < view->sizes[2]; k++) {
        int64_t element =
            view->offset + i * view->strides[0] + j * view->strides[1] + k * view->strides[2];
        for (int byte = 0; byte < bytes; byte++) counts[element * bytes + byte]++;
      }
}

static void test_overlap(void) {
  DLDataType i16 = {kDLInt, 16, 1};
  WeftReg any[] = {WEFT_ANY_REG, WEFT_ANY_REG, WEFT_ANY_REG};
  WeftPlan *plan = weft_plan_create();
  weft_plan_argument(plan, &(WeftPlanPattern){WEFT_RUN_TENSOR, i16, 3, any, any});
  weft_plan_argument(plan, &(WeftPlanPattern){WEFT_RUN_TENSOR, I32, 3, any, any, .written = true});
  weft_plan_return(plan, NULL, 0);
  WeftProgram *program = load(plan);
  Results results;
  int outcomes[2] = {0};
  for (int round = 0; round < 20000; round++) {
    View read = random_view(), written = random_view();
    uint8_t reads[512] = {0}, writes[512] = {0};
    count_bytes(&read, 2, reads);
    count_bytes(&written, 4, writes);
    bool clash = false;
    for (int i = 0; i < 512; i++) clash |= writes[i] > 1 || (writes[i] && reads[i]);
    CHECK(clash ==
          (RUN(program, &results, fake_tensor(&read, i16), fake_tensor(&written, I32)) != WEFT_OK));
    outcomes[clash]++;
  }
  CHECK(outcomes[0] > 2000 && outcomes[1] > 2000);

  // The two halves of each row of a large cache.
  View left = {{4096, 4096, 128}, {4096 * 256, 256, 1}},
       right = {{4096, 4096, 64}, {4096 * 128, 128, 1}, 64};
  MUST(RUN(program, &results, fake_tensor(&left, i16), fake_tensor(&right, I32)));
  right.offset--;
  MUST_FAIL(RUN(program, &results, fake_tensor(&left, i16), fake_tensor(&right, I32)),
            "argument 1 is written, but shares memory with argument 0");
  weft_program_destroy(program);
}

// take([x, none], count, mode) gives the first `count` elements of x, and 2 * count.
enum { SUCCEED, FAIL_LATE, WRONG_STRIDE };

static WeftStatus take(void *state, const WeftCustomCall *call) {
  const WeftRunValue *list = &call->operands[0];
  CHECK(list->kind == WEFT_RUN_LIST && list->list.count == 2 &&
        list->list.items[1].kind == WEFT_RUN_NONE);
  WeftTensor *result = &call->results[0].tensor;
  CHECK(result->view.shape[0] == -1 && result->view.strides[0] == 1);
  int64_t count = result->view.shape[0] = call->operands[1].integer,
          mode = call->operands[2].integer;
  int32_t values[8];
  WEFT_TRY(
      call->allocator->allocate(call->allocator, 4 * count, call->stream, result, call->error));
  WEFT_TRY(weft_device_download(device, values, weft_tensor_address(&list->list.items[0].tensor),
                                4 * count, call->stream, call->error));
  WEFT_TRY(
      weft_device_upload(device, result->view.data, values, 4 * count, call->stream, call->error));
  *(void **)state = result->storage;
  call->results[1].real = 2.0 * count;
  if (mode == WRONG_STRIDE) result->view.strides[0] = 2;
  return mode == FAIL_LATE ? weft_run_fail(call->error, "no luck") : WEFT_OK;
}

static WeftPlan *plan_take(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32), items[] = {fresh_like(plan, x), {WEFT_RUN_NONE}},
                results[2];
  WeftPlanValue operands[] = {
      {WEFT_RUN_LIST, .items = items, .item_count = 2}, {WEFT_RUN_INT}, {WEFT_RUN_INT}};
  operands[1].scalar = integer_argument(plan);
  operands[2].scalar = integer_argument(plan);
  launch_add(plan, declare_add(plan), items[0].tensor.place, x.tensor.place, x.tensor.sizes[0], 10);
  WeftPlanPattern patterns[] = {{WEFT_RUN_TENSOR, I32, 1, REGS(WEFT_ANY_REG)}, {WEFT_RUN_FLOAT}};
  weft_plan_set_location(plan, "ops.py:1:1");
  weft_plan_call(plan, "demo::take", operands, 3, patterns, results, 2);
  weft_plan_return(plan, results, 2);
  return plan;
}

static void test_custom_op(void) {
  MUST_FAIL(!weft_program_load(plan_take(), &(WeftLoadOptions){device}, &error),
            "custom op 'demo::take' has no body and is not registered");
  void *made;
  WeftNamedCustomOp op = {"demo::take", {take, &made}};
  WeftProgram *program =
      load_with(plan_take(), (WeftLoadOptions){.custom_ops = &op, .custom_op_count = 1});
  WeftRunValue x = upload(I32, INTS(1, 2, 3, 4), &(int64_t){4});
  Results results;
  MUST_FAIL(RUN(program, &results, x, integer(2), integer(FAIL_LATE)),
            "ops.py:1:1: custom op 'demo::take': no luck");
  MUST_FAIL(RUN(program, &results, x, integer(2), integer(WRONG_STRIDE)),
            "result 0: expected stride 1");
  CHECK(counting.references == 1);
  MUST(RUN(program, &results, x, integer(3), integer(SUCCEED)));
  CHECK(HOLDS(results.values, 11, 12, 13) && results.values[0].tensor.storage == made);
  CHECK(results.values[1].real == 6.0);
  weft_program_release_results(program, results.values, NULL);
  weft_program_destroy(program);
  release(x.tensor.storage);
}

int main(int argc, char **argv) {
  open_device(argc, argv);
  test_argument_checks();
  test_overlap();
  test_custom_op();
  return close_device();
}
