// weft-run: compiles a function and runs it, on one rank or on many.
#include "session.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/dialect/func.h>
#include <weft/registry.h>
#include <weft/support/parts.h>

typedef struct {
  Session session;
  int argc;
  char **argv;
} Tool;

// One module's text.
typedef struct {
  const char *file;
  WeftString text;
  unsigned first_line;
} Part;

static WeftStatus load_custom_ops(Session *session, const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  const WeftNamedCustomOp *ops = library ? dlsym(library, "weft_custom_ops") : NULL;
  if (!ops) return REFUSE(session->ctx, "cannot load custom ops: %s", dlerror());
  for (; ops->name; ops++) WEFT_PUSH(&session->custom_ops, *ops);
  return WEFT_OK;
}

static WeftStatus open_device(Session *session) {
  WeftDeviceOptions options = {session->options.device};
  if (options.id.device_id < 0) options.id.device_id = choose_gpu();
  options.exact_allocations =
      session->options.check && !session->options.benchmark && !session->options.trace_file;
  WeftRunError error;
  if (!(session->device = weft_device_create(&options, &error)))
    return report(session->ctx, WEFT_FAILED, &error);
  return report(session->ctx, weft_device_create_stream(session->device, &session->stream, &error),
                &error);
}

static WeftOp *parse_part(Session *session, const Part *part) {
  return weft_parse_module(session->ctx, part->text, part->file, part->first_line);
}

// The module as the interpreter runs it. It knows no plugin's ops, so the first passes lower those.
static WeftOp *read_module(Session *session, const Part *part) {
  WeftOp *module = parse_part(session, part);
  const char *passes = session->options.pipeline.first_passes;
  if (!module || weft_verify(module)) return NULL;
  if (!passes) return module;
  WeftPipeline *pipeline = weft_pipeline_create(session->ctx);
  bool failed = weft_pipeline_parse(pipeline, weft_string(passes)) ||
                weft_pipeline_run(pipeline, module, NULL);
  return failed ? NULL : module;
}

// Compiling lowers a module in place, so it gets one of its own.
static WeftStatus compile(Session *session, const Part *part, const WeftOp *reference) {
  if (!session->device) WEFT_TRY(open_device(session));
  WeftCompileOptions options = {
      .load = {session->device, .custom_ops = session->custom_ops.items,
               .custom_op_count = session->custom_ops.count,
               .no_graphs = session->options.no_graphs},
      .pipeline = session->options.pipeline,
  };
  if (options.pipeline.dump_dir) {
    const char *folder =
        path_for_rank(&session->arena, options.pipeline.dump_dir, session->ranks.rank);
    options.pipeline.dump_dir =
        session->ranks.rank && folder == options.pipeline.dump_dir ? NULL : folder;
  }
  WEFT_TRY(connect_groups(&session->ranks, &session->arena, reference, &options.load));
  WeftOp *module = parse_part(session, part);
  if (!module || !(session->executable = weft_compile_module(module, &options))) return WEFT_FAILED;
  if (session->options.summary)
    weft_buffer_puts(&session->output, weft_executable_summary(session->executable)->text);
  return WEFT_OK;
}

static WeftStatus require_spmd(Session *session, const Part *part, const Arguments *arguments) {
  uint64_t sizes = 0;
  for (size_t i = 0; i < arguments->types.count; i++)
    WEFT_FOR_EACH (size, arguments->arrays[i].sizes) sizes = weft_hash_mix(sizes, *size);
  const char *entry = weft_symbol_name(arguments->func);
  uint64_t program =
      weft_hash_bytes(part->text.data, part->text.size, weft_hash_bytes(entry, strlen(entry), 0));
  WEFT_TRY(require_same(&session->ranks, program, "programs, which --spmd forbids"));
  return require_same(&session->ranks, sizes, "arguments' sizes, which --spmd forbids");
}

