// The command line. Flags take one dash or two, and their value after `=` or as the next argument.
#include "opt/opt.h"
#include "pass/pipeline.h"

#define FLAG(name, kind, member, doc) {name, kind, offsetof(Flags, member), doc}

static const WeftOptionDef flags[] = {
    FLAG("o", WEFT_TEXT, output, "the output file, which a failed run leaves as it was"),
    FLAG("pass-pipeline", WEFT_TEXT, pipeline,
         "passes to run: builtin.module(inline,func.func(cse))"),
    FLAG("dump-pass-pipeline", WEFT_BOOL, dump_pipeline, "print the pipeline before running it"),
    FLAG("allow-unregistered-dialect", WEFT_BOOL, allow_unregistered, "accept unknown dialects"),
    FLAG("load-dialect-plugin", WEFT_TEXT, plugin, "load a plugin; may be repeated"),
    FLAG("load-pass-plugin", WEFT_TEXT, plugin, "the same"),
    FLAG("split-input-file", WEFT_BOOL, split_input,
         "process the parts between `// -----`, or the marker after =, separately"),
    FLAG("verify-diagnostics", WEFT_BOOL, verify_diagnostics,
         "check diagnostics against expected-* comments; =only-expected lets others pass"),
    FLAG("verify-each", WEFT_BOOL, verify_each,
         "verify after each pass (the default; =false skips it)"),
    FLAG("verify-roundtrip", WEFT_BOOL, verify_roundtrip,
         "check that the input, printed, parses to the same IR"),
    FLAG("mlir-print-op-generic", WEFT_BOOL, generic, "print the generic form"),
    FLAG("mlir-print-debuginfo", WEFT_BOOL, locations, "print locations"),
    FLAG("mlir-print-local-scope", WEFT_BOOL, local_scope, "print no aliases"),
    FLAG("mlir-elide-elementsattrs-if-larger", WEFT_INT, max_elements,
         "leave out the data of larger constants"),
    FLAG("mlir-print-ir-before", WEFT_TEXT, print_before, "print the IR before these passes"),
    FLAG("mlir-print-ir-after", WEFT_TEXT, print_after, "print the IR after these passes"),
    FLAG("mlir-print-ir-before-all", WEFT_BOOL, print_before_all, "print the IR before each pass"),
    FLAG("mlir-print-ir-after-all", WEFT_BOOL, print_after_all, "print the IR after each pass"),
    FLAG("mlir-print-ir-after-failure", WEFT_BOOL, print_after_failure,
         "print the IR after a pass that fails"),
    FLAG("mlir-timing", WEFT_BOOL, timing, "report the time of each step"),
    FLAG("mlir-pass-statistics", WEFT_BOOL, statistics, "report what each pass did"),
    FLAG("mlir-disable-threading", WEFT_BOOL, no_threads, "use one thread"),
    FLAG("mlir-pass-pipeline-crash-reproducer", WEFT_TEXT, reproducer,
         "if a pass fails or crashes, save the input and the pipeline here"),
    FLAG("run-reproducer", WEFT_BOOL, run_reproducer,
         "run the pipeline that is saved in the input"),
    FLAG("show-dialects", WEFT_BOOL, show_dialects, "list the dialects"),
    FLAG("print-reference", WEFT_BOOL, print_reference, "describe all ops and passes, in Markdown"),
    FLAG("help", WEFT_BOOL, help, "print this text"),
    FLAG("version", WEFT_BOOL, version, "print the version"),
};

// A flag that is not in the table, so a pass or a pipeline. These wait for all plugins to load.
typedef struct {
  WeftString name; // empty for a pipeline
  const char *value;
} PassFlag;

typedef struct {
  Opt *opt;
  char **next, **end;
  WEFT_ARRAY(PassFlag) passes;
} CommandLine;

static const WeftOptionDef *find_flag(WeftString name) {
  if (weft_string_is(name, "p")) name = weft_string("pass-pipeline");
  if (weft_string_is(name, "h")) name = weft_string("help");
  for (size_t i = 0; i < WEFT_COUNT(flags); i++)
    if (weft_string_is(name, flags[i].name)) return &flags[i];
  return NULL;
}

