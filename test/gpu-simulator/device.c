// The ops of the kernel dialect that threads run.
#include "machine.h"

#include <weft/scalar.h>

enum { WARP = 32 };

// One op in one thread.
typedef struct {
  Machine *m;
  const WeftOp *op;
  const bool *active;
  size_t thread;
  uint64_t *operands[WEFT_ACCESS_VALUE + 1], *result; // of all threads
  size_t lanes[WEFT_ACCESS_VALUE + 1], result_lanes;
} Step;

static uint64_t operand(const Step *s, size_t index, size_t lane) {
  return s->operands[index][s->lanes[index] > 1 ? s->thread * s->lanes[index] + lane : s->thread];
}

static int64_t signed_operand(const Step *s, size_t index, size_t lane) {
  unsigned width = weft_type_element(weft_op_operand_type(s->op, index))->width;
  return (int64_t)weft_bits_signed(operand(s, index, lane), width);
}

static uint64_t *result(const Step *s) { return s->result + s->thread * s->result_lanes; }
static size_t own_block(const Step *s) { return s->thread / s->m->block_size; }

//===--- Memory ----------------------------------------------------------------------------===//

static WeftStatus touch_global(const Step *s, uint64_t address, void *data, size_t size,
                               bool writes) {
  uint8_t *start = (uint8_t *)address;
  WEFT_FOR_EACH (range, s->m->ranges) {
    if (start < range->start || start + size > range->end || (writes && !range->is_writable))
      continue;
    memcpy(writes ? start : data, writes ? data : start, size);
    return WEFT_OK;
  }
  return weft_op_error(s->op, "%s memory that its launch does not name",
                       writes ? "writes" : "reads");
}

static const char *write_shared(const Step *s, SharedByte *at, size_t block, uint8_t byte) {
  bool is_message = weft_op_is(s->op, &weft_kernel_send_op);
  int self = (int)s->thread + 1, now = s->m->barriers[block];
  if ((at->written_at == now && at->writer != self) || (at->read_at == now && at->reader != self) ||
      at->is_in_flight)
    return "overwrites what another thread may still need";
  *at = (SharedByte){self, .written_at = is_message ? 0 : now, .byte = byte,
                     .is_in_flight = is_message || weft_op_is(s->op, &weft_kernel_copy_async_op),
                     .mailbox = is_message ? operand(s, 1, 0) : 0};
  return NULL;
}

static const char *read_shared(const Step *s, SharedByte *at, size_t block) {
  int self = (int)s->thread + 1, now = s->m->barriers[block];
  if (!at->writer || at->is_in_flight || (at->written_at == now && at->writer != self))
    return "reads what may not have been written yet";
  at->reader = at->read_at == now && at->reader != self ? -1 : self;
  at->read_at = now;
  return NULL;
}

static WeftStatus touch_shared(const Step *s, size_t block, uint64_t offset, uint8_t *data,
                               size_t size, bool writes) {
  if (offset > s->m->shared_size || size > s->m->shared_size - offset)
    return weft_op_error(s->op, "is out of the block's memory");
  SharedByte *at = s->m->shared + block * s->m->shared_size + offset;
  for (size_t i = 0; i < size; i++) {
    const char *problem =
        writes ? write_shared(s, at + i, block, data[i]) : read_shared(s, at + i, block);
    if (problem) return weft_op_error(s->op, "%s", problem);
    data[i] = at[i].byte;
  }
  return WEFT_OK;
}

static WeftStatus check_alignment(const Step *s, uint64_t address, size_t alignment) {
  return address % alignment ? weft_op_error(s->op, "is not aligned to %zu bytes", alignment)
                             : WEFT_OK;
}

static WeftStatus access(const Step *s) {
  bool writes = !s->op->num_results, has_mask = s->op->num_operands - writes > WEFT_ACCESS_MASK;
  const WeftValue *data =
      writes ? weft_op_operand(s->op, s->op->num_operands - 1) : weft_op_result(s->op, 0);
  bool is_shared = weft_type_is(weft_op_operand_type(s->op, 0), &weft_kernel_shared_ptr_def);
  bool gathers = s->lanes[WEFT_ACCESS_OFFSET] > 1;
  size_t size = weft_type_element_bytes(weft_type_element(data->type));
  for (size_t lane = 0, lanes = machine_lanes(data); lane < lanes; lane++) {
    uint64_t bits = writes ? operand(s, s->op->num_operands - 1, lane) : 0;
    if (!has_mask || operand(s, WEFT_ACCESS_MASK, lane)) {
      uint64_t address = operand(s, 0, 0) + signed_operand(s, WEFT_ACCESS_OFFSET, lane) * size;
      WEFT_TRY(check_alignment(s, address, weft_op_int(s->op, WEFT_ACCESS_ALIGNMENT)));
      if (!gathers) address += lane * size;
      WEFT_TRY(is_shared ? touch_shared(s, own_block(s), address, (uint8_t *)&bits, size, writes)
                         : touch_global(s, address, &bits, size, writes));
    }
    if (!writes) result(s)[lane] = weft_type_element(data->type)->width == 1 ? bits & 1 : bits;
  }
  return WEFT_OK;
}

