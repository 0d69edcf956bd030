// The ops of the kernel dialect that a thread runs.
#include "llvm/gpu.h"
#include "llvm/lower.h"

#include <inttypes.h>
#include <weft/dialect/kernel.h>

enum { MAX_ALIGNMENT = 4096, MAX_HOST_SCRATCH_BYTES = 1 << 20, MAX_GPU_ARRAY_BYTES = 48 << 10 };

// Memory

static WeftStatus lower_shared(const Site *site) {
  const Target *target = site->b->target;
  const WeftAttr *size = weft_op_attr(site->op, WEFT_SHARED_BYTES);
  int64_t bytes = size ? weft_attr_int_value(size) : 0;
  int limit = target_is_gpu(target) ? MAX_GPU_ARRAY_BYTES : MAX_HOST_SCRATCH_BYTES;
  if (bytes > limit)
    return weft_op_error(site->op, "asks for %" PRId64 " bytes, but the most on %s is %d", bytes,
                         target->name, limit);
  site->results.items[0] = target->hooks->shared_memory(site->b, bytes);
  if (site->results.items[0]) return WEFT_OK;
  return weft_op_error(site->op, "needs 'bytes' on %s", target->name);
}

static Access access_of(const Site *site, LLVMTypeRef type) {
  bool masked = weft_op_field_operand(site->op, WEFT_ACCESS_MASK);
  return (Access){
      .pointer = site->args.items[WEFT_ACCESS_POINTER],
      .offset = site->args.items[WEFT_ACCESS_OFFSET],
      .mask = masked ? site->args.items[WEFT_ACCESS_MASK] : NULL,
      .type = whole_bytes(site->b, type),
      .alignment = WEFT_MIN(weft_op_int(site->op, WEFT_ACCESS_ALIGNMENT), MAX_ALIGNMENT),
      .streaming = weft_op_attr(site->op, WEFT_ACCESS_STREAMING),
  };
}

static LLVMValueRef lower_load(const Site *site) {
  Access access = access_of(site, result_type(site));
  LLVMValueRef value = site->b->target->hooks->load(site->b, &access);
  if (access.type == result_type(site)) return value;
  return LLVMBuildICmp(site->b->ir, LLVMIntNE, value, LLVMConstNull(access.type), "");
}

static WeftStatus lower_store(const Site *site) {
  LLVMValueRef value = WEFT_LAST(&site->args);
  Access access = access_of(site, LLVMTypeOf(value));
  value = LLVMBuildZExtOrBitCast(site->b->ir, value, access.type, "");
  site->b->target->hooks->store(site->b, &access, value);
  return WEFT_OK;
}

static LLVMValueRef lower_advance(const Site *site) {
  return LLVMBuildGEP2(site->b->ir, int_type(site->b, 8), site->args.items[0], &site->args.items[1],
                       1, "");
}

// Vectors

static LLVMValueRef lower_splat(const Site *site) {
  return build_splat(site->b, site->args.items[0], lane_count(result_type(site)));
}

static LLVMValueRef lower_extract(const Site *site) {
  unsigned lane = weft_op_int(site->op, WEFT_EXTRACT_LANE);
  LLVMTypeRef type = result_type(site);
  return is_vector(type) ? build_slice(site->b, site->args.items[0], lane, lane_count(type))
                         : build_lane(site->b, site->args.items[0], lane);
}

static WeftStatus lower_interleave(const Site *site) {
  const Build *b = site->b;
  unsigned lanes = lane_count(result_type(site));
  LLVMValueRef *picks = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, 2 * lanes);
  for (unsigned i = 0; i < 2 * lanes; i++)
    picks[i] = const_int(b, int_type(b, 32), i / 2 + i % 2 * lanes);
  for (unsigned half = 0; half < 2; half++)
    site->results.items[half] =
        LLVMBuildShuffleVector(b->ir, site->args.items[0], site->args.items[1],
                               LLVMConstVector(picks + half * lanes, lanes), "");
  return WEFT_OK;
}

// Threads

static LLVMValueRef lower_block_id(const Site *site) { return site->lowering->frame.block_id; }

static LLVMValueRef lower_thread_id(const Site *site) { return gpu_register(site->b, "tid.x"); }

static WeftStatus lower_report(const Site *site) {
  const Build *b = site->b;
  const Frame *frame = &site->lowering->frame;
  LLVMTypeRef word = int_type(b, 32);
  Access access = {.pointer = frame->params[frame->param_count - 1],
                   .offset = const_int(b, word, 0),
                   .mask = site->args.items[0],
                   .type = word,
                   .alignment = 4};
  b->target->hooks->store(b, &access, const_int(b, word, ++site->lowering->reports));
  return WEFT_OK;
}

