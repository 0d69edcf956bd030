// NVIDIA's GPUs, through PTX.
#include "llvm/gpu.h"
#include "llvm/libdevice.h"

#include <inttypes.h>
#include <llvm/Config/llvm-config.h>

static char register_class(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMFloatTypeKind: return 'f';
  case LLVMDoubleTypeKind: return 'd';
  case LLVMPointerTypeKind: return 'l';
  default: break;
  }
  unsigned bits = LLVMGetIntTypeWidth(type);
  return bits == 1 ? 'b' : bits <= 16 ? 'h' : bits == 32 ? 'r' : 'l';
}

LLVMValueRef build_ptx(const Build *b, const char *text, LLVMTypeRef result, Values args) {
  WeftBuffer constraints = {b->arena};
  if (result && LLVMGetTypeKind(result) == LLVMStructTypeKind) {
    for (unsigned i = 0; i < LLVMCountStructElementTypes(result); i++)
      weft_buffer_printf(&constraints, "=%c,", register_class(LLVMStructGetTypeAtIndex(result, i)));
  } else if (result) {
    weft_buffer_printf(&constraints, "=%c,", register_class(result));
  }
  WEFT_FOR_EACH (arg, args)
    weft_buffer_printf(&constraints, "%c,", register_class(LLVMTypeOf(*arg)));
  weft_buffer_puts(&constraints, "~{memory}");
  LLVMTypeRef type = signature_for(b, result ? result : LLVMVoidTypeInContext(b->context), args);
  LLVMValueRef call =
      build_call(b, inline_assembly(type, text, weft_buffer_string(&constraints).data, true), args);
  add_attribute(b, call, LLVMAttributeFunctionIndex, "convergent", 0);
  return call;
}

LLVMValueRef gpu_register(const Build *b, const char *name) {
  const char *intrinsic = weft_arena_printf(b->arena, "llvm.nvvm.read.ptx.sreg.%s", name);
  return build_overload(b, intrinsic, NULL, 0, NO_VALUES);
}

// Launch bounds are annotations of the module up to LLVM 20, and attributes from then on.
static void set_launch_bound(const Build *b, LLVMValueRef function, const char *attribute,
                             const char *annotation, int64_t bound) {
  if (!bound) return;
  if (LLVM_VERSION_MAJOR >= 21) {
    add_string_attribute(b, function, attribute, weft_arena_printf(b->arena, "%" PRId64, bound));
    return;
  }
  LLVMMetadataRef fields[] = {LLVMValueAsMetadata(function),
                              LLVMMDStringInContext2(b->context, annotation, strlen(annotation)),
                              LLVMValueAsMetadata(const_int(b, int_type(b, 32), bound))};
  LLVMMetadataRef node = LLVMMDNodeInContext2(b->context, fields, WEFT_COUNT(fields));
  LLVMAddNamedMetadataOperand(b->module, "nvvm.annotations", LLVMMetadataAsValue(b->context, node));
}

static LLVMValueRef add_kernel(const Build *b, const Frame *frame) {
  LLVMTypeRef *words = WEFT_NEW_ARRAY(b->arena, LLVMTypeRef, frame->param_count);
  for (size_t i = 0; i < frame->param_count; i++)
    words[i] = param_word_type(b, frame->param_types[i]);
  LLVMTypeRef type =
      LLVMFunctionType(LLVMVoidTypeInContext(b->context), words, frame->param_count, false);
  LLVMValueRef function = LLVMAddFunction(b->module, frame->name, type);
  LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
  add_attribute(b, function, LLVMAttributeFunctionIndex, "convergent", 0);
  add_attribute(b, function, LLVMAttributeFunctionIndex, "nounwind", 0);
  set_launch_bound(b, function, "nvvm.maxntid", "maxntidx", frame->max_threads);
  set_launch_bound(b, function, "nvvm.minctasm", "minctasm", frame->min_blocks);
  return function;
}

static void open_frame(const Build *b, Frame *frame) {
  LLVMValueRef function = add_kernel(b, frame);
  LLVMPositionBuilderAtEnd(b->ir, LLVMAppendBasicBlockInContext(b->context, function, "entry"));
  for (size_t i = 0; i < frame->param_count; i++)
    frame->params[i] = param_from_word(b, LLVMGetParam(function, i), frame->param_types[i]);
  frame->block_id = gpu_register(b, "ctaid.x");
  // The next kernel may start at once, since it too waits before it touches memory.
  if (gpu_launches_early(b->target))
    build_ptx(b, "griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;", NULL, NO_VALUES);
}

static void close_frame(const Build *b, WEFT_UNUSED const Frame *frame) { LLVMBuildRetVoid(b->ir); }

// LLVM would tell equal names apart with a dot, which PTX does not allow.
static const char *fresh_array_name(const Build *b) {
  LLVMValueRef last = LLVMGetLastGlobal(b->module);
  unsigned count = 0;
  for (; last; last = LLVMGetPreviousGlobal(last)) count++;
  return weft_arena_printf(b->arena, "$shared%u", count);
}

// Each external array starts at the launch's shared memory.
static LLVMValueRef shared_memory(const Build *b, uint64_t bytes) {
  LLVMTypeRef type = LLVMArrayType2(int_type(b, 8), bytes);
  const char *name = fresh_array_name(b);
  LLVMValueRef array = LLVMAddGlobalInAddressSpace(b->module, type, name, GPU_SHARED_SPACE);
  LLVMSetAlignment(array, SHARED_MEMORY_ALIGNMENT);
  if (bytes) {
    LLVMSetLinkage(array, LLVMInternalLinkage);
    LLVMSetInitializer(array, LLVMGetUndef(type));
  }
  return array;
}

static const TargetHooks HOOKS = {
    .global_space = GPU_GLOBAL_SPACE,
    .shared_space = GPU_SHARED_SPACE,
    .open_frame = open_frame,
    .close_frame = close_frame,
    .shared_memory = shared_memory,
    .load = gpu_load,
    .store = gpu_store,
    .math = gpu_math,
};

// Each has the oldest PTX that will do, so that old drivers accept it.
typedef struct {
  int compute_capability, ptx, first_llvm;
} Architecture;

static const Architecture ARCHITECTURES[] = {
    {120, 87, 20}, {100, 86, 20}, {90, 81}, {89, 78},
    {86, 78},      {80, 78},      {75, 78}, {OLDEST_COMPUTE_CAPABILITY, 78},
};

const Target *gpu_target(WeftArena *arena, int compute_capability, int processors) {
  assert(compute_capability >= OLDEST_COMPUTE_CAPABILITY);
  const Architecture *arch = ARCHITECTURES;
  while (arch->compute_capability > compute_capability || arch->first_llvm > LLVM_VERSION_MAJOR)
    arch++;
  const char *name = weft_arena_printf(arena, "sm_%d", arch->compute_capability);
  WeftString libdevice = libdevice_find(arena);
  WeftDigest version = weft_digest_bytes(libdevice.data, libdevice.size);
  Target *target = WEFT_NEW(arena, Target);
  *target = (Target){
      .hooks = &HOOKS,
      .name = name,
      .triple = "nvptx64-nvidia-cuda",
      .cpu = name,
      .features = weft_arena_printf(arena, "+ptx%d", arch->ptx),
      .libraries = weft_arena_printf(arena, "%" PRIx64 ".%" PRIx64, version.high, version.low),
      .rounds_to_bf16 = arch->compute_capability >= 80,
      .compute_capability = arch->compute_capability,
      .processors = processors,
      .libdevice = libdevice,
  };
  return target;
}
