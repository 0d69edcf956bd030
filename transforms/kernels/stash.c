#include "stash.h"

static int vector_bytes(const Schedule *s, const Expr *expr) {
  return s->lanes->count * (int)weft_type_element_bytes(expr->type);
}

Stash stash_create(const Grid *g) {
  Kernel *k = g->k;
  const Schedule *s = g->s;
  Stash stash = {g, {k->host->arena}};
  int bytes = 0;
  WEFT_FOR_EACH (expr, s->stashed) {
    WeftValue *array =
        k->host->target.is_gpu
            ? code_advance(k, code_shared(k, 0), code_size(k, s->share, code_i32(k)), bytes)
            : code_shared(k, s->stashed_vectors * vector_bytes(s, *expr));
    WEFT_PUSH(&stash.arrays, array);
    bytes += vector_bytes(s, *expr);
  }
  if (k->host->target.is_gpu) k->shared_bytes = weft_size_scale(k->host->sizes, s->share, bytes);
  return stash;
}

// Of slot `index` in the trip that starts at `vector`.
static Address place_of(const Stash *stash, size_t which, WeftValue *vector, size_t index) {
  const Grid *g = stash->g;
  Kernel *k = g->k;
  int bytes = vector_bytes(g->s, g->s->stashed.items[which]);
  vector = code_sub(k, code_add(k, vector, code_scale(k, g->step, index)), g->begin);
  WeftValue *pointer =
      code_advance(k, stash->arrays.items[which], code_cast(k, vector, code_i32(k), true), bytes);
  return (Address){pointer, code_int(k, code_i32(k), 0), NULL,
                   WEFT_MIN(bytes, WEFT_KERNEL_ALIGNMENT)};
}

static void start_copy(Slot *slot, const Expr *load, WeftValue *target) {
  Kernel *k = slot->k;
  int bytes = (int)weft_type_element_bytes(load->type);
  Address from = slot_address(slot, (Stream){load->value, load->args[0]}, NULL, false);
  Scope branch = code_if(k, from.mask, NULL);
  WeftValue *source = code_advance(k, from.pointer, from.offset, bytes);
  for (int done = 0; done < slot->lanes->count * bytes; done += from.alignment) {
    WeftValue *offset = code_int(k, code_i32(k), done);
    WeftValue *to = code_advance(k, target, offset, 1);
    WEFT_BUILD(&k->b, weft_kernel_copy_async_op,
               .operands = WEFT_VALUES(to, code_advance(k, source, offset, 1)),
               .attrs = {[WEFT_COPY_BYTES] = weft_attr_i64(k->b.ctx, from.alignment)});
  }
  code_end_if(k, branch, NULL);
}

void stash_start_copies(const Stash *stash, Slots slots, WeftValue *vector) {
  Exprs loads = stash->g->s->stashed;
  for (size_t i = 0; i < slots.count; i++)
    for (size_t which = 0; which < loads.count; which++)
      start_copy(slots.items[i], loads.items[which], place_of(stash, which, vector, i).pointer);
}

void stash_exchange(const Stash *stash, Slots slots, WeftValue *vector, const int *ready,
                    int sweep) {
  const Grid *g = stash->g;
  bool is_gpu = g->k->host->target.is_gpu;
  if (is_gpu && !vector) return;
  for (size_t i = 0; i < slots.count; i++)
    for (size_t which = 0; which < g->s->stashed.count; which++) {
      const Expr *expr = g->s->stashed.items[which];
      Slot *slot = slots.items[i];
      Address at = place_of(stash, which, vector ? vector : g->vectors, i);
      at.mask = slot->mask;
      if (is_gpu || ready[expr->id] < sweep)
        slot_define(slot, expr, code_load(g->k, at, code_type(expr->type, slot->lanes->count)));
      else if (ready[expr->id] == sweep)
        code_store(g->k, at, slot_vector(slot, expr));
    }
}