static WeftStatus atomic_lane(const Step *s, const WeftType *type, size_t lane) {
  size_t size = weft_type_element_bytes(type);
  uint64_t address = operand(s, 0, 0) + lane * size;
  WeftBits operands[] = {0, operand(s, 1, lane)}, stored = 0;
  WEFT_TRY(touch_global(s, address, operands, size, false));
  if (s->op->num_results) {
    *result(s) = operands[0];
    stored = operands[0] == operands[1] ? operand(s, 2, 0) : operands[0];
  } else {
    WeftScalarOp add =
        weft_scalar_op(weft_type_is_float(type) ? WEFT_ARITH_ADDF : WEFT_ARITH_ADDI, type);
    weft_scalar_evaluate(&add, operands, &stored);
  }
  return touch_global(s, address, &stored, size, true);
}

static WeftStatus atomic(const Step *s) {
  const WeftType *type = weft_type_element(weft_op_operand_type(s->op, 1));
  WEFT_TRY(check_alignment(s, operand(s, 0, 0), s->lanes[1] * weft_type_element_bytes(type)));
  for (size_t lane = 0; lane < s->lanes[1]; lane++) WEFT_TRY(atomic_lane(s, type, lane));
  return WEFT_OK;
}

static WeftStatus prefetch(const Step *s) {
  uint8_t byte;
  return touch_global(s, operand(s, 0, 0), &byte, 1, false);
}

static WeftStatus copy_async(const Step *s) {
  uint8_t data[WEFT_KERNEL_ALIGNMENT];
  size_t size = weft_op_int(s->op, WEFT_COPY_BYTES);
  WEFT_TRY(check_alignment(s, operand(s, 0, 0) | operand(s, 1, 0), size));
  WEFT_TRY(touch_global(s, operand(s, 1, 0), data, size, false));
  return touch_shared(s, own_block(s), operand(s, 0, 0), data, size, true);
}

static WeftStatus copy_wait(const Step *s) {
  for (size_t i = 0; !s->thread && i < s->m->shared_size * s->m->threads / s->m->block_size; i++) {
    SharedByte *at = &s->m->shared[i];
    if (at->writer && !at->mailbox && s->active[at->writer - 1]) at->is_in_flight = false;
  }
  return WEFT_OK;
}

//===--- Messages --------------------------------------------------------------------------===//

static Mailbox *mailbox_of(const Step *s, size_t block, uint64_t offset) {
  void **mailbox = weft_map_slot(&s->m->mailboxes, WEFT_KEY(block * s->m->shared_size + offset));
  if (!*mailbox) *mailbox = WEFT_NEW(s->m->arena, Mailbox);
  return *mailbox;
}

static WeftStatus mailbox_open(const Step *s) {
  *mailbox_of(s, own_block(s), operand(s, 0, 0)) = (Mailbox){s->m->arrivals};
  return check_alignment(s, operand(s, 0, 0), sizeof(uint64_t));
}

static WeftStatus count_bytes(const Step *s, Mailbox *mailbox, int64_t bytes) {
  if (!mailbox->opened_at || mailbox->opened_at >= s->m->waits)
    return weft_op_error(s->op, "uses a mailbox that may not be open yet");
  mailbox->missing += bytes;
  if (mailbox->is_expecting && !mailbox->missing)
    *mailbox = (Mailbox){mailbox->opened_at, mailbox->rounds + 1};
  return WEFT_OK;
}

static WeftStatus mailbox_expect(const Step *s) {
  Mailbox *mailbox = mailbox_of(s, own_block(s), operand(s, 0, 0));
  mailbox->is_expecting = true;
  return count_bytes(s, mailbox, operand(s, 1, 0));
}

static WeftStatus send(const Step *s) {
  uint64_t block = operand(s, 2, 0), bits = operand(s, 3, 0);
  size_t size = weft_type_element_bytes(weft_op_operand_type(s->op, 3));
  if (block >= s->m->threads / s->m->block_size)
    return weft_op_error(s->op, "names no block of the cluster");
  WEFT_TRY(touch_shared(s, block, operand(s, 0, 0), (uint8_t *)&bits, size, true));
  return count_bytes(s, mailbox_of(s, block, operand(s, 1, 0)), -(int64_t)size);
}

// Since all threads go in step, a round that has not ended by now never will.
static WeftStatus mailbox_wait(const Step *s) {
  uint64_t offset = operand(s, 0, 0), rounds = mailbox_of(s, own_block(s), offset)->rounds;
  if (!rounds || (rounds - 1) % 2 != operand(s, 1, 0)) return weft_op_error(s->op, "waits forever");
  SharedByte *memory = s->m->shared + own_block(s) * s->m->shared_size;
  for (size_t i = 0; s->thread % s->m->block_size == 0 && i < s->m->shared_size; i++)
    if (memory[i].mailbox == offset) memory[i].is_in_flight = false;
  return WEFT_OK;
}

//===--- Threads ---------------------------------------------------------------------------===//

