#include "cuda/driver.h"

static const LibrarySymbol entry_point = {"cuGetProcAddress_v2", 0};
static const LibrarySpec driver_library = {
    "the CUDA driver", "libcuda.so.1",
    "install an NVIDIA driver (r530 or later), or run on the CPU", &entry_point, 1};

static const struct {
  const char *name;
  int version;
  size_t offset;
} functions[] = {
#define DESCRIBE(name, version) {"cu" #name, version, offsetof(Driver, name)},
    DRIVER_FUNCTIONS(DESCRIBE)};

WeftStatus load_driver(Driver *driver, WeftRunError *error) {
  PFN_cuGetProcAddress_v12000 find;
  WEFT_TRY(load_library(&driver_library, NULL, &find, error));
  for (size_t i = 0; i < WEFT_COUNT(functions); i++) {
    void *address = NULL;
    find(functions[i].name, &address, functions[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
         NULL);
    if (!address)
      return weft_run_fail(error, "the CUDA driver lacks %s; %s", functions[i].name,
                           driver_library.remedy);
    memcpy((char *)driver + functions[i].offset, &address, sizeof address);
  }
  return check_driver_call(driver, driver->Init(0), "cuInit", error);
}

WeftStatus fail_driver_call(const Driver *driver, CUresult result, const char *name,
                            WeftRunError *error) {
  const char *text = NULL;
  driver->GetErrorString(result, &text);
  return weft_run_fail(error, "%s failed: %s (CUDA error %d)", name, text ?: "unknown", result);
}

int weft_gpu_count(void) {
  Driver driver;
  WeftRunError ignored;
  int count = 0;
  if (load_driver(&driver, &ignored) == WEFT_OK) driver.DeviceGetCount(&count);
  return count;
}
