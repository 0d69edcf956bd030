// --print-reference: the tables, as Markdown.
#include "opt/opt.h"
#include "pass/pipeline.h"

static const struct {
  unsigned trait;
  const char *name;
} trait_names[] = {
    {WEFT_PURE, "pure"},
    {WEFT_RECURSIVE_EFFECTS, "has the effects of its regions"},
    {WEFT_ORDERED, "ordered"},
    {WEFT_GUARD, "guard"},
    {WEFT_TERMINATOR, "terminator"},
    {WEFT_CONSTANT, "constant"},
    {WEFT_COMMUTATIVE, "commutative"},
    {WEFT_SAME_OPERAND_TYPES, "operands of one type"},
    {WEFT_SAME_TYPES, "operands and results of one type"},
    {WEFT_ELEMENTWISE, "elementwise"},
    {WEFT_ISOLATED, "isolated"},
    {WEFT_SINGLE_BLOCK, "single block"},
    {WEFT_NO_TERMINATOR, "no terminator"},
    {WEFT_GRAPH_REGIONS, "graph regions"},
    {WEFT_YIELDS_RESULTS, "yields its results"},
    {WEFT_SYMBOL, "symbol"},
    {WEFT_SYMBOL_TABLE, "symbol table"},
};

// Outside code spans, Markdown would take `<` for HTML and `|` for the end of a cell.
static void put_prose(WeftBuffer *out, const char *text) {
  for (bool in_code = false; text && *text; text++) {
    in_code ^= *text == '`';
    if (!in_code && strchr("<|*", *text)) weft_buffer_putc(out, '\\');
    weft_buffer_putc(out, *text);
  }
}

static void put_heading(WeftBuffer *out, const char *level, const char *sigil, const char *name,
                        const char *doc) {
  weft_buffer_printf(out, "\n%s `%s%s`\n", level, sigil, name);
  if (!doc) return;
  weft_buffer_putc(out, '\n');
  put_prose(out, doc);
  weft_buffer_putc(out, '\n');
}

static void put_field(WeftBuffer *out, const char *sort, const char *name, unsigned flags,
                      const char *summary) {
  const char *count = flags & WEFT_VARIADIC   ? " (variadic)"
                      : flags & WEFT_OPTIONAL ? " (optional)"
                                              : "";
  weft_buffer_printf(out, "- %s `%s`%s%s", sort, name, count, summary ? ": " : "");
  put_prose(out, summary);
}

static void put_value_field(WeftBuffer *out, const char *sort, const WeftValueField *field) {
  static const char *const effects[] = {"read", "written", "allocated", "freed"};
  put_field(out, sort, field->name, field->flags, field->type ? field->type->summary : NULL);
  if (field->same_as) weft_buffer_printf(out, "; of the type of `%s`", field->same_as);
  for (size_t i = 0; i < WEFT_COUNT(effects); i++)
    if (field->effects >> i & 1) weft_buffer_printf(out, "; %s", effects[i]);
  weft_buffer_putc(out, '\n');
}

static void put_attr_field(WeftBuffer *out, const char *sort, const WeftAttrField *field) {
  const WeftAttrConstraint *kind = field->kind;
  put_field(out, sort, field->name, field->flags, kind ? kind->summary : NULL);
  for (size_t i = 0; kind && kind->cases && kind->cases[i]; i++)
    weft_buffer_printf(out, "%s`%s`%s", i ? ", " : " (", kind->cases[i],
                       kind->cases[i + 1] ? "" : ")");
  if (field->default_value) weft_buffer_printf(out, "; by default `%s`", field->default_value);
  weft_buffer_putc(out, '\n');
}

static void put_format(WeftBuffer *out, const char *format) {
  if (format && *format) weft_buffer_printf(out, "- format: ``` %s ```\n", format);
}

static void put_traits(WeftBuffer *out, unsigned traits) {
  const char *separator = "- traits: ";
  for (size_t i = 0; i < WEFT_COUNT(trait_names); i++) {
    if (!(traits & trait_names[i].trait)) continue;
    weft_buffer_printf(out, "%s%s", separator, trait_names[i].name);
    separator = ", ";
  }
  if (traits) weft_buffer_putc(out, '\n');
}

