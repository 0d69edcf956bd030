// What the runtime's tests share: a device (a GPU if the program's argument is "cuda"), an
// allocator that counts, vectors of i32, and a kernel for both kinds of device.
#ifndef WEFT_TEST_RUNTIME_FIXTURE_H
#define WEFT_TEST_RUNTIME_FIXTURE_H

#include "check.h"

#include <stdatomic.h>
#include <string.h>
#include <weft/runtime.h>
#include <weft/support/hash.h>

#define I32 ((DLDataType){kDLInt, 32, 1})
#define REGS(...) ((const WeftReg[]){__VA_ARGS__})
#define INTS(...) ((const int32_t[]){__VA_ARGS__})

static _Thread_local WeftRunError error;
static WeftDevice *device;
static bool on_gpu;

#define MUST(status)                                                                               \
  do {                                                                                             \
    bool failed = (status) != WEFT_OK;                                                             \
    if (failed) fprintf(stderr, "%s\n", error.message);                                            \
    CHECK(!failed);                                                                                \
  } while (0)

#define MUST_EXIST(pointer) MUST((pointer) ? WEFT_OK : WEFT_FAILED)

#define MUST_FAIL(status, text)                                                                    \
  do {                                                                                             \
    CHECK((status) != WEFT_OK);                                                                    \
    MUST_EXIST(strstr(error.message, text));                                                       \
  } while (0)

static struct {
  WeftAllocator base;
  atomic_long references, allocations;
  long fail_at; // the number of the allocation that fails
} counting;

static inline WeftStatus count_allocate(WEFT_UNUSED WeftAllocator *self, int64_t bytes,
                                        void *stream, WeftTensor *tensor, WeftRunError *why) {
  if (++counting.allocations == counting.fail_at)
    return weft_run_fail(why, "the test is out of memory");
  WeftAllocator *inner = weft_device_allocator(device);
  WEFT_TRY(inner->allocate(inner, bytes, stream, tensor, why));
  counting.references++;
  return WEFT_OK;
}

static inline void count_retain(WEFT_UNUSED WeftAllocator *self, void *storage) {
  counting.references++;
  weft_device_allocator(device)->retain(weft_device_allocator(device), storage);
}

static inline void release(void *storage) {
  CHECK(counting.references-- > 0);
  weft_device_allocator(device)->release(weft_device_allocator(device), storage);
}

static inline void count_release(WEFT_UNUSED WeftAllocator *self, void *storage) {
  release(storage);
}

static inline void open_device(int argc, char **argv) {
  on_gpu = argc > 1 && strcmp(argv[1], "cuda") == 0;
  MUST_EXIST(device =
                 weft_device_create(&(WeftDeviceOptions){{on_gpu ? kDLCUDA : kDLCPU}}, &error));
  counting.base = (WeftAllocator){count_allocate, count_retain, count_release};
}

static inline int close_device(void) {
  CHECK(counting.references == 0);
  weft_device_destroy(device);
  return 0;
}

// The next of a fixed sequence of random numbers below `limit`.
static inline int pick(int limit) {
  static uint64_t counter;
  return weft_hash_mix(weft_hash_mix(0, ++counter), 0) % limit;
}

// A vector on the device. `size` must outlive it.
static inline WeftRunValue upload(DLDataType dtype, const void *data, int64_t *size) {
  WeftRunValue value = {WEFT_RUN_TENSOR,
                        .tensor = {{NULL, weft_device_info(device)->id, 1, dtype, size}}};
  int64_t bytes = *size * weft_dtype_bytes(dtype);
  MUST(count_allocate(NULL, bytes, NULL, &value.tensor, &error));
  MUST(weft_device_upload(device, value.tensor.view.data, data, bytes, NULL, &error));
  return value;
}

static inline bool holds_on(void *stream, const WeftRunValue *value, const int32_t *expected,
                            int64_t count) {
  int32_t actual[256];
  CHECK(count <= 256 && value->tensor.view.shape[0] == count);
  MUST(weft_device_download(device, actual, weft_tensor_address(&value->tensor), 4 * count, stream,
                            &error));
  return memcmp(actual, expected, 4 * count) == 0;
}

#define HOLDS(value, ...) holds_on(NULL, value, INTS(__VA_ARGS__), sizeof INTS(__VA_ARGS__) / 4)

static inline WeftRunValue integer(int64_t value) {
  return (WeftRunValue){WEFT_RUN_INT, .integer = value};
}

// Building

static inline WeftReg integer_argument(WeftPlan *plan) {
  return weft_plan_argument(plan, &(WeftPlanPattern){WEFT_RUN_INT}).scalar;
}

