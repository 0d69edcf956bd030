// The ops that start communication. Each takes any number of inputs, which travel as one group and
// get a future each: PyTorch's coalesced forms, and the scheduler's buckets.
#include "common.h"

#include <inttypes.h>
#include <weft/dialect/nd.h>

// The attribute fields after the group.
enum { REDUCTION = 1 };
enum { PEERS = 1, RECEIVES, TAGS };
enum { OUT_SPLITS = 1, IN_SPLITS };

static const WeftAttrConstraint reduction = WEFT_ENUM("a reduction", "sum", "avg", "product", "min",
                                                      "max", "umin", "umax", "band", "bor", "bxor");

static const WeftOpDef *const starts[] = {
    [WEFT_COLL_ALL_REDUCE] = &weft_coll_all_reduce_op,
    [WEFT_COLL_ALL_GATHER] = &weft_coll_all_gather_into_tensor_op,
    [WEFT_COLL_REDUCE_SCATTER] = &weft_coll_reduce_scatter_tensor_op,
    [WEFT_COLL_ALL_TO_ALL] = &weft_coll_all_to_all_single_op,
    [WEFT_COLL_BROADCAST] = &weft_coll_broadcast_op,
    [WEFT_COLL_POINT_TO_POINT] = &weft_coll_batch_p2p_ops_op,
};

// WEFT_COUNT(starts) if the op is no start.
static size_t kind_of(const WeftOp *op) {
  size_t kind = 0;
  while (kind < WEFT_COUNT(starts) && !weft_op_is(op, starts[kind])) kind++;
  return kind;
}

bool weft_coll_is_start(const WeftOp *op) { return kind_of(op) < WEFT_COUNT(starts); }

static bool reduces(size_t kind) {
  return kind == WEFT_COLL_ALL_REDUCE || kind == WEFT_COLL_REDUCE_SCATTER;
}

WeftCollective weft_coll_decode(WeftArena *arena, const WeftOp *start) {
  WeftCollective c = {
      .kind = (WeftCollectiveKind)kind_of(start),
      .group = weft_coll_group(start),
      .inputs = weft_op_operand_group(start, WEFT_COLL_INPUTS),
      .into = weft_op_operand_group(start, WEFT_COLL_INTO),
  };
  if (reduces(c.kind)) c.reduction = (WeftCollectiveReduction)weft_op_int(start, REDUCTION);
  if (c.kind >= WEFT_COLL_BROADCAST) c.peers = weft_op_mixed(arena, start, PEERS);
  if (c.kind == WEFT_COLL_ALL_TO_ALL) {
    c.out_splits = weft_op_mixed(arena, start, OUT_SPLITS);
    c.in_splits = weft_op_mixed(arena, start, IN_SPLITS);
  } else if (c.kind == WEFT_COLL_POINT_TO_POINT) {
    c.receives = weft_op_attr(start, RECEIVES)->dense.data;
    c.tags = weft_op_ints(start, TAGS);
  }
  return c;
}

WeftOp *weft_coll_rebuild(WeftBuilder *b, const WeftOp *like, WeftValues inputs, WeftValues into,
                          WeftTypes futures) {
  WeftArena *scratch = weft_scratch_begin(b->ctx);
  WeftOpSpec spec = {.groups = {inputs, into}, .types = futures, .extra_attrs = like->extra_attrs};
  for (unsigned field = WEFT_COLL_INTO + 1; field < like->info->operands.count; field++)
    spec.groups[field] = weft_uses_values(scratch, weft_op_operand_group(like, field));
  memcpy(spec.attrs, weft_op_attrs(like), like->info->attr_count * sizeof *spec.attrs);
  if (into.count) {
    const WeftType **types = WEFT_NEW_ARRAY(scratch, const WeftType *, into.count);
    for (size_t i = 0; i < into.count; i++) types[i] = weft_coll_future(into.items[i]->type);
    spec.types = (WeftTypes){types, into.count};
  }
  WeftOp *op = weft_build(b, weft_op_def(like), &spec);
  weft_scratch_end(b->ctx, scratch);
  return op;
}

// Whether `large` rows can be `parts` times `small`, any of which may be unknown.
static bool rows_multiply(int64_t small, int64_t parts, int64_t large) {
  if (large == WEFT_DYNAMIC) return true;
  if (small == WEFT_DYNAMIC) return parts == WEFT_DYNAMIC || large % parts == 0;
  if (small == 0 || large == 0) return small == large;
  return large % small == 0 && (parts == WEFT_DYNAMIC || large / small == parts);
}

static bool splits_fit(WeftMixedList splits, int64_t ranks, int64_t rows) {
  if (!splits.count) return rows_multiply(WEFT_DYNAMIC, ranks, rows);
  int64_t sum = 0;
  bool all_known = true;
  WEFT_FOR_EACH (split, splits) {
    all_known &= !split->value;
    if (!split->value &&
        (split->constant < 0 || __builtin_add_overflow(sum, split->constant, &sum)))
      return false;
  }
  return (ranks == WEFT_DYNAMIC || (int64_t)splits.count == ranks) &&
         (rows == WEFT_DYNAMIC || !all_known || sum == rows);
}

