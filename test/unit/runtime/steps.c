// RUN: unit-runtime-steps
// Scalars, control flow, memory and kernels.
#include "fixture.h"

#include <pthread.h>

static WeftStatus compute(WeftRegOp op, int64_t a, int64_t b, int64_t *result) {
  WeftPlan *plan = weft_plan_create();
  WeftReg left = integer_argument(plan), right = integer_argument(plan);
  weft_plan_set_location(plan, "sizes.py:3:1");
  WeftReg value = weft_plan_compute(plan, op, left, right);
  WeftReg folded =
      weft_plan_compute(plan, op, weft_plan_constant(plan, a), weft_plan_constant(plan, b));
  int64_t constant;
  bool is_constant = weft_plan_is_constant(plan, folded, &constant);
  weft_plan_return(plan, &(WeftPlanValue){WEFT_RUN_INT, .scalar = value}, 1);
  WeftProgram *program = load(plan);
  Results results;
  WeftStatus status = RUN(program, &results, integer(a), integer(b));
  weft_program_destroy(program);
  CHECK(is_constant == (status == WEFT_OK));
  WEFT_TRY(status);
  *result = results.values[0].integer;
  CHECK(*result == constant);
  return WEFT_OK;
}

static void test_arithmetic(void) {
  static const struct {
    WeftRegOp op;
    int64_t a, b, expected;
  } cases[] = {
      {WEFT_REG_DIV, -7, 2, -3},
      {WEFT_REG_REM, -7, 2, -1},
      {WEFT_REG_FLOOR_DIV, -7, 2, -4},
      {WEFT_REG_FLOOR_DIV, 7, -2, -4},
      {WEFT_REG_FLOOR_DIV, -8, 2, -4},
      {WEFT_REG_CEIL_DIV, 7, 2, 4},
      {WEFT_REG_CEIL_DIV, -7, 2, -3},
      {WEFT_REG_CEIL_DIV, -7, -2, 4},
      {WEFT_REG_DIV, INT64_MIN, -1, INT64_MIN},
      {WEFT_REG_REM, INT64_MIN, -1, 0},
      {WEFT_REG_UDIV, -1, 2, INT64_MAX},
      {WEFT_REG_ADD, INT64_MAX, 1, INT64_MIN},
      {WEFT_REG_SHR, -8, 65, -4},
      {WEFT_REG_USHR, -1, 63, 1},
      {WEFT_REG_LT, -1, 0, 1},
      {WEFT_REG_ULT, -1, 0, 0},
      {WEFT_REG_MIN, -1, 0, -1},
  };
  int64_t result;
  for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
    MUST(compute(cases[i].op, cases[i].a, cases[i].b, &result));
    CHECK(result == cases[i].expected);
  }
  MUST_FAIL(compute(WEFT_REG_UREM, 1, 0, &result), "sizes.py:3:1: division by zero");
  MUST_FAIL(compute(WEFT_REG_CHECKED_MUL, 1L << 32, 1L << 31, &result), "a size overflows");
}

// Adds 1 into a fresh vector until the first element reaches `limit`.
static WeftProgram *load_loop(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32), carried = x;
  WeftReg limit = integer_argument(plan), n = x.tensor.sizes[0];
  WeftPlanKernel add = declare_add(plan);
  weft_plan_check(plan, weft_plan_compute(plan, WEFT_REG_LT, (WeftReg){0}, n),
                  "{} elements and limit {}", REGS(n, limit), 2);
  carried.tensor.place.slot = weft_plan_slot(plan);
  weft_plan_share(plan, carried.tensor.place.slot, x.tensor.place.slot);
  WeftLabel head = weft_plan_label(plan), done = weft_plan_label(plan);
  weft_plan_place_label(plan, head);
  WeftReg first = weft_plan_read(plan, carried.tensor.place, 4);
  weft_plan_jump_unless(plan, weft_plan_compute(plan, WEFT_REG_LT, first, limit), done);
  WeftPlanValue next = fresh_like(plan, x);
  launch_add(plan, add, next.tensor.place, carried.tensor.place, n, 1);
  weft_plan_share(plan, carried.tensor.place.slot, next.tensor.place.slot);
  weft_plan_jump(plan, head);
  weft_plan_place_label(plan, done);
  weft_plan_return(plan, &carried, 1);
  return load(plan);
}

