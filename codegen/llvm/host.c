// The processor that this process runs on. A kernel is a WeftHostKernel: a loop over blocks.
#include "llvm/host.h"

#include "driver/text.h"

#include <gnu/libc-version.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

static LLVMTypeRef pointer_type(const Build *b) { return LLVMPointerTypeInContext(b->context, 0); }

static LLVMValueRef load_param(const Build *b, LLVMValueRef args, size_t index, LLVMTypeRef type) {
  LLVMTypeRef word = int_type(b, 64);
  LLVMValueRef position = const_int(b, word, index);
  LLVMValueRef address = LLVMBuildGEP2(b->ir, word, args, &position, 1, "");
  return param_from_word(b, aligned_load(b, param_word_type(b, type), address, 8), type);
}

// entry: load the parameters; loop: while block < end; body: ...; exit: return
static void open_frame(const Build *b, Frame *frame) {
  LLVMTypeRef word = int_type(b, 64), params[] = {pointer_type(b), word, word};
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(b->context), params, 3, false);
  LLVMValueRef function = LLVMAddFunction(b->module, frame->name, type);
  add_attribute(b, function, LLVMAttributeFunctionIndex, "nounwind", 0);
  add_string_attribute(b, function, "target-cpu", b->target->cpu);
  add_string_attribute(b, function, "target-features", b->target->features);
  add_string_attribute(b, function, "probe-stack", "inline-asm");

  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(b->context, function, "entry");
  LLVMPositionBuilderAtEnd(b->ir, entry);
  for (size_t i = 0; i < frame->param_count; i++)
    frame->params[i] = load_param(b, LLVMGetParam(function, 0), i, frame->param_types[i]);
  LLVMBasicBlockRef loop = build_block(b, "blocks");
  LLVMBasicBlockRef exit = build_block(b, "exit"), body = build_block(b, "body");
  LLVMBuildBr(b->ir, loop);

  LLVMPositionBuilderAtEnd(b->ir, loop);
  frame->counter = LLVMBuildPhi(b->ir, word, "block");
  add_incoming(frame->counter, LLVMGetParam(function, 1), entry);
  LLVMValueRef end = LLVMGetParam(function, 2);
  LLVMBuildCondBr(b->ir, LLVMBuildICmp(b->ir, LLVMIntSLT, frame->counter, end, ""), body, exit);
  LLVMPositionBuilderAtEnd(b->ir, exit);
  // On x86, stores that bypass the caches would otherwise be seen late by other threads.
  if (frame->streams_stores && strstr(b->target->triple, "x86"))
    build_overload(b, "llvm.x86.sse.sfence", NULL, 0, NO_VALUES);
  LLVMBuildRetVoid(b->ir);
  LLVMPositionBuilderAtEnd(b->ir, body);
  frame->block_id = LLVMBuildTrunc(b->ir, frame->counter, int_type(b, 32), "");
}

static void close_frame(const Build *b, const Frame *frame) {
  LLVMValueRef next = LLVMBuildNSWAdd(b->ir, frame->counter, int_like(b, frame->counter, 1), "");
  add_incoming(frame->counter, next, LLVMGetInsertBlock(b->ir));
  LLVMBuildBr(b->ir, LLVMGetInstructionParent(frame->counter));
}

static LLVMValueRef shared_memory(const Build *b, uint64_t bytes) {
  if (!bytes) return NULL;
  LLVMBasicBlockRef here = LLVMGetInsertBlock(b->ir);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(here));
  LLVMPositionBuilderBefore(b->ir, LLVMGetFirstInstruction(entry));
  LLVMValueRef array = LLVMBuildAlloca(b->ir, LLVMArrayType2(int_type(b, 8), bytes), "");
  LLVMSetAlignment(array, SHARED_MEMORY_ALIGNMENT);
  LLVMPositionBuilderAtEnd(b->ir, here);
  return array;
}

static bool is_scattered(const Access *access) { return is_vector(LLVMTypeOf(access->offset)); }

static LLVMValueRef lane_mask(const Build *b, const Access *access) {
  LLVMValueRef mask = access->mask ? access->mask : const_int(b, int_type(b, 1), 1);
  return is_vector(LLVMTypeOf(mask)) ? mask : build_splat(b, mask, lane_count(access->type));
}