// The value moves as 32-bit words, the last of which may be padded.
static LLVMValueRef lower_shuffle(const Site *site) {
  const Build *b = site->b;
  LLVMValueRef value = site->args.items[0];
  LLVMTypeRef type = LLVMTypeOf(value), word = int_type(b, 32);
  unsigned bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(b->module), type);
  unsigned count = (bits + 31) / 32;
  LLVMTypeRef exact = int_type(b, bits), padded = int_type(b, 32 * count);
  value = LLVMBuildZExtOrBitCast(b->ir, LLVMBuildBitCast(b->ir, value, exact, ""), padded, "");
  value = LLVMBuildBitCast(b->ir, value, count == 1 ? word : LLVMVectorType(word, count), "");

  const char *shuffle = weft_op_attr(site->op, WEFT_SHUFFLE_BUTTERFLY)
                            ? "llvm.nvvm.shfl.sync.bfly.i32"
                            : "llvm.nvvm.shfl.sync.idx.i32";
  LLVMValueRef everyone = const_int(b, word, -1), last_lane = const_int(b, word, 31);
  for (unsigned i = 0; i < count; i++) {
    Values args = VALUES(everyone, build_lane(b, value, i), site->args.items[1], last_lane);
    value = build_with_lane(b, value, i, build_overload(b, shuffle, NULL, 0, args));
  }
  value = LLVMBuildTruncOrBitCast(b->ir, LLVMBuildBitCast(b->ir, value, padded, ""), exact, "");
  return LLVMBuildBitCast(b->ir, value, type, "");
}

static WeftStatus require_sm(const Site *site, int compute_capability) {
  if (site->b->target->compute_capability >= compute_capability) return WEFT_OK;
  return weft_op_error(site->op, "needs sm_%d or later, but the target is %s", compute_capability,
                       site->b->target->name);
}

// The rule's code is the first compute capability that has its PTX.
static WeftStatus lower_to_ptx(const Site *site) {
  WEFT_TRY(require_sm(site, site->rule->code));
  build_ptx(site->b, site->rule->name, NULL, site->args);
  return WEFT_OK;
}

static WeftStatus lower_copy_async(const Site *site) {
  WEFT_TRY(require_sm(site, 80));
  int bytes = weft_op_int(site->op, WEFT_COPY_BYTES);
  // Only copies of 16 bytes can bypass L1.
  const char *text = weft_arena_printf(site->b->arena, "cp.async.%s.shared.global [$0], [$1], %d;",
                                       bytes == 16 ? "cg" : "ca", bytes);
  build_ptx(site->b, text, NULL, site->args);
  return WEFT_OK;
}

static WeftStatus lower_send(const Site *site) {
  WEFT_TRY(require_sm(site, 90));
  const Build *b = site->b;
  const LLVMValueRef *args = site->args.items;
  LLVMTypeRef word = int_type(b, 32);
  LLVMValueRef remote[2]; // the place and the mailbox
  for (size_t i = 0; i < WEFT_COUNT(remote); i++)
    remote[i] = build_ptx(b, "mapa.shared::cluster.u32 $0, $1, $2;", word,
                          VALUES(LLVMBuildPtrToInt(b->ir, args[i], word, ""), args[2]));
  const char *text = weft_arena_printf(
      b->arena, "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b%u [$0], $2, [$1];",
      8 * lane_bytes(b, LLVMTypeOf(args[3])));
  build_ptx(b, text, NULL, VALUES(remote[0], remote[1], args[3]));
  return WEFT_OK;
}

// Atomics. LLVM's are relaxed at the scope of the whole system, which is slower than is needed.

static void build_atomic_add_of_lanes(const Site *site, const char *rounding, const char *type) {
  const Build *b = site->b;
  LLVMValueRef vector = site->args.items[1];
  unsigned lanes = lane_count(LLVMTypeOf(vector));
  LLVMValueRef *args = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, 1 + lanes);
  WeftBuffer text = {b->arena};
  args[0] = site->args.items[0];
  weft_buffer_printf(&text, "red.relaxed.gpu.global.add.%sv%u.%s [$0], {", rounding, lanes, type);
  for (unsigned i = 1; i <= lanes; i++) {
    args[i] = build_lane(b, vector, i - 1);
    weft_buffer_printf(&text, "$%u%s", i, i < lanes ? ", " : "};");
  }
  build_ptx(b, weft_buffer_string(&text).data, NULL, (Values){args, 1 + lanes});
}

