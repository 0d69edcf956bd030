// Combining the states of several threads: by shuffles within a warp, through shared memory among
// warps, and through each other's shared memory among blocks. The order is fixed and every step is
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
    WEFT_FOR_EACH (it, values) *it = code_shuffle(k, *it, int32(k, distance * stride), true);
    States others = copy_with(k, states, values);
    for (size_t i = 0; i < states->count; i++) {
      State *own = &states->items[i];
      *own = state_select(k, is_needed, state_combine(k, *own, others.items[i]), *own);
    }
  }
}

static int bytes_of(const WeftValue *value) {
  return code_lanes(value) * weft_type_element_bytes(weft_type_element(value->type));
}

// For each value, an array in shared memory with room for `count` like it.
static Values allocate_exchange(Kernel *k, const Team *team, Values values, int count) {
  Values arrays = {k->host->arena};
  WEFT_FOR_EACH (value, values) {
    int bytes = count * bytes_of(*value);
    WeftValue *array = code_shared(k, team->parity ? 2 * bytes : bytes);
    WEFT_PUSH(&arrays, team->parity ? code_advance(k, array, team->parity, bytes) : array);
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
  const WeftSize *readers = size_clamp(host, warps, 1, per_warp);
  WeftValue *thread = code_thread_id(k), *stride = int32(k, team->stride);
  WeftValue *warp = code_div(k, thread, int32(k, WARP)), *which = code_rem(k, thread, stride);

  Values own = pack(k, states);
  Values arrays = allocate_exchange(k, team, own, team->max_threads / per_warp);
  WeftValue *is_first = code_is_zero(k, code_rem(k, team->member, int32(k, per_warp)));
  publish(k, arrays, code_add(k, code_mul(k, warp, stride), which), own, is_first);
  code_do(k, &weft_kernel_barrier_op);

  WeftValue *first_warp = code_sub(k, warp, code_div(k, team->member, int32(k, per_warp)));
  WeftValue *source =
      code_add(k, first_warp, code_rem(k, team->member, code_size(k, readers, code_i32(k))));
  WeftValue *index = code_add(k, code_mul(k, source, stride), which);
  *states = fetch(k, arrays, index, states);
  // Only a team of known size, whose members are not adjacent, has more warps than readers.
  int64_t warp_count = 0;
  weft_size_is_constant(warps, &warp_count);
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

void cluster_combine(Kernel *k, const Team *team, States *states) {
  Values values = pack(k, states), arrays = allocate_exchange(k, team, values, 1);
  publish(k, arrays, int32(k, 0), values, code_is_zero(k, team->member));
  code_do(k, &weft_kernel_cluster_arrive_op);
  code_do(k, &weft_kernel_cluster_wait_op);
  WeftValue *block = code_rem(k, team->member, code_size(k, k->cluster, code_i32(k)));
  for (size_t i = 0; i < values.count; i++)
    values.items[i] = WEFT_BUILD_VALUE(&k->b, weft_kernel_cluster_load_op,
                                       .operands = WEFT_VALUES(arrays.items[i], block),
                                       .type = values.items[i]->type);
  states_unpack(states, values.items);
  butterfly(k, states, k->cluster, 1);
}
