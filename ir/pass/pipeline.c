// Building pipelines from calls or from text.
#include "pass/pipeline.h"
#include "core/context.h"

#include <weft/text.h>

WeftPipeline *weft_pipeline_create(WeftContext *ctx) {
  WeftArena *arena = weft_context_arena(ctx);
  return weft_arena_copy(arena, &(WeftPipeline){ctx, .steps = {arena}}, sizeof(WeftPipeline));
}

WeftPipeline *weft_pipeline_nest(WeftPipeline *pipeline, const char *op_name) {
  WeftPipeline *nested = weft_pipeline_create(pipeline->ctx);
  nested->op_name = weft_string_copy(nested->steps.arena, weft_string(op_name)).data;
  WEFT_PUSH(&pipeline->steps, (Step){.nested = nested});
  return nested;
}

static bool runs_on(const WeftPipeline *pipeline, const WeftOpDef *anchor) {
  return pipeline->op_name && !strcmp(pipeline->op_name, anchor->name);
}

// Neighbours with one anchor share a nest, so that each function goes through all while in cache.
static WeftPipeline *nest_for(WeftPipeline *pipeline, const WeftOpDef *anchor) {
  WeftPipeline *last = pipeline->steps.count ? WEFT_LAST(&pipeline->steps).nested : NULL;
  if (last && last->is_implicit && runs_on(last, anchor)) return last;
  WeftPipeline *nested = weft_pipeline_nest(pipeline, anchor->name);
  nested->is_implicit = true;
  return nested;
}

void weft_pipeline_add(WeftPipeline *pipeline, const WeftPassDef *pass, const void *options) {
  if (pass->anchor && !runs_on(pipeline, pass->anchor)) pipeline = nest_for(pipeline, pass->anchor);
  WEFT_PUSH(&pipeline->steps, (Step){pass, options_copy(pipeline->steps.arena, pass, options)});
}

WeftStatus weft_pipeline_add_named(WeftPipeline *pipeline, WeftString name, WeftString options) {
  WeftContext *ctx = pipeline->ctx;
  const WeftPassDef *pass = weft_context_find_pass(ctx, name);
  if (!pass) {
    WeftSuggestion suggestion = {name};
    WEFT_FOR_EACH (known, ctx->registry.passes) weft_suggestion_offer(&suggestion, (*known)->name);
    return weft_error(ctx, weft_loc_unknown(), "unknown pass '%.*s'%s", WEFT_STRING_ARG(name),
                      weft_suggestion_text(&suggestion, pipeline->steps.arena));
  }
  void *values = options_copy(pipeline->steps.arena, pass, NULL);
  WEFT_TRY(options_parse(ctx, pass, options, values));
  weft_pipeline_add(pipeline, pass, values);
  return WEFT_OK;
}

typedef struct {
  WeftPipeline *top;
  WeftString text, rest;
  size_t depth;
} Reader;

static WeftStatus parse_list(Reader *r, WeftPipeline *pipeline);

static WeftStatus expected(const Reader *r, const char *what) {
  return weft_error(r->top->ctx, weft_loc_unknown(), "expected %s at column %zu of the pipeline",
                    what, (size_t)(r->rest.data - r->text.data) + 1);
}

static WeftString take(Reader *r, size_t size) {
  WeftString taken = weft_string_slice(r->rest, 0, size);
  r->rest = weft_string_trim(weft_string_slice(r->rest, size, r->rest.size));
  return taken;
}

static bool accept(Reader *r, const char *punctuation) {
  return weft_string_starts_with(r->rest, punctuation) && take(r, 1).size;
}

static WeftStatus check_anchor(WeftContext *ctx, WeftString name) {
  const WeftOpInfo *info = weft_context_find_op(ctx, name);
  if (weft_string_is(name, "any") || (info && info->traits & WEFT_ISOLATED)) return WEFT_OK;
  if (info)
    return weft_error(ctx, weft_loc_unknown(), "passes cannot run on '%s', which is not isolated",
                      info->name.data);
  return weft_error(ctx, weft_loc_unknown(), "unknown op '%.*s' in the pipeline%s",
                    WEFT_STRING_ARG(name), weft_context_suggest_op(ctx, name));
}

static WeftStatus parse_nest(Reader *r, WeftPipeline *pipeline, WeftString name) {
  if (++r->depth > WEFT_MAX_NESTING) return expected(r, "less nesting");
  WEFT_TRY(check_anchor(pipeline->ctx, name));
  WEFT_TRY(parse_list(
      r, weft_pipeline_nest(pipeline, weft_string_copy(pipeline->steps.arena, name).data)));
  r->depth--;
  return accept(r, ")") ? WEFT_OK : expected(r, "',' or ')'");
}

static WeftStatus parse_step(Reader *r, WeftPipeline *pipeline) {
  WeftString name = take(r, find_unquoted(r->rest, ",(){} \t\r\n")), options = {0};
  if (!name.size) return expected(r, "the name of a pass or an op");
  if (accept(r, "(")) return parse_nest(r, pipeline, name);
  if (accept(r, "{")) {
    options = take(r, find_unquoted(r->rest, "}"));
    if (!accept(r, "}")) return expected(r, "'}'");
  }
  return weft_pipeline_add_named(pipeline, name, options);
}

static WeftStatus parse_list(Reader *r, WeftPipeline *pipeline) {
  if (!r->rest.size || weft_string_starts_with(r->rest, ")")) return WEFT_OK;
  do WEFT_TRY(parse_step(r, pipeline));
  while (accept(r, ","));
  return WEFT_OK;
}

static WeftStatus parse_all(void *data) {
  Reader *r = data;
  WEFT_TRY(parse_list(r, r->top));
  return r->rest.size ? expected(r, "','") : WEFT_OK;
}

WeftStatus weft_pipeline_parse(WeftPipeline *pipeline, WeftString text) {
  return weft_context_guard(pipeline->ctx, parse_all,
                            &(Reader){pipeline, text, weft_string_trim(text)});
}

void weft_pipeline_print(const WeftPipeline *pipeline, WeftBuffer *out) {
  WEFT_FOR_EACH (step, pipeline->steps) {
    if (step != pipeline->steps.items) weft_buffer_putc(out, ',');
    if (step->pass) {
      weft_buffer_puts(out, step->pass->name);
      options_print(step->pass, step->options, out);
    } else {
      weft_buffer_printf(out, "%s(", step->nested->op_name);
      weft_pipeline_print(step->nested, out);
      weft_buffer_putc(out, ')');
    }
  }
}

typedef WEFT_ARRAY(WeftPassReport) Reports;

static void add_reports(Reports *reports, const WeftPipeline *pipeline) {
  WEFT_FOR_EACH (step, pipeline->steps) {
    if (step->nested) {
      add_reports(reports, step->nested);
      continue;
    }
    WEFT_PUSH(reports, (WeftPassReport){step->pass, (double)step->nanoseconds * 1e-9});
    memcpy(WEFT_LAST(reports).statistics, step->statistics, sizeof step->statistics);
  }
}

WeftPassReports weft_pipeline_reports(WeftArena *arena, const WeftPipeline *pipeline) {
  Reports reports = {arena};
  add_reports(&reports, pipeline);
  return (WeftPassReports){reports.items, reports.count};
}
