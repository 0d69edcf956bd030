#include "lanes.h"

enum { HOST_VECTOR_BYTES = 64, MAX_THREAD_BYTES = 32 };
// Leaves room for the positions past the end that masked threads compute.
enum { MAX_NARROW = INT32_MAX - (1 << 24) };

static int element_bytes(const WeftValue *memref) {
  return (int)weft_type_element_bytes(memref->type->element);
}

Lanes *lanes_create(Nest *nest, Assumptions *assumptions, int var, int count, const Expr *peeled) {
  WeftArena *arena = nest->graph.arena;
  size_t exprs = nest->exprs.count ? WEFT_LAST(&nest->exprs)->id + 1 : 0;
  Lanes *lanes = WEFT_NEW(arena, Lanes);
  *lanes = (Lanes){nest,
                   assumptions,
                   var,
                   count,
                   peeled,
                   WEFT_NEW_ARRAY(arena, const WeftSize *, exprs),
                   WEFT_NEW_ARRAY(arena, bool, exprs)};
  return lanes;
}

//===--- Steps and alignment ---------------------------------------------------------------===//

// Whether the position is a multiple of `factor`, which divides the count, in the first lane.
static bool is_multiple(Lanes *lanes, const Expr *position, int factor) {
  switch (position->kind) {
  case EXPR_VAR: return position->number == lanes->var && !lanes->peeled;
  case EXPR_MOD:
    return is_multiple(lanes, position->args[0], factor) &&
           assume_multiple(lanes->assumptions, position->size, factor);
  case EXPR_SUM:
    for (size_t i = 0; i < position->count; i++)
      if (!size_is_multiple(position->factors[i], factor) &&
          !is_multiple(lanes, position->args[i], factor) &&
          !assume_multiple(lanes->assumptions, position->factors[i], factor))
        return false;
    return assume_multiple(lanes->assumptions, position->size, factor);
  default: return false;
  }
}

// Whether all lanes of args[0] lie between the same two multiples of the expression's size.
static bool stays_within_digit(Lanes *lanes, const Expr *expr) {
  return lanes_are_adjacent(lanes, expr->args[0]) &&
         assume_multiple(lanes->assumptions, expr->size, lanes->count) &&
         is_multiple(lanes, expr->args[0], lanes->count);
}

static const WeftSize *step_of_sum(Lanes *lanes, const Expr *sum) {
  const Host *host = host_of(lanes->nest);
  const WeftSize *total = size_of(host, 0);
  for (size_t i = 0; i < sum->count; i++) {
    const WeftSize *step = lanes_step(lanes, sum->args[i]);
    if (!step) return NULL;
    total = weft_size_add(host->sizes, total, size_times(host, sum->factors[i], step));
  }
  return total;
}

static const WeftSize *find_step(Lanes *lanes, const Expr *expr) {
  const Host *host = host_of(lanes->nest);
  if (expr->kind == EXPR_VAR) return size_of(host, 1);
  if (expr->kind == EXPR_SUM) return step_of_sum(lanes, expr);
  if (expr->kind == EXPR_REDUCED) return NULL;
  bool is_uniform = !expr->mask || lanes_are_uniform(lanes, expr->mask);
  for (size_t i = 0; is_uniform && i < expr->count; i++)
    is_uniform = lanes_are_uniform(lanes, expr->args[i]);
  if (is_uniform) return size_of(host, 0);
  bool has_digit = expr->kind == EXPR_DIV || expr->kind == EXPR_MOD || expr->kind == EXPR_BELOW;
  return has_digit && stays_within_digit(lanes, expr) ? size_of(host, expr->kind == EXPR_MOD)
                                                      : NULL;
}

const WeftSize *lanes_step(Lanes *lanes, const Expr *expr) {
  if (lanes->count == 1 || !expr_varies_with(expr, lanes->var))
    return size_of(host_of(lanes->nest), 0);
  if (!lanes->is_known[expr->id]) lanes->steps[expr->id] = find_step(lanes, expr);
  lanes->is_known[expr->id] = true;
  return lanes->steps[expr->id];
}

static bool step_is(Lanes *lanes, const Expr *expr, int64_t value) {
  const WeftSize *step = lanes_step(lanes, expr);
  return step && weft_size_is(step, value);
}

bool lanes_are_uniform(Lanes *lanes, const Expr *expr) { return step_is(lanes, expr, 0); }

bool lanes_are_adjacent(Lanes *lanes, const Expr *offset) { return step_is(lanes, offset, 1); }

int lanes_alignment(Lanes *lanes, Stream stream) {
  int bytes = element_bytes(stream.memref);
  if (!host_of(lanes->nest)->target.is_gpu) return bytes;
  const Expr *offset = stream.offset;
  if (lanes->peeled) offset = position_sub(&lanes->nest->graph, offset, lanes->peeled);
  for (int count = WEFT_MIN(lanes->count, WEFT_KERNEL_ALIGNMENT / bytes); count > 1; count /= 2)
    if (is_multiple(lanes, offset, count))
      return assume_aligned(lanes->assumptions, stream.memref) ? count * bytes : bytes;
  return bytes;
}

