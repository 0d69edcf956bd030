// The dialect's table and its types.
#include "constraints.h"

#include <weft/dialect/nd.h>

const WeftTypeDef weft_kernel_ptr_def = {
    .name = "kernel.ptr",
    .doc = "An address in the memory that all blocks see.",
};

const WeftTypeDef weft_kernel_shared_ptr_def = {
    .name = "kernel.shared_ptr",
    .doc = "An address in the memory of one block.",
};

const WeftType *weft_kernel_ptr_type(WeftContext *ctx) {
  return weft_type_custom(ctx, &weft_kernel_ptr_def, (WeftAttrs){0});
}

const WeftType *weft_kernel_shared_ptr_type(WeftContext *ctx) {
  return weft_type_custom(ctx, &weft_kernel_shared_ptr_def, (WeftAttrs){0});
}

static bool is_pointer(const WeftType *type) {
  return weft_type_is(type, &weft_kernel_ptr_def) ||
         weft_type_is(type, &weft_kernel_shared_ptr_def);
}

static bool is_number(const WeftType *type) {
  return weft_type_is_signless(type) || weft_type_is_float(type);
}

static bool is_vector(const WeftType *type) {
  return weft_type_is_vector(type) && weft_type_rank(type) == 1 && is_number(type->element);
}

static bool is_data(const WeftType *type) { return is_number(type) || is_vector(type); }

static bool is_offset(const WeftType *type) {
  return weft_type_is_signless(type) && (type->width == 32 || type->width == 64);
}

const WeftTypeConstraint kernel_global_ptr = {"!kernel.ptr", .only = weft_kernel_ptr_type};
const WeftTypeConstraint kernel_shared_ptr = {"!kernel.shared_ptr",
                                              .only = weft_kernel_shared_ptr_type};
const WeftTypeConstraint kernel_any_ptr = {"a kernel pointer", is_pointer};
const WeftTypeConstraint kernel_number = {"an integer or a float", is_number};
const WeftTypeConstraint kernel_vector = {"a vector with one axis", is_vector};
const WeftTypeConstraint kernel_data = {"an integer, a float or a vector of them", is_data};
const WeftTypeConstraint kernel_offset = {"i32 or i64", is_offset};

WeftStatus verify_in_kernel(WeftOp *op) {
  if (weft_op_enclosing(op, &weft_kernel_func_op)) return WEFT_OK;
  return weft_op_error(op, "must stand within a 'kernel.func'");
}

const WeftDialectDef weft_kernel_dialect = {
    .name = "kernel",
    .doc = "Fused tensor ops, the kernels that they become, and what a kernel's threads do.",
    .ops = WEFT_OP_LIST(
        &weft_kernel_fused_op, &weft_kernel_yield_op, &weft_kernel_func_op, &weft_kernel_return_op,
        &weft_kernel_launch_op, &weft_kernel_address_op, &weft_kernel_shared_op,
        &weft_kernel_load_op, &weft_kernel_store_op, &weft_kernel_advance_op,
        &weft_kernel_atomic_add_op, &weft_kernel_compare_swap_op, &weft_kernel_prefetch_op,
        &weft_kernel_copy_async_op, &weft_kernel_copy_wait_op, &weft_kernel_splat_op,
        &weft_kernel_extract_op, &weft_kernel_interleave_op, &weft_kernel_block_id_op,
        &weft_kernel_thread_id_op, &weft_kernel_report_op, &weft_kernel_barrier_op,
        &weft_kernel_shuffle_op, &weft_kernel_cluster_arrive_op, &weft_kernel_cluster_wait_op,
        &weft_kernel_mailbox_open_op, &weft_kernel_mailbox_expect_op, &weft_kernel_mailbox_wait_op,
        &weft_kernel_send_op),
    .types = WEFT_TYPE_LIST(&weft_kernel_ptr_def, &weft_kernel_shared_ptr_def),
    .needs = WEFT_DIALECT_LIST(&weft_nd_dialect),
};
