#include "llvm/jit.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

static bool failed(LLVMErrorRef status, WeftRunError *error) {
  if (!status) return false;
  char *message = LLVMGetErrorMessage(status);
  weft_run_fail(error, "cannot load host code: %s", message);
  LLVMDisposeErrorMessage(message);
  return true;
}

// ORC's own search of the process would miss the libraries that this one links, if it was opened
// with RTLD_LOCAL as Python does.
void *jit_library_function(const char *name) {
  static const char *const LIBRARIES[] = {"libm.so.6", "libmvec.so.1", "libgcc_s.so.1"};
  void *function = NULL;
  for (size_t i = 0; i < WEFT_COUNT(LIBRARIES) && !function; i++) {
    void *library = dlopen(LIBRARIES[i], RTLD_LAZY | RTLD_NODELETE);
    if (!library) continue;
    function = dlsym(library, name);
    dlclose(library);
  }
  return function;
}

static LLVMErrorRef define_library_function(LLVMOrcJITDylibRef dylib,
                                            LLVMOrcSymbolStringPoolEntryRef name) {
  void *function = jit_library_function(LLVMOrcSymbolStringPoolEntryStr(name));
  if (!function) return LLVMErrorSuccess;
  LLVMOrcRetainSymbolStringPoolEntry(name);
  uint8_t flags = LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable;
  LLVMOrcCSymbolMapPair symbol = {name, {(uintptr_t)function, {flags, 0}}};
  LLVMOrcMaterializationUnitRef unit = LLVMOrcAbsoluteSymbols(&symbol, 1);
  LLVMErrorRef status = LLVMOrcJITDylibDefine(dylib, unit);
  if (status) LLVMOrcDisposeMaterializationUnit(unit);
  return status;
}

static LLVMErrorRef resolve(WEFT_UNUSED LLVMOrcDefinitionGeneratorRef generator,
                            WEFT_UNUSED void *state, WEFT_UNUSED LLVMOrcLookupStateRef *lookup,
                            WEFT_UNUSED LLVMOrcLookupKind kind, LLVMOrcJITDylibRef dylib,
                            WEFT_UNUSED LLVMOrcJITDylibLookupFlags flags, LLVMOrcCLookupSet wanted,
                            size_t count) {
  LLVMErrorRef status = LLVMErrorSuccess;
  for (size_t i = 0; i < count && !status; i++)
    status = define_library_function(dylib, wanted[i].Name);
  return status;
}

// ORC would print these. The lookup that they belong to fails as well.
static void ignore_error(WEFT_UNUSED void *state, LLVMErrorRef status) { LLVMConsumeError(status); }

Jit *jit_create(WeftRunError *error) {
  Jit *jit;
  if (failed(LLVMOrcCreateLLJIT(&jit, NULL), error)) return NULL;
  LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), ignore_error, NULL);
  LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit),
                              LLVMOrcCreateCustomCAPIDefinitionGenerator(resolve, NULL, NULL));
  return jit;
}

WeftHostKernel *jit_load(Jit *jit, WeftString object, const char *entry, WeftRunError *error) {
  LLVMMemoryBufferRef copy =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data, object.size, entry);
  LLVMOrcExecutorAddress address;
  if (failed(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy), error) ||
      failed(LLVMOrcLLJITLookup(jit, &address, entry), error))
    return NULL;
  return (WeftHostKernel *)address;
}

void jit_destroy(Jit *jit) {
  if (jit) LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
}
