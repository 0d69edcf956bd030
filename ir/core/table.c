// Checks an op's table, and digests it into a WeftOpInfo.
#include "core/rules.h"

#include <weft/diagnostics.h>
#include <weft/flow.h>
#include <weft/format.h>
#include <weft/text.h>

#define COUNT_FIELDS(fields)                                                                       \
  count_fields(&(fields)[0].name, sizeof((fields)[0]), WEFT_COUNT(fields))

enum {
  MAX_FIELDS =
      WEFT_MAX_OPERANDS + WEFT_MAX_RESULTS + WEFT_MAX_ATTRS + WEFT_MAX_REGIONS + WEFT_MAX_SUCCESSORS
};

static const char *nth_name(const char *const *first, size_t stride, size_t index) {
  return *(const char *const *)((const char *)first + index * stride);
}

// Counts up to the last field that has a name, so that a gap before it is noticed.
static uint8_t count_fields(const char *const *first_name, size_t stride, size_t limit) {
  while (limit && !nth_name(first_name, stride, limit - 1)) limit--;
  return (uint8_t)limit;
}

WEFT_PRINTF(2, 3) static WeftStatus refuse(const WeftOpInfo *info, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *problem = weft_arena_vprintf(weft_context_arena(info->context), format, args);
  va_end(args);
  return weft_error(info->context, weft_loc_unknown(), "bad table for '%s': %s", info->name.data,
                    problem);
}

WeftStatus check_table_name(WeftContext *ctx, const WeftDialectDef *dialect, const char *name) {
  size_t prefix = strlen(dialect->name);
  if (name && !strncmp(name, dialect->name, prefix) && name[prefix] == '.' && name[prefix + 1])
    return WEFT_OK;
  return weft_error(ctx, weft_loc_unknown(), "bad table for '%s': .name must be '%s.' and a name",
                    name ? name : "", dialect->name);
}

typedef struct {
  const WeftOpInfo *info;
  const char *seen[MAX_FIELDS];
  size_t count;
} Names;

static WeftStatus check_field(Names *names, const char *list, size_t index, const char *name,
                              unsigned flags, unsigned allowed) {
  if (!name) return refuse(names->info, ".%s[%zu] has no name", list, index);
  for (size_t i = 0; i < names->count; i++)
    if (!strcmp(names->seen[i], name))
      return refuse(names->info, ".%s[%zu] repeats the name '%s'", list, index, name);
  names->seen[names->count++] = name;
  if (flags & ~allowed)
    return refuse(names->info, ".%s[%zu] ('%s') has a flag that cannot apply to it", list, index,
                  name);
  return WEFT_OK;
}

static WeftStatus check_value_fields(Names *names, const char *list, const WeftValueField *fields,
                                     size_t count, unsigned allowed) {
  for (size_t i = 0; i < count; i++) {
    const WeftValueField *field = &fields[i];
    WEFT_TRY(check_field(names, list, i, field->name, field->flags, allowed));
    if (field->flags & WEFT_OPTIONAL && field->flags & WEFT_VARIADIC)
      return refuse(names->info, ".%s[%zu] ('%s') is both optional and variadic", list, i,
                    field->name);
    if (field->type && !field->type->summary)
      return refuse(names->info, ".%s[%zu].type has no summary", list, i);
  }
  return WEFT_OK;
}

static unsigned variadic_if_last(size_t index, size_t count) {
  return index + 1 == count ? WEFT_VARIADIC : 0;
}

static WeftStatus check_fields(const WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  Names names = {info};
  unsigned variable = WEFT_OPTIONAL | WEFT_VARIADIC;
  WEFT_TRY(check_value_fields(&names, "operands", def->operands, info->operands.count,
                              variable | WEFT_ORDER_ONLY));
  WEFT_TRY(check_value_fields(&names, "results", def->results, info->results.count, variable));
  for (size_t i = 0; i < info->attr_count; i++)
    WEFT_TRY(
        check_field(&names, "attrs", i, def->attrs[i].name, def->attrs[i].flags, WEFT_OPTIONAL));
  for (size_t i = 0; i < info->region_count; i++) {
    const WeftRegionField *field = &def->regions[i];
    unsigned allowed = WEFT_OPTIONAL | variadic_if_last(i, info->region_count) |
                       (field->terminator ? WEFT_IMPLICIT_TERMINATOR : 0);
    WEFT_TRY(check_field(&names, "regions", i, field->name, field->flags, allowed));
  }
  for (size_t i = 0; i < info->successor_count; i++)
    WEFT_TRY(check_field(&names, "successors", i, def->successors[i].name, def->successors[i].flags,
                         variadic_if_last(i, info->successor_count)));
  return WEFT_OK;
}

