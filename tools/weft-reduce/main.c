// Delta debugging: tries each step on all the places where it applies, then on ever smaller shares
// of them, and keeps whatever is smaller, valid and still fails.
#include "oracle.h"
#include "steps.h"

#include <weft/registry.h>

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "Usage: weft-reduce [flags] FILE -- COMMAND [ARGUMENT...]\n"
    "\n"
    "Shrinks FILE as long as COMMAND, given a candidate as its last argument, fails as it does on\n"
    "FILE: with the same exit status or signal, or by running out of time.\n"
    "\n"
    "  -o FILE                       where the result goes, at each improvement; else to stdout\n"
    "  --match TEXT                  the command's output must also contain TEXT\n"
    "  --timeout SECONDS             for each run of the command; the default is 60\n"
    "  --allow-unregistered-dialect  accept unknown dialects\n"
    "  --load-dialect-plugin FILE    load a plugin; may be repeated\n"
    "  --help                        print this text\n";

// Ordered by its members, so that trading an op for a constant counts as progress.
typedef struct {
  size_t plain_ops, ops, bytes;
} Size;

typedef struct {
  WeftArena arena;
  const char *input, *output;
  WEFT_ARRAY(const char *) plugins;
  bool allow_unregistered;
  Oracle oracle;
  int failure; // the outcome to be kept
  WeftBuffer best, candidate;
  Size size, original_size;
} Reducer;

// One candidate: the best so far, after the changes of `step` that are numbered `first` to `end`.
typedef struct {
  Reducer *reducer;
  const Step *step;
  size_t first, end;
  size_t total; // set to the number of changes that there are
  WeftContext *ctx;
  Size size;
} Trial;