static void extend_list(WeftArena *arena, const char **list, const char *earlier) {
  if (earlier && earlier != *list) *list = weft_arena_printf(arena, "%s,%s", earlier, *list);
}

// Two flags may be given a word where others have true or false. Returns whether it took one.
static bool take_word(Flags *set, const WeftOptionDef *flag, const char *word) {
  if (flag->offset == offsetof(Flags, split_input)) {
    set->split_marker = *word ? word : NULL;
    return true;
  }
  if (flag->offset != offsetof(Flags, verify_diagnostics)) return false;
  set->only_expected = !strcmp(word, "only-expected");
  return set->only_expected || !strcmp(word, "all");
}

// Some flags add up when they are repeated.
static WeftStatus set_flag(CommandLine *line, const WeftOptionDef *flag, const char *value) {
  Opt *opt = line->opt;
  Flags old = opt->flags;
  if (!value && flag->kind != WEFT_BOOL && line->next < line->end) value = *line->next++;
  if (value && take_word(&opt->flags, flag, value)) value = NULL;
  WEFT_TRY(option_parse(opt->ctx, flag, value, &opt->flags));
  extend_list(opt->arena, &opt->flags.print_before, old.print_before);
  extend_list(opt->arena, &opt->flags.print_after, old.print_after);
  if (flag->offset == offsetof(Flags, pipeline))
    WEFT_PUSH(&line->passes, (PassFlag){.value = value});
  return flag->offset == offsetof(Flags, plugin) ? weft_context_load_plugin(opt->ctx, value)
                                                 : WEFT_OK;
}

static WeftStatus read_flag(CommandLine *line, const char *argument) {
  argument += argument[1] == '-' ? 2 : 1;
  WeftString name = {argument, strcspn(argument, "=")};
  const char *value = argument[name.size] ? argument + name.size + 1 : NULL;
  const WeftOptionDef *flag = find_flag(name);
  if (flag) return set_flag(line, flag, value);
  if (!name.size) return weft_error(line->opt->ctx, weft_loc_unknown(), "a flag has no name");
  WEFT_PUSH(&line->passes, (PassFlag){name, value ? value : ""});
  return WEFT_OK;
}

static WeftStatus set_input(Opt *opt, const char *path) {
  if (opt->flags.input)
    return weft_error(opt->ctx, weft_loc_unknown(),
                      "expected one input file, but found '%s' and '%s'", opt->flags.input, path);
  opt->flags.input = path;
  return WEFT_OK;
}

static WeftStatus refuse_flag(Opt *opt, WeftString name) {
  WeftSuggestion suggestion = {name};
  for (size_t i = 0; i < WEFT_COUNT(flags); i++) weft_suggestion_offer(&suggestion, flags[i].name);
  WEFT_FOR_EACH (pass, weft_context_passes(opt->ctx))
    weft_suggestion_offer(&suggestion, (*pass)->name);
  if (suggestion.best) suggestion.best = weft_arena_printf(opt->arena, "--%s", suggestion.best);
  return weft_error(opt->ctx, weft_loc_unknown(), "unknown flag '--%.*s'%s", WEFT_STRING_ARG(name),
                    suggestion.best ? weft_suggestion_text(&suggestion, opt->arena)
                                    : "; see --help");
}

WeftStatus opt_parse_pipeline(WeftPipeline *pipeline, WeftString text) {
  text = weft_string_trim(text);
  size_t open = weft_string_find(text, "(");
  WeftString anchor = weft_string_trim(weft_string_slice(text, 0, open));
  bool is_wrapped = weft_string_is(anchor, "builtin.module") || weft_string_is(anchor, "any");
  if (is_wrapped && text.data[text.size - 1] == ')')
    text = weft_string_slice(text, open + 1, text.size - 1);
  return weft_pipeline_parse(pipeline, text);
}