static void put_op(WeftBuffer *out, const WeftOpInfo *info) {
  const WeftOpDef *def = info->def;
  put_heading(out, "###", "", def->name, def->doc);
  weft_buffer_putc(out, '\n');
  for (size_t i = 0; i < info->operands.count; i++)
    put_value_field(out, "operand", &def->operands[i]);
  for (size_t i = 0; i < info->attr_count; i++) put_attr_field(out, "attribute", &def->attrs[i]);
  for (size_t i = 0; i < info->results.count; i++) put_value_field(out, "result", &def->results[i]);
  for (const WeftRegionField *field = def->regions; field < def->regions + info->region_count;
       field++) {
    put_field(out, "region", field->name, field->flags, NULL);
    if (field->terminator) weft_buffer_printf(out, ", which ends in `%s`", field->terminator->name);
    weft_buffer_putc(out, '\n');
  }
  for (size_t i = 0; i < info->successor_count; i++) {
    put_field(out, "successor", def->successors[i].name, def->successors[i].flags, NULL);
    weft_buffer_putc(out, '\n');
  }
  put_traits(out, def->traits);
  put_format(out, def->format);
}

static void put_params(WeftBuffer *out, const WeftParamDef *params, const char *format) {
  if (params->name) weft_buffer_putc(out, '\n');
  for (size_t i = 0; i < weft_params_count(params); i++)
    put_attr_field(
        out, "parameter",
        &(WeftAttrField){params[i].name, params[i].kind, params[i].optional ? WEFT_OPTIONAL : 0});
  put_format(out, format);
}

static void put_dialect(WeftContext *ctx, WeftBuffer *out, const WeftDialectDef *dialect) {
  put_heading(out, "##", "", dialect->name, dialect->doc);
  for (const WeftTypeDef *const *type = dialect->types; type && *type; type++) {
    put_heading(out, "###", "!", (*type)->name, (*type)->doc);
    put_params(out, (*type)->params, (*type)->format);
  }
  for (const WeftAttrDef *const *attr = dialect->attrs; attr && *attr; attr++) {
    put_heading(out, "###", "#", (*attr)->name, (*attr)->doc);
    put_params(out, (*attr)->params, (*attr)->format);
  }
  for (const WeftOpDef *const *op = dialect->ops; op && *op; op++)
    put_op(out, weft_context_op_info(ctx, *op));
}

static void put_pass(WeftBuffer *out, const WeftPassDef *pass) {
  put_heading(out, "###", "--", pass->name, pass->doc);
  if (pass->anchor || pass->options->name || pass->statistics->name) weft_buffer_putc(out, '\n');
  if (pass->anchor) weft_buffer_printf(out, "- runs on each `%s`\n", pass->anchor->name);
  const void *defaults = options_copy(out->arena, pass, NULL);
  for (size_t i = 0; i < options_count(pass); i++) {
    WeftBuffer setting = {out->arena};
    option_print(&pass->options[i], defaults, &setting);
    put_field(out, "option", weft_buffer_string(&setting).data, 0, pass->options[i].doc);
    weft_buffer_putc(out, '\n');
  }
  for (size_t i = 0; i < WEFT_MAX_STATISTICS && pass->statistics[i].name; i++) {
    put_field(out, "statistic", pass->statistics[i].name, 0, pass->statistics[i].doc);
    weft_buffer_putc(out, '\n');
  }
}

void opt_print_reference(WeftContext *ctx, WeftBuffer *out) {
  weft_buffer_puts(
      out, "# Reference of passes and dialects\n\n"
           "Generated from the tables by `weft-opt --print-reference -o docs/reference.md`.\n\n"
           "Contents: [passes](#passes)");
  WEFT_FOR_EACH (dialect, weft_context_dialects(ctx))
    weft_buffer_printf(out, ", [%s](#%s)", (*dialect)->name, (*dialect)->name);
  weft_buffer_puts(out, ".\n\n## Passes\n\nOptions are shown with their defaults.\n");
  WEFT_FOR_EACH (pass, weft_context_passes(ctx)) put_pass(out, *pass);
  WEFT_FOR_EACH (dialect, weft_context_dialects(ctx)) put_dialect(ctx, out, *dialect);
}