// Checks that the `count` threads around this one are all here. True in the first of them.
static WeftStatus meet(const Step *s, size_t count, bool *is_first) {
  size_t next = s->thread - s->thread % count + (s->thread + 1) % count;
  *is_first = s->thread % count == 0;
  if (s->m->threads % count == 0 && s->active[next]) return WEFT_OK;
  return weft_op_error(s->op, "is not reached by all %zu threads", count);
}

static WeftStatus barrier(const Step *s) {
  Machine *m = s->m;
  bool is_local = weft_op_is(s->op, &weft_kernel_barrier_op), is_first;
  WEFT_TRY(meet(s, is_local ? m->block_size : m->threads, &is_first));
  if (!is_first) return WEFT_OK;
  if (is_local) {
    m->barriers[own_block(s)]++;
    return WEFT_OK;
  }
  bool arrives = weft_op_is(s->op, &weft_kernel_cluster_arrive_op);
  if (m->arrivals != m->waits + !arrives) return weft_op_error(s->op, "is out of turn");
  ++*(arrives ? &m->arrivals : &m->waits);
  return WEFT_OK;
}

static WeftStatus shuffle(const Step *s) {
  bool is_first;
  WEFT_TRY(meet(s, WARP, &is_first));
  size_t own = s->thread % WARP, lane = operand(s, 1, 0);
  if (weft_op_attr(s->op, WEFT_SHUFFLE_BUTTERFLY)) lane ^= own;
  if (lane >= WARP) return weft_op_error(s->op, "names no lane of the warp");
  memcpy(result(s), s->operands[0] + (s->thread - own + lane) * s->lanes[0],
         s->lanes[0] * sizeof(uint64_t));
  return WEFT_OK;
}

static WeftStatus report(const Step *s) {
  if (!operand(s, 0, 0)) return WEFT_OK;
  return weft_op_error(s->op, "%s", weft_op_attr(s->op, WEFT_REPORT_MESSAGE)->string.data);
}

static WeftStatus compute(const Step *s) {
  const WeftOpDef *def = weft_op_def(s->op);
  uint64_t *out = result(s);
  if (def == &weft_kernel_thread_id_op) *out = s->thread % s->m->block_size;
  if (def == &weft_kernel_block_id_op) *out = s->m->first_block + own_block(s);
  if (def == &weft_kernel_shared_op) *out = weft_map_get_int(&s->m->shared_offsets, s->op, 0);
  if (def == &weft_kernel_advance_op) *out = operand(s, 0, 0) + signed_operand(s, 1, 0);
  if (def != &weft_kernel_splat_op && def != &weft_kernel_extract_op) return WEFT_OK;
  size_t first = def == &weft_kernel_extract_op ? weft_op_int(s->op, WEFT_EXTRACT_LANE) : 0;
  for (size_t lane = 0; lane < s->result_lanes; lane++) out[lane] = operand(s, 0, first + lane);
  return WEFT_OK;
}

static const struct {
  const WeftOpDef *def;
  WeftStatus (*run)(const Step *s);
} handlers[] = {
    {&weft_kernel_load_op, access},
    {&weft_kernel_store_op, access},
    {&weft_kernel_splat_op, compute},
    {&weft_kernel_extract_op, compute},
    {&weft_kernel_thread_id_op, compute},
    {&weft_kernel_block_id_op, compute},
    {&weft_kernel_shared_op, compute},
    {&weft_kernel_advance_op, compute},
    {&weft_kernel_shuffle_op, shuffle},
    {&weft_kernel_barrier_op, barrier},
    {&weft_kernel_atomic_add_op, atomic},
    {&weft_kernel_compare_swap_op, atomic},
    {&weft_kernel_prefetch_op, prefetch},
    {&weft_kernel_copy_async_op, copy_async},
    {&weft_kernel_copy_wait_op, copy_wait},
    {&weft_kernel_cluster_arrive_op, barrier},
    {&weft_kernel_cluster_wait_op, barrier},
    {&weft_kernel_send_op, send},
    {&weft_kernel_mailbox_open_op, mailbox_open},
    {&weft_kernel_mailbox_expect_op, mailbox_expect},
    {&weft_kernel_mailbox_wait_op, mailbox_wait},
    {&weft_kernel_report_op, report},
};

WeftStatus machine_run_device_op(Machine *m, WeftOp *op, const bool *active, bool *known) {
  size_t which = 0;
  while (which < WEFT_COUNT(handlers) && !weft_op_is(op, handlers[which].def)) which++;
  *known = which < WEFT_COUNT(handlers);
  if (!*known) return WEFT_OK;
  Step s = {m, op, active};
  for (size_t i = 0; i < op->num_operands; i++) {
    s.operands[i] = machine_bits(m, weft_op_operand(op, i));
    s.lanes[i] = machine_lanes(weft_op_operand(op, i));
  }
  if (op->num_results) {
    s.result = machine_bits(m, weft_op_result(op, 0));
    s.result_lanes = machine_lanes(weft_op_result(op, 0));
  }
  for (; s.thread < m->threads; s.thread++)
    if (active[s.thread]) WEFT_TRY(handlers[which].run(&s));
  return WEFT_OK;
}
