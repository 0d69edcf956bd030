// Stands in for libFuzzer's main: runs the target once on each file.
#include "fuzz.h"

#include <weft/support/file.h>

int main(int argc, char **argv) {
  WeftArena arena = {0};
  for (int i = 1; i < argc; i++) {
    WeftString input;
    CHECK(weft_file_read(&arena, argv[i], &input) == WEFT_OK);
    LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
  }
  weft_arena_destroy(&arena);
  return 0;
}
