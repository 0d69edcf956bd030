// Combining the states of several threads: by shuffles within a warp, through shared memory among
// warps, and by messages among blocks. The order is fixed and every step is
// commutative, so all threads get the same bits, and so does every run.
#include "monoid.h"

static WeftValue *int32(Kernel *k, int64_t value) { return code_int(k, code_i32(k), value); }

static Values pack(Kernel *k, const States *states) {
  Values values = {k->host->arena};
  states_pack(states, &values);
  return values;
}

static States copy_with(Kernel *k, const States *states, Values values) {
  States copy = *states;
  copy.items = weft_arena_copy(k->host->arena, states->items, states->count * sizeof(State));
  states_unpack(&copy, values.items);
  return copy;
}

// Combines each `count` threads of a warp that are `stride` apart.
static void butterfly(Kernel *k, States *states, const WeftSize *count, int stride) {
  for (int distance = 1; distance * stride < WARP; distance *= 2) {
    if (size_at_most(k->host, count, distance)) break;
    WeftValue *is_needed = code_less(k, int32(k, distance), code_size(k, count, code_i32(k)));
    Values values = pack(k, states);
    Scope branch = code_if(k, is_needed, &values);
    values = pack(k, states);
    WEFT_FOR_EACH (it, values) *it = code_shuffle(k, *it, int32(k, distance * stride), true);
    States others = copy_with(k, states, values);
    for (size_t i = 0; i < states->count; i++)
      states->items[i] = state_combine(k, states->items[i], others.items[i]);
    values = pack(k, states);
    code_end_if(k, branch, &values);
    states_unpack(states, values.items);
  }
}

static int bytes_of(const WeftValue *value) {
  return code_lanes(value) * weft_type_element_bytes(weft_type_element(value->type));
}

// Rounds take turns with two arrays, so that one's exchange does not overwrite the last one's.
static WeftValue *allocate_per_round(Kernel *k, const Team *team, int bytes) {
  if (!team->round) return code_shared(k, bytes);
  return code_advance(k, code_shared(k, 2 * bytes), code_rem(k, team->round, int32(k, 2)), bytes);
}

// For each value, an array in shared memory with room for `count` like it.
static Values allocate_exchange(Kernel *k, const Team *team, Values values, int count) {
  Values arrays = {k->host->arena};
  WEFT_FOR_EACH (value, values) {
    int bytes = count * bytes_of(*value);
    WEFT_PUSH(&arrays, allocate_per_round(k, team, bytes));
  }
  return arrays;
}

static Address entry_of(Kernel *k, WeftValue *array, WeftValue *index, const WeftValue *like) {
  return (Address){array, code_scale(k, index, code_lanes(like)), NULL,
                   WEFT_MIN(bytes_of(like), WEFT_KERNEL_ALIGNMENT)};
}

static void publish(Kernel *k, Values arrays, WeftValue *index, Values values, WeftValue *if_) {
  Scope branch = code_if(k, if_, NULL);
  for (size_t i = 0; i < values.count; i++)
    code_store(k, entry_of(k, arrays.items[i], index, values.items[i]), values.items[i]);
  code_end_if(k, branch, NULL);
}

static States fetch(Kernel *k, Values arrays, WeftValue *index, const States *like) {
  Values values = pack(k, like);
  for (size_t i = 0; i < values.count; i++) {
    WeftValue **value = &values.items[i];
    *value = code_load(k, entry_of(k, arrays.items[i], index, *value), (*value)->type);
  }
  return copy_with(k, like, values);
}

// Each warp publishes what it has for each of its teams. Then every warp combines all of that.
static void combine_warps(Kernel *k, const Team *team, States *states) {
  const Host *host = k->host;
  int per_warp = WARP / team->stride;
  const WeftSize *warps = size_per(host, team->size, per_warp);
  int64_t warp_count = 0;
  const WeftSize *readers = weft_size_is_constant(warps, &warp_count)
                                ? size_of(host, WEFT_MIN(power_of_two_above(warp_count), per_warp))
                                : size_clamp(host, warps, 1, per_warp);
  WeftValue *thread = code_thread_id(k), *stride = int32(k, team->stride);
  WeftValue *warp = code_div(k, thread, int32(k, WARP)), *which = code_rem(k, thread, stride);

  Values own = pack(k, states);
  Values arrays = allocate_exchange(k, team, own, team->max_threads / per_warp);
  WeftValue *is_first = code_is_zero(k, code_rem(k, team->member, int32(k, per_warp)));
  publish(k, arrays, code_add(k, code_mul(k, warp, stride), which), own, is_first);
  code_do(k, &weft_kernel_barrier_op);

  WeftValue *first_warp = code_sub(k, warp, code_div(k, team->member, int32(k, per_warp)));
  WeftValue *source = code_rem(k, team->member, code_size(k, readers, code_i32(k)));
  WeftValue *exists =
      warp_count & (warp_count - 1) ? code_less(k, source, int32(k, warp_count)) : NULL;
  source = code_add(k, first_warp, code_select(k, exists, source, int32(k, 0)));
  WeftValue *index = code_add(k, code_mul(k, source, stride), which);
  *states = fetch(k, arrays, index, states);
  WEFT_FOR_EACH (state, *states) *state = state_masked(k, *state, exists);
  // Only a team of known size, whose members are not adjacent, has more warps than readers.
  for (int64_t next = per_warp; next < warp_count; next += per_warp) {
    States more = fetch(k, arrays, code_add(k, index, int32(k, next * team->stride)), states);
    for (size_t i = 0; i < states->count; i++)
      states->items[i] = state_combine(k, states->items[i], more.items[i]);
  }
  butterfly(k, states, readers, team->stride);
}