static bool rows_fit(const WeftCollective *c, int64_t in, int64_t out) {
  if (c->kind == WEFT_COLL_ALL_GATHER) return rows_multiply(in, c->group.size, out);
  if (c->kind == WEFT_COLL_REDUCE_SCATTER) return rows_multiply(out, c->group.size, in);
  return splits_fit(c->in_splits, c->group.size, in) &&
         splits_fit(c->out_splits, c->group.size, out) &&
         c->in_splits.count == c->out_splits.count &&
         (c->in_splits.count || rows_multiply(in, 1, out));
}

static WeftStatus verify_member(WeftOp *op, const WeftCollective *c, size_t index) {
  const WeftType *in = c->inputs.items[index].value->type;
  const WeftType *out = weft_coll_payload(weft_op_result_type(op, index));
  if (weft_type_is_memref(in) != (c->into.count > 0) || in->kind != out->kind ||
      (c->into.count && c->into.items[index].value->type != out))
    return weft_op_error(op,
                         "takes tensors, or memrefs with an `into` memref that the future is of");

  if (c->into.count && coll_is_transfer(op, index, false) &&
      c->into.items[index].value != c->inputs.items[index].value)
    return weft_op_error(op, "a send gives its input back, so that must be its `into`");

  bool splits_rows = c->kind >= WEFT_COLL_ALL_GATHER && c->kind <= WEFT_COLL_ALL_TO_ALL;
  size_t rank = weft_type_rank(in);
  bool fits = in->element == out->element && rank == weft_type_rank(out) && rank >= splits_rows;
  for (size_t axis = 0; fits && axis < rank; axis++) {
    int64_t from = weft_type_size(in, axis), to = weft_type_size(out, axis);
    fits = splits_rows && !axis ? rows_fit(c, from, to) : rows_multiply(from, 1, to);
  }
  if (!fits) {
    char ranks[32] = "";
    if (c->group.size != WEFT_DYNAMIC)
      snprintf(ranks, sizeof ranks, ", of size %" PRId64, c->group.size);
    return weft_op_error(op, "cannot turn %s into %s in group @%s%s", weft_type_text(in),
                         weft_type_text(out), weft_symbol_name(c->group.op), ranks);
  }
  if (weft_type_is_float(in->element) ? c->reduction >= WEFT_COLL_UMIN
                                      : c->reduction == WEFT_COLL_AVG)
    return weft_op_error(op, "cannot take the '%s' of %s", reduction.cases[c->reduction],
                         weft_type_text(in->element));
  return WEFT_OK;
}

static WeftStatus verify_decoded(WeftOp *op, const WeftCollective *c) {
  for (size_t i = 0; i < c->inputs.count; i++) WEFT_TRY(verify_member(op, c, i));
  WEFT_FOR_EACH (peer, c->peers)
    if (!peer->value &&
        (peer->constant < 0 || (c->group.size != WEFT_DYNAMIC && peer->constant >= c->group.size)))
      return weft_op_error(op, "group @%s has no rank %" PRId64, weft_symbol_name(c->group.op),
                           peer->constant);
  return coll_verify_held_buffers(op);
}

static WeftStatus verify_in_group(WeftOp *op) {
  WEFT_TRY(coll_verify_group(op));
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftCollective c = weft_coll_decode(scratch, op);
  WeftStatus status = verify_decoded(op, &c);
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}

static WeftStatus verify_counts(WeftOp *op) {
  size_t inputs = weft_op_operand_group(op, WEFT_COLL_INPUTS).count, kind = kind_of(op);
  size_t into = weft_op_operand_group(op, WEFT_COLL_INTO).count;
  if (!inputs || op->num_results != inputs || (into && into != inputs))
    return weft_op_error(op, "needs one or more inputs, with a future for each");
  if (kind == WEFT_COLL_BROADCAST && weft_op_ints(op, PEERS).count != 1)
    return weft_op_error(op, "needs one root");
  if (kind == WEFT_COLL_POINT_TO_POINT &&
      (weft_op_ints(op, PEERS).count != inputs ||
       weft_op_attr(op, RECEIVES)->dense.count != inputs ||
       (weft_op_attr(op, TAGS) && weft_op_ints(op, TAGS).count != inputs)))
    return weft_op_error(op, "'peers', 'receives' and 'tags' need an entry for each input");
  return weft_op_verify_mixed(op);
}

bool coll_is_transfer(const WeftOp *start, size_t index, bool receives) {
  return weft_op_is(start, &weft_coll_batch_p2p_ops_op) &&
         (weft_attr_element_bits(weft_op_attr(start, RECEIVES), index) != 0) == receives;
}

