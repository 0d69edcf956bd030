// RUN: unit-codegen-executables cpu
//
// The life of an executable: kernels that wait for their first launch, threads, and leaks.
#include "embedder.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <weft/support.h>

enum { THREADS = 4, MAX_LENGTH = 50 };

// Returns x - max(x), and for an x of odd length twice that.
static const char SHIFT[] =
    "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
    "  %n = nd.dim %x, 0 : tensor<?xf32>\n"
    "  %max = nd.reduce max %x [0] : tensor<?xf32> -> tensor<f32>\n"
    "  %maxes = nd.broadcast %max [] to [%n] : tensor<f32> -> tensor<?xf32>\n"
    "  %shifted = arith.subf %x, %maxes : tensor<?xf32>\n"
    "  %odd = arith.index_cast %n : index to i1\n"
    "  %y = scf.if %odd -> tensor<?xf32> {\n"
    "    %twice = arith.addf %shifted, %shifted : tensor<?xf32>\n"
    "    scf.yield %twice : tensor<?xf32>\n"
    "  } else {\n"
    "    scf.yield %shifted : tensor<?xf32>\n"
    "  }\n"
    "  return %y : tensor<?xf32>\n"
    "}\n";

// Returns |2x|^2, by a matrix product whose operand is a temporary.
static const char SQUARED_NORM[] =
    "func.func @main(%x: tensor<3xf32>) -> tensor<1x1xf32> {\n"
    "  %y = arith.addf %x, %x : tensor<3xf32>\n"
    "  %row = nd.reshape %y to [1, 3] : tensor<3xf32> -> tensor<1x3xf32>\n"
    "  %column = nd.reshape %y to [3, 1] : tensor<3xf32> -> tensor<3x1xf32>\n"
    "  %z = nd.matmul %row, %column : tensor<1x3xf32>, tensor<3x1xf32> -> tensor<1x1xf32>\n"
    "  return %z : tensor<1x1xf32>\n"
    "}\n";

// Two lazy kernels with one body, which stores 7 in the first element.
#define SEVEN(name)                                                                                \
  "kernel.func @" name "(%p: !kernel.ptr) attributes {lazy, max_threads = 1} {\n"                  \
  "  %at = arith.constant 0 : i32\n"                                                               \
  "  %seven = arith.constant 7.0 : f32\n"                                                          \
  "  kernel.store %seven to %p[%at] align 4 : !kernel.ptr, i32, f32\n"                             \
  "}\n"
#define LAUNCH(name, memref)                                                                       \
  "  kernel.launch @" name " blocks %one threads %one cluster %one shared %zero work %one\n"       \
  "      writes(" memref " : memref<1xf32>)\n"

static const char LAZY[] = SEVEN("seven_1") SEVEN(
    "seven_2") "func.func @main(%x: memref<2xf32>) {\n"
               "  %zero = arith.constant 0 : index\n"
               "  %one = arith.constant 1 : index\n"
               "  %a = nd.view %x offset 0 sizes [1] strides [1] : memref<2xf32> -> memref<1xf32>\n"
               "  %b = nd.view %x offset 1 sizes [1] strides [1] : memref<2xf32> -> "
               "memref<1xf32>\n" LAUNCH("seven_1", "%a") LAUNCH("seven_2", "%b") "  return\n"
                                                                                 "}\n";

typedef struct {
  WeftDevice *device;
  WeftExecutable *executable;
} Loaded;

static Loaded load(WeftDevice *device, const char *text) {
  return (Loaded){device,
                  compile(text, (WeftCompileOptions){.load.device = device, .cache_dir = ""})};
}

static void check_shift(const Loaded *loaded, int64_t length) {
  float values[MAX_LENGTH];
  for (int i = 0; i < length; i++) values[i] = (float)i;
  WeftRunValue x = upload(loaded->device, F32, &length, values);
  x.donated = true;
  Results results;
  run(loaded->executable, &x, 1, &results);
  collect(loaded->device, &results.values[0], values);
  for (int i = 0; i < length; i++) CHECK(values[i] == (i - length + 1) * (length % 2 + 1));
}

static void *call_shift(void *loaded) {
  for (int i = 0; i < 500; i++) check_shift(loaded, 1 + i % MAX_LENGTH);
  return NULL;
}

static void *call_lazy(void *data) {
  const Loaded *loaded = data;
  float values[] = {1, 2};
  WeftRunValue x = upload(loaded->device, F32, &(int64_t){2}, values);
  Results none;
  run(loaded->executable, &x, 1, &none);
  collect(loaded->device, &x, values);
  CHECK(values[0] == 7 && values[1] == 7);
  return NULL;
}

static void *compile_and_call(void *device) {
  Loaded loaded = load(device, SHIFT);
  check_shift(&loaded, 7);
  weft_executable_destroy(loaded.executable);
  return NULL;
}

static void on_threads(void *(*body)(void *), void *data) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, body, data) == 0);
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void threads_share_one_program(WeftDevice *device) {
  Loaded loaded = load(device, SHIFT);
  on_threads(call_shift, &loaded);
  weft_executable_destroy(loaded.executable);
}

