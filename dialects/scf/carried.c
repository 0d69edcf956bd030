// Simplifying the values that pass through regions, for all ops at once.
//
// A slot is one position that operands flow into, such as a loop's carried value: its sources are
// the init and the yielded operand, and its targets the body's argument and the result. A channel
// is a row of slots that share their source ops. scf.while has two channels, and the others one.
#include "scf/regions.h"

typedef struct {
  size_t first_slot, count;
  WEFT_ARRAY(WeftOp *) sources; // the last `count` operands of each
  WeftBlock *block;             // if not NULL, its last `count` arguments are targets
  bool has_results;             // whether the op's results are
} Channel;

typedef struct {
  WeftOp *op;
  Channel channels[2];
  size_t num_slots;
} Slots;

static Slots slots_of(WeftArena *arena, WeftOp *op) {
  Slots slots = {
      op, {{0, op->num_results, {arena}, .has_results = true}, {op->num_results, 0, {arena}}}};
  Channel *out = &slots.channels[0], *in = &slots.channels[1];
  if (weft_op_is(op, &weft_scf_while_op)) {
    out->block = weft_op_body(op, WEFT_WHILE_AFTER);
    WEFT_PUSH(&out->sources, terminator_of(op, WEFT_WHILE_BEFORE));
    in->count = op->num_operands;
    in->block = weft_op_body(op, WEFT_WHILE_BEFORE);
    WEFT_PUSH(&in->sources, op);
    WEFT_PUSH(&in->sources, terminator_of(op, WEFT_WHILE_AFTER));
  } else {
    if (weft_op_is(op, &weft_scf_for_op)) {
      out->block = weft_op_body(op, 0);
      WEFT_PUSH(&out->sources, op);
    }
    for (size_t i = 0; i < op->num_regions; i++)
      WEFT_FOR_BLOCKS (block, weft_op_region(op, i))
        if (weft_op_is(block->last, &weft_scf_yield_op)) WEFT_PUSH(&out->sources, block->last);
  }
  slots.num_slots = out->count + in->count;
  return slots;
}

static const Channel *channel_of(const Slots *slots, size_t slot) {
  return &slots->channels[slot >= slots->channels[0].count];
}

// How far a slot is from the end of its operand and argument lists.
static size_t from_end(const Channel *channel, size_t slot) {
  return channel->first_slot + channel->count - slot;
}

static WeftValue *source(const Channel *channel, const WeftOp *op, size_t slot) {
  return weft_op_operand(op, op->num_operands - from_end(channel, slot));
}

enum { ARGUMENT, RESULT, TARGET_KINDS };

// NULL if the slot has no target of this kind.
static WeftValue *target(const Slots *slots, size_t slot, int kind) {
  const Channel *channel = channel_of(slots, slot);
  if (kind == RESULT) return channel->has_results ? weft_op_result(slots->op, slot) : NULL;
  if (!channel->block) return NULL;
  return weft_block_argument(channel->block,
                             channel->block->num_arguments - from_end(channel, slot));
}

// The slot that `value` is the argument of, or -1.
static ptrdiff_t slot_of_argument(const Slots *slots, const WeftValue *value) {
  for (const Channel *channel = slots->channels; channel < slots->channels + 2; channel++) {
    if (!value->is_argument || weft_value_block(value) != channel->block) continue;
    size_t distance = channel->block->num_arguments - value->index;
    if (distance <= channel->count) return channel->first_slot + channel->count - distance;
  }
  return -1;
}

// The slot that `use` is a source of, or -1.
static ptrdiff_t slot_of_use(const Slots *slots, const WeftUse *use) {
  if (!weft_op_has_trait(use->user, WEFT_TERMINATOR) || weft_op_parent(use->user) != slots->op ||
      use->user->info->dialect != &weft_scf_dialect)
    return -1;
  bool feeds_back = slots->channels[1].block && weft_op_is(use->user, &weft_scf_yield_op);
  const Channel *channel = &slots->channels[feeds_back];
  size_t distance = use->user->num_operands - weft_use_index(use);
  return distance <= channel->count ? (ptrdiff_t)(channel->first_slot + channel->count - distance)
                                    : -1;
}

