// The parser's entry points, and the top level of a file.
#include "text/draft.h"

typedef const void *Production(WeftParser *p);

typedef struct {
  WeftParser parser;
  WeftString text;
  const char *file;
  unsigned first_line;
  Production *production;
  const void *result;
} Job;

static void init_parser(Job *job) {
  WeftParser *p = &job->parser;
  WeftArena *arena = &p->arena, *lasting = weft_context_arena(p->context);
  lexer_init(&p->lexer, job->text.size ? job->text.data : "", job->text.size, job->first_line);
  p->resident = p->lexer.begin;
  p->file = weft_attr_cstring(p->context, job->file);
  p->undefined_mentions = p->types = p->attrs = p->strings = p->aliases = p->resources =
      (WeftStringMap){{arena}};
  p->scalar_types.arena = p->alias_order.arena = p->distinct.arena = p->deferred_locs.arena = arena;
  p->name_pages.arena = p->visible.arena = p->early_uses.arena = arena;
  p->preamble = (Preamble){{lasting}, {lasting}, {lasting}};
  draft_push(p);
  p->draft->position = p->lexer.begin;
  p->draft->default_dialect = "builtin";
}

static void refuse_other_encodings(WeftParser *p, WeftString text) {
  if (weft_string_starts_with(text, "ML\xEFR"))
    weft_parser_fail(p, NULL, "this is MLIR bytecode; mlir-opt turns it into text");
  if (weft_string_starts_with(text, "\xFF\xFE") || weft_string_starts_with(text, "\xFE\xFF"))
    weft_parser_fail(p, NULL, "this is UTF-16; save it as UTF-8");
}

static WeftStatus run_job(void *data) {
  Job *job = data;
  WeftParser *p = &job->parser;
  if (setjmp(p->failure)) return WEFT_FAILED;
  init_parser(job);
  refuse_other_encodings(p, job->text);
  advance(p);
  const void *result = job->production(p);
  expect(p, TOKEN_END);
  job->result = result;
  return WEFT_OK;
}

static const void *run(WeftContext *ctx, Job *job) {
  WeftParser *p = &job->parser;
  p->context = ctx;
  weft_context_guard(ctx, run_job, job);
  for (Draft *draft = p->outermost_draft; draft; draft = draft->inner)
    weft_arena_destroy(&draft->arena);
  weft_arena_destroy(&p->arena);
  return job->result;
}

static void parse_top_level(WeftParser *p, WeftBlock *block) {
  Scope scope;
  scope_open(p, &scope);
  while (!at(p, TOKEN_END)) {
    if (at(p, TOKEN_HASH) || at(p, TOKEN_BANG))
      parse_alias_definition(p);
    else if (at(p, TOKEN_METADATA_BEGIN))
      parse_file_metadata(p);
    else
      parse_op(p, block);
  }
  check_early_uses(p);
  resolve_deferred_locations(p);
  scope_close(p);
}

static void keep_preamble(WeftParser *p, const WeftOp *module) {
  WEFT_FOR_EACH (alias, p->alias_order) {
    if (!(*alias)->is_mentioned) continue;
    WeftString name = weft_string_copy(weft_context_arena(p->context), (*alias)->name);
    WEFT_PUSH(&p->preamble.aliases, (KeptAlias){name, (*alias)->value});
  }
  preamble_attach(module, &p->preamble);
}

static const void *parse_file(WeftParser *p) {
  WeftOp *module = weft_module_create(p->context, weft_loc_position(p->file, 0, 0));
  WeftBlock *body = weft_module_body(module);
  parse_top_level(p, body);
  if (body->first == body->last && weft_op_is(body->first, &weft_builtin_module_op)) {
    module = body->first;
    weft_op_detach(module);
  }
  keep_preamble(p, module);
  return module;
}

static const void *parse_only_type(WeftParser *p) { return weft_parse_type(p); }
static const void *parse_only_attr(WeftParser *p) { return weft_parse_attr(p); }

WeftOp *weft_parse_module(WeftContext *ctx, WeftString text, const char *file,
                          unsigned first_line) {
  Job job = {.text = text, .file = file, .first_line = first_line, .production = parse_file};
  return (WeftOp *)run(ctx, &job);
}

const WeftType *weft_type_from_text(WeftContext *ctx, WeftString text) {
  Job job = {.text = text, .file = "<type>", .first_line = 1, .production = parse_only_type};
  return run(ctx, &job);
}

const WeftAttr *weft_attr_from_text(WeftContext *ctx, WeftString text) {
  Job job = {.text = text, .file = "<attribute>", .first_line = 1, .production = parse_only_attr};
  return run(ctx, &job);
}
