// The ops of coll. A collective does all its work when it starts, as messages between pairs of
// ranks; until its wait, the shadows of its buffers keep everything else away from them.
#include "machine.h"

#include <weft/dialect/coll.h>

static const WeftInts row_major = {0};

typedef struct {
  Machine *m;
  int64_t size, stride, rank; // this rank's number in the group
  WEFT_ARRAY(WeftHostMessage) messages;
  WEFT_ARRAY(Array *) arrays; // that each sends or fills
} Exchange;

static Exchange join_group(Machine *m, const WeftOp *op) {
  WeftGroup group = weft_coll_group(op);
  int world = m->options.world_size;
  int64_t size = group.size == WEFT_DYNAMIC ? world : group.size;
  if (size > world || group.stride > world || world % (size * group.stride))
    machine_fail(m, "needs a group of %lld ranks, %lld apart, in a world of %d", (long long)size,
                 (long long)group.stride, world);
  return (Exchange){
      m, size, group.stride, m->options.rank / group.stride % size, {m->scratch}, {m->scratch}};
}

// In a message, each element is followed by a byte that says whether it is poison.
static void move_elements(Machine *m, const WeftHostMessage *message, Array *array) {
  size_t bytes = weft_type_element_bytes(array->element);
  char *next = message->data;
  WEFT_FOR_POSITIONS (c, array) {
    Scalar scalar = message->is_receive ? (Scalar){0, next[bytes]} : load_element(m, array, c.at);
    if (message->is_receive) {
      memcpy(&scalar.bits, next, bytes);
      store_element(m, array, c.at, scalar);
    } else {
      memcpy(next, &scalar.bits, bytes);
      next[bytes] = (char)scalar.is_poison;
    }
    next += bytes + 1;
  }
}

typedef enum { SEND, RECEIVE } Direction;

static void post(Exchange *x, Direction direction, int64_t member, int64_t tag, Array *array) {
  if (member < 0 || member >= x->size)
    machine_fail(x->m, "names rank %lld in a group of %lld", (long long)member, (long long)x->size);
  size_t count = array_count(array), bytes = weft_type_element_bytes(array->element) + 1;
  if (!count) return;
  int peer = (int)(x->m->options.rank + (member - x->rank) * x->stride);
  WeftHostMessage message = {direction == RECEIVE, peer, (int)tag,
                             weft_arena_calloc(x->m->scratch, count, bytes), count * bytes};
  if (direction == SEND) move_elements(x->m, &message, array);
  WEFT_PUSH(&x->messages, message);
  WEFT_PUSH(&x->arrays, array);
}

// Hands a message from this rank to itself to the first receive that is still waiting for one.
static void deliver_locally(Exchange *x, const WeftHostMessage *sent, bool *is_delivered) {
  for (size_t i = 0; i < x->messages.count; i++) {
    WeftHostMessage *message = &x->messages.items[i];
    if (!message->is_receive || message->peer != sent->peer || message->tag != sent->tag ||
        is_delivered[i])
      continue;
    if (message->size != sent->size)
      machine_fail(x->m, "sends itself another size than it receives");
    message->data = sent->data;
    is_delivered[i] = true;
    return;
  }
  machine_fail(x->m, "sends to its own rank, but does not receive from it");
}

static void complete(Exchange *x) {
  Machine *m = x->m;
  WEFT_ARRAY(WeftHostMessage) remote = {m->scratch};
  bool *is_delivered = WEFT_NEW_ARRAY(m->scratch, bool, x->messages.count);
  WEFT_FOR_EACH (message, x->messages) {
    if (message->peer != m->options.rank)
      WEFT_PUSH(&remote, *message);
    else if (!message->is_receive)
      deliver_locally(x, message, is_delivered);
  }
  if (remote.count && (!m->options.exchange ||
                       m->options.exchange(m->options.user, remote.items, remote.count) != WEFT_OK))
    machine_fail(m, "could not exchange messages with the other ranks");
  for (size_t i = 0; i < x->messages.count; i++) {
    const WeftHostMessage *message = &x->messages.items[i];
    if (!message->is_receive) continue;
    if (message->peer == m->options.rank && !is_delivered[i])
      machine_fail(m, "receives from its own rank, but does not send to it");
    move_elements(m, message, x->arrays.items[i]);
  }
  x->messages.count = x->arrays.count = 0;
}

static Array *create_like(Machine *m, const Array *array) {
  return array_create(m, array->element, sizes_of(array), row_major);
}