static WeftStatus lower_atomic_add(const Site *site) {
  const WeftType *type = weft_type_element(weft_op_operand_type(site->op, 1));
  bool is_float = weft_type_is_float(type), has_lanes = type != weft_op_operand_type(site->op, 1);
  const char *rounding = type->width == 16 ? "noftz." : "";
  const char *name = is_float            ? weft_float_info(type->format)->name
                     : type->width == 32 ? "u32"
                                         : "u64";
  if (has_lanes || (is_float && type->format == WEFT_FLOAT_BF16)) WEFT_TRY(require_sm(site, 90));
  if (has_lanes) {
    build_atomic_add_of_lanes(site, rounding, name);
  } else {
    const char *text = weft_arena_printf(
        site->b->arena, "red.relaxed.gpu.global.add.%s%s [$0], $1;", rounding, name);
    build_ptx(site->b, text, NULL, site->args);
  }
  return WEFT_OK;
}

static WeftStatus lower_compare_swap(const Site *site) {
  const Build *b = site->b;
  const LLVMValueRef *args = site->args.items;
  unsigned bits = int_bits(args[1]);
  if (bits == 1) return weft_op_error(site->op, "swaps i8 to i64, not i1");
  if (bits == 8) { // PTX has no such instruction, but LLVM makes a loop on the enclosing word
    LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(b->ir, args[0], args[1], args[2], relaxed, relaxed, false);
    site->results.items[0] = LLVMBuildExtractValue(b->ir, swap, 0, "");
    return WEFT_OK;
  }
  const char *text =
      weft_arena_printf(b->arena, "atom.relaxed.gpu.global.cas.b%u $0, [$1], $2, $3;", bits);
  site->results.items[0] = build_ptx(b, text, result_type(site), site->args);
  return WEFT_OK;
}

const Rule KERNEL_RULES[] = {
    {&weft_kernel_shared_op, .lower = lower_shared},
    {&weft_kernel_load_op, lower_load},
    {&weft_kernel_store_op, .lower = lower_store},
    {&weft_kernel_advance_op, lower_advance},
    {&weft_kernel_splat_op, lower_splat},
    {&weft_kernel_extract_op, lower_extract},
    {&weft_kernel_interleave_op, .lower = lower_interleave},
    {&weft_kernel_block_id_op, lower_block_id},
    {&weft_kernel_report_op, .lower = lower_report},

    {&weft_kernel_thread_id_op, lower_thread_id, RULE_GPU_ONLY},
    {&weft_kernel_shuffle_op, lower_shuffle, RULE_GPU_ONLY},
    {&weft_kernel_barrier_op, NULL, RULE_GPU_ONLY, 0, "bar.sync 0;", lower_to_ptx},
    {&weft_kernel_atomic_add_op, NULL, RULE_GPU_ONLY, .lower = lower_atomic_add},
    {&weft_kernel_compare_swap_op, NULL, RULE_GPU_ONLY, .lower = lower_compare_swap},
    {&weft_kernel_prefetch_op, NULL, RULE_GPU_ONLY, 0, "prefetch.global.L2 [$0];", lower_to_ptx},
    {&weft_kernel_copy_async_op, NULL, RULE_GPU_ONLY, .lower = lower_copy_async},
    {&weft_kernel_copy_wait_op, NULL, RULE_GPU_ONLY, 80, "cp.async.wait_all;", lower_to_ptx},
    {&weft_kernel_cluster_arrive_op, NULL, RULE_GPU_ONLY, 90, "barrier.cluster.arrive.relaxed;",
     lower_to_ptx},
    {&weft_kernel_cluster_wait_op, NULL, RULE_GPU_ONLY, 90, "barrier.cluster.wait;", lower_to_ptx},
    {&weft_kernel_mailbox_open_op, NULL, RULE_GPU_ONLY, 90,
     "mbarrier.init.shared::cta.b64 [$0], 1; fence.mbarrier_init.release.cluster;", lower_to_ptx},
    {&weft_kernel_mailbox_expect_op, NULL, RULE_GPU_ONLY, 90,
     "mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;", lower_to_ptx},
    {&weft_kernel_mailbox_wait_op, NULL, RULE_GPU_ONLY, 90,
     "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; "
     "@!done bra again; }",
     lower_to_ptx},
    {&weft_kernel_send_op, NULL, RULE_GPU_ONLY, .lower = lower_send},
    {0},
};
