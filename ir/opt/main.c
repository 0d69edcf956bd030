#include "opt/opt.h"

#include <weft/opt.h>
#include <weft/support/clock.h>
#include <weft/support/parts.h>

#include <errno.h>

// One part of the input, which is processed by itself.
typedef struct {
  Opt *opt;
  WeftString text;
  const char *file;
  unsigned first_line;
} Part;

static void print_diagnostic(void *user, const WeftDiagnostic *diagnostic) {
  Opt *opt = user;
  WeftBuffer text = {weft_scratch_begin(opt->ctx)};
  if (!weft_loc_find_position(diagnostic->loc).attr) weft_buffer_printf(&text, "%s: ", opt->tool);
  weft_diagnostic_format(opt->ctx, diagnostic, &text);
  fwrite(text.data, 1, text.size, stderr);
  weft_scratch_end(opt->ctx, text.arena);
}

static WeftStatus fail_on_file(Opt *opt, const char *verb, const char *path) {
  return weft_error(opt->ctx, weft_loc_unknown(), "cannot %s '%s': %s", verb, path,
                    strerror(errno));
}

// Waits until there is something to write, so that a run that is killed leaves no file behind.
static WeftStatus open_output(Opt *opt) {
  if (opt->output.stream || weft_output_open(&opt->output, opt->flags.output) == WEFT_OK)
    return WEFT_OK;
  return fail_on_file(opt, "write", opt->flags.output);
}

static WeftStatus print_to_string(WeftArena *arena, const WeftOp *op, WeftPrintOptions options,
                                  WeftString *text) {
  WeftBuffer buffer = {arena};
  WEFT_TRY(weft_op_print(op, &options, weft_buffer_sink, &buffer));
  *text = weft_buffer_string(&buffer);
  return WEFT_OK;
}

// A custom form may have no place for some locations, such as those of implicit terminators.
static WeftStatus check_roundtrip(Opt *opt, const WeftOp *module, bool generic) {
  const char *form = generic ? "generic" : "custom";
  WeftPrintOptions compared = {.generic = true, .locations = generic};
  WeftString expected, printed, again;
  WEFT_TRY(print_to_string(opt->arena, module, compared, &expected));
  WEFT_TRY(print_to_string(opt->arena, module, (WeftPrintOptions){generic, .locations = true},
                           &printed));
  weft_context_add_source(opt->ctx, "<printed>", printed);
  const WeftOp *copy = weft_parse_module(opt->ctx, printed, "<printed>", 1);
  if (!copy) return weft_op_error(module, "cannot be read back from its %s form", form);
  WEFT_TRY(print_to_string(opt->arena, copy, compared, &again));
  if (weft_string_equal(expected, again)) return WEFT_OK;
  return weft_op_error(module, "changes when read back from its %s form", form);
}

static double lap(double *start) {
  double previous = *start;
  *start = weft_monotonic_seconds();
  return *start - previous;
}

static WeftStatus process(void *data) {
  const Part *part = data;
  Opt *opt = part->opt;
  double clock = weft_monotonic_seconds();
  WeftOp *module = weft_parse_module(opt->ctx, part->text, part->file, part->first_line);
  opt->parse_seconds += lap(&clock);
  if (!module) return WEFT_FAILED;
  WEFT_TRY(weft_verify(module));
  opt->verify_seconds += lap(&clock);
  if (opt->flags.verify_roundtrip) {
    WEFT_TRY(check_roundtrip(opt, module, true));
    WEFT_TRY(check_roundtrip(opt, module, false));
  }
  WEFT_TRY(opt_run_passes(opt, module, part->text));
  WEFT_TRY(open_output(opt));
  lap(&clock);
  WeftPrintOptions options = opt_print_options(&opt->flags);
  WeftStatus status = weft_op_write(module, &options, opt->output.stream);
  opt->print_seconds += lap(&clock);
  return ferror(opt->output.stream) ? fail_on_file(opt, "write", opt->flags.output) : status;
}

static WeftStatus process_part(Part *part) {
  Opt *opt = part->opt;
  if (!opt->flags.verify_diagnostics) return process(part);
  return opt_verify_diagnostics(opt, part->text, part->file, part->first_line, process, part);
}