// Cuts the first axis into a piece for each rank, of the given sizes or else of equal ones.
static Array **split_rows(Exchange *x, Array *array, WeftInts splits) {
  Array **pieces = WEFT_NEW_ARRAY(x->m->scratch, Array *, x->size);
  if (splits.count && (int64_t)splits.count != x->size)
    machine_fail(x->m, "has %zu splits for %lld ranks", splits.count, (long long)x->size);
  int64_t start = 0;
  for (int64_t i = 0; i < x->size; i++) {
    pieces[i] = array_slice_axis(x->m, array, 0, start,
                                 splits.count ? splits.items[i] : array->sizes[0] / x->size);
    start += pieces[i]->sizes[0];
  }
  if (start != array->sizes[0])
    machine_fail(x->m, "cannot divide %lld rows among %lld ranks", (long long)array->sizes[0],
                 (long long)x->size);
  return pieces;
}

static Array **repeat(Exchange *x, Array *array) {
  Array **copies = WEFT_NEW_ARRAY(x->m->scratch, Array *, x->size);
  for (int64_t i = 0; i < x->size; i++) copies[i] = array;
  return copies;
}

// Sends outgoing[i] to rank i, and fills incoming[i] from it.
static void swap_pieces(Exchange *x, Array **outgoing, Array **incoming) {
  for (int64_t i = 0; i < x->size; i++) {
    post(x, SEND, i, 0, outgoing[i]);
    post(x, RECEIVE, i, 0, incoming[i]);
  }
  complete(x);
}

static WeftScalarOp combining_op(WeftCollectiveReduction reduction, const WeftType *type) {
  static const WeftReduction kinds[] = {
      [WEFT_COLL_SUM] = WEFT_REDUCE_SUM,      [WEFT_COLL_AVG] = WEFT_REDUCE_SUM,
      [WEFT_COLL_PRODUCT] = WEFT_REDUCE_PROD, [WEFT_COLL_MIN] = WEFT_REDUCE_MIN,
      [WEFT_COLL_MAX] = WEFT_REDUCE_MAX,      [WEFT_COLL_UMIN] = WEFT_REDUCE_UMIN,
      [WEFT_COLL_UMAX] = WEFT_REDUCE_UMAX,    [WEFT_COLL_BAND] = WEFT_REDUCE_AND,
      [WEFT_COLL_BOR] = WEFT_REDUCE_OR,
  };
  if (reduction == WEFT_COLL_BXOR) return weft_scalar_op(WEFT_ARITH_XORI, type);
  // As in PyTorch, a sum of booleans is their `or`.
  return reduction_op(
      reduction == WEFT_COLL_SUM && type->width == 1 ? WEFT_REDUCE_OR : kinds[reduction], type);
}

static Scalar average(Scalar sum, const WeftType *type, int64_t count) {
  if (!weft_type_is_float(type))
    return apply_scalar(weft_scalar_op(WEFT_ARITH_DIVSI, type), sum, (Scalar){count});
  return apply_scalar(weft_scalar_op(WEFT_ARITH_DIVF, type), sum,
                      (Scalar){weft_float_from_double(type->format, (double)count)});
}

// Sends pieces[i] to rank i, and combines what arrives, in the order of the ranks.
static Array *reduce_pieces(Exchange *x, WeftCollectiveReduction reduction, Array **pieces) {
  Array **parts = WEFT_NEW_ARRAY(x->m->scratch, Array *, x->size),
        *result = create_like(x->m, pieces[0]);
  for (int64_t i = 0; i < x->size; i++) parts[i] = create_like(x->m, result);
  swap_pieces(x, pieces, parts);
  const WeftType *element = result->element, *wide = accumulating_type(element);
  WEFT_FOR_POSITIONS (c, result) {
    Scalar total = {0};
    for (int64_t i = 0; i < x->size; i++) {
      Scalar next = convert_scalar(wide, element, load_element(x->m, parts[i], c.at));
      total = i ? apply_scalar(combining_op(reduction, wide), total, next) : next;
    }
    if (reduction == WEFT_COLL_AVG) total = average(total, wide, x->size);
    store_element(x->m, result, c.at, convert_scalar(element, wide, total));
  }
  return result;
}

// Sends pieces[i] to rank i, and stacks what arrives: `splits` rows from each, or as many as went.
static Array *stack_pieces(Exchange *x, Array **pieces, WeftInts splits) {
  WeftSignedBits rows = splits.count ? 0 : (WeftSignedBits)pieces[0]->sizes[0] * x->size;
  WEFT_FOR_EACH (split, splits) rows += *split;
  WeftInts sizes = with_size(x->m, sizes_of(pieces[0]), 0, (int64_t)WEFT_MIN(rows, INT64_MAX));
  Array *result = array_create(x->m, pieces[0]->element, sizes, row_major);
  swap_pieces(x, pieces, split_rows(x, result, splits));
  return result;
}

