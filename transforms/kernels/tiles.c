// A map with inputs that run crosswise to its outputs. Each block reads a tile of those
// inputs the way they lie, into its own memory, and then computes the tile the way the outputs lie.
#include "schedule.h"
#include "slot.h"

enum {
  TILE_THREADS = 256,
  MAX_SLOTS = 16,
  THINNEST_EDGE = 8,
  MAX_GPU_BYTES = 40 << 10,
  MAX_HOST_BYTES = 512 << 10,
  HOST_EDGE = 256, // runs that are long enough for the processor to fetch ahead
  HOST_LANES = 16,
};

typedef struct {
  Kernel *k;
  Nest *nest;
  int edge[VAR_COUNT];
  Exprs staged;
  Values arrays;                // for each staged load
  WeftValue *origin[VAR_COUNT]; // of the tile
} Tile;

// A slot, and where it is within the tile.
typedef struct {
  Slot *slot;
  WeftValue *at[VAR_COUNT];
} Spot;

static int other_var(int var) { return VAR_COLUMN + VAR_CROSSWISE - var; }

// The padding spreads a column over all of a GPU's banks, or over many sets of the host's cache.
static int pitch_of(const Tile *t, const Expr *load) {
  int padding = t->k->host->target.is_gpu ? 4 : 64;
  return t->edge[VAR_CROSSWISE] + WEFT_MAX(padding / (int)weft_type_element_bytes(load->type), 1);
}

static int64_t array_bytes(const Tile *t, const Expr *load) {
  return t->edge[VAR_COLUMN] * pitch_of(t, load) * weft_type_element_bytes(load->type);
}

static int trim_edge(const Tile *t, int var, int edge) {
  while (edge > THINNEST_EDGE && size_at_most(t->k->host, t->nest->extent[var], edge / 2))
    edge /= 2;
  return edge;
}

// The host's tiles are square. A GPU's have the same area, however thin they are.
static void choose_edges(Tile *t) {
  enum { AREA = TILE_EDGE * TILE_EDGE };
  t->edge[VAR_COLUMN] = t->edge[VAR_CROSSWISE] = HOST_EDGE;
  if (!t->k->host->target.is_gpu) return;
  // Where lines are not aligned, a tile shares a sector with each neighbor; longer ones share
  // fewer.
  bool is_aligned = weft_size_typical(t->nest->extent[VAR_COLUMN]) % THINNEST_EDGE == 0;
  int along = trim_edge(t, VAR_COLUMN, is_aligned ? TILE_EDGE : 2 * TILE_EDGE);
  t->edge[VAR_CROSSWISE] = trim_edge(t, VAR_CROSSWISE, AREA / along);
  t->edge[VAR_COLUMN] = AREA / t->edge[VAR_CROSSWISE];
}

static void choose_staged_loads(Tile *t, Assumptions *a) {
  Lanes *along = lanes_create(t->nest, a, VAR_COLUMN, 2, NULL);
  int64_t room = a->host->target.is_gpu ? MAX_GPU_BYTES : MAX_HOST_BYTES;
  WEFT_FOR_EACH (it, t->nest->exprs) {
    const Expr *load = *it;
    if (load->kind != EXPR_LOAD || !expr_varies_with(load, VAR_CROSSWISE) ||
        lanes_are_uniform(along, load->args[0]) || lanes_are_adjacent(along, load->args[0]) ||
        array_bytes(t, load) > room)
      continue;
    room -= array_bytes(t, load);
    WEFT_PUSH(&t->staged, load);
    WEFT_PUSH(&t->arrays, code_shared(t->k, array_bytes(t, load)));
  }
}

static void place_tile(Tile *t) {
  Kernel *k = t->k;
  WeftValue *block = code_to_index(k, code_block_id(k));
  k->blocks = k->work = t->nest->extent[VAR_ROW];
  const int vars[] = {VAR_COLUMN, VAR_CROSSWISE};
  for (size_t i = 0; i < WEFT_COUNT(vars); i++) {
    const WeftSize *extent = t->nest->extent[vars[i]];
    const WeftSize *tiles = size_per(k->host, extent, t->edge[vars[i]]);
    WeftValue *count = code_size(k, tiles, k->index);
    t->origin[vars[i]] = code_scale(k, code_rem(k, block, count), t->edge[vars[i]]);
    block = code_div(k, block, count);
    k->blocks = size_times(k->host, k->blocks, tiles);
    k->work = size_times(k->host, k->work, extent);
  }
  t->origin[VAR_ROW] = block;
}

// How far the domain reaches from the tile's origin; no further than the tile if it always fills
// it.
static WeftValue *reach(const Tile *t, int var) {
  Kernel *k = t->k;
  const WeftSize *extent = t->nest->extent[var];
  if (size_is_multiple(extent, t->edge[var])) return code_index(k, t->edge[var]);
  WeftValue *left = code_sub(k, code_size(k, extent, k->index), t->origin[var]);
  return code_binary(k, WEFT_ARITH_MINSI, left, code_index(k, t->edge[var]));
}