static inline WeftPlanValue vector_argument(WeftPlan *plan, DLDataType dtype) {
  return weft_plan_argument(plan,
                            &(WeftPlanPattern){WEFT_RUN_TENSOR, dtype, 1, REGS(WEFT_ANY_REG)});
}

static inline WeftPlanValue fresh_like(WeftPlan *plan, WeftPlanValue value) {
  value.tensor.place = (WeftPlace){weft_plan_allocate_tensor(plan, &value.tensor)};
  return value;
}

// add(out, in, n, k): out[i] = in[i] + k. A negative in[i] sets the error word, if there is one.
static inline void add_on_host(const int64_t *args, int64_t begin, int64_t end) {
  for (int64_t i = begin * 32; i < WEFT_MIN(end * 32, args[2]); i++) {
    int32_t value = ((const int32_t *)args[1])[i];
    if (value < 0 && args[4]) *(uint32_t *)args[4] = 2;
    ((int32_t *)args[0])[i] = value + args[3];
  }
}

#define ADD_PTX(target, prologue)                                                                  \
  ".version 7.8\n.target " target "\n.address_size 64\n"                                           \
  ".visible .entry add(.param .u64 out, .param .u64 in, .param .u64 n, .param .u64 k,\n"           \
  "                    .param .u64 word) {\n"                                                      \
  "  .reg .u32 %block, %thread, %value, %k; .reg .u64 %i, %x; .reg .pred %p;\n" prologue           \
  "  mov.u32 %block, %ctaid.x; mov.u32 %thread, %tid.x;\n"                                         \
  "  cvt.u64.u32 %x, %thread; mad.wide.u32 %i, %block, 32, %x;\n"                                  \
  "  ld.param.u64 %x, [n]; setp.ge.u64 %p, %i, %x; @%p ret;\n"                                     \
  "  ld.param.u64 %x, [in]; mad.lo.u64 %x, %i, 4, %x; ld.u32 %value, [%x];\n"                      \
  "  ld.param.u64 %x, [word]; setp.ne.u64 %p, %x, 0; setp.lt.and.s32 %p, %value, 0, %p;\n"         \
  "  @%p st.u32 [%x], 2;\n"                                                                        \
  "  ld.param.u32 %k, [k]; add.u32 %value, %value, %k;\n"                                          \
  "  ld.param.u64 %x, [out]; mad.lo.u64 %x, %i, 4, %x; st.u32 [%x], %value;\n"                     \
  "  ret;\n}\n"

static const char add_ptx[] = ADD_PTX("sm_80", "");

static inline WeftPlanKernel declare_add(WeftPlan *plan) {
  WeftPlanKernel kernel = weft_plan_kernel(plan, "add");
  weft_plan_set_host_code(plan, kernel, add_on_host);
  weft_plan_set_device_code(plan, kernel, add_ptx, strlen(add_ptx), "add");
  return kernel;
}

// `launch` has the kernel and any extras.
static inline void launch_add_with(WeftPlan *plan, WeftPlanLaunch launch, WeftPlace out,
                                   WeftPlace in, WeftReg n, WeftReg k, WeftReg word) {
  WeftPlace args[] = {out, in, {.offset = n}, {.offset = k}, {.offset = word}};
  launch.args = args;
  launch.arg_count = WEFT_COUNT(args);
  launch.threads[0] = weft_plan_constant(plan, 32);
  if (!launch.blocks.id)
    launch.blocks = weft_plan_compute(plan, WEFT_REG_CEIL_DIV, n, launch.threads[0]);
  launch.work = n;
  weft_plan_launch(plan, &launch);
}

static inline void launch_add(WeftPlan *plan, WeftPlanKernel kernel, WeftPlace out, WeftPlace in,
                              WeftReg n, int64_t k) {
  launch_add_with(plan, (WeftPlanLaunch){kernel}, out, in, n, weft_plan_constant(plan, k),
                  (WeftReg){0});
}

// Running

static inline WeftProgram *load_with(WeftPlan *plan, WeftLoadOptions options) {
  options.device = device;
  options.allocator = &counting.base;
  WeftProgram *program = weft_program_load(plan, &options, &error);
  MUST_EXIST(program);
  return program;
}

static inline WeftProgram *load(WeftPlan *plan) { return load_with(plan, (WeftLoadOptions){0}); }

typedef struct {
  WeftRunValue values[8];
  int64_t dims[32];
} Results;

static inline WeftStatus run_on(void *stream, WeftProgram *program, const WeftRunValue *arguments,
                                Results *results) {
  WeftRun run = {arguments, weft_program_signature(program).argument_count, results->values,
                 results->dims, stream};
  return weft_program_run(program, &run, &error);
}

#define RUN(program, results, ...) run_on(NULL, program, (WeftRunValue[]){__VA_ARGS__}, results)

#endif