static WeftFieldLayout lay_out(const WeftValueField *fields, uint8_t count) {
  WeftFieldLayout layout = {count, 0, count};
  for (uint8_t i = 0; i < count; i++)
    if (field_is_variable(fields[i].flags) && !layout.variable_count++) layout.first_variable = i;
  return layout;
}

static FieldRef find_field(const WeftOpInfo *info, const char *name) {
  for (uint8_t i = 0; i < info->operands.count; i++)
    if (!strcmp(info->def->operands[i].name, name)) return (FieldRef){OPERAND_FIELD, i};
  for (uint8_t i = 0; i < info->results.count; i++)
    if (!strcmp(info->def->results[i].name, name)) return (FieldRef){RESULT_FIELD, i};
  for (uint8_t i = 0; i < info->attr_count; i++)
    if (!strcmp(info->def->attrs[i].name, name)) return (FieldRef){ATTR_FIELD, i};
  return (FieldRef){NO_FIELD};
}

static WeftStatus digest_value_fields(WeftOpInfo *info, const char *list,
                                      const WeftValueField *fields, size_t count,
                                      FieldRef *same_as) {
  for (size_t i = 0; i < count; i++) {
    info->rules->has_field_effects |= fields[i].effects != 0;
    if (!fields[i].same_as) continue;
    info->rules->has_same_as = true;
    same_as[i] = find_field(info, fields[i].same_as);
    if (!same_as[i].sort || !strcmp(fields[i].same_as, fields[i].name))
      return refuse(info, ".%s[%zu].same_as is '%s', which names no other field", list, i,
                    fields[i].same_as);
  }
  return WEFT_OK;
}

static WeftStatus digest_attrs(WeftOpInfo *info) {
  for (int i = 0; i < info->attr_count; i++) {
    const WeftAttrField *field = &info->def->attrs[i];
    info->attr_names[i] = weft_attr_cstring(info->context, field->name);
    if (!strcmp(field->name, "sym_name")) info->symbol_attr = (int8_t)i;
    if (field->kind && !field->kind->summary)
      return refuse(info, ".attrs[%d].kind has no summary", i);
    if (!field->default_value) continue;
    info->attr_defaults[i] = weft_attr_from_text(info->context, weft_string(field->default_value));
    if (!info->attr_defaults[i] || !weft_attr_satisfies(info->attr_defaults[i], field->kind))
      return refuse(info, ".attrs[%d].default_value is not %s", i,
                    field->kind ? field->kind->summary : "an attribute");
  }
  return WEFT_OK;
}

static WeftStatus digest_successors(WeftOpInfo *info) {
  for (size_t i = 0; i < info->successor_count; i++) {
    const char *operands = info->def->successors[i].operands;
    if (!operands) continue;
    info->rules->successor_operands[i] = find_field(info, operands);
    if (info->rules->successor_operands[i].sort != OPERAND_FIELD)
      return refuse(info, ".successors[%zu].operands is '%s', which names no operand", i, operands);
  }
  return WEFT_OK;
}

static const char *find_interface_problem(const WeftOpInfo *info, WeftImplementation it) {
  if (it.interface == &weft_branch_interface) {
    const WeftBranchMethods *branch = it.methods;
    if (!branch || !branch->successor_operands) return "needs the method .successor_operands";
  } else if (it.interface == &weft_call_interface) {
    const WeftCallMethods *call = it.methods;
    if (!call || call->callee >= info->attr_count || call->arguments >= info->operands.count)
      return "needs a .callee among the attributes and .arguments among the operands";
  }
  return NULL;
}

WeftStatus add_op_interface(const WeftOpInfo *info, WeftImplementation implementation) {
  const char *problem = find_interface_problem(info, implementation);
  if (problem) return refuse(info, ".interfaces: '%s' %s", implementation.interface->name, problem);
  WEFT_PUSH(&info->rules->interfaces, implementation);
  return WEFT_OK;
}

// A list ends at its first empty entry, so one after a gap would be lost.
static WeftStatus check_gaps(const WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  for (size_t i = 0; i + 1 < WEFT_MAX_PATTERNS; i++)
    if (!def->patterns[i] && def->patterns[i + 1])
      return refuse(info, ".patterns[%zu] is empty", i);
  for (size_t i = 0; i + 1 < WEFT_MAX_INTERFACES; i++)
    if (!def->interfaces[i].interface && def->interfaces[i + 1].interface)
      return refuse(info, ".interfaces[%zu] is empty", i);
  for (size_t i = 0; i + 1 < WEFT_MAX_FLOWS; i++)
    if (!def->flows[i].from && def->flows[i + 1].from)
      return refuse(info, ".flows[%zu] is empty", i);
  return WEFT_OK;
}