static void test_loop(void) {
  WeftProgram *program = load_loop();
  WeftRunValue x = upload(I32, INTS(1, 10, 100), &(int64_t){3}),
               empty = upload(I32, NULL, &(int64_t){0});
  Results results;
  MUST(RUN(program, &results, x, integer(6)));
  CHECK(HOLDS(results.values, 6, 15, 105) && HOLDS(&x, 1, 10, 100));
  weft_program_release_results(program, results.values, NULL);

  MUST(RUN(program, &results, x, integer(0)));
  CHECK(results.values[0].tensor.storage == x.tensor.storage && counting.references == 3);
  weft_program_release_results(program, results.values, NULL);

  MUST_FAIL(RUN(program, &results, empty, integer(-4)), "0 elements and limit -4");
  for (int i = 1; i <= 5; i++) {
    counting.fail_at = counting.allocations + i;
    MUST_FAIL(RUN(program, &results, x, integer(6)), "the test is out of memory");
    CHECK(counting.references == 2);
  }
  weft_program_destroy(program);
  release(x.tensor.storage);
  release(empty.tensor.storage);
}

static void test_data_and_shared_results(void) {
  WeftPlan *plan = weft_plan_create();
  WeftReg one = weft_plan_constant(plan, 1), four = weft_plan_constant(plan, 4);
  WeftSlot data = weft_plan_data(plan, INTS(5, 6, 7, 8), 16);
  WeftSlot copy = weft_plan_allocate(plan, weft_plan_constant(plan, 16));
  weft_plan_copy(plan, (WeftPlace){copy}, (WeftPlace){data}, weft_plan_constant(plan, 16));
  weft_plan_release(plan, data);
  WeftPlanValue views[] = {{WEFT_RUN_TENSOR, {{copy}, I32, 1, &four, &one}},
                           {WEFT_RUN_TENSOR, {{copy, four}, I32, 1, &one, &one}}};
  weft_plan_return(plan, views, 2);
  WeftProgram *program = load(plan);
  Results first, second;
  MUST(run_on(NULL, program, NULL, &first));
  MUST(run_on(NULL, program, NULL, &second));
  const WeftTensor *whole = &second.values[0].tensor, *part = &second.values[1].tensor;
  CHECK(whole->storage == part->storage && whole->view.data == part->view.data &&
        part->view.byte_offset == 4);
  CHECK(whole->storage != first.values[0].tensor.storage);
  CHECK(HOLDS(&second.values[0], 5, 6, 7, 8) && HOLDS(&second.values[1], 6));
  weft_program_release_results(program, first.values, NULL);
  weft_program_release_results(program, second.values, NULL);
  weft_program_destroy(program);
}

static void test_error_word(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32);
  weft_plan_set_location(plan, "model.py:7:2");
  WeftReg word = weft_plan_error_word(plan, (const char *[]){"first", "index out of range"}, 2);
  WeftPlace place = x.tensor.place;
  launch_add_with(plan, (WeftPlanLaunch){declare_add(plan)}, place, place, x.tensor.sizes[0],
                  (WeftReg){0}, word);
  weft_plan_return(plan, NULL, 0);
  WeftProgram *program = load(plan);
  WeftRunValue bad = upload(I32, INTS(1, -1), &(int64_t){2}),
               good = upload(I32, INTS(1, 1), &(int64_t){2});
  Results results;
  const char *message = "model.py:7:2: index out of range";
  MUST_FAIL(RUN(program, &results, bad) || (on_gpu && RUN(program, &results, good)), message);
  MUST(RUN(program, &results, good));
  MUST_FAIL(RUN(program, &results, bad) || weft_program_synchronize(program, NULL, &error),
            message);
  MUST(RUN(program, &results, good));
  MUST(weft_program_synchronize(program, NULL, &error));
  weft_program_destroy(program);
  release(bad.tensor.storage);
  release(good.tensor.storage);
}

