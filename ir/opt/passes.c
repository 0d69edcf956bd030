// What weft-opt does around a pipeline: printing IR and reporting.
#include "opt/opt.h"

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
