#include "core/rules.h"

#include <weft/effects.h>
#include <weft/walk.h>

void weft_effects_add(WeftEffects *effects, unsigned kinds, WeftValue *value) {
  effects->kinds |= kinds;
  if (effects->arena && kinds) WEFT_PUSH(effects, (WeftEffect){kinds, value});
}

static void add_on_memory(WeftEffects *effects, unsigned kinds, WeftValue *value) {
  if (!weft_type_is_tensor(value->type) && !weft_type_is_scalar(value->type))
    weft_effects_add(effects, kinds, value);
}

static void add_field_effects(WeftEffects *effects, const WeftOp *op) {
  const WeftOpDef *def = weft_op_def(op);
  for (unsigned i = 0; i < op->info->operands.count; i++)
    if (def->operands[i].effects)
      WEFT_FOR_EACH (use, weft_op_operand_group(op, i))
        add_on_memory(effects, def->operands[i].effects, use->value);
  for (unsigned i = 0; i < op->info->results.count; i++)
    if (def->results[i].effects)
      WEFT_FOR_EACH (result, weft_op_result_group(op, i))
        add_on_memory(effects, def->results[i].effects, result);
}

static void add_own_effects(WeftEffects *effects, const WeftOp *op) {
  const OpRules *rules = op->info->rules;
  // Passing control on is no effect, or no region could ever be pure.
  if (!rules->states_effects && !weft_op_has_trait(op, WEFT_TERMINATOR))
    weft_effects_add(effects, WEFT_READ | WEFT_WRITE | WEFT_EFFECT_ORDERED, NULL);
  if (weft_op_has_trait(op, WEFT_ORDERED)) weft_effects_add(effects, WEFT_EFFECT_ORDERED, NULL);
  if (weft_op_has_trait(op, WEFT_GUARD)) weft_effects_add(effects, WEFT_EFFECT_GUARD, NULL);
  if (rules->has_field_effects) add_field_effects(effects, op);
  if (weft_op_def(op)->effects) weft_op_def(op)->effects((WeftOp *)op, effects);
}

WeftEffects weft_op_effects(WeftArena *arena, const WeftOp *op) {
  WeftEffects effects = {.arena = arena};
  for (const WeftOp *it = op; it;) {
    if (!weft_op_has_trait(it, WEFT_PURE)) add_own_effects(&effects, it);
    bool descend = weft_op_has_trait(it, WEFT_RECURSIVE_EFFECTS);
    it = descend ? weft_walk_next(op, it) : weft_walk_skip(op, it);
  }
  return effects;
}

unsigned weft_op_effect_kinds(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_PURE) ? 0 : weft_op_effects(NULL, op).kinds;
}

bool weft_op_is_dead(const WeftOp *op) {
  if (weft_op_has_uses(op) || weft_op_has_trait(op, WEFT_TERMINATOR | WEFT_SYMBOL)) return false;
  return !(weft_op_effect_kinds(op) & ~(WEFT_READ | WEFT_ALLOCATE));
}
