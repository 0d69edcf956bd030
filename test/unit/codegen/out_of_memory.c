// RUN: rm -rf %t && unit-codegen-out_of_memory cpu %t 2>&1 | count 0
//
// Whichever allocation fails, the caller gets an error, nothing is printed or leaked, and the next
// try works.
#include "embedder.h"
#include "scarce_memory.h"

#include <weft/runtime.h>

enum { N = 4 };

// Two rounds of x = x * x + 1, as matrices. The result is returned in flight.
static const char PROGRAM[] =
    "!m = tensor<2x2xf16>\n"
    "!f = !coll.future<!m>\n"
    "coll.group @world\n"
    "func.func @main(%x: tensor<4xf16>) -> !f {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %c1 = arith.constant 1 : index\n"
    "  %c2 = arith.constant 2 : index\n"
    "  %shift = arith.constant dense<[[1.0, 0.0], [0.0, 1.0]]> : !m\n"
    "  %start = nd.reshape %x to [2, 2] : tensor<4xf16> -> !m\n"
    "  %end = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %start) -> !m {\n"
    "    %square = nd.matmul %a, %a : !m, !m -> !m\n"
    "    %next = arith.addf %square, %shift : !m\n"
    "    scf.yield %next : !m\n"
    "  }\n"
    "  %sum = coll.all_reduce sum %end group @world : !m -> !f\n"
    "  return %sum : !f\n"
    "}\n";

// [[1, 1], [0, 1]] becomes [[2, 2], [0, 2]], and then [[5, 8], [0, 5]].
static const uint16_t INPUT[N] = {0x3c00, 0x3c00, 0, 0x3c00},
                      EXPECTED[N] = {0x4500, 0x4800, 0, 0x4500};

static const char *device_name, *cache_dir;

typedef struct {
  WeftDevice *device;
  WeftCommunicator *link;
  WeftExecutable *executable;
} Setup;

static WeftCompileOptions options_for(const Setup *setup, WeftNamedGroup *group) {
  *group = (WeftNamedGroup){"world", setup->link};
  return (WeftCompileOptions){
      {setup->device, .groups = group, .group_count = 1}, .cache_dir = cache_dir, .threads = 1};
}

static Setup open_setup(void) {
  Setup setup = {open_device(device_name)};
  WeftRunError error;
  setup.link =
      weft_simulated_communicator_create(setup.device, &(WeftSimulatedLink){1, 0, 1e9}, &error);
  check_status(setup.link ? WEFT_OK : WEFT_FAILED, &error);
  return setup;
}

static void close_setup(const Setup *setup) {
  weft_executable_destroy(setup->executable);
  weft_communicator_destroy(setup->link);
  weft_device_destroy(setup->device);
}

static bool blames_memory(const char *message) {
  return strstr(message, "out of memory") || strstr(message, "out of host memory");
}

// Returns whether an allocation failed.
static bool call(const Setup *setup, Scarcity during) {
  WeftRunValue x = upload(setup->device, (DLDataType){kDLFloat, 16, 1}, &(int64_t){N}, INPUT);
  x.donated = true;
  Results results;
  WeftRun run = {&x, 1, results.values, results.dims};
  WeftRunError error;
  scarcity = during;
  WeftStatus status = weft_program_run(weft_executable_program(setup->executable), &run, &error);
  bool has_failed = end_scarcity();
  if (status != WEFT_OK) {
    if (!has_failed || !blames_memory(error.message)) check_status(status, &error);
    return true;
  }
  const WeftFuture *future = &results.values[0].future;
  check_status(future->wait(future->state, NULL, &error), &error);
  uint16_t values[N];
  collect(setup->device, &results.values[0], values);
  CHECK(memcmp(values, EXPECTED, sizeof values) == 0);
  return has_failed;
}

// LLVM is part of libweft-compiler.so, so only libweft.so, which has all arenas, is starved.
static bool starve_compiler(long number, bool stays_scarce) {
  Setup setup = open_setup();
  WeftNamedGroup group;
  WeftCompileOptions options = options_for(&setup, &group);
  char *errors;
  scarcity = (Scarcity){"libweft.so", number, stays_scarce};
  setup.executable = weft_compile_text(weft_string(PROGRAM), "test.mlir", &options, &errors);
  bool has_failed = end_scarcity();
  if (setup.executable)
    call(&setup, (Scarcity){0});
  else
    CHECK(has_failed && (!errors || blames_memory(errors)));
  free(errors);
  close_setup(&setup);
  return has_failed;
}

static bool starve_first_run(long number, bool stays_scarce) {
  Setup setup = open_setup();
  WeftNamedGroup group;
  setup.executable = compile(PROGRAM, options_for(&setup, &group));
  bool has_failed = call(&setup, (Scarcity){"libweft", number, stays_scarce});
  call(&setup, (Scarcity){0});
  close_setup(&setup);
  return has_failed;
}

static bool starve_loader(long number, bool stays_scarce) {
  WeftPlan *plan = weft_plan_create();
  weft_plan_data(plan, INPUT, sizeof INPUT);
  weft_plan_group(plan, "alone", 1);
  weft_plan_return(plan, NULL, 0);
  WeftRunError error;
  scarcity = (Scarcity){"libweft", number, stays_scarce};
  WeftDevice *device = weft_device_create(&(WeftDeviceOptions){{kDLCPU}}, &error);
  WeftProgram *program =
      device ? weft_program_load(plan, &(WeftLoadOptions){device}, &error) : NULL;
  bool has_failed = end_scarcity();
  CHECK(program ? !has_failed : blames_memory(error.message));
  if (!device) weft_plan_destroy(plan);
  weft_program_destroy(program);
  weft_device_destroy(device);
  return has_failed;
}

// Fails the first allocation, then the second, and so on until there is none left.
static void fail_each(bool (*attempt)(long number, bool stays_scarce)) {
  long number = 1;
  while (attempt(number, false) && attempt(number, true)) number++;
  CHECK(number > 5);
}

int main(int argc, char **argv) {
  CHECK(argc == 3);
  device_name = argv[1];
  WeftDevice *held = open_device(device_name); // so that a GPU's context is made only once
  cache_dir = argv[2];
  fail_each(starve_first_run);
  weft_device_destroy(held);
  if (strcmp(device_name, "cpu") != 0) return 0;
  fail_each(starve_compiler);
  cache_dir = "";
  fail_each(starve_compiler);
  fail_each(starve_loader);
}
