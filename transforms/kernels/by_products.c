// Teams that take many rows, and meanwhile sum their columns.
#include "sweep.h"

//===--- The sums --------------------------------------------------------------------------===//

static State by_product_term(Slot *slot, const Partial *partial) {
  const Expr *reduction = partial->reduction;
  return slot_state(slot, reduction->number, reduction->args[0],
                    reduction->count > 1 ? reduction->args[1] : NULL);
}

static State by_product_identity(const Slot *slot, const Partial *partial) {
  const Expr *reduction = partial->reduction;
  return state_identity(slot->k, reduction->number, reduction->args[0]->type,
                        reduction->count > 1 ? reduction->type : NULL, slot->lanes->count);
}

static State load_partial(Slot *slot, const Partial *partial, WeftValue *part, State like) {
  like.value = code_load(slot->k, partial_address(slot, partial, 0, part), like.value->type);
  if (like.extra)
    like.extra = code_load(slot->k, partial_address(slot, partial, 1, part), like.extra->type);
  return like;
}

// Without registers to spare, a team keeps its sums in its own row of the partial results.
void sweep_add_by_products(Sweep *w, Slots slots) {
  State *total = w->by_products.items;
  WEFT_FOR_EACH (slot, slots)
    WEFT_FOR_EACH (partial, w->g.nest->by_products) {
      State term = by_product_term(*slot, partial);
      if (total) {
        *total = state_combine(w->k, *total, state_masked(w->k, term, (*slot)->mask));
        total++;
      } else {
        State sum = state_combine(w->k, load_partial(*slot, partial, w->g.group, term), term);
        partial_store(*slot, partial, w->g.group, sum, NULL);
      }
    }
}

static void write_by_products(Sweep *w, Row *row WEFT_UNUSED, Slots slots,
                              WeftValue *vector WEFT_UNUSED) {
  const State *total = w->by_products.items;
  WEFT_FOR_EACH (slot, slots)
    WEFT_FOR_EACH (partial, w->g.nest->by_products)
      partial_store(*slot, partial, w->g.group,
                    total ? *total++ : by_product_identity(*slot, partial), NULL);
}

//===--- The loop over rows ----------------------------------------------------------------===//

// Loads what the row will need, into `values`; or gives it what was loaded, from there.
static void exchange_loads(const Sweep *w, Row *row, Values *values, bool gives) {
  size_t next = 0;
  WEFT_FOR_EACH (load, sweep_early_loads(w)) {
    bool per_column = expr_varies_with(*load, VAR_COLUMN);
    WEFT_FOR_EACH (slot, (per_column ? row->resident : (Slots){NULL, &row->scope, 1})) {
      if (gives)
        slot_define(*slot, *load, values->items[next++]);
      else
        WEFT_PUSH(values, slot_value(*slot, *load));
    }
  }
}

// What all rows share, such as a norm's weights, is not aligned as they are. In 16 bits it then
// takes many loads and few registers, so it is loaded just once.
static void share_loads(const Sweep *w, const Row *first, const Row *row) {
  if (!is_resident(w) || !w->g.s->lanes->peeled) return;
  WEFT_FOR_EACH (it, w->g.nest->exprs) {
    const Expr *load = *it;
    if (load->kind != EXPR_LOAD || load->varies != var_bit(VAR_COLUMN) ||
        w->phases.ready[load->id] || weft_type_element_bytes(load->type) > 2)
      continue;
    for (int i = 0; i < w->g.s->slots; i++)
      slot_define(row->resident.items[i], load, slot_value(first->resident.items[i], load));
  }
}

static void prefetch_row(const Sweep *w, Row row) {
  WEFT_FOR_EACH (it, sweep_early_loads(w)) {
    const Expr *load = *it;
    if (load->mask || !expr_varies_with(load, VAR_ROW) || !position_is_linear(load->args[0]))
      continue;
    if (!expr_varies_with(load, VAR_COLUMN))
      slot_prefetch(row.scope, load);
    else
      for (int i = 0; i < w->g.s->slots; i++) slot_prefetch(row.resident.items[i], load);
  }
}

// On a GPU neighboring teams take neighboring rows; on the host each takes a run of them.
static Row open_row_of_trip(const Sweep *w, WeftValue *trip, const WeftSize *trips) {
  const Grid *g = &w->g;
  Kernel *k = w->k;
  bool is_gpu = k->host->target.is_gpu;
  WeftValue *stride = code_size(k, is_gpu ? g->nest->job->parts : trips, k->index);
  WeftValue *number = is_gpu ? code_add(k, code_mul(k, trip, stride), g->group)
                             : code_add(k, code_mul(k, g->group, stride), trip);
  WeftValue *exists = code_less(k, number, code_size(k, g->nest->extent[VAR_ROW], k->index));
  return sweep_open_row(w, number, code_and(k, exists, g->is_active));
}

// Few teams run at once, so each loads its next row while it works on this one.
void sweep_many_rows(Sweep *w) {
  Kernel *k = w->k;
  const Nest *nest = w->g.nest;
  const WeftSize *trips = size_over(k->host, nest->extent[VAR_ROW], nest->job->parts);
  WeftValue *zero = code_index(k, 0), *one = code_index(k, 1);
  Row own = sweep_open_row(w, w->g.group, w->g.is_active);
  if (!is_resident(w)) sweep_walk_row(w, &own, write_by_products);
  WEFT_FOR_EACH (slot, own.resident)
    WEFT_FOR_EACH (partial, nest->by_products)
      WEFT_PUSH(&w->by_products, by_product_identity(*slot, partial));

  Values carried = {k->host->arena}, ahead = {k->host->arena};
  exchange_loads(w, &own, &carried, false);
  share_loads(w, &own, &own);
  size_t loaded = carried.count;
  if (w->g.s->is_clustered) cluster_meet(k);
  states_pack(&w->by_products, &carried);
  Scope loop = code_loop(k, zero, code_size(k, trips, k->index), one, &carried);
  states_unpack(&w->by_products, carried.items + loaded);
  WeftValue *trip = weft_block_argument(k->b.block, 0);
  w->g.team.round = code_cast(k, trip, code_i32(k), false);
  Row row = open_row_of_trip(w, trip, trips),
      next = open_row_of_trip(w, code_add(k, trip, one), trips);
  exchange_loads(w, &row, &carried, true);
  share_loads(w, &own, &row);
  exchange_loads(w, &next, &ahead, false);
  if (w->g.s->prefetches)
    prefetch_row(w, open_row_of_trip(w, code_add(k, trip, code_index(k, 2)), trips));
  sweep_row(w, &row);
  states_pack(&w->by_products, &ahead);
  code_end_loop(k, loop, &ahead);
  states_unpack(&w->by_products, ahead.items + loaded);

  if (is_resident(w)) sweep_walk_row(w, &own, write_by_products);
}