static void start_effects(WeftOp *op, WeftEffects *effects) {
  WeftUses into = weft_op_operand_group(op, WEFT_COLL_INTO);
  for (size_t i = 0; i < into.count; i++) {
    if (!coll_is_transfer(op, i, true))
      weft_effects_add(effects, WEFT_READ, weft_op_operand(op, i));
    if (!coll_is_transfer(op, i, false)) weft_effects_add(effects, WEFT_WRITE, into.items[i].value);
  }
}

// `splits [out] [in]`, or nothing for equal parts.
static void parse_splits(WeftParser *p, const unsigned *fields) {
  bool given = weft_parse_optional(p, "splits");
  for (const unsigned *list = fields; list < fields + 4; list += 2) {
    if (given)
      weft_parse_mixed(p, list);
    else
      weft_parser_set_attr(p, list[1], weft_attr_ints(weft_parser_context(p), (WeftInts){0}));
  }
}

static void print_splits(WeftPrinter *p, const WeftOp *op, const unsigned *fields) {
  if (!weft_op_ints(op, OUT_SPLITS).count) return;
  weft_print(p, "splits ");
  weft_print_mixed(p, op, fields);
  weft_print(p, " ");
  weft_print_mixed(p, op, fields + 2);
}

static const WeftDirective directives[] = {
    {"Mixed", weft_parse_mixed, weft_print_mixed},
    {"Splits", parse_splits, print_splits},
    {0},
};

#define INPUTS {"inputs", &weft_nd_tensor_or_memref, WEFT_VARIADIC}
#define INTO {"into", &weft_nd_memref, WEFT_VARIADIC}
#define INDICES(name) {name, &weft_only_index, WEFT_VARIADIC}

#define START(before, after)                                                                       \
  .results = {{"futures", &coll_any_future, WEFT_VARIADIC}}, .traits = WEFT_ORDERED,               \
  .format = before " $inputs (`into` `(` $into^ `)`)? " after " `group` $group attr-dict `:` "     \
                   "type($inputs) (`into` type($into)^)? `->` type($futures)",                     \
  .directives = directives, .effects = start_effects, .verify = verify_counts,                     \
  .verify_symbols = verify_in_group

const WeftOpDef weft_coll_all_reduce_op = {
    .name = "coll.all_reduce",
    .doc = "Combines the inputs of all ranks, element by element.",
    .operands = {INPUTS, INTO},
    .attrs = {COLL_GROUP_ATTR, [REDUCTION] = {"reduction", &reduction}},
    START("$reduction", ""),
};

const WeftOpDef weft_coll_all_gather_into_tensor_op = {
    .name = "coll.all_gather_into_tensor",
    .doc = "Joins the inputs of all ranks along axis 0, in the order of the ranks.",
    .operands = {INPUTS, INTO},
    .attrs = {COLL_GROUP_ATTR},
    START("", ""),
};

const WeftOpDef weft_coll_reduce_scatter_tensor_op = {
    .name = "coll.reduce_scatter_tensor",
    .doc = "Combines the inputs of all ranks, and gives rank r block r of axis 0.",
    .operands = {INPUTS, INTO},
    .attrs = {COLL_GROUP_ATTR, [REDUCTION] = {"reduction", &reduction}},
    START("$reduction", ""),
};

const WeftOpDef weft_coll_all_to_all_single_op = {
    .name = "coll.all_to_all_single",
    .doc = "Sends in_splits[j] rows to rank j and receives out_splits[j] rows from it. Without "
           "`splits`, the parts are equal.",
    .operands = {INPUTS, INTO, INDICES("out_values"), INDICES("in_values")},
    .attrs = {COLL_GROUP_ATTR, [OUT_SPLITS] = {"out_splits", &weft_mixed_list},
              [IN_SPLITS] = {"in_splits", &weft_mixed_list}},
    START("", "custom<Splits>($out_values, $out_splits, $in_values, $in_splits)"),
};

const WeftOpDef weft_coll_broadcast_op = {
    .name = "coll.broadcast",
    .doc = "Gives each rank the input of the group's rank `root`.",
    .operands = {INPUTS, INTO, INDICES("root_values")},
    .attrs = {COLL_GROUP_ATTR, [PEERS] = {"root", &weft_mixed_list}},
    START("", "`root` custom<Mixed>($root_values, $root)"),
};

const WeftOpDef weft_coll_batch_p2p_ops_op = {
    .name = "coll.batch_p2p_ops",
    .doc = "Sends each input to its peer or, where `receives` says so, receives a tensor of its "
           "shape. The future of a send gives its input back.",
    .operands = {INPUTS, INTO, INDICES("peer_values")},
    .attrs = {COLL_GROUP_ATTR, [PEERS] = {"peers", &weft_mixed_list},
              [RECEIVES] = {"receives", &weft_i1_array},
              [TAGS] = {"tags", &weft_i64_array, WEFT_OPTIONAL}},
    START("", "`peers` custom<Mixed>($peer_values, $peers)"),
};
