// Reads a .npy file. What is accepted must be consistent, and read the same when written again.
#include "npy.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  WeftArena arena = {0};
  NpyArray array, again;
  if (!npy_parse(&arena, (WeftString){(const char *)data, size}, &array)) {
    int64_t count;
    CHECK(weft_ints_product(array.shape, &count) &&
          (size_t)count * array.element_bytes == array.data.size);
    WeftBuffer file = {&arena};
    weft_buffer_put_string(&file, npy_header(&arena, &array));
    weft_buffer_put_string(&file, array.data);
    CHECK(!npy_parse(&arena, weft_buffer_string(&file), &again));
    CHECK(again.kind == array.kind && again.fortran_order == array.fortran_order);
    CHECK(weft_ints_equal(again.shape, array.shape) && weft_string_equal(again.data, array.data));
  }
  weft_arena_destroy(&arena);
  return 0;
}
