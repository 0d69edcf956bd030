// All that the lowering of kernels needs to know about the host or a GPU.
#ifndef WEFT_CODEGEN_TARGET_H
#define WEFT_CODEGEN_TARGET_H

#include "llvm/build.h"

// The function that a kernel's body goes into.
typedef struct {
  const char *name;
  LLVMTypeRef *param_types;
  size_t param_count;
  int64_t max_threads, min_blocks; // 0 if not stated
  bool streams_stores;
  // Set by open_frame.
  LLVMValueRef *params;
  LLVMValueRef block_id; // an i32
  LLVMValueRef counter;  // of the host's loop over blocks
} Frame;

typedef struct {
  LLVMValueRef pointer;
  LLVMValueRef offset; // in elements; a vector gathers or scatters
  LLVMValueRef mask;   // NULL, an i1, or an i1 for each lane
  LLVMTypeRef type;    // of the value, whose lanes are whole bytes
  unsigned alignment;
  bool streaming;
} Access;

typedef struct {
  unsigned global_space, shared_space;
  // Adds the function and leaves the builder where the body goes, and ends it after the body.
  void (*open_frame)(const Build *b, Frame *frame);
  void (*close_frame)(const Build *b, const Frame *frame);
  // A new array for this block. With 0 bytes it is the launch's, or NULL if there is none.
  LLVMValueRef (*shared_memory)(const Build *b, uint64_t bytes);
  LLVMValueRef (*load)(const Build *b, const Access *access);
  void (*store)(const Build *b, const Access *access, LLVMValueRef value);
  // On f32 or f64: "div", "rsqrt", "maximum", "minimum", or what libm calls so for doubles.
  LLVMValueRef (*math)(const Build *b, const char *name, Values args, bool approximate);
} TargetHooks;

struct Target {
  const TargetHooks *hooks;
  const char *name; // as --lower-kernels takes it: "cpu", "sm_90"
  const char *triple, *cpu, *features;
  const char *libraries; // tells apart the versions of the libraries that its code uses
  bool rounds_to_bf16;   // LLVM's fptrunc is exact, denormals included

  int compute_capability; // 0 on the host
  int processors;         // 0 if the GPU is not at hand
  WeftString libdevice;

  unsigned vector_bytes; // on the host: of the widest vector register
  char vector_abi;       // its letter in the vector function ABI
};

enum { OLDEST_COMPUTE_CAPABILITY = 70, SHARED_MEMORY_ALIGNMENT = 64 };

// Both live as long as the arena. A GPU gets the newest architecture that it and LLVM both know.
const Target *host_target(WeftArena *arena);
const Target *gpu_target(WeftArena *arena, int compute_capability, int processors);

static inline bool target_is_gpu(const Target *target) { return target->compute_capability != 0; }

// Helpers for the hooks.

// The address of the access, or a vector of them.
LLVMValueRef access_address(const Build *b, const Access *access);
// A parameter arrives in 64 bits: as a pointer, or in the low bits of an i64.
LLVMTypeRef param_word_type(const Build *b, LLVMTypeRef type);
LLVMValueRef param_from_word(const Build *b, LLVMValueRef word, LLVMTypeRef type);
LLVMValueRef aligned_load(const Build *b, LLVMTypeRef type, LLVMValueRef address,
                          unsigned alignment);
LLVMValueRef aligned_store(const Build *b, LLVMValueRef value, LLVMValueRef address,
                           unsigned alignment);

#endif
