// The ops around launches, and launches themselves.
#include "machine.h"

#include <weft/dialect/cf.h>
#include <weft/dialect/nd.h>

enum { MAX_THREADS = 1024, MAX_CLUSTER = 16, MAX_SHARED = 227 << 10, SHARED_ALIGNMENT = 64 };

static uint64_t *scalar(Machine *m, const WeftValue *value) { return machine_bits(m, value); }

static WeftHostArray *array_of(Machine *m, const WeftValue *memref) {
  return (WeftHostArray *)*scalar(m, memref);
}

static WeftInts list_of(Machine *m, const WeftOp *op, unsigned field) {
  WeftMixedList list = weft_op_mixed(m->arena, op, field);
  int64_t *items = WEFT_NEW_ARRAY(m->arena, int64_t, list.count);
  for (size_t i = 0; i < list.count; i++)
    items[i] =
        list.items[i].value ? (int64_t)*scalar(m, list.items[i].value) : list.items[i].constant;
  return weft_ints(items, list.count);
}

static size_t bytes_of(const WeftHostArray *array) {
  return weft_nd_span(array->sizes, array->strides) * weft_type_element_bytes(array->element);
}

// Fresh memory is aligned no better than kernels may assume, and full of NaN.
static void allocate(Machine *m, WeftHostArray *array) {
  uintptr_t start = (uintptr_t)weft_arena_alloc(m->arena, bytes_of(array) + WEFT_KERNEL_ALIGNMENT);
  array->data = (void *)((start + WEFT_KERNEL_ALIGNMENT - 1) & -(uintptr_t)WEFT_KERNEL_ALIGNMENT);
  memset(array->data, 0xFF, bytes_of(array));
}

static void make_memref(Machine *m, const WeftOp *op) {
  const WeftType *type = weft_op_result_type(op, 0);
  WeftHostArray *array = WEFT_NEW(m->arena, WeftHostArray);
  *scalar(m, weft_op_result(op, 0)) = (uintptr_t)array;
  array->element = type->element;
  size_t bytes = weft_type_element_bytes(type->element);
  bool is_constant = weft_op_is(op, &weft_nd_constant_op);
  array->sizes = is_constant ? weft_type_shape(type) : list_of(m, op, WEFT_ND_SIZES);
  if (!is_constant) array->strides = list_of(m, op, WEFT_ND_STRIDES);
  if (!array->strides.count) array->strides = weft_nd_row_major(m->arena, array->sizes);
  if (weft_op_is(op, &weft_nd_view_op)) {
    char *source = array_of(m, weft_op_operand(op, 0))->data;
    array->data = source + list_of(m, op, WEFT_VIEW_OFFSET).items[0] * bytes;
    return;
  }
  allocate(m, array);
  for (size_t i = 0; is_constant && i < bytes_of(array) / bytes; i++) {
    WeftBits bits = weft_attr_element_bits(weft_op_attr(op, WEFT_CONSTANT_DATA), i);
    memcpy((char *)array->data + i * bytes, &bits, bytes);
  }
}

// Arrays of a known size follow the one that the launch provides, with a gap after each.
static void place_shared_arrays(Machine *device, const WeftOp *kernel, size_t dynamic_bytes) {
  device->shared_size = dynamic_bytes;
  WEFT_FOR_NESTED_OPS (op, kernel) {
    if (!weft_op_is(op, &weft_kernel_shared_op) || !weft_op_attr(op, WEFT_SHARED_BYTES)) continue;
    size_t start = (device->shared_size / SHARED_ALIGNMENT + 2) * SHARED_ALIGNMENT;
    weft_map_put_int(&device->shared_offsets, op, start);
    device->shared_size = start + weft_op_int(op, WEFT_SHARED_BYTES);
  }
}

static void pass_arguments(Machine *m, Machine *device, const WeftOp *launch,
                           const WeftOp *kernel) {
  const WeftUse *first_written = weft_op_operand_group(launch, WEFT_LAUNCH_WRITES).items;
  const WeftUse *use = launch->operands + WEFT_LAUNCH_READS;
  WEFT_FOR_EACH (parameter, weft_block_arguments(weft_kernel_body(kernel))) {
    uint64_t bits = *scalar(m, use->value);
    if (weft_type_is_memref(use->value->type)) {
      const WeftHostArray *array = array_of(m, use->value);
      uint8_t *data = array->data;
      WEFT_PUSH(&device->ranges, (Range){data, data + bytes_of(array), use >= first_written});
      bits = (uintptr_t)data;
    } else if ((*parameter)->type->width == 32) {
      bits = (uint32_t)bits;
    }
    for (size_t i = 0; i < device->threads; i++) machine_bits(device, *parameter)[i] = bits;
    use++;
  }
}

