// A map with inputs that run crosswise to its outputs. Each block reads a square tile of those
// inputs the way they lie, into its own memory, and then computes the tile the way the outputs lie.
#include "schedule.h"
#include "slot.h"

enum { TILE_THREADS = 256, MAX_TILE_BYTES = 40 << 10, MAX_TILE_SLOTS = 4 };

typedef struct {
  Kernel *k;
  Nest *nest;
  Exprs staged;
  Values arrays;                // for each staged load: [column][crosswise], with padded rows
  WeftValue *origin[VAR_COUNT]; // of the tile
  int threads;
} Tile;

// What a pass does with the slot at `along` and `other` within the tile.
typedef void Pass(Tile *t, Slot *slot, WeftValue *along, WeftValue *other);

// A row of one more word than its elements spreads a column over all banks.
static int pitch_of(const Expr *load) {
  return TILE_EDGE + WEFT_MAX(4 / (int)weft_type_element_bytes(load->type), 1);
}

static Lanes *choose_lanes(Nest *nest, Assumptions *a, int var) {
  bool is_gpu = a->host->target.is_gpu;
  int count = a->trust == TRUST_NOTHING ? 1 : nest_widest_vector(nest, var);
  while (is_gpu && !assume_multiple(a, nest->extent[var], count)) count /= 2;
  return lanes_create(nest, a, var, count, NULL);
}

static void choose_staged_loads(Tile *t, Assumptions *a) {
  Lanes *along = lanes_create(t->nest, a, VAR_COLUMN, 2, NULL);
  int64_t bytes = 0;
  WEFT_FOR_EACH (it, t->nest->exprs) {
    const Expr *load = *it;
    if (load->kind != EXPR_LOAD || !expr_varies_with(load, VAR_CROSSWISE)) continue;
    if (lanes_are_uniform(along, load->args[0]) || lanes_are_adjacent(along, load->args[0]))
      continue;
    int64_t size = TILE_EDGE * pitch_of(load) * weft_type_element_bytes(load->type);
    if ((bytes += size) > MAX_TILE_BYTES) break;
    WEFT_PUSH(&t->staged, load);
    WEFT_PUSH(&t->arrays, code_shared(t->k, size));
  }
}

static void place_tile(Tile *t) {
  Kernel *k = t->k;
  WeftValue *block = code_to_index(k, code_block_id(k));
  k->blocks = k->work = t->nest->extent[VAR_ROW];
  const int vars[] = {VAR_COLUMN, VAR_CROSSWISE};
  for (size_t i = 0; i < WEFT_COUNT(vars); i++) {
    const WeftSize *extent = t->nest->extent[vars[i]],
                   *tiles = size_per(k->host, extent, TILE_EDGE);
    WeftValue *count = code_size(k, tiles, k->index);
    t->origin[vars[i]] = code_scale(k, code_rem(k, block, count), TILE_EDGE);
    block = code_div(k, block, count);
    k->blocks = size_times(k->host, k->blocks, tiles);
    k->work = size_times(k->host, k->work, extent);
  }
  t->origin[VAR_ROW] = block;
}

static void place_in_slot(const Tile *t, Slot *slot, int var, WeftValue *offset) {
  Kernel *k = t->k;
  const WeftSize *extent = t->nest->extent[var];
  slot->vars[var] = code_add(k, t->origin[var], offset);
  if (size_is_multiple(extent, TILE_EDGE)) return;
  WeftValue *left = code_sub(k, code_size(k, extent, k->index), slot->vars[var]);
  slot->mask = code_and(k, slot->mask, code_less(k, code_index(k, 0), left));
  int lanes = slot->lanes->count;
  if (var == slot->lanes->var && !k->host->target.is_gpu && !size_is_multiple(extent, lanes))
    slot->lane_mask = code_less(k, code_iota(k, lanes), left);
}