static Spot create_spot(const Tile *t, Lanes *lanes, WeftValue *along, WeftValue *line) {
  Spot spot = {slot_create(t->k, lanes)};
  spot.at[lanes->var] = along;
  spot.at[other_var(lanes->var)] = line;
  spot.at[VAR_ROW] = code_index(t->k, 0);
  for (int var = 0; var < VAR_COUNT; var++)
    spot.slot->vars[var] = code_add(t->k, t->origin[var], spot.at[var]);
  return spot;
}

// The arrays have a line for each position along `line_var`.
static Address staged_address(const Tile *t, size_t which, Spot spot, int line_var) {
  WeftValue *line = code_scale(t->k, spot.at[line_var], pitch_of(t, t->staged.items[which]));
  return (Address){t->arrays.items[which], code_add(t->k, line, spot.at[other_var(line_var)])};
}

static void compute_outputs(const Tile *t, Spot spot, int line_var) {
  Kernel *k = t->k;
  int lanes = spot.slot->lanes->count;
  for (size_t i = 0; i < t->staged.count; i++) {
    const Expr *load = t->staged.items[i];
    Address from = staged_address(t, i, spot, line_var);
    if (line_var == VAR_COLUMN && lanes > 1)
      from.offset = code_add(k, from.offset, code_scale(k, code_iota(k, lanes), pitch_of(t, load)));
    slot_define(spot.slot, load, code_load(k, from, code_type(load->type, lanes)));
  }
  WEFT_FOR_EACH (store, t->nest->stores) slot_value(spot.slot, store->value);
}

static void store_outputs(const Tile *t, Spot spot) {
  WEFT_FOR_EACH (store, t->nest->stores)
    slot_store(spot.slot, store, slot_value(spot.slot, store->value), NULL);
}

//===--- On a GPU, which gathers from shared memory at full speed --------------------------===//

typedef void Step(const Tile *t, Spot spot);

static void load_inputs(const Tile *t, Spot spot) {
  WEFT_FOR_EACH (load, t->staged) slot_value(spot.slot, *load);
}

static void stage_inputs(const Tile *t, Spot spot) {
  for (size_t i = 0; i < t->staged.count; i++) {
    int bytes = (int)weft_type_element_bytes(t->staged.items[i]->type);
    Address to = staged_address(t, i, spot, VAR_COLUMN);
    to.alignment = WEFT_MAX(WEFT_MIN(bytes * spot.slot->lanes->count, 4), bytes);
    code_store(t->k, to, slot_vector(spot.slot, t->staged.items[i]));
  }
}

static void gather_outputs(const Tile *t, Spot spot) { compute_outputs(t, spot, VAR_COLUMN); }

static Spot spot_of_vector(const Tile *t, Lanes *lanes, WeftValue *along, WeftValue *line) {
  Spot spot = create_spot(t, lanes, along, line);
  for (int var = 0; var < VAR_COUNT; var++)
    if (var != VAR_ROW && !size_is_multiple(t->nest->extent[var], t->edge[var]))
      spot.slot->mask =
          code_and(t->k, spot.slot->mask, code_less(t->k, spot.at[var], reach(t, var)));
  return spot;
}

typedef struct {
  WeftValue *along, *line;
} Offset;

// Vectors are numbered in strips no wider than a square tile. A warp that stayed on one long line
// would gather from too few banks.
static Offset offset_of_vector(const Tile *t, Lanes *lanes, WeftValue *number) {
  Kernel *k = t->k;
  int width = WEFT_MIN(t->edge[lanes->var], TILE_EDGE);
  WeftValue *per_line = code_index(k, width / lanes->count);
  WeftValue *height = code_index(k, t->edge[other_var(lanes->var)]);
  WeftValue *along = code_scale(k, code_rem(k, number, per_line), lanes->count);
  WeftValue *line = code_div(k, number, per_line);
  if (width == t->edge[lanes->var]) return (Offset){along, line};
  along = code_add(k, along, code_scale(k, code_div(k, line, height), width));
  return (Offset){along, code_rem(k, line, height)};
}

// All counts are powers of two, so offsets add up as the numbers do, and a slot's own is constant.
static Offset add_vectors(const Tile *t, Lanes *lanes, Offset from, WeftValue *number) {
  Offset more = offset_of_vector(t, lanes, number);
  return (Offset){code_add(t->k, from.along, more.along), code_add(t->k, from.line, more.line)};
}