void team_combine(Kernel *k, const Team *team, States *states) {
  int per_warp = WARP / team->stride;
  butterfly(k, states, team->size, team->stride);
  if (size_at_most(k->host, team->size, per_warp)) return;
  Values values = pack(k, states);
  WeftValue *size = code_size(k, team->size, code_i32(k));
  Scope branch = code_if(k, code_less(k, int32(k, per_warp), size), &values);
  combine_warps(k, team, states);
  values = pack(k, states);
  code_end_if(k, branch, &values);
  states_unpack(states, values.items);
}

//===--- Clusters --------------------------------------------------------------------------===//

enum { MAILBOX_BYTES = 8 };

// Two for each exchange, which rounds take in turn.
static WeftValue *mailbox_at(Kernel *k, const Team *team, WeftValue *index) {
  return code_advance(k, team->mailboxes, index, MAILBOX_BYTES);
}

static Scope if_clustered(Kernel *k, const Values *values) {
  return code_if(k, code_less(k, int32(k, 1), code_size(k, k->cluster, code_i32(k))), values);
}

void cluster_begin(Kernel *k, Team *team, int exchanges) {
  team->mailboxes = code_shared(k, 2 * exchanges * MAILBOX_BYTES);
  Scope clustered = if_clustered(k, NULL), first = code_if(k, code_is_zero(k, team->member), NULL);
  for (int i = 0; i < 2 * exchanges; i++)
    WEFT_BUILD(&k->b, weft_kernel_mailbox_open_op,
               .operands = WEFT_VALUES(mailbox_at(k, team, int32(k, i))));
  code_end_if(k, first, NULL);
  code_do(k, &weft_kernel_cluster_arrive_op);
  code_end_if(k, clustered, NULL);
}

void cluster_meet(Kernel *k) {
  Scope clustered = if_clustered(k, NULL);
  code_do(k, &weft_kernel_cluster_wait_op);
  code_end_if(k, clustered, NULL);
}

// Member i sends the block's values to block i.
static void send_to_all(Kernel *k, const Team *team, WeftValue *mailbox, Values arrays,
                        Values values) {
  WeftValue *blocks = code_size(k, k->cluster, code_i32(k));
  WeftValue *own = code_rem(k, code_block_id(k), blocks);
  int bytes = 0;
  Scope senders = code_if(k, code_less(k, team->member, blocks), NULL);
  for (size_t i = 0; i < values.count; i++) {
    WeftValue *place = code_advance(k, arrays.items[i], own, bytes_of(values.items[i]));
    WEFT_BUILD(&k->b, weft_kernel_send_op,
               .operands = WEFT_VALUES(place, mailbox, team->member, values.items[i]));
    bytes += bytes_of(values.items[i]);
  }
  Scope first = code_if(k, code_is_zero(k, team->member), NULL);
  WEFT_BUILD(&k->b, weft_kernel_mailbox_expect_op,
             .operands = WEFT_VALUES(mailbox, code_scale(k, blocks, bytes)));
  code_end_if(k, first, NULL);
  code_end_if(k, senders, NULL);
}

// No block reads another's memory, so each may end as soon as it has all that was sent to it.
void cluster_combine(Kernel *k, const Team *team, int exchange, States *states) {
  Values values = pack(k, states);
  Scope clustered = if_clustered(k, &values);
  Values arrays = allocate_exchange(k, team, values, k->host->target.max_cluster);
  WeftValue *round = team->round ? team->round : int32(k, 0), *two = int32(k, 2);
  WeftValue *mailbox =
      mailbox_at(k, team, code_add(k, int32(k, 2 * exchange), code_rem(k, round, two)));
  send_to_all(k, team, mailbox, arrays, values);
  WEFT_BUILD(&k->b, weft_kernel_mailbox_wait_op,
             .operands = WEFT_VALUES(mailbox, code_rem(k, code_div(k, round, two), two)));
  WeftValue *block = code_rem(k, team->member, code_size(k, k->cluster, code_i32(k)));
  *states = fetch(k, arrays, block, states);
  butterfly(k, states, k->cluster, 1);
  values = pack(k, states);
  code_end_if(k, clustered, &values);
  states_unpack(states, values.items);
}