// Visits the tile in vectors along the lanes' coordinate. Each trip has several loads in flight.
static void walk_tile(Tile *t, Lanes *lanes, Pass *load, Pass *store) {
  Kernel *k = t->k;
  int per_line = TILE_EDGE / lanes->count, vectors = TILE_EDGE * per_line;
  int count = t->threads == 1 ? 1 : WEFT_MIN(vectors / t->threads, MAX_TILE_SLOTS);
  Scope loop = code_loop(k, code_index(k, 0), code_index(k, vectors),
                         code_index(k, count * t->threads), NULL);
  WeftValue *first =
      code_add(k, weft_block_argument(k->b.block, 0), code_to_index(k, code_thread_id(k)));
  Slot *slots[MAX_TILE_SLOTS];
  WeftValue *along[MAX_TILE_SLOTS], *other[MAX_TILE_SLOTS];
  for (int i = 0; i < count; i++) {
    WeftValue *vector = code_add(k, first, code_index(k, i * t->threads));
    along[i] = code_scale(k, code_rem(k, vector, code_index(k, per_line)), lanes->count);
    other[i] = code_div(k, vector, code_index(k, per_line));
    slots[i] = slot_create(k, lanes);
    slots[i]->vars[VAR_ROW] = t->origin[VAR_ROW];
    place_in_slot(t, slots[i], lanes->var, along[i]);
    place_in_slot(t, slots[i], VAR_COLUMN + VAR_CROSSWISE - lanes->var, other[i]);
    load(t, slots[i], along[i], other[i]);
  }
  for (int i = 0; i < count; i++) store(t, slots[i], along[i], other[i]);
  code_end_loop(k, loop, NULL);
}

static void load_inputs(Tile *t, Slot *slot, WeftValue *along WEFT_UNUSED,
                        WeftValue *other WEFT_UNUSED) {
  WEFT_FOR_EACH (load, t->staged) slot_value(slot, *load);
}

static void stage_inputs(Tile *t, Slot *slot, WeftValue *crosswise, WeftValue *column) {
  Kernel *k = t->k;
  for (size_t i = 0; i < t->staged.count; i++) {
    const Expr *load = t->staged.items[i];
    int bytes = weft_type_element_bytes(load->type);
    WeftValue *offset = code_add(k, code_scale(k, column, pitch_of(load)), crosswise);
    int alignment = WEFT_MAX(WEFT_MIN(bytes * slot->lanes->count, 4), bytes);
    code_store(k, (Address){t->arrays.items[i], offset, NULL, alignment}, slot_vector(slot, load));
  }
}

static void compute_outputs(Tile *t, Slot *slot, WeftValue *column, WeftValue *crosswise) {
  Kernel *k = t->k;
  int lanes = slot->lanes->count;
  for (size_t i = 0; i < t->staged.count; i++) {
    const Expr *load = t->staged.items[i];
    WeftValue *offset = code_add(k, code_scale(k, column, pitch_of(load)), crosswise);
    if (lanes > 1) offset = code_add(k, offset, code_scale(k, code_iota(k, lanes), pitch_of(load)));
    slot_define(slot, load,
                code_load(k, (Address){t->arrays.items[i], offset}, code_type(load->type, lanes)));
  }
  WEFT_FOR_EACH (store, t->nest->stores) slot_value(slot, store->value);
}

static void store_outputs(Tile *t, Slot *slot, WeftValue *along WEFT_UNUSED,
                          WeftValue *other WEFT_UNUSED) {
  WEFT_FOR_EACH (store, t->nest->stores)
    slot_store(slot, store, slot_value(slot, store->value), NULL);
}

Kernel *emit_tiles(Nest *nest, Assumptions *a) {
  Host *host = a->host;
  Kernel *k = kernel_create(host, nest_is_narrow(nest, a));
  Tile t = {
      k, nest, {host->arena}, {host->arena}, .threads = host->target.is_gpu ? TILE_THREADS : 1};
  k->threads = size_of(host, t.threads);
  if (host->target.is_gpu) k->max_threads = t.threads;
  choose_staged_loads(&t, a);
  place_tile(&t);
  walk_tile(&t, choose_lanes(nest, a, VAR_CROSSWISE), load_inputs, stage_inputs);
  if (host->target.is_gpu) code_do(k, &weft_kernel_barrier_op);
  walk_tile(&t, choose_lanes(nest, a, VAR_COLUMN), compute_outputs, store_outputs);
  return k;
}
