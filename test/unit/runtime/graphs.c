// REQUIRES: gpu
// RUN: unit-runtime-graphs cuda
// Replay must not show: inputs move, sizes change, and earlier results are still held.
#include "fixture.h"

#include <pthread.h>

enum { CALLS = 40 };

static const DLDataType f32 = {kDLFloat, 32, 1};

// x + 1 + 2 + 3 + 4, by launches that use all that the GPU has.
static WeftProgram *load_chain(bool no_graphs) {
  static const char dependent_ptx[] = ADD_PTX("sm_90", "  griddepcontrol.wait;\n");
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, I32), y = fresh_like(plan, x);
  WeftPlace temporary = {weft_plan_allocate(plan, weft_plan_constant(plan, 1024))};
  WeftPlanLaunch launch = {
      declare_add(plan),
      .shared_bytes = weft_plan_constant(plan, weft_device_info(device)->max_shared_bytes)};
  if (weft_device_info(device)->compute_capability >= 90) {
    void *cubin;
    size_t size;
    MUST(weft_device_assemble(device, dependent_ptx, &cubin, &size, &error));
    weft_plan_set_device_code(plan, launch.kernel, cubin, size, "add");
    free(cubin);
    launch.blocks = launch.cluster = weft_plan_constant(plan, 16);
    launch.dependent = true;
  }
  for (int k = 1; k <= 4; k++)
    launch_add_with(plan, launch, k == 4 ? y.tensor.place : temporary,
                    k == 1 ? x.tensor.place : temporary, x.tensor.sizes[0],
                    weft_plan_constant(plan, k), (WeftReg){0});
  weft_plan_return(plan, &y, 1);
  return load_with(plan, (WeftLoadOptions){.no_graphs = no_graphs});
}

static void test_patched_kernels(bool no_graphs) {
  WeftProgram *program = load_chain(no_graphs);
  static int32_t values[CALLS + 256];
  for (size_t i = 0; i < WEFT_COUNT(values); i++) values[i] = i;
  int64_t sizes[CALLS];
  WeftRunValue inputs[CALLS];
  Results results[CALLS];
  for (int i = 0; i < CALLS; i++) {
    sizes[i] = 1 + i * 37 % 200;
    inputs[i] = upload(I32, values + i, &sizes[i]);
  }
  for (int i = 0; i < CALLS; i++) MUST(RUN(program, &results[i], inputs[i]));
  for (int i = 0; i < CALLS; i++) {
    CHECK(holds_on(NULL, results[i].values, values + i + 10, sizes[i]));
    weft_program_release_results(program, results[i].values, NULL);
    release(inputs[i].tensor.storage);
  }
  WeftGraphCounts counts = weft_program_graph_counts(program);
  CHECK(counts.captured == !no_graphs && counts.launched == (no_graphs ? 0 : CALLS - 2));
  weft_program_destroy(program);
}

// x * w * w * w * w, for 1 by 1 matrices.
static WeftProgram *load_products(void) {
  WeftPlan *plan = weft_plan_create();
  WeftPlanValue x = vector_argument(plan, f32), y = fresh_like(plan, x);
  WeftReg one = weft_plan_constant(plan, 1);
  WeftPlanMatrix weight = {{weft_plan_data(plan, &(float){2}, 4)}, one, one, one}, in = weight,
                 out = weight;
  in.place = x.tensor.place;
  for (int i = 0; i < 4; i++, in = out) {
    out.place = i == 3 ? y.tensor.place
                       : (WeftPlace){weft_plan_allocate(plan, weft_plan_constant(plan, 4))};
    weft_plan_matmul(plan, &(WeftPlanMatmul){f32, f32, one, one, one, one, in, weight, out});
  }
  weft_plan_return(plan, &y, 1);
  return load(plan);
}

static void test_products(bool hold_results) {
  WeftProgram *program = load_products();
  WeftRunValue x = upload(f32, &(float){0}, &(int64_t){1});
  Results results[CALLS];
  for (int i = 0; i < CALLS; i++) {
    float value = i;
    MUST(weft_device_upload(device, x.tensor.view.data, &value, 4, NULL, &error));
    MUST(RUN(program, &results[i], x));
    MUST(weft_device_download(device, &value, results[i].values[0].tensor.view.data, 4, NULL,
                              &error));
    CHECK(value == 16 * i);
    if (!hold_results) weft_program_release_results(program, results[i].values, NULL);
  }
  // If the last product's result keeps moving, the first three are still replayed.
  CHECK(weft_program_graph_counts(program).launched >= CALLS / 2);
  for (int i = 0; i < CALLS; i++) weft_program_release_results(program, results[i].values, NULL);
  weft_program_destroy(program);
  release(x.tensor.storage);
}

// Each program is captured on its second call, and waits for the whole GPU when it is destroyed.
static void *load_call_and_destroy(WEFT_UNUSED void *unused) {
  void *stream;
  MUST(weft_device_create_stream(device, &stream, &error));
  for (int32_t i = 0; i < 10; i++) {
    WeftProgram *program = load_chain(false);
    WeftRunValue x = upload(I32, &i, &(int64_t){1});
    for (int call = 0; call < 4; call++) {
      Results results;
      MUST(run_on(stream, program, &x, &results));
      CHECK(holds_on(stream, results.values, INTS(i + 10), 1));
      weft_program_release_results(program, results.values, stream);
    }
    weft_program_destroy(program);
    release(x.tensor.storage);
  }
  weft_device_destroy_stream(device, stream);
  return NULL;
}

static void test_captures_beside_teardowns(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    CHECK(pthread_create(&threads[i], NULL, load_call_and_destroy, NULL) == 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void test_driver_errors(void) {
  void *cubin;
  size_t size;
  MUST_FAIL(
      weft_device_assemble(device, ADD_PTX("sm_80", "  frobnicate;\n"), &cubin, &size, &error),
      "frobnicate");
  MUST_FAIL(count_allocate(NULL, 1L << 46, NULL, &(WeftTensor){0}, &error), "out of GPU memory");
}

int main(int argc, char **argv) {
  open_device(argc, argv);
  test_driver_errors();
  test_patched_kernels(true);
  test_patched_kernels(false);
  test_products(false);
  test_products(true);
  test_captures_beside_teardowns();
  return close_device();
}