// Visits the tile in vectors along `var`. A thread does all its loads of a trip before any store.
static void walk_on_gpu(const Tile *t, Assumptions *a, int var, Step *load, Step *store) {
  Kernel *k = t->k;
  int count = a->trust == TRUST_NOTHING ? 1 : nest_widest_vector(t->nest, var);
  while (count > t->edge[var] || !assume_multiple(a, t->nest->extent[var], count)) count /= 2;
  Lanes *lanes = lanes_create(t->nest, a, var, count, NULL);
  int vectors = TILE_EDGE * TILE_EDGE / count;
  int slots =
      WEFT_MIN(vectors / TILE_THREADS, a->trust == TRUST_NOTHING ? MAX_SLOTS / 4 : MAX_SLOTS);
  Offset first = offset_of_vector(t, lanes, code_to_index(k, code_thread_id(k)));
  Scope loop = code_loop(k, code_index(k, 0), code_index(k, vectors),
                         code_index(k, slots * TILE_THREADS), NULL);
  first = add_vectors(t, lanes, first, weft_block_argument(k->b.block, 0));
  Spot spots[MAX_SLOTS];
  for (int i = 0; i < slots; i++) {
    Offset own = add_vectors(t, lanes, first, code_index(k, i * TILE_THREADS));
    spots[i] = spot_of_vector(t, lanes, own.along, own.line);
    load(t, spots[i]);
  }
  for (int i = 0; i < slots; i++) store(t, spots[i]);
  code_end_loop(k, loop, NULL);
}

//===--- On the host, which turns squares in registers -------------------------------------===//

// Each round of interleaving rotates the bits of an element's row and column by one.
static void transpose(Kernel *k, WeftValue **rows, int count) {
  for (int round = 1; round < count; round *= 2) {
    WeftValue *next[HOST_LANES];
    for (int i = 0; i < count / 2; i++) {
      WeftOp *op = WEFT_BUILD(&k->b, weft_kernel_interleave_op,
                              .operands = WEFT_VALUES(rows[i], rows[i + count / 2]));
      next[2 * i] = weft_op_result(op, 0);
      next[2 * i + 1] = weft_op_result(op, 1);
    }
    memcpy(rows, next, count * sizeof *rows);
  }
}

// Past the edge it reads the last column again, which is cheaper than a mask for each.
static void stage_square(const Tile *t, Spot corner) {
  Kernel *k = t->k;
  Lanes *lanes = corner.slot->lanes;
  WeftValue *last = code_sub(k, reach(t, VAR_COLUMN), code_index(k, 1)), *rows[HOST_LANES];
  for (size_t which = 0; which < t->staged.count; which++) {
    for (int i = 0; i < lanes->count; i++) {
      WeftValue *column = code_add(k, corner.at[VAR_COLUMN], code_index(k, i));
      if (!size_is_multiple(t->nest->extent[VAR_COLUMN], lanes->count))
        column = code_binary(k, WEFT_ARITH_MINSI, column, last);
      Slot *slot = create_spot(t, lanes, corner.at[VAR_CROSSWISE], column).slot;
      slot->lane_mask = corner.slot->lane_mask;
      rows[i] = slot_vector(slot, t->staged.items[which]);
    }
    transpose(k, rows, lanes->count);
    Address to = staged_address(t, which, corner, VAR_CROSSWISE);
    for (int i = 0; i < lanes->count; i++) {
      code_store(k, to, rows[i]);
      to.offset = code_add(k, to.offset, code_index(k, pitch_of(t, t->staged.items[which])));
    }
  }
}

static void compute_vector(const Tile *t, Spot spot) {
  compute_outputs(t, spot, VAR_CROSSWISE);
  store_outputs(t, spot);
}

// Visits the tile in vectors along `var`, in every line or in every square.
static void walk_on_host(const Tile *t, Assumptions *a, int var, bool by_squares, Step *step) {
  Kernel *k = t->k;
  int count = nest_widest_vector(t->nest, var);
  WeftValue *zero = code_index(k, 0), *length = reach(t, var);
  Scope lines =
      code_loop(k, zero, reach(t, other_var(var)), code_index(k, by_squares ? count : 1), NULL);
  WeftValue *line = weft_block_argument(k->b.block, 0);
  Scope vectors = code_loop(k, zero, length, code_index(k, count), NULL);
  WeftValue *along = weft_block_argument(k->b.block, 0);
  Spot spot = create_spot(t, lanes_create(t->nest, a, var, count, NULL), along, line);
  if (!size_is_multiple(t->nest->extent[var], count))
    spot.slot->lane_mask = code_first_lanes(k, count, code_sub(k, length, along));
  step(t, spot);
  code_end_loop(k, vectors, NULL);
  code_end_loop(k, lines, NULL);
}

Kernel *emit_tiles(Nest *nest, Assumptions *a) {
  Host *host = a->host;
  Kernel *k = kernel_create(host, nest_is_narrow(nest, a, false));
  Tile t = {k, nest, .staged = {host->arena}, .arrays = {host->arena}};
  choose_edges(&t);
  choose_staged_loads(&t, a);
  place_tile(&t);
  if (!host->target.is_gpu) {
    walk_on_host(&t, a, VAR_CROSSWISE, true, stage_square);
    walk_on_host(&t, a, VAR_COLUMN, false, compute_vector);
    return k;
  }
  k->threads = size_of(host, k->max_threads = TILE_THREADS);
  walk_on_gpu(&t, a, VAR_CROSSWISE, load_inputs, stage_inputs);
  code_do(k, &weft_kernel_barrier_op);
  walk_on_gpu(&t, a, VAR_COLUMN, gather_outputs, store_outputs);
  return k;
}