static bool redirect(WeftRewriter *rw, WeftValue *value, WeftValue *replacement) {
  if (!value || !weft_value_has_uses(value)) return false;
  weft_rewriter_replace_uses(rw, value, replacement);
  return true;
}

typedef WEFT_ARRAY(size_t) SlotStack;

// What a slot holds: NULL until something is known, then one value from outside, or else VARIES.
static WeftValue *const VARIES = (WeftValue *)1;

static void meet(WeftValue **held, size_t slot, WeftValue *value, SlotStack *changed) {
  WeftValue *both = !held[slot] || held[slot] == value ? value : VARIES;
  if (both != held[slot]) WEFT_PUSH(changed, slot);
  held[slot] = both;
}

// A slot that only ever holds one value from outside => that value
bool forward_invariants(WeftRewriter *rw, WeftOp *op) {
  Slots slots = slots_of(rw->scratch, op);
  WeftValue **held = WEFT_NEW_ARRAY(rw->scratch, WeftValue *, slots.num_slots);
  SlotStack changed = {rw->scratch};
  for (size_t slot = 0; slot < slots.num_slots; slot++) {
    const Channel *channel = channel_of(&slots, slot);
    WEFT_FOR_EACH (from, channel->sources) {
      WeftValue *value = source(channel, *from, slot);
      if (slot_of_argument(&slots, value) < 0)
        meet(held, slot, weft_value_is_inside(value, op) ? VARIES : value, &changed);
    }
  }
  while (changed.count) {
    size_t slot = WEFT_POP(&changed);
    if (!target(&slots, slot, ARGUMENT)) continue;
    WEFT_FOR_USES (use, target(&slots, slot, ARGUMENT))
      if (slot_of_use(&slots, use) >= 0) meet(held, slot_of_use(&slots, use), held[slot], &changed);
  }
  bool forwarded = false;
  for (size_t slot = 0; slot < slots.num_slots; slot++)
    for (int kind = 0; kind < TARGET_KINDS && held[slot] && held[slot] != VARIES; kind++)
      forwarded |= redirect(rw, target(&slots, slot, kind), held[slot]);
  return forwarded;
}

typedef struct {
  const Channel *channel;
  size_t slot;
} SlotKey;

static bool same_sources(const void *item, const void *key) {
  const SlotKey *a = item, *b = key;
  if (a->channel != b->channel) return false;
  WEFT_FOR_EACH (from, a->channel->sources)
    if (source(a->channel, *from, a->slot) != source(a->channel, *from, b->slot)) return false;
  return true;
}

// A slot with the same sources as an earlier one => that one
bool merge_duplicates(WeftRewriter *rw, WeftOp *op) {
  Slots slots = slots_of(rw->scratch, op);
  if (slots.num_slots < 2 || !slots.channels[0].sources.count) return false;
  SlotKey *keys = WEFT_NEW_ARRAY(rw->scratch, SlotKey, slots.num_slots);
  WeftTable seen = {rw->scratch};
  bool merged = false;
  for (size_t slot = 0; slot < slots.num_slots; slot++) {
    const Channel *channel = channel_of(&slots, slot);
    keys[slot] = (SlotKey){channel, slot};
    uint64_t hash = 0;
    WEFT_FOR_EACH (from, channel->sources)
      hash = weft_hash_pointer(hash, source(channel, *from, slot));
    const SlotKey *twin = weft_table_find(&seen, hash, same_sources, &keys[slot]);
    if (!twin) weft_table_insert(&seen, hash, &keys[slot]);
    for (int kind = 0; twin && kind < TARGET_KINDS; kind++)
      merged |= redirect(rw, target(&slots, slot, kind), target(&slots, twin->slot, kind));
  }
  return merged;
}