static Array *broadcast(Exchange *x, Array *input, int64_t root) {
  Array *result = create_like(x->m, input);
  for (int64_t i = 0; i < x->size && root == x->rank; i++) post(x, SEND, i, 0, input);
  post(x, RECEIVE, root, 0, result);
  complete(x);
  return result;
}

// Only posts, since the transfers of a batch must all be under way together.
static Array *transfer(Exchange *x, const WeftCollective *call, size_t index, Array *input) {
  Array *result = call->receives[index] ? create_like(x->m, input) : input;
  post(x, call->receives[index] ? RECEIVE : SEND, mixed_index(x->m, call->peers.items[index]),
       call->tags.count ? call->tags.items[index] : 0, result);
  return result;
}

static Array *communicate(Exchange *x, const WeftCollective *call, size_t index, Array *input) {
  Machine *m = x->m;
  switch (call->kind) {
  case WEFT_COLL_ALL_REDUCE: return reduce_pieces(x, call->reduction, repeat(x, input));
  case WEFT_COLL_REDUCE_SCATTER:
    return reduce_pieces(x, call->reduction, split_rows(x, input, (WeftInts){0}));
  case WEFT_COLL_ALL_GATHER:
    return stack_pieces(
        x, repeat(x, input->rank ? input : array_view(m, input, WEFT_INTS(1), row_major)),
        (WeftInts){0});
  case WEFT_COLL_ALL_TO_ALL:
    return stack_pieces(x, split_rows(x, input, mixed_indices(m, call->in_splits)),
                        mixed_indices(m, call->out_splits));
  case WEFT_COLL_BROADCAST: return broadcast(x, input, mixed_index(m, call->peers.items[0]));
  default: return transfer(x, call, index, input);
  }
}

// Stores a result in its buffer, and notes which buffers the collective uses.
static Value put_in_flight(Machine *m, Array *input, Array *result, Array *into,
                           bool only_receives) {
  Value future = {.array = into,
                  .sent = only_receives ? NULL : input,
                  .is_filled = !arrays_identical(into, result)};
  if (future.is_filled) array_copy(m, into, result);
  return future;
}

static void claim_buffers(Value future, int sign) {
  if (future.sent) array_add_shadow(future.sent, sign * SENDING);
  if (future.is_filled) array_add_shadow(future.array, sign * RECEIVING);
}

void complete_future(Value future) { claim_buffers(future, -1); }

static void run_start(Machine *m, const WeftOp *op) {
  WeftCollective call = weft_coll_decode(m->scratch, op);
  Exchange x = join_group(m, op);
  Values inputs = values_of(m, call.inputs), into = values_of(m, call.into);
  Values futures = {WEFT_NEW_ARRAY(m->scratch, Value, inputs.count), inputs.count};
  for (size_t i = 0; i < inputs.count; i++)
    futures.items[i].array = communicate(&x, &call, i, inputs.items[i].array);
  complete(&x);
  for (size_t i = 0; i < into.count; i++) {
    bool only_receives = call.kind == WEFT_COLL_POINT_TO_POINT && call.receives[i];
    futures.items[i] = put_in_flight(m, inputs.items[i].array, futures.items[i].array,
                                     into.items[i].array, only_receives);
    claim_buffers(futures.items[i], 1);
  }
  bind_results(m, op, futures);
}

static void run_wait(Machine *m, const WeftOp *op) {
  Value future = value_of(m, weft_op_operand(op, 0));
  complete_future(future);
  give_array(m, op, future.array);
}

static void run_size(Machine *m, const WeftOp *op) {
  give_scalar(m, op, (Scalar){join_group(m, op).size});
}
static void run_rank(Machine *m, const WeftOp *op) {
  give_scalar(m, op, (Scalar){join_group(m, op).rank});
}

const Handler collective_handlers[] = {
    {&weft_coll_size_op, run_size},
    {&weft_coll_rank_op, run_rank},
    {&weft_coll_all_reduce_op, run_start},
    {&weft_coll_all_gather_into_tensor_op, run_start},
    {&weft_coll_reduce_scatter_tensor_op, run_start},
    {&weft_coll_all_to_all_single_op, run_start},
    {&weft_coll_broadcast_op, run_start},
    {&weft_coll_batch_p2p_ops_op, run_start},
    {&weft_coll_wait_tensor_op, run_wait},
    {0},
};
