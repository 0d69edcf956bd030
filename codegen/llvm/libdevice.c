#include "llvm/libdevice.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

static WeftString read_or_empty(WeftArena *arena, const char *path) {
  WeftString contents;
  return weft_file_read(arena, path, &contents) == WEFT_OK ? contents : (WeftString){0};
}

#ifdef WEFT_LIBDEVICE
__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "libdevice_begin: .incbin \"" WEFT_LIBDEVICE "\"\n"
        "libdevice_end:\n"
        ".popsection\n");
extern const char libdevice_begin[] __attribute__((visibility("hidden")));
extern const char libdevice_end[] __attribute__((visibility("hidden")));

static WeftString default_bitcode(WEFT_UNUSED WeftArena *arena) {
  return (WeftString){libdevice_begin, libdevice_end - libdevice_begin};
}
#else
static WeftString default_bitcode(WeftArena *arena) {
  const char *toolkit = secure_getenv("CUDA_HOME");
  return read_or_empty(arena, weft_arena_printf(arena, "%s/nvvm/libdevice/libdevice.10.bc",
                                                toolkit ? toolkit : "/usr/local/cuda"));
}
#endif

WeftString libdevice_find(WeftArena *arena) {
  const char *path = secure_getenv("WEFT_LIBDEVICE");
  return path ? read_or_empty(arena, path) : default_bitcode(arena);
}

static bool has_libdevice_name(LLVMValueRef function) {
  WeftString name;
  name.data = LLVMGetValueName2(function, &name.size);
  return weft_string_starts_with(name, "__nv_");
}

bool libdevice_is_needed(LLVMModuleRef module) {
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    if (LLVMIsDeclaration(f) && has_libdevice_name(f)) return true;
  return false;
}

const char *libdevice_link(WeftString bitcode, LLVMModuleRef module) {
  if (!bitcode.size)
    return "it needs CUDA's libdevice, which was not found; set WEFT_LIBDEVICE to the path of "
           "libdevice.10.bc, which comes with the CUDA Toolkit and with Triton";
  const char *damaged = "libdevice is not valid LLVM bitcode; check WEFT_LIBDEVICE";
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "libdevice", false);
  LLVMModuleRef library;
  if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &library)) {
    LLVMDisposeMemoryBuffer(buffer);
    return damaged;
  }
  LLVMSetTarget(library, LLVMGetTarget(module));
  LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
  // With this linkage, the linker reads only the bodies that the module needs.
  for (LLVMValueRef f = LLVMGetFirstFunction(library); f; f = LLVMGetNextFunction(f))
    if (has_libdevice_name(f)) LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
  if (LLVMLinkModules2(module, library)) return damaged;
  if (libdevice_is_needed(module)) return "libdevice lacks a function; check WEFT_LIBDEVICE";
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    if (has_libdevice_name(f)) LLVMSetLinkage(f, LLVMInternalLinkage);
  return NULL;
}