static WeftStatus add_pass(Opt *opt, PassFlag flag) {
  if (!flag.name.size) return opt_parse_pipeline(opt->pipeline, weft_string(flag.value));
  if (!weft_context_find_pass(opt->ctx, flag.name)) return refuse_flag(opt, flag.name);
  return weft_pipeline_add_named(opt->pipeline, flag.name, weft_string(flag.value));
}

static WeftStatus check_pass_names(Opt *opt, const char *list) {
  for (size_t size; list && *list; list += size + (list[size] == ',')) {
    size = strcspn(list, ",");
    WEFT_TRY(weft_pipeline_add_named(weft_pipeline_create(opt->ctx), (WeftString){list, size},
                                     weft_string("")));
  }
  return WEFT_OK;
}

WeftStatus opt_parse_flags(Opt *opt, int argc, char **argv) {
  CommandLine line = {opt, argv + 1, argv + argc, {opt->arena}};
  opt->flags = (Flags){.output = "-", .max_elements = -1, .verify_each = true};
  for (bool flags_ended = false; line.next < line.end;) {
    const char *argument = *line.next++;
    if (flags_ended || argument[0] != '-' || !argument[1])
      WEFT_TRY(set_input(opt, argument));
    else if (!(flags_ended = !strcmp(argument, "--")))
      WEFT_TRY(read_flag(&line, argument));
  }
  if (!opt->flags.input) opt->flags.input = "-";
  opt->pipeline = weft_pipeline_create(opt->ctx);
  WEFT_FOR_EACH (flag, line.passes) WEFT_TRY(add_pass(opt, *flag));
  WEFT_TRY(check_pass_names(opt, opt->flags.print_before));
  return check_pass_names(opt, opt->flags.print_after);
}

enum { HELP_INDENT = 32, HELP_WIDTH = 100 };

// Continues the line that starts at `start` with `doc`, in a column of its own.
static void print_doc(WeftBuffer *out, size_t start, const char *doc) {
  size_t column = out->size - start;
  if (column >= HELP_INDENT - 1) column = HELP_WIDTH;
  for (size_t size; doc && *doc; doc += size + (doc[size] == ' ')) {
    size = strcspn(doc, " ");
    if (column + size >= HELP_WIDTH) {
      weft_buffer_putc(out, '\n');
      column = 0;
    }
    size_t gap = column < HELP_INDENT ? HELP_INDENT - column : 1;
    weft_buffer_printf(out, "%*s%.*s", (int)gap, "", (int)size, doc);
    column += gap + size;
  }
  weft_buffer_putc(out, '\n');
}

static void print_pass_help(const WeftPassDef *pass, WeftBuffer *out) {
  size_t start = out->size;
  weft_buffer_printf(out, "  --%s", pass->name);
  print_doc(out, start, pass->doc);
  const void *defaults = options_copy(out->arena, pass, NULL);
  for (size_t i = 0; i < options_count(pass); i++) {
    start = out->size;
    weft_buffer_puts(out, "      ");
    option_print(&pass->options[i], defaults, out);
    print_doc(out, start, pass->options[i].doc);
  }
}

void opt_print_help(Opt *opt, WeftBuffer *out) {
  weft_buffer_printf(
      out,
      "Usage: %s [flags] [passes] [FILE]\n\n"
      "Reads MLIR text from FILE or stdin, verifies it, runs the passes and prints it.\n\nFlags:\n",
      opt->tool);
  for (const WeftOptionDef *flag = flags; flag < flags + WEFT_COUNT(flags); flag++) {
    size_t start = out->size;
    weft_buffer_printf(out, "  %s%s%s", flag->name[1] ? "--" : "-", flag->name,
                       flag->kind == WEFT_BOOL  ? ""
                       : flag->kind == WEFT_INT ? " N"
                                                : " TEXT");
    print_doc(out, start, flag->doc);
  }
  weft_buffer_puts(
      out, "\nPasses, in the order given, with options as in --inline=\"max-ops=32 strict\":\n");
  WEFT_FOR_EACH (pass, weft_context_passes(opt->ctx)) print_pass_help(*pass, out);
}
