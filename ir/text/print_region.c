// Regions, blocks, their arguments, and function signatures.
#include "core/rules.h"
#include "text/print.h"

#include <stdlib.h>

// Arguments

static void print_typed_argument(WeftPrinter *p, const WeftValue *argument) {
  weft_print_value(p, argument);
  put(p, ": ");
  weft_print_type(p, argument->type);
}

void weft_print_arguments(WeftPrinter *p, const WeftBlock *block) {
  put_char(p, '(');
  for (size_t i = 0; i < block->num_arguments; i++) {
    put_separator(p, i);
    print_typed_argument(p, block->arguments[i]);
    print_trailing_location(p, weft_value_loc(block->arguments[i]));
  }
  put_char(p, ')');
}

void weft_print_assignments(WeftPrinter *p, const WeftBlock *block, unsigned first,
                            unsigned field) {
  WeftUses uses = operands_of(p->op, field);
  put_char(p, '(');
  for (size_t i = 0; i < uses.count; i++) {
    put_separator(p, i);
    weft_print_value(p, weft_block_argument(block, first + i));
    put(p, " = ");
    weft_print_value(p, uses.items[i].value);
  }
  put_char(p, ')');
}

// Blocks

static int compare_blocks(const void *a, const void *b) {
  uint32_t left = (*(WeftBlock *const *)a)->print_id, right = (*(WeftBlock *const *)b)->print_id;
  return (left > right) - (left < right);
}

static void print_predecessors(WeftPrinter *p, const WeftBlock *block) {
  WEFT_ARRAY(const WeftBlock *) blocks = {p->scratch};
  for (const WeftJump *jump = block->first_jump; jump; jump = jump->next)
    if (jump->user->block) WEFT_PUSH(&blocks, jump->user->block);
  if (!blocks.count) {
    if (block->prev) put(p, "  // no predecessors");
    return;
  }
  qsort(blocks.items, blocks.count, sizeof *blocks.items, compare_blocks);
  put(p, "  // ");
  if (blocks.count > 1) put_uint(p, blocks.count);
  put(p, blocks.count > 1 ? " preds: " : "pred: ");
  for (size_t i = 0; i < blocks.count; i++) {
    put_separator(p, i);
    weft_print_successor(p, blocks.items[i]);
  }
}

static void print_label(WeftPrinter *p, const WeftBlock *block) {
  weft_print_newline(p, 0);
  weft_print_successor(p, block);
  if (block->num_arguments) weft_print_arguments(p, block);
  put_char(p, ':');
  print_predecessors(p, block);
}

// Regions

static unsigned field_of(const WeftRegion *region) {
  return WEFT_MIN(weft_region_index(region), region->op->info->region_count - 1u);
}

static bool is_bare(const WeftOp *op) {
  for (size_t i = 0; i < op->info->attr_count; i++)
    if (weft_op_attr(op, i) != op->info->attr_defaults[i]) return false;
  return !op->num_operands && !op->num_results && !op->num_regions && !op->extra_attrs;
}

// The terminator that the parser would put back, or NULL.
static const WeftOp *implied_terminator(const WeftRegion *region) {
  const WeftRegionField *field = &region->op->info->def->regions[field_of(region)];
  const WeftOp *last = region->last ? region->last->last : NULL;
  bool is_implied = field->flags & WEFT_IMPLICIT_TERMINATOR && weft_op_is(last, field->terminator);
  return is_implied && is_bare(last) ? last : NULL;
}

static bool needs_entry_label(const WeftPrinter *p, const WeftRegion *region, unsigned flags) {
  const WeftBlock *entry = region->first;
  if (entry->num_arguments) return !(flags & WEFT_HIDE_ARGUMENTS);
  if (entry->first) return entry->first_jump;
  return entry->next || !p->is_custom || !region_implies_block(region->op->info, field_of(region));
}

static void print_blocks(WeftPrinter *p, const WeftRegion *region, unsigned flags) {
  const WeftOp *hidden = p->is_custom ? implied_terminator(region) : NULL;
  WEFT_FOR_BLOCKS (block, region) {
    if (block->prev || needs_entry_label(p, region, flags)) print_label(p, block);
    p->indent++;
    for (const WeftOp *op = block->first; op && op != hidden && !p->failed; op = op->next) {
      prefetch_following_ops(op);
      weft_print_newline(p, 0);
      print_op(p, op);
    }
    p->indent--;
  }
}

void weft_print_region(WeftPrinter *p, const WeftRegion *region, unsigned flags) {
  if (p->options.skip_regions) {
    put(p, "{...}");
    return;
  }
  const WeftOp *op = p->op;
  const char *default_dialect = p->default_dialect;
  bool is_custom = p->is_custom;
  Counters counters = p->next;

  p->default_dialect = is_custom ? op->info->def->default_dialect : NULL;
  name_region(p, region);
  put_char(p, '{');
  print_blocks(p, region, flags);
  weft_print_newline(p, 0);
  put_char(p, '}');

  restore_names(p, counters);
  p->op = op;
  p->default_dialect = default_dialect;
  p->is_custom = is_custom;
}

// Signatures

static void print_attrs_at(WeftPrinter *p, const WeftAttr *dicts, size_t index) {
  if (!dicts || !dicts->elements.items[index]->dict.count) return;
  put_char(p, ' ');
  print_attr_definition(p, dicts->elements.items[index]);
}

static void print_inputs(WeftPrinter *p, WeftFunctionSignature signature, const WeftBlock *entry) {
  WeftTypes types = signature.type->function.inputs;
  put_char(p, '(');
  for (size_t i = 0; i < types.count; i++) {
    put_separator(p, i);
    if (entry)
      print_typed_argument(p, weft_block_argument(entry, i));
    else
      weft_print_type(p, types.items[i]);
    print_attrs_at(p, signature.arg_attrs, i);
    if (entry) print_trailing_location(p, weft_value_loc(weft_block_argument(entry, i)));
  }
  put_char(p, ')');
}

void weft_print_signature(WeftPrinter *p, WeftFunctionSignature signature, const WeftRegion *body) {
  print_inputs(p, signature, body ? body->first : NULL);
  WeftTypes results = signature.type->function.results;
  if (!signature.result_attrs || !results.count) {
    weft_print_arrow_types(p, results);
    return;
  }
  put(p, " -> (");
  for (size_t i = 0; i < results.count; i++) {
    put_separator(p, i);
    weft_print_type(p, results.items[i]);
    print_attrs_at(p, signature.result_attrs, i);
  }
  put_char(p, ')');
}
