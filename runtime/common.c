#include "common.h"

#include <dlfcn.h>
#include <stdio.h>

WeftStatus prefix_error(WeftRunError *error, const char *format, ...) {
  WeftRunError prefix, cause = *error;
  va_list args;
  va_start(args, format);
  vsnprintf(prefix.message, sizeof prefix.message / 2, format, args);
  va_end(args);
  return weft_run_fail(error, "%s: %s", prefix.message, cause.message);
}

WeftStatus fail_out_of_memory(WeftRunError *error) {
  return weft_run_fail(error, "out of host memory");
}

void *allocate_zeroed(size_t count, size_t size, WeftRunError *error) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) fail_out_of_memory(error);
  return memory;
}

WeftStatus load_library(const LibrarySpec *spec, const char *path, void *table,
                        WeftRunError *error) {
  if (!path) path = spec->default_path;
  void *library = dlopen(path, RTLD_LAZY | (spec->global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (!library)
    return weft_run_fail(error, "cannot load %s (%s); %s", spec->title, dlerror(), spec->remedy);
  for (size_t i = 0; i < spec->symbol_count; i++) {
    const LibrarySymbol *symbol = &spec->symbols[i];
    void *address = dlsym(library, symbol->name);
    if (!address)
      return weft_run_fail(error, "cannot use %s as %s, since it lacks %s; %s", path, spec->title,
                           symbol->name, spec->remedy);
    memcpy((char *)table + symbol->offset, &address, sizeof address);
  }
  return WEFT_OK;
}