static WeftStatus run_clusters(Machine *device, const WeftOp *kernel, size_t blocks,
                               size_t cluster) {
  bool *active = memset(weft_arena_alloc(device->arena, device->threads), 1, device->threads);
  device->shared = WEFT_NEW_ARRAY(device->arena, SharedByte, cluster * device->shared_size);
  device->barriers = WEFT_NEW_ARRAY(device->arena, int, cluster);
  // Backwards, so that nothing can rely on the order of blocks.
  for (device->first_block = blocks; device->first_block;) {
    device->first_block -= cluster;
    memset(device->shared, 0, cluster * device->shared_size * sizeof(SharedByte));
    for (size_t i = 0; i < cluster; i++) device->barriers[i] = 1;
    device->arrivals = device->waits = 1;
    device->mailboxes = (WeftMap){device->arena};
    WEFT_TRY(machine_run_block(device, weft_kernel_body(kernel), active));
    for (size_t i = 0; i < cluster * device->shared_size; i++)
      if (device->shared[i].is_in_flight)
        return weft_op_error(kernel, "may end before all that is sent to it has arrived");
  }
  return WEFT_OK;
}

static WeftStatus launch(Machine *m, const WeftOp *op) {
  const WeftOp *kernel = weft_symbol_lookup(op, weft_op_attr(op, WEFT_LAUNCH_KERNEL));
  size_t grid[WEFT_LAUNCH_WORK];
  for (size_t i = 0; i < WEFT_COUNT(grid); i++) grid[i] = *scalar(m, weft_op_operand(op, i));
  size_t blocks = grid[WEFT_LAUNCH_BLOCKS], threads = grid[WEFT_LAUNCH_THREADS];
  size_t cluster = grid[WEFT_LAUNCH_CLUSTER];
  if (!blocks) return WEFT_OK;
  if (!threads ||
      threads > (size_t)WEFT_MIN(weft_op_int(kernel, WEFT_KERNEL_MAX_THREADS), MAX_THREADS) ||
      !cluster || cluster > MAX_CLUSTER || blocks % cluster || blocks > INT32_MAX ||
      grid[WEFT_LAUNCH_SHARED_BYTES] > MAX_SHARED)
    return weft_op_error(op, "cannot run %zu blocks of %zu threads in clusters of %zu", blocks,
                         threads, cluster);
  WeftArena arena = {0};
  Machine device = {&arena,  threads * cluster,  {&arena},
                    threads, .ranges = {&arena}, .shared_offsets = {&arena}};
  place_shared_arrays(&device, kernel, grid[WEFT_LAUNCH_SHARED_BYTES]);
  pass_arguments(m, &device, op, kernel);
  WeftStatus status = run_clusters(&device, kernel, blocks, cluster);
  weft_arena_destroy(&arena);
  return status;
}

WeftStatus machine_run_host_op(Machine *m, WeftOp *op, bool *known) {
  const WeftOpDef *def = weft_op_def(op);
  if (def == &weft_kernel_launch_op) return launch(m, op);
  if (def == &weft_cf_assert_op)
    return *scalar(m, weft_op_operand(op, 0)) ? WEFT_OK : weft_op_error(op, "failed");
  if (def == &weft_nd_alloc_op || def == &weft_nd_view_op || def == &weft_nd_constant_op) {
    make_memref(m, op);
  } else if (def == &weft_nd_dim_op || def == &weft_nd_stride_op) {
    const WeftHostArray *array = array_of(m, weft_op_operand(op, 0));
    WeftInts list = def == &weft_nd_dim_op ? array->sizes : array->strides;
    *scalar(m, weft_op_result(op, 0)) = list.items[weft_op_int(op, WEFT_DIM_AXIS)];
  } else if (def == &weft_kernel_address_op) {
    *scalar(m, weft_op_result(op, 0)) = (uintptr_t)array_of(m, weft_op_operand(op, 0))->data;
  } else {
    *known = false;
  }
  return WEFT_OK;
}