static WeftStatus process_parts(Part whole) {
  Opt *opt = whole.opt;
  WeftStatus status = WEFT_OK;
  for (WeftParts parts = {whole.text, opt->flags.split_marker}; weft_parts_next(&parts);) {
    if (process_part(&(Part){opt, parts.text, whole.file, parts.first_line}) != WEFT_OK)
      status = WEFT_FAILED;
    if (parts.is_last) break;
    WEFT_TRY(open_output(opt));
    fputs(WEFT_PART_MARKER "\n", opt->output.stream);
  }
  return status;
}

static WeftStatus process_input(Opt *opt) {
  const char *path = opt->flags.input;
  Part whole = {opt, .file = strcmp(path, "-") == 0 ? "<stdin>" : path, .first_line = 1};
  if (weft_input_open(&opt->input, opt->arena, path) != WEFT_OK)
    return fail_on_file(opt, "read", path);
  whole.text = opt->input.contents;
  weft_context_add_source(opt->ctx, whole.file, whole.text);
  WeftStatus status = opt->flags.split_input ? process_parts(whole) : process_part(&whole);
  opt_print_reports(opt);
  return status;
}

static void list_dialects(WeftContext *ctx, WeftBuffer *out) {
  const char *separator = "Available Dialects: ";
  WEFT_FOR_EACH (dialect, weft_context_dialects(ctx)) {
    weft_buffer_printf(out, "%s%s", separator, (*dialect)->name);
    separator = ",";
  }
  weft_buffer_putc(out, '\n');
}

// Answers the flags that ask about the tool itself.
static WeftString describe_tool(Opt *opt) {
  WeftBuffer text = {opt->arena};
  if (opt->flags.version) weft_buffer_printf(&text, "%s (weft %s)\n", opt->tool, WEFT_VERSION);
  if (opt->flags.help) opt_print_help(opt, &text);
  if (opt->flags.show_dialects) list_dialects(opt->ctx, &text);
  if (opt->flags.print_reference) opt_print_reference(opt->ctx, &text);
  return weft_buffer_string(&text);
}

typedef struct {
  Opt opt;
  int argc;
  char **argv;
  WeftStatus (*setup)(WeftContext *ctx);
} Invocation;

static WeftStatus run(void *data) {
  Invocation *invocation = data;
  Opt *opt = &invocation->opt;
  WEFT_TRY(invocation->setup(opt->ctx));
  WEFT_TRY(weft_context_register_pass(opt->ctx, &view_op_graph_pass));
  WEFT_TRY(opt_parse_flags(opt, invocation->argc, invocation->argv));
  *weft_context_options(opt->ctx) = (WeftContextOptions){
      opt->flags.allow_unregistered, opt->flags.no_threads ? 1 : 0, &opt->input};
  WeftString description = describe_tool(opt);
  if (!description.size) WEFT_TRY(process_input(opt));
  WEFT_TRY(open_output(opt));
  fputs(description.data, opt->output.stream);
  if (weft_output_commit(&opt->output) == WEFT_OK) return WEFT_OK;
  return fail_on_file(opt, "write", opt->flags.output);
}

int weft_opt_main(int argc, char **argv, WeftStatus (*setup)(WeftContext *ctx)) {
  const char *tool = argc ? basename(argv[0]) : "weft-opt";
  WeftContext *ctx = weft_context_create();
  if (!ctx) {
    fprintf(stderr, "%s: error: out of memory\n", tool);
    return 1;
  }
  Invocation invocation = {{ctx, weft_context_arena(ctx), tool}, argc, argv, setup};
  weft_context_set_handler(ctx, (WeftDiagnosticHandler){print_diagnostic, &invocation.opt});
  WeftStatus status = weft_context_guard(ctx, run, &invocation);
  fputs(weft_context_take_diagnostics(ctx), stderr);
  weft_output_discard(&invocation.opt.output);
  weft_input_close(&invocation.opt.input);
  weft_context_destroy(ctx);
  return status == WEFT_OK ? 0 : 1;
}