static WeftStatus digest_flows(WeftOpInfo *info) {
  unsigned end = WEFT_REGION(info->region_count);
  for (size_t i = 0; i < WEFT_MAX_FLOWS && info->def->flows[i].from; i++) {
    WeftFlowDef flow = info->def->flows[i];
    if (!flow.to || flow.from >= end || flow.to >= end)
      return refuse(info, ".flows[%zu] must join WEFT_PARENT or regions of the op", i);
    WEFT_PUSH(&info->rules->flows, flow);
  }
  if (!(info->traits & WEFT_YIELDS_RESULTS) || info->rules->flows.count) return WEFT_OK;
  for (unsigned region = WEFT_REGION(0); region < end; region++) {
    WEFT_PUSH(&info->rules->flows, (WeftFlowDef){WEFT_PARENT, region});
    WEFT_PUSH(&info->rules->flows, (WeftFlowDef){region, WEFT_PARENT});
  }
  return WEFT_OK;
}

static WeftStatus check_traits(const WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  unsigned traits = info->traits;
  bool has_effects = traits & (WEFT_ORDERED | WEFT_GUARD | WEFT_RECURSIVE_EFFECTS) ||
                     info->rules->has_field_effects || def->effects;
  info->rules->states_effects = has_effects || traits & WEFT_PURE;
  if (traits & WEFT_PURE && has_effects)
    return refuse(info, ".traits has WEFT_PURE, but the table also states effects");
  if (traits & WEFT_CONSTANT &&
      (info->operands.count || info->results.count != 1 || !info->attr_count))
    return refuse(info,
                  ".traits has WEFT_CONSTANT, which needs an attribute, one result and no operand");
  if (traits & WEFT_COMMUTATIVE && (info->operands.count != 2 || info->operands.variable_count))
    return refuse(info, ".traits has WEFT_COMMUTATIVE, which needs two operands");
  if (traits & WEFT_SYMBOL && info->symbol_attr < 0)
    return refuse(info, ".traits has WEFT_SYMBOL, which needs an attribute 'sym_name'");
  if (traits & WEFT_SYMBOL_TABLE && info->region_count != 1)
    return refuse(info, ".traits has WEFT_SYMBOL_TABLE, which needs one region");
  if (traits & WEFT_YIELDS_RESULTS && !info->region_count)
    return refuse(info, ".traits has WEFT_YIELDS_RESULTS, which needs a region");
  if (info->successor_count && !(traits & WEFT_TERMINATOR))
    return refuse(info, ".successors needs the trait WEFT_TERMINATOR");
  return WEFT_OK;
}

static WeftStatus digest_syntax(WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  if (!def->parse != !def->print) return refuse(info, ".parse and .print must come together");
  if (def->parse && def->format) return refuse(info, ".format cannot come with .parse and .print");
  if (def->format && !(info->format = weft_format_compile_op(info->context, def)))
    return WEFT_FAILED;
  return WEFT_OK;
}

static WeftStatus digest(WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  OpRules *rules = info->rules;
  WEFT_TRY(check_fields(info));
  WEFT_TRY(check_gaps(info));
  WEFT_TRY(digest_value_fields(info, "operands", def->operands, info->operands.count,
                               rules->operand_same_as));
  WEFT_TRY(digest_value_fields(info, "results", def->results, info->results.count,
                               rules->result_same_as));
  WEFT_TRY(digest_attrs(info));
  WEFT_TRY(digest_successors(info));
  WEFT_TRY(digest_flows(info));
  WEFT_TRY(check_traits(info));
  for (size_t i = 0; i < WEFT_MAX_INTERFACES && def->interfaces[i].interface; i++)
    WEFT_TRY(add_op_interface(info, def->interfaces[i]));
  return digest_syntax(info);
}

WeftOpInfo *digest_op_table(WeftContext *ctx, const WeftDialectDef *dialect, const WeftOpDef *def) {
  WeftArena *arena = weft_context_arena(ctx);
  WeftOpInfo *info = WEFT_NEW(arena, WeftOpInfo);
  *info = (WeftOpInfo){.context = ctx,
                       .def = def,
                       .dialect = dialect,
                       .name = weft_string(def->name),
                       .traits = def->traits,
                       .operands = lay_out(def->operands, COUNT_FIELDS(def->operands)),
                       .results = lay_out(def->results, COUNT_FIELDS(def->results)),
                       .attr_count = COUNT_FIELDS(def->attrs),
                       .region_count = COUNT_FIELDS(def->regions),
                       .successor_count = COUNT_FIELDS(def->successors),
                       .symbol_attr = -1,
                       .rules = WEFT_NEW(arena, OpRules)};
  info->rules->flows.arena = info->rules->interfaces.arena = arena;
  // The one table of no dialect is weft's own, for ops of which nothing is known.
  return !dialect || digest(info) == WEFT_OK ? info : NULL;
}
