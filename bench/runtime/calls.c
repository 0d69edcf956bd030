// What a call of a plan costs when its kernels do nothing.  usage: bench-runtime [cuda]
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft/runtime.h>

static const char empty_ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                                ".visible .entry empty(.param .u64 a, .param .u64 b) { ret; }\n";

static void empty(WEFT_UNUSED const int64_t *args, WEFT_UNUSED int64_t begin,
                  WEFT_UNUSED int64_t end) {}

static WeftRunError error;

static void require(bool succeeded) {
  if (succeeded) return;
  fprintf(stderr, "error: %s\n", error.message);
  exit(EXIT_FAILURE);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

// A chain of launches from an argument, through a temporary, to a fresh result.
static WeftPlan *plan_chain(DLDataType dtype, int launches) {
  WeftPlan *plan = weft_plan_create();
  WeftReg one = weft_plan_constant(plan, 1);
  WeftPlanValue x = weft_plan_argument(
                    plan, &(WeftPlanPattern){WEFT_RUN_TENSOR, dtype, 1, &WEFT_ANY_REG}),
                y = x;
  y.tensor.place.slot = weft_plan_allocate_tensor(plan, &x.tensor);
  WeftPlace temporary = {weft_plan_allocate(plan, x.tensor.sizes[0])};
  WeftPlanKernel kernel = weft_plan_kernel(plan, "empty");
  weft_plan_set_host_code(plan, kernel, empty);
  weft_plan_set_device_code(plan, kernel, empty_ptx, sizeof empty_ptx, "empty");
  for (int i = 0; i < launches; i++) {
    WeftPlace args[] = {i == 0 ? x.tensor.place : temporary,
                        i == launches - 1 ? y.tensor.place : temporary};
    weft_plan_launch(plan, &(WeftPlanLaunch){kernel, args, 2, one});
  }
  weft_plan_return(plan, &y, 1);
  return plan;
}

// The fastest of five batches, until the device is idle.
static double time_calls(WeftDevice *device, int launches, bool no_graphs, bool input_moves) {
  WeftLoadOptions options = {device, .no_graphs = no_graphs};
  DLDataType f32 = {kDLFloat, 32, 1};
  WeftProgram *program = weft_program_load(plan_chain(f32, launches), &options, &error);
  require(program);
  int64_t size = 8, dims[2];
  WeftRunValue x = {WEFT_RUN_TENSOR,
                    .tensor = {{&size, weft_device_info(device)->id, 1, f32, &size}}},
               y;
  double best = 1;
  int calls = 20000 / (launches + 4);
  for (int batch = 0; batch < 5; batch++) {
    double start = now();
    for (int i = 0; i < calls; i++) {
      x.tensor.view.byte_offset = input_moves ? 64 * i : 0;
      require(weft_program_run(program, &(WeftRun){&x, 1, &y, dims}, &error) == WEFT_OK);
      weft_program_release_results(program, &y, NULL);
    }
    require(weft_program_synchronize(program, NULL, &error) == WEFT_OK);
    double each = (now() - start) / calls;
    best = WEFT_MIN(best, each);
  }
  weft_program_destroy(program);
  return best * 1e6;
}

int main(int argc, char **argv) {
  bool gpu = argc > 1 && strcmp(argv[1], "cuda") == 0;
  WeftDevice *device = weft_device_create(&(WeftDeviceOptions){{gpu ? kDLCUDA : kDLCPU}}, &error);
  require(device);
  printf("microseconds a call\nlaunches  one by one%s\n",
         gpu ? "    replayed  with a moving input" : "");
  static const int lengths[] = {0, 1, 2, 3, 4, 8, 100};
  for (size_t i = 0; i < WEFT_COUNT(lengths); i++) {
    printf("%8d  %10.3f", lengths[i], time_calls(device, lengths[i], true, false));
    if (gpu) printf("  %10.3f", time_calls(device, lengths[i], false, false));
    if (gpu) printf("  %19.3f", time_calls(device, lengths[i], false, true));
    putchar('\n');
  }
  weft_device_destroy(device);
  return EXIT_SUCCESS;
}