bool lanes_move_whole(Lanes *lanes, Stream stream) {
  if (!lanes_are_adjacent(lanes, stream.offset)) return false;
  int bytes = lanes->count * element_bytes(stream.memref);
  return !host_of(lanes->nest)->target.is_gpu ||
         lanes_alignment(lanes, stream) == WEFT_MIN(bytes, WEFT_KERNEL_ALIGNMENT);
}

bool lanes_are_regular(Lanes *lanes) {
  WEFT_FOR_EACH (it, lanes->nest->exprs) {
    bool divides = (*it)->kind == EXPR_DIV || (*it)->kind == EXPR_MOD;
    if (divides && lanes_step(lanes, (*it)->args[0]) && !lanes_step(lanes, *it)) return false;
  }
  return true;
}

//===--- Facts about a nest ----------------------------------------------------------------===//

typedef WEFT_ARRAY(Stream) Streams;

// Stores come first.
static Streams find_streams(const Nest *nest, int var) {
  Streams streams = {nest->graph.arena};
  WEFT_FOR_EACH (store, nest->stores)
    if (expr_varies_with(store->offset, var))
      WEFT_PUSH(&streams, (Stream){store->memref, store->offset});
  WEFT_FOR_EACH (it, nest->exprs)
    if ((*it)->kind == EXPR_LOAD && expr_varies_with((*it)->args[0], var))
      WEFT_PUSH(&streams, (Stream){(*it)->value, (*it)->args[0]});
  return streams;
}

Stream nest_main_stream(const Nest *nest, int var) {
  Stream best = {0};
  WEFT_FOR_EACH (it, find_streams(nest, var))
    if (!best.memref ||
        __builtin_popcountll(it->offset->varies) > __builtin_popcountll(best.offset->varies))
      best = *it;
  return best;
}

// Whether the position stays the same for a whole vector at a time, as that of a row's label does.
static bool moves_slowly(const Expr *position, int var) {
  if (!expr_varies_with(position, var)) return true;
  if (position->kind == EXPR_DIV && weft_size_typical(position->size) >= WEFT_KERNEL_ALIGNMENT)
    return true;
  if (position->kind == EXPR_VAR || position->kind == EXPR_LOOKUP) return false;
  for (size_t i = 0; i < position->count; i++)
    if (!moves_slowly(position->args[i], var)) return false;
  return true;
}

int nest_widest_vector(const Nest *nest, int var) {
  int narrowest = sizeof(float), widest = 1;
  WEFT_FOR_EACH (it, find_streams(nest, var)) {
    if (moves_slowly(it->offset, var)) continue;
    narrowest = WEFT_MIN(narrowest, element_bytes(it->memref));
    widest = WEFT_MAX(widest, element_bytes(it->memref));
  }
  if (!host_of(nest)->target.is_gpu)
    return HOST_VECTOR_BYTES / WEFT_MAX(widest, (int)sizeof(float));
  return WEFT_MIN(WEFT_KERNEL_ALIGNMENT / narrowest, MAX_THREAD_BYTES / widest);
}

int nest_bytes_per_element(const Nest *nest) {
  int bytes = 0;
  WEFT_FOR_EACH (it, find_streams(nest, VAR_COLUMN))
    if (expr_varies_with(it->offset, VAR_ROW)) bytes += element_bytes(it->memref);
  return bytes;
}

bool nest_streams(const Nest *nest, const Expr *expr) {
  return expr->kind == EXPR_LOAD && expr_varies_with(expr, VAR_COLUMN) &&
         (expr_varies_with(expr, VAR_ROW) || weft_size_is(nest->extent[VAR_ROW], 1));
}

int lanes_streamed_bytes(Lanes *lanes) {
  int bytes = 0;
  WEFT_FOR_EACH (it, lanes->nest->exprs)
    if (nest_streams(lanes->nest, *it) && (lanes->count == 1 || !lanes_are_uniform(lanes, *it)))
      bytes += element_bytes((*it)->value);
  return bytes;
}

// Wide additions cost next to nothing, so only divisions or very many make a variant worth its
// check.
bool nest_is_narrow(const Nest *nest, Assumptions *assumptions, bool has_scalars) {
  const Host *host = host_of(nest);
  bool divides = false, is_certain = true, is_likely = true;
  WEFT_FOR_EACH (it, nest->exprs) divides |= (*it)->kind == EXPR_DIV || (*it)->kind == EXPR_MOD;
  WEFT_FOR_EACH (bound, nest->bounds) {
    is_certain &= size_at_most(host, *bound, MAX_NARROW);
    is_likely &= !weft_size_proves_le(host->sizes, size_of(host, MAX_NARROW), *bound);
  }
  if (!host->target.is_gpu) return is_certain && divides;
  if (is_certain || !(divides || has_scalars) || !is_likely || assumptions->trust > TRUST_SIZES)
    return is_certain;
  WEFT_FOR_EACH (bound, nest->bounds)
    assume_at_most(assumptions, *bound, size_of(host, MAX_NARROW));
  assumptions->relies_on_sizes = true;
  return true;
}
