// Saving the input and the pipeline of a failed run, and reading them back.
#include "opt/opt.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

const char *pipeline_text(WeftArena *arena, const WeftPipeline *pipeline) {
  WeftBuffer text = {arena};
  weft_buffer_puts(&text, "builtin.module(");
  weft_pipeline_print(pipeline, &text);
  weft_buffer_putc(&text, ')');
  return weft_buffer_string(&text).data;
}

// A reproducer is written before the passes run, and takes its name only if they fail. A signal
// handler has no other way to it than this variable.
static const WeftOutput *pending_reproducer;
static const int fatal_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};

static void keep_reproducer(int signal) {
  static const char message[] = "a pass crashed; the reproducer is saved\n";
  if (pending_reproducer->temporary &&
      rename(pending_reproducer->temporary, pending_reproducer->path) == 0) {
    WEFT_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
  }
  raise(signal);
}

static WeftStatus run_watching_signals(WeftPipeline *pipeline, WeftOp *module,
                                       const WeftRunOptions *options,
                                       const WeftOutput *reproducer) {
  struct sigaction action = {.sa_handler = keep_reproducer, .sa_flags = SA_RESETHAND};
  struct sigaction previous[WEFT_COUNT(fatal_signals)];
  pending_reproducer = reproducer;
  for (size_t i = 0; i < WEFT_COUNT(fatal_signals); i++)
    sigaction(fatal_signals[i], &action, &previous[i]);
  WeftStatus status = weft_pipeline_run(pipeline, module, options);
  for (size_t i = 0; i < WEFT_COUNT(fatal_signals); i++)
    sigaction(fatal_signals[i], &previous[i], NULL);
  pending_reproducer = NULL;
  return status;
}

WeftStatus run_with_reproducer(Opt *opt, WeftOp *module, const WeftRunOptions *options) {
  const char *path = opt->flags.reproducer;
  const char *pipeline =
      weft_attr_text(weft_attr_cstring(opt->ctx, pipeline_text(opt->arena, opt->pipeline)));
  WeftOutput output;
  if (weft_output_open(&output, path) != WEFT_OK)
    return weft_error(opt->ctx, weft_loc_unknown(), "cannot write '%s': %s", path, strerror(errno));
  weft_op_write(module, &(WeftPrintOptions){.generic = true, .locations = true}, output.stream);
  fprintf(output.stream,
          "\n{-#\n  external_resources: {\n    mlir_reproducer: {\n      pipeline: %s,\n"
          "      disable_threading: %s,\n      verify_each: %s\n    }\n  }\n#-}\n",
          pipeline, opt->flags.no_threads ? "true" : "false",
          opt->flags.verify_each ? "true" : "false");
  fflush(output.stream);
  if (run_watching_signals(opt->pipeline, module, options, &output) == WEFT_OK) {
    weft_output_discard(&output);
    return WEFT_OK;
  }
  if (weft_output_commit(&output) == WEFT_OK)
    weft_report(opt->ctx, WEFT_NOTE, weft_loc_unknown(), "the reproducer is saved in '%s'", path);
  else
    weft_error(opt->ctx, weft_loc_unknown(), "cannot write '%s': %s", path, strerror(errno));
  return WEFT_FAILED;
}

// What follows the last `key` in `text`; empty if there is none.
static WeftString after_last(WeftString text, const char *key) {
  WeftString found = {0};
  for (size_t at; (at = weft_string_find(text, key)) < text.size;)
    found = text = weft_string_trim(weft_string_slice(text, at + strlen(key), text.size));
  return found;
}

WeftStatus load_reproducer(Opt *opt, WeftString source) {
  WeftString settings = after_last(source, "mlir_reproducer:"),
             literal = after_last(settings, "pipeline:");
  if (!weft_string_starts_with(literal, "\""))
    return weft_error(opt->ctx, weft_loc_unknown(),
                      "the input has no 'mlir_reproducer' resource with a pipeline");
  size_t end = 1;
  while (end < literal.size && literal.data[end] != '"') end += literal.data[end] == '\\' ? 2 : 1;
  const WeftAttr *pipeline =
      weft_attr_from_text(opt->ctx, weft_string_slice(literal, 0, WEFT_MIN(end + 1, literal.size)));
  if (!pipeline) return WEFT_FAILED;
  if (weft_string_starts_with(after_last(settings, "verify_each:"), "false"))
    opt->flags.verify_each = false;
  if (weft_string_starts_with(after_last(settings, "disable_threading:"), "true"))
    weft_context_options(opt->ctx)->max_threads = 1;
  opt->pipeline = weft_pipeline_create(opt->ctx);
  return opt_parse_pipeline(opt->pipeline, pipeline->string);
}
