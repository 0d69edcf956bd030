// Replaces malloc, so that a chosen allocation of weft's own libraries fails. What other libraries
// and other threads allocate never does.
#ifndef WEFT_TEST_SCARCE_MEMORY_H
#define WEFT_TEST_SCARCE_MEMORY_H

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

typedef struct {
  const char *library; // part of the name of those whose allocations count
  long countdown;      // the one that takes this to 0 fails
  bool stays_scarce;   // and so do all after it
  bool has_failed;
} Scarcity;

static _Thread_local Scarcity scarcity;

UNSANITIZED static bool must_fail(void *caller) {
  Dl_info info;
  if (!scarcity.library || !dladdr(caller, &info) || !strstr(info.dli_fname, scarcity.library))
    return false;
  bool fails = --scarcity.countdown == 0 || (scarcity.has_failed && scarcity.stays_scarce);
  scarcity.has_failed |= fails;
  if (fails) errno = ENOMEM;
  return fails;
}

// Makes memory plentiful again, and says whether an allocation has failed.
static inline bool end_scarcity(void) {
  scarcity.library = NULL;
  return scarcity.has_failed;
}

// A sanitizer's allocator, if there is one, must still see every block.
#define DECLARE_NEXT(name, ...)                                                                    \
  void *sanitizer_##name(__VA_ARGS__) __asm__("__interceptor_" #name) __attribute__((weak));       \
  void *libc_##name(__VA_ARGS__) __asm__("__libc_" #name)
#define NEXT(name) (sanitizer_##name ? sanitizer_##name : libc_##name)

DECLARE_NEXT(malloc, size_t);
DECLARE_NEXT(calloc, size_t, size_t);
DECLARE_NEXT(memalign, size_t, size_t);

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
UNSANITIZED void *malloc(size_t size) {
  return must_fail(__builtin_return_address(0)) ? NULL : NEXT(malloc)(size);
}

UNSANITIZED void *calloc(size_t count, size_t size) {
  return must_fail(__builtin_return_address(0)) ? NULL : NEXT(calloc)(count, size);
}

UNSANITIZED int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = must_fail(__builtin_return_address(0)) ? NULL : NEXT(memalign)(alignment, size);
  return *memory ? 0 : ENOMEM;
}
// NOLINTEND(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)

#endif