static bool is_read(const Slots *slots, const WeftValue *value) {
  for (const WeftUse *use = value ? value->first_use : NULL; use; use = use->next)
    if (slot_of_use(slots, use) < 0) return true;
  return false;
}

// Marks the slots that are read, or that flow into one that is, and returns how many there are.
static size_t mark_needed(WeftArena *arena, const Slots *slots, bool *needed) {
  SlotStack pending = {arena};
  for (size_t slot = 0; slot < slots->num_slots; slot++)
    if (is_read(slots, target(slots, slot, ARGUMENT)) ||
        is_read(slots, target(slots, slot, RESULT)))
      WEFT_PUSH(&pending, slot);
  size_t count = 0;
  while (pending.count) {
    size_t slot = WEFT_POP(&pending);
    if (needed[slot]) continue;
    needed[slot] = true;
    count++;
    const Channel *channel = channel_of(slots, slot);
    WEFT_FOR_EACH (from, channel->sources) {
      ptrdiff_t feeder = slot_of_argument(slots, source(channel, *from, slot));
      if (feeder >= 0) WEFT_PUSH(&pending, feeder);
    }
  }
  return count;
}

// The sources are always the last field of their op.
static void drop_sources(WeftRewriter *rw, const Channel *channel, WeftOp *op, const bool *needed) {
  WEFT_ARRAY(WeftValue *) kept = {rw->scratch};
  for (size_t slot = channel->first_slot; slot < channel->first_slot + channel->count; slot++) {
    WeftValue *value = source(channel, op, slot);
    if (needed[slot])
      WEFT_PUSH(&kept, value);
    else if (!value->is_argument)
      weft_rewriter_changed(rw, weft_value_op(value));
  }
  weft_op_set_operand_group(op, op->info->operands.count - 1, (WeftValues){kept.items, kept.count});
}

static void drop_arguments(WeftArena *arena, const Channel *channel, const bool *needed) {
  size_t count = channel->block->num_arguments, leading = count - channel->count;
  bool *kept = WEFT_NEW_ARRAY(arena, bool, count);
  for (size_t i = 0; i < count; i++)
    kept[i] = i < leading || needed[channel->first_slot + i - leading];
  weft_block_keep_arguments(channel->block, kept);
}

static void drop_results(WeftRewriter *rw, WeftOp *op, const bool *needed) {
  WEFT_ARRAY(const WeftType *) types = {rw->scratch};
  for (size_t i = 0; i < op->num_results; i++)
    if (needed[i]) WEFT_PUSH(&types, weft_op_result_type(op, i));
  WeftOpSpec spec = weft_op_spec(rw->scratch, op);
  spec.types = (WeftTypes){types.items, types.count};
  WeftOp *heir = build_with_regions_of(rw, op, &spec);
  for (size_t i = 0, kept = 0; i < op->num_results; i++)
    if (needed[i])
      weft_rewriter_replace_uses(rw, weft_op_result(op, i), weft_op_result(heir, kept++));
  weft_rewriter_erase(rw, op);
}

// A slot that nothing reads => nothing
bool drop_unneeded(WeftRewriter *rw, WeftOp *op) {
  Slots slots = slots_of(rw->scratch, op);
  bool *needed = WEFT_NEW_ARRAY(rw->scratch, bool, slots.num_slots);
  if (mark_needed(rw->scratch, &slots, needed) == slots.num_slots) return false;
  for (const Channel *channel = slots.channels; channel < slots.channels + 2; channel++)
    WEFT_FOR_EACH (from, channel->sources) drop_sources(rw, channel, *from, needed);
  for (const Channel *channel = slots.channels; channel < slots.channels + 2; channel++)
    if (channel->block) drop_arguments(rw->scratch, channel, needed);
  drop_results(rw, op, needed);
  return true;
}