WEFT_PRINTF(1, 2) static WeftStatus fail(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("weft-reduce: error: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  return WEFT_FAILED;
}

static bool is_smaller(Size a, Size b) {
  if (a.plain_ops != b.plain_ops) return a.plain_ops < b.plain_ops;
  return a.ops != b.ops ? a.ops < b.ops : a.bytes < b.bytes;
}

// Changes later ops first, which leaves the results of earlier ones unused.
static void apply_changes(Trial *trial, WeftOp *module) {
  WeftArena *scratch = weft_scratch_begin(trial->ctx);
  WeftRewriter *rw = weft_rewriter_create(trial->ctx, scratch);
  WEFT_ARRAY(struct {
    WeftOp *op;
    size_t change;
  })
  places = {scratch};
  for (WeftOp *op = module; op; op = weft_walk_next(module, op))
    for (size_t i = 0, count = trial->step->count(op); i < count; i++) WEFT_PUSH(&places, {op, i});
  trial->total = places.count;
  for (size_t i = trial->first; i < WEFT_MIN(trial->end, places.count); i++) {
    WeftOp *op = places.items[places.count - 1 - i].op;
    if (!weft_op_is_erased(op))
      trial->step->apply(rw, op, places.items[places.count - 1 - i].change);
  }
  weft_scratch_end(trial->ctx, scratch);
}

static WeftStatus load(const Reducer *reducer, WeftContext *ctx, WeftOp **module) {
  WeftString text = {reducer->best.data, reducer->best.size};
  weft_context_options(ctx)->allow_unregistered = reducer->allow_unregistered;
  weft_context_add_source(ctx, reducer->input, text);
  WEFT_TRY(weft_register_all(ctx));
  WEFT_FOR_EACH (plugin, reducer->plugins) WEFT_TRY(weft_context_load_plugin(ctx, *plugin));
  *module = weft_parse_module(ctx, text, reducer->input, 1);
  return *module ? weft_verify(*module) : WEFT_FAILED;
}

static WeftStatus make_candidate(void *data) {
  Trial *trial = data;
  WeftBuffer *text = &trial->reducer->candidate;
  WeftOp *module;
  WEFT_TRY(load(trial->reducer, trial->ctx, &module));
  if (trial->step) {
    WEFT_TRY(weft_ir_open(module));
    apply_changes(trial, module);
    WEFT_TRY(weft_verify(module));
    weft_ir_close(module);
  }
  WEFT_FOR_NESTED_OPS (op, module) {
    trial->size.ops++;
    trial->size.plain_ops += !weft_op_has_trait(op, WEFT_CONSTANT);
  }
  text->size = 0;
  WEFT_TRY(weft_op_print(module, NULL, weft_buffer_sink, text));
  trial->size.bytes = text->size;
  return WEFT_OK;
}

// Each candidate has a context to itself, so that a long search does not grow. Only the faults of
// the input, which no step has touched, are worth reporting.
static WeftStatus prepare(Trial *trial) {
  trial->ctx = weft_context_create();
  if (!trial->ctx) return fail("out of memory");
  WeftStatus status = weft_context_guard(trial->ctx, make_candidate, trial);
  if (!trial->step) fputs(weft_context_take_diagnostics(trial->ctx), stderr);
  weft_context_destroy(trial->ctx);
  return status;
}

static WeftStatus save(Reducer *reducer, const char *path) {
  if (weft_file_write(path, weft_buffer_string(&reducer->best)) == WEFT_OK) return WEFT_OK;
  return fail("cannot write '%s': %s", path, strerror(errno));
}

static void adopt(Reducer *reducer, Size size) {
  WeftBuffer old = reducer->best;
  reducer->best = reducer->candidate;
  reducer->candidate = old;
  reducer->size = size;
}

static bool attempt(Trial *trial) {
  Reducer *reducer = trial->reducer;
  if (prepare(trial) != WEFT_OK || !is_smaller(trial->size, reducer->size)) return false;
  if (oracle_ask(&reducer->oracle, weft_buffer_string(&reducer->candidate)) != reducer->failure)
    return false;
  adopt(reducer, trial->size);
  if (reducer->output) save(reducer, reducer->output);
  return true;
}

static void reduce_with(Reducer *reducer, const Step *step) {
  Trial census = {reducer, step};
  prepare(&census);
  for (size_t total = census.total, share = total; share; share = share > 1 ? (share + 1) / 2 : 0) {
    for (size_t first = 0; first < total && !reducer->oracle.interrupted;) {
      Trial trial = {reducer, step, first, first + share};
      if (!attempt(&trial)) first += share;
      total = trial.total;
    }
  }
}

static WeftStatus learn_failure(Reducer *reducer) {
  Trial reprint = {reducer};
  WEFT_TRY(prepare(&reprint));
  adopt(reducer, reducer->original_size = reprint.size);
  Oracle *oracle = &reducer->oracle;
  reducer->failure = oracle_ask(oracle, weft_buffer_string(&reducer->best));
  if (reducer->failure == NOT_RUN)
    return fail("cannot run '%s': %s", oracle->command[0], strerror(errno));
  if (reducer->failure == NO_MATCH)
    return fail("the command's output on the input does not contain '%s'", oracle->match);
  if (reducer->failure == 0 && !oracle->match)
    return fail("the command does not fail on the input");
  return WEFT_OK;
}

static WeftStatus reduce(Reducer *reducer) {
  WeftString text;
  if (weft_file_read(&reducer->arena, reducer->input, &text) != WEFT_OK)
    return fail("cannot read '%s': %s", reducer->input, strerror(errno));
  weft_buffer_put_string(&reducer->best, text);
  if (oracle_open(&reducer->oracle, &reducer->arena) != WEFT_OK)
    return fail("cannot make a temporary folder: %s", strerror(errno));
  WEFT_TRY(learn_failure(reducer));
  if (reducer->output) WEFT_TRY(save(reducer, reducer->output));
  Size before;
  do {
    before = reducer->size;
    for (const Step *step = steps; step->count; step++) reduce_with(reducer, step);
  } while (is_smaller(reducer->size, before));
  fprintf(stderr, "weft-reduce: from %zu ops to %zu, in %zu runs%s\n", reducer->original_size.ops,
          reducer->size.ops, reducer->oracle.runs,
          reducer->oracle.interrupted ? ", until interrupted" : "");
  return save(reducer, reducer->output ? reducer->output : "-");
}

static WeftStatus set_timeout(Oracle *oracle, const char *text) {
  char *end;
  oracle->timeout = strtol(text, &end, 10);
  return !*end && oracle->timeout > 0
             ? WEFT_OK
             : fail("--timeout must be a positive number of seconds, but is '%s'", text);
}

static WeftStatus read_flag(Reducer *reducer, int flag) {
  switch (flag) {
  case 'o': reducer->output = strcmp(optarg, "-") == 0 ? NULL : optarg; return WEFT_OK;
  case 'm': reducer->oracle.match = *optarg ? optarg : NULL; return WEFT_OK;
  case 't': return set_timeout(&reducer->oracle, optarg);
  case 'u': reducer->allow_unregistered = true; return WEFT_OK;
  case 'p': WEFT_PUSH(&reducer->plugins, optarg); return WEFT_OK;
  case 'h': fputs(usage, stdout); exit(0);
  default: return fail("see --help");
  }
}

static WeftStatus read_command_line(Reducer *reducer, int argc, char **argv) {
  static const struct option flags[] = {{"match", required_argument, NULL, 'm'},
                                        {"timeout", required_argument, NULL, 't'},
                                        {"allow-unregistered-dialect", no_argument, NULL, 'u'},
                                        {"load-dialect-plugin", required_argument, NULL, 'p'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  for (int flag; (flag = getopt_long_only(argc, argv, "o:", flags, NULL)) != -1;)
    WEFT_TRY(read_flag(reducer, flag));
  if (argc - optind < 2) return fail("expected a file and a command; see --help");
  reducer->input = argv[optind++];
  size_t words = argc - optind;
  reducer->oracle.command = memcpy(WEFT_NEW_ARRAY(&reducer->arena, char *, words + 2),
                                   argv + optind, words * sizeof(char *));
  return WEFT_OK;
}

typedef struct {
  Reducer reducer;
  int argc;
  char **argv;
  WeftStatus status;
} Invocation;

static void run(void *data) {
  Invocation *it = data;
  it->status = read_command_line(&it->reducer, it->argc, it->argv);
  if (it->status == WEFT_OK) it->status = reduce(&it->reducer);
}

int main(int argc, char **argv) {
  Invocation it = {{.oracle = {.timeout = 60}}, argc, argv};
  it.reducer.plugins.arena = it.reducer.best.arena = it.reducer.candidate.arena = &it.reducer.arena;
  if (!weft_guard(run, &it)) it.status = fail("out of memory");
  oracle_close(&it.reducer.oracle);
  weft_arena_destroy(&it.reducer.arena);
  return it.status == WEFT_OK ? 0 : 1;
}