// Calls one of llvm.masked.*, whose alignment follows the address, args.items[address], up to
// LLVM 21, and is an attribute of it from then on.
static LLVMValueRef masked(const Build *b, const char *name, const Access *access, Values args,
                           size_t address) {
  LLVMTypeRef types[] = {LLVMVectorType(lane_type(access->type), lane_count(access->type)),
                         LLVMTypeOf(args.items[address])};
  unsigned alignment = is_scattered(access) ? lane_bytes(b, access->type) : access->alignment;
  if (LLVM_VERSION_MAJOR >= 22) {
    LLVMValueRef call = build_overload(b, name, types, 2, args);
    add_attribute(b, call, address + 1, "align", alignment);
    return call;
  }
  LLVMValueRef all[] = {args.items[0], args.items[1], args.items[1], args.items[2]};
  all[address + 1] = const_int(b, int_type(b, 32), alignment);
  return build_overload(b, name, types, 2, (Values){all, WEFT_COUNT(all)});
}

static LLVMValueRef load(const Build *b, const Access *access) {
  LLVMValueRef address = access_address(b, access);
  if (!access->mask && !is_scattered(access))
    return aligned_load(b, access->type, address, access->alignment);
  LLVMValueRef zeros =
      LLVMConstNull(LLVMVectorType(lane_type(access->type), lane_count(access->type)));
  LLVMValueRef lanes = masked(b, is_scattered(access) ? "llvm.masked.gather" : "llvm.masked.load",
                              access, VALUES(address, lane_mask(b, access), zeros), 0);
  return is_vector(access->type) ? lanes : build_lane(b, lanes, 0);
}

// Only whole, aligned vectors gain from it.
static bool bypasses_caches(const Build *b, const Access *access) {
  unsigned bytes = lane_count(access->type) * lane_bytes(b, access->type);
  return access->streaming && bytes >= 16 &&
         access->alignment >= WEFT_MIN(bytes, b->target->vector_bytes);
}

// With AVX-512, LLVM 22 turns a truncation and a store whose mask it knows to have one lane into a
// scalar store of the wider type. So it must not know the mask.
static LLVMValueRef store_mask(const Build *b, const Access *access) {
  LLVMValueRef mask = lane_mask(b, access);
  if (b->target->vector_abi != 'e' || is_scattered(access)) return mask;
  LLVMTypeRef i32 = int_type(b, 32);
  Values one = VALUES(const_int(b, i32, 1));
  LLVMValueRef hide = inline_assembly(signature_for(b, i32, one), "", "=r,0", false);
  LLVMValueRef unknown = LLVMBuildIsNotNull(b->ir, build_call(b, hide, one), "");
  return LLVMBuildAnd(b->ir, mask, build_splat(b, unknown, lane_count(access->type)), "");
}

static void store(const Build *b, const Access *access, LLVMValueRef value) {
  LLVMValueRef address = access_address(b, access);
  if (!access->mask && !is_scattered(access)) {
    LLVMValueRef plain = aligned_store(b, value, address, access->alignment);
    if (bypasses_caches(b, access)) {
      LLVMMetadataRef yes = LLVMValueAsMetadata(const_int(b, int_type(b, 32), 1));
      set_metadata(b, plain, "nontemporal", LLVMMDNodeInContext2(b->context, &yes, 1));
    }
    return;
  }
  if (!is_vector(access->type)) value = build_splat(b, value, 1);
  masked(b, is_scattered(access) ? "llvm.masked.scatter" : "llvm.masked.store", access,
         VALUES(value, address, store_mask(b, access)), 1);
}

static const TargetHooks HOOKS = {
    .open_frame = open_frame,
    .close_frame = close_frame,
    .shared_memory = shared_memory,
    .load = load,
    .store = store,
    .math = host_math,
};

static const char *take_message(WeftArena *arena, char *message) {
  return move_to_arena(arena, weft_string(message), LLVMDisposeMessage).data;
}

static void choose_vectors(Target *target, WeftArena *arena) {
  static const struct {
    const char *feature;
    unsigned bytes;
    char abi;
  } EXTENSIONS[] = {
      {",+avx512f,", 64, 'e'}, {",+avx2,", 32, 'd'}, {",+sse2,", 16, 'b'}, {",", 16, 'n'}};
  const char *features = weft_arena_printf(arena, ",%s,", target->features);
  size_t i = 0;
  while (!strstr(features, EXTENSIONS[i].feature)) i++;
  target->vector_bytes = EXTENSIONS[i].bytes;
  target->vector_abi = EXTENSIONS[i].abi;
}

const Target *host_target(WeftArena *arena) {
  Target *target = WEFT_NEW(arena, Target);
  *target = (Target){
      .hooks = &HOOKS,
      .name = "cpu",
      .triple = LLVM_HOST_TRIPLE,
      .cpu = take_message(arena, LLVMGetHostCPUName()),
      .features = take_message(arena, LLVMGetHostCPUFeatures()),
      .libraries = gnu_get_libc_version(),
  };
  choose_vectors(target, arena);
  return target;
}