static WeftStatus provide_second_time(void *state, WeftKernelCode *code, WeftRunError *why) {
  if (++*(int *)state == 1) return weft_run_fail(why, "not yet");
  *code = (WeftKernelCode){add_on_host, add_ptx, sizeof add_ptx, "add"};
  return WEFT_OK;
}

static void test_lazy_kernel(void) {
  int calls = 0;
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32);
  WeftPlanKernel add = weft_plan_kernel(plan, "add");
  weft_plan_set_lazy_code(plan, add, provide_second_time, &calls);
  launch_add(plan, add, x.tensor.place, x.tensor.place, x.tensor.sizes[0], 3);
  weft_plan_return(plan, NULL, 0);
  WeftProgram *program = load(plan);
  WeftRunValue value = upload(I32, INTS(1), &(int64_t){1});
  Results results;
  CHECK(calls == 0);
  MUST_FAIL(RUN(program, &results, value), "not yet");
  MUST(RUN(program, &results, value));
  MUST(RUN(program, &results, value));
  CHECK(calls == 2 && HOLDS(&value, 7));
  weft_program_destroy(program);
  release(value.tensor.storage);
}

// x + 1 + 2 + 3, through a temporary.
static WeftProgram *load_chain(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32), y = fresh_like(plan, x);
  WeftReg n = x.tensor.sizes[0];
  WeftPlanKernel add = declare_add(plan);
  WeftPlace temporary = {weft_plan_allocate(
      plan, weft_plan_compute(plan, WEFT_REG_MUL, n, weft_plan_constant(plan, 4)))};
  launch_add(plan, add, temporary, x.tensor.place, n, 1);
  weft_plan_release(plan, x.tensor.place.slot);
  launch_add(plan, add, temporary, temporary, n, 2);
  launch_add(plan, add, y.tensor.place, temporary, n, 3);
  weft_plan_return(plan, &y, 1);
  return load(plan);
}

static void test_many_blocks(void) {
  int64_t size = 100003;
  int32_t *values = malloc(4 * size);
  for (int i = 0; i < size; i++) values[i] = i;
  WeftRunValue x = upload(I32, values, &size);
  x.donated = true;
  WeftProgram *program = load_chain();
  Results results;
  MUST(RUN(program, &results, x));
  MUST(weft_device_download(device, values, results.values[0].tensor.view.data, 4 * size, NULL,
                            &error));
  for (int i = 0; i < size; i++) CHECK(values[i] == i + 6);
  weft_program_release_results(program, results.values, NULL);
  weft_program_destroy(program);
  free(values);
}

static void *call_repeatedly(void *program) {
  static atomic_int next;
  int32_t seed = 1000 * next++;
  void *stream;
  MUST(weft_device_create_stream(device, &stream, &error));
  WeftRunValue x = upload(I32, &seed, &(int64_t){1});
  for (int i = 0; i < (on_gpu ? 500 : 25000); i++) {
    Results results;
    MUST(run_on(stream, program, &x, &results));
    CHECK(holds_on(stream, results.values, INTS(seed + 6), 1));
    weft_program_release_results(program, results.values, stream);
  }
  release(x.tensor.storage);
  weft_device_destroy_stream(device, stream);
  return NULL;
}

static void test_threads(void) {
  WeftProgram *program = load_chain();
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    CHECK(pthread_create(&threads[i], NULL, call_repeatedly, program) == 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  CHECK(counting.references <= 4); // at most a kept temporary for each
  weft_program_destroy(program);
}

static void test_incomplete_plans(void) {
  WeftLoadOptions options = {device};
  MUST_FAIL(!weft_program_load(weft_plan_create(), &options, &error), "does not return");
  WeftPlan *plan = weft_plan_create();
  weft_plan_kernel(plan, "ghost");
  weft_plan_return(plan, NULL, 0);
  MUST_FAIL(!weft_program_load(plan, &options, &error), "kernel ghost has no code");
}

int main(int argc, char **argv) {
  open_device(argc, argv);
  test_arithmetic();
  test_loop();
  test_data_and_shared_results();
  test_error_word();
  test_lazy_kernel();
  test_many_blocks();
  test_threads();
  test_incomplete_plans();
  return close_device();
}