static WeftStatus run_call(Session *session, const Part *part, const WeftOp *func, size_t set) {
  const Options *options = &session->options;
  InputSet inputs = {options->input_sets.items[set], weft_hash_mix(options->seed, set),
                     session->ranks.rank};
  Arguments arguments;
  Outcome expected, actual;
  WEFT_TRY(make_arguments(&session->arena, func, &inputs, &arguments));
  if (options->pipeline.spmd) WEFT_TRY(require_spmd(session, part, &arguments));
  bool shows = options->output_folder || !options->quiet;
  // The compiled call goes first, since it compares the ranks' collectives.
  if (!options->interpret) {
    if (!session->executable) WEFT_TRY(compile(session, part, weft_op_parent(func)));
    WEFT_TRY(execute_call(session, &arguments, shows || options->check ? &actual : NULL));
  }
  if (options->interpret || options->check)
    WEFT_TRY(interpret_call(session, &arguments, &expected));
  if (options->check) WEFT_TRY(compare_outcomes(session, &expected, &actual));
  if (shows) WEFT_TRY(show_outcome(session, &arguments, options->interpret ? &expected : &actual));
  return print_in_order(&session->ranks, &session->arena, weft_buffer_string(&session->output));
}

static WeftStatus run_part(Session *session, const Part *part) {
  const WeftOp *module = read_module(session, part);
  const WeftOp *func = module ? weft_pipeline_entry(module, &session->options.pipeline) : NULL;
  WeftStatus status = func ? WEFT_OK : WEFT_FAILED;
  for (size_t set = 0; status == WEFT_OK && set < session->options.input_sets.count; set++) {
    session->output = (WeftBuffer){&session->arena};
    status = run_call(session, part, func, set);
    weft_arena_destroy(&session->arena);
  }
  if (status != WEFT_OK && session->ranks.world) return WEFT_FAILED; // Its GPU may never be idle.
  weft_executable_destroy(session->executable);
  session->executable = NULL;
  return status;
}

static void print_diagnostics(Session *session) {
  const char *text = weft_context_take_diagnostics(session->ctx);
  if (*text && session->ranks.world)
    fprintf(stderr, "[rank %d] %s", session->ranks.rank, text);
  else
    fputs(text, stderr);
}

// One rank goes on after a part has failed.
static WeftStatus run_parts(Session *session, const char *file, WeftString source) {
  if (!session->options.split) return run_part(session, &(Part){file, source, 1});
  WeftStatus status = WEFT_OK;
  for (WeftParts parts = {source}; weft_parts_next(&parts);) {
    if (run_part(session, &(Part){file, parts.text, parts.first_line})) status = WEFT_FAILED;
    print_diagnostics(session);
    if (status != WEFT_OK && session->ranks.world) break;
  }
  return status;
}

static WeftStatus run(void *data) {
  Tool *tool = data;
  Session *session = &tool->session;
  WeftContext *ctx = session->ctx;
  const Options *options = &session->options;
  WEFT_TRY(weft_register_all(ctx));
  WEFT_TRY(parse_options(ctx, tool->argc, tool->argv, &session->options));
  if (options->help) return weft_file_write("-", weft_string(usage));
  session->ranks = (Ranks){ctx, options};
  WEFT_TRY(join_ranks(&session->ranks));
  WeftArena *arena = session->custom_ops.arena = weft_context_arena(ctx);
  WEFT_FOR_EACH (path, options->custom_op_libraries) WEFT_TRY(load_custom_ops(session, *path));

  const char *path = path_for_rank(arena, options->file, session->ranks.rank);
  const char *file = strcmp(path, "-") == 0 ? "<stdin>" : path;
  WeftString source;
  if (weft_file_read(arena, path, &source))
    return REFUSE(ctx, "cannot read '%s': %s", path, strerror(errno));
  weft_context_add_source(ctx, file, source);
  return run_parts(session, file, source);
}

int main(int argc, char **argv) {
  Tool tool = {{weft_context_create()}, argc, argv};
  Session *session = &tool.session;
  if (!session->ctx) {
    fputs("error: out of memory\n", stderr);
    return EXIT_FAILURE;
  }
  WeftStatus status = weft_context_guard(session->ctx, run, &tool);
  print_diagnostics(session);
  // An orderly end would wait for the other ranks. This one makes mpirun stop them.
  if (status != WEFT_OK && session->ranks.world) _exit(EXIT_FAILURE);
  weft_executable_destroy(session->executable);
  leave_ranks(&session->ranks);
  if (session->device) weft_device_destroy_stream(session->device, session->stream);
  weft_device_destroy(session->device);
  weft_arena_destroy(&session->arena);
  weft_context_destroy(session->ctx);
  return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
