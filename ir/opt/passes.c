// What weft-opt does around a pipeline: printing IR, saving reproducers and reporting.
#include "opt/opt.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

WeftPrintOptions opt_print_options(const Flags *flags) {
  return (WeftPrintOptions){.generic = flags->generic,
                            .locations = flags->locations,
                            .local_scope = flags->local_scope,
                            .elide_elements = flags->max_elements >= 0,
                            .max_elements = flags->max_elements};
}

static bool is_listed(const char *list, const char *name) {
  for (size_t size; list && *list; list += size + (list[size] == ',')) {
    size = strcspn(list, ",");
    if (weft_string_is((WeftString){list, size}, name)) return true;
  }
  return false;
}

static bool wants_dump(const Flags *flags, WeftPassEvent event, const char *pass) {
  if (event == WEFT_BEFORE_PASS)
    return flags->print_before_all || is_listed(flags->print_before, pass);
  return flags->print_after_all || is_listed(flags->print_after, pass) ||
         (event == WEFT_PASS_FAILED && flags->print_after_failure);
}

static bool has_edges(const WeftOp *root) {
  WEFT_FOR_NESTED_OPS (op, root)
    if (weft_op_has_edges(op)) return true;
  return false;
}

// Closes a copy, so that watching a pipeline cannot change what it does.
static void dump(void *user, WeftPassEvent event, const WeftPassDef *pass, WeftOp *op) {
  const Flags *flags = user;
  if (!wants_dump(flags, event, pass->name)) return;
  WeftPrintOptions options = opt_print_options(flags);
  bool failed = event == WEFT_PASS_FAILED;
  options.generic |= failed;
  if (!failed && has_edges(op)) weft_ir_close(op = weft_op_clone(op, NULL));
  fprintf(stderr, "// -----// IR Dump %s %s%s //----- //\n",
          event == WEFT_BEFORE_PASS ? "Before" : "After", pass->name, failed ? " Failed" : "");
  weft_op_write(op, &options, stderr);
  fputc('\n', stderr);
}

static const char *pipeline_text(WeftArena *arena, const WeftPipeline *pipeline) {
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

static WeftStatus run_with_reproducer(Opt *opt, WeftOp *module, const WeftRunOptions *options) {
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

static WeftStatus load_reproducer(Opt *opt, WeftString source) {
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

WeftStatus opt_run_passes(Opt *opt, WeftOp *module, WeftString source) {
  Flags *flags = &opt->flags;
  if (flags->run_reproducer) WEFT_TRY(load_reproducer(opt, source));
  if (flags->dump_pipeline) fprintf(stderr, "%s\n", pipeline_text(opt->arena, opt->pipeline));
  bool dumps = flags->print_before || flags->print_after || flags->print_before_all ||
               flags->print_after_all || flags->print_after_failure;
  WeftRunOptions options = {
      .skip_verifier = !flags->verify_each, .observe = dumps ? dump : NULL, .user = flags};
  if (flags->reproducer) return run_with_reproducer(opt, module, &options);
  return weft_pipeline_run(opt->pipeline, module, &options);
}

static void print_time(const char *step, double seconds) {
  fprintf(stderr, "%10.4f  %s\n", seconds, step);
}

static void print_timing(const Opt *opt, WeftPassReports reports) {
  fputs("   seconds  step (passes: summed over threads)\n", stderr);
  print_time("parse", opt->parse_seconds);
  print_time("verify", opt->verify_seconds);
  WEFT_FOR_EACH (report, reports) print_time(report->pass->name, report->seconds);
  print_time("print", opt->print_seconds);
}

static void print_statistics(const WeftPassReport *report) {
  fprintf(stderr, "%s\n", report->pass->name);
  for (size_t i = 0; i < WEFT_MAX_STATISTICS && report->pass->statistics[i].name; i++) {
    const WeftStatisticDef *statistic = &report->pass->statistics[i];
    fprintf(stderr, "%10lld  %s: %s\n", (long long)report->statistics[i], statistic->name,
            statistic->doc ? statistic->doc : "");
  }
}

void opt_print_reports(const Opt *opt) {
  WeftPassReports reports = weft_pipeline_reports(opt->arena, opt->pipeline);
  if (opt->flags.timing) print_timing(opt, reports);
  if (opt->flags.statistics)
    WEFT_FOR_EACH (report, reports) print_statistics(report);
}