static void lazy_kernels_wait_for_their_first_launch(WeftDevice *device) {
  Loaded loaded = load(device, LAZY);
  const WeftSummary *summary = weft_executable_summary(loaded.executable);
  CHECK(summary->kernels_compiled == 0 && summary->kernels_deferred == 1);
  on_threads(call_lazy, &loaded);
  weft_executable_destroy(loaded.executable);
}

// The first n rounds run. Each has a kernel of its own, and all call one function of the C library.
static const char *write_rounds(WeftArena *arena, int rounds) {
  WeftBuffer text = {arena};
  weft_buffer_puts(&text, "!t = tensor<1xf32>\nfunc.func @main(%v0: !t, %n: index) -> !t {\n");
  for (int i = 0; i < rounds; i++)
    weft_buffer_printf(&text,
                       "%%i%d = arith.constant %d : index\n"
                       "%%go%d = arith.cmpi slt, %%i%d, %%n : index\n"
                       "%%v%d = scf.if %%go%d -> !t {\n"
                       "  %%c = arith.constant dense<%d.0> : !t\n"
                       "  %%sum = arith.addf %%v%d, %%c : !t\n"
                       "  %%next = math.asinh %%sum : !t\n"
                       "  scf.yield %%next : !t\n"
                       "} else { scf.yield %%v%d : !t }\n",
                       i, i, i, i, i + 1, i, i + 1, i, i);
  weft_buffer_printf(&text, "return %%v%d : !t }", rounds);
  return weft_buffer_string(&text).data;
}

static void kernels_compile_in_parallel(WeftDevice *device) {
  enum { ROUNDS = 16 };
  WeftArena arena = {0};
  WeftExecutable *executable =
      compile(write_rounds(&arena, ROUNDS),
              (WeftCompileOptions){.load.device = device, .cache_dir = "", .threads = 8});
  CHECK(weft_executable_summary(executable)->kernels_compiled >= ROUNDS);
  float value = 0, expected = 0;
  WeftRunValue arguments[] = {upload(device, F32, &(int64_t){1}, &value),
                              {WEFT_RUN_INT, .integer = ROUNDS}};
  Results results;
  run(executable, arguments, 2, &results);
  collect(device, &results.values[0], &value);
  for (int i = 1; i <= ROUNDS; i++) expected = asinhf(expected + (float)i);
  CHECK(fabsf(value - expected) < 1e-5f);
  release(device, &arguments[0]);
  weft_executable_destroy(executable);
  weft_arena_destroy(&arena);
}

typedef struct {
  WeftAllocator base, *inner;
  int allocations;
} Counter;

static WeftStatus count_allocation(WeftAllocator *self, int64_t bytes, void *stream,
                                   WeftTensor *tensor, WeftRunError *error) {
  Counter *counter = (Counter *)self;
  counter->allocations++;
  return counter->inner->allocate(counter->inner, bytes, stream, tensor, error);
}

static void pass_release(WeftAllocator *self, void *storage) {
  WeftAllocator *inner = ((Counter *)self)->inner;
  inner->release(inner, storage);
}

static void warm_calls_allocate_only_their_results(WeftDevice *device) {
  Counter counter = {{count_allocation, NULL, pass_release}, weft_device_allocator(device)};
  Loaded loaded = {device, compile(SQUARED_NORM, (WeftCompileOptions){{device, &counter.base}})};
  for (int i = 1; i <= 3; i++) {
    float values[] = {1, 2, (float)i};
    WeftRunValue x = upload(device, F32, &(int64_t){3}, values);
    Results results;
    counter.allocations = 0;
    run(loaded.executable, &x, 1, &results);
    collect(device, &results.values[0], values);
    release(device, &x);
    CHECK(values[0] == 4 * (5 + i * i));
    CHECK(i == 1 ? counter.allocations > 1 : counter.allocations == 1);
  }
  weft_executable_destroy(loaded.executable);
}

static size_t heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// A leak of even one block a call would exceed this slack many times over.
enum { SLACK_BYTES = 64 << 10 };

static void calls_leak_nothing(WeftDevice *device) {
  Loaded loaded = load(device, SHIFT);
  call_shift(&loaded);
  size_t before = heap_bytes();
  for (int i = 0; i < 200; i++) call_shift(&loaded);
  CHECK(heap_bytes() <= before + SLACK_BYTES);
  weft_executable_destroy(loaded.executable);
}

static void compiles_leak_nothing(WeftDevice *device) {
  for (int i = 0; i < 3; i++) compile_and_call(device);
  size_t before = heap_bytes();
  for (int i = 0; i < 20; i++) compile_and_call(device);
  CHECK(heap_bytes() <= before + SLACK_BYTES);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  WeftDevice *device = open_device(argv[1]);
  on_threads(compile_and_call, device);
  kernels_compile_in_parallel(device);
  threads_share_one_program(device);
  lazy_kernels_wait_for_their_first_launch(device);
  warm_calls_allocate_only_their_results(device);
  calls_leak_nothing(device);
  // The GPU's driver keeps caches of its own on the heap.
  if (weft_device_info(device)->id.device_type == kDLCPU) compiles_leak_nothing(device);
  weft_device_destroy(device);
}
