// gpu-simulator OPTIONS < FILE: lowers each part of the file with those options of --lower-kernels,
// simulates it, and compares the outcome with the reference interpreter's.
#include "machine.h"
#include "session.h"

#include <stdlib.h>
#include <weft/dialect/func.h>
#include <weft/registry.h>
#include <weft/support/parts.h>

static WeftStatus copy_storage(void *arena, const Storage *from, char **data) {
  char *memory = weft_arena_alloc(arena, from->size + WEFT_KERNEL_ALIGNMENT);
  *data = memory + -(uintptr_t)memory % WEFT_KERNEL_ALIGNMENT;
  if (from->size) memcpy(*data, from->data, from->size);
  return WEFT_OK;
}

static WeftStatus simulate(WeftArena *arena, const WeftOp *func, const Arguments *arguments,
                           Outcome *outcome) {
  WEFT_TRY(clone_arguments(arena, arguments, copy_storage, arena, &outcome->arguments));
  Machine host = {arena, 1, {arena}};
  const WeftBlock *body = weft_func_body(func);
  for (size_t i = 0; i < body->num_arguments; i++)
    *machine_bits(&host, body->arguments[i]) = (uintptr_t)&outcome->arguments.arrays[i];
  WEFT_TRY(machine_run_block(&host, body, &(bool){true}));
  size_t count = body->last->num_operands;
  outcome->results = (WeftHostArrays){WEFT_NEW_ARRAY(arena, WeftHostArray, count), count};
  outcome->result_positions = WEFT_NEW_ARRAY(arena, Position, count);
  for (size_t i = 0; i < count; i++) {
    outcome->results.items[i] =
        *(WeftHostArray *)*machine_bits(&host, weft_op_operand(body->last, i));
    outcome->result_positions[i] = find_position(&outcome->arguments, &outcome->results.items[i]);
  }
  return WEFT_OK;
}

static WeftStatus check_part(Session *session, WeftPipeline *pipeline, WeftString text,
                             unsigned line) {
  WeftOp *module = weft_parse_module(session->ctx, text, "<stdin>", line);
  const WeftOp *func = module && !weft_verify(module) ? weft_func_find_entry(module) : NULL;
  if (!func) return WEFT_FAILED;
  Arguments arguments;
  Outcome expected, actual;
  WEFT_TRY(make_arguments(&session->arena, func, &(InputSet){0}, &arguments));
  WEFT_TRY(interpret_call(session, &arguments, &expected));
  WeftOp *lowered = weft_op_clone(module, NULL);
  if (weft_pipeline_run(pipeline, lowered, NULL) ||
      simulate(&session->arena, weft_func_find_entry(lowered), &arguments, &actual) ||
      compare_outcomes(session, &expected, &actual))
    return weft_op_error(func, "@%s failed", weft_symbol_name(func));
  return WEFT_OK;
}

static WeftStatus check_parts(Session *session, const char *options) {
  WeftArena *arena = weft_context_arena(session->ctx);
  WeftPipeline *pipeline = weft_pipeline_create(session->ctx);
  WeftString source;
  WEFT_TRY(weft_register_all(session->ctx));
  WEFT_TRY(weft_pipeline_parse(
      pipeline, weft_string("canonicalize,cse,resolve-sizes,fuse,reinplace,bufferize")));
  WEFT_TRY(weft_pipeline_add_named(pipeline, weft_string("lower-kernels"), weft_string(options)));
  WEFT_TRY(weft_file_read(arena, "-", &source));
  WeftStatus status = WEFT_OK;
  for (WeftParts parts = {source}; weft_parts_next(&parts);) {
    if (check_part(session, pipeline, parts.text, parts.first_line)) status = WEFT_FAILED;
    weft_arena_destroy(&session->arena);
  }
  return status;
}

int main(int argc, char **argv) {
  Session session = {weft_context_create(), .options = {.tolerance = -1}, .ranks = {.size = 1}};
  WeftStatus status = check_parts(&session, argc > 1 ? argv[1] : "target=sm_90");
  fputs(weft_context_take_diagnostics(session.ctx), stderr);
  weft_context_destroy(session.ctx);
  return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
