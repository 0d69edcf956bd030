#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

const char usage[] =
    "usage: weft-run [OPTION...] [FILE]\n"
    "\n"
    "Compiles and runs a function, and prints its results and the arguments that it changed.\n"
    "FILE defaults to stdin. Start several ranks with mpirun.\n"
    "\n"
    "  --device=cpu|cuda[:N]   where to run (default: cpu)\n"
    "  --entry=NAME            the function (default: @main, or the only public one)\n"
    "  --split-input-file      run each part between '// -----' lines\n"
    "\n"
    "inputs and outputs:\n"
    "  -i, --input=INPUT       the next argument (default: its weft.input, or else random):\n"
    "                            FILE.npy, dense<...>, a number, random, iota, argument N, "
    "default\n"
    "                            then: sizes [...] range [LOW, HIGH] strides [...] offset N\n"
    "  --next                  start another set of inputs\n"
    "  --seed=N                for random inputs\n"
    "  -o, --output=FOLDER     save values there as .npy, and do not print them\n"
    "  -q, --quiet             print no values\n"
    "\n"
    "checking:\n"
    "  --check                 compare with the reference interpreter\n"
    "  --tolerance=X           for floats; 0 demands equal bits\n"
    "  --interpret             run only the interpreter\n"
    "  --order-seed=N          have it run ops in a random legal order\n"
    "\n"
    "timing:\n"
    "  --benchmark[=CALLS]     time batches of calls\n"
    "  --trace=FILE            write a timeline for Perfetto\n"
    "  --no-graphs             do not replay CUDA graphs\n"
    "\n"
    "ranks:\n"
    "  --spmd                  all run this program at the same sizes\n"
    "  --timeout=SECONDS       for collectives (default: 300; 0 means none)\n"
    "  --simulate=RANKS,MICROSECONDS,GB_PER_S\n"
    "                          stand a timed delay in for the other ranks\n"
    "\n"
    "compiling:\n"
    "  --custom-ops=LIBRARY    load the C functions in its weft_custom_ops\n"
    "  --load-plugin=FILE      load dialects and passes\n"
    "  --first-passes=TEXT     a pipeline to run first\n"
    "  --pass-options=TEXT     for the pipeline's passes: 'inline{max-ops=8} ...'\n"
    "  --dump-dir=FOLDER       write the IR after each stage there\n"
    "  --summary               print what the program became\n"
    "  -h, --help\n";

typedef enum {
  FLAG,
  TEXT,
  LIST,
  INTEGER,
  REAL,
  DEVICE,
  INPUT,
  NEXT,
  BENCHMARK,
  LINK,
  PLUGIN
} Syntax;

#define FIELD(name) offsetof(Options, name)

static const struct {
  const char *name;
  Syntax syntax;
  size_t offset;
  char letter;
} table[] = {
    {"device", DEVICE},
    {"entry", TEXT, FIELD(pipeline.entry)},
    {"split-input-file", FLAG, FIELD(split)},
    {"input", INPUT, .letter = 'i'},
    {"next", NEXT},
    {"seed", INTEGER, FIELD(seed)},
    {"output", TEXT, FIELD(output_folder), 'o'},
    {"quiet", FLAG, FIELD(quiet), 'q'},
    {"check", FLAG, FIELD(check)},
    {"tolerance", REAL, FIELD(tolerance)},
    {"interpret", FLAG, FIELD(interpret)},
    {"order-seed", INTEGER, FIELD(order_seed)},
    {"benchmark", BENCHMARK},
    {"trace", TEXT, FIELD(trace_file)},
    {"no-graphs", FLAG, FIELD(no_graphs)},
    {"spmd", FLAG, FIELD(pipeline.spmd)},
    {"timeout", REAL, FIELD(timeout)},
    {"simulate", LINK},
    {"custom-ops", LIST, FIELD(custom_op_libraries)},
    {"load-plugin", PLUGIN},
    {"load-dialect-plugin", PLUGIN},
    {"load-pass-plugin", PLUGIN},
    {"first-passes", TEXT, FIELD(pipeline.first_passes)},
    {"pass-options", TEXT, FIELD(pipeline.pass_options)},
    {"dump-dir", TEXT, FIELD(pipeline.dump_dir)},
    {"summary", FLAG, FIELD(summary)},
    {"help", FLAG, FIELD(help), 'h'},
};

// Each of these reads a number of 0 or more that is followed by `end`, and steps past both.
static bool read_integer(const char **text, char end, int64_t *value) {
  char *rest;
  errno = 0;
  *value = strtoll(*text, &rest, 10);
  bool valid = rest != *text && *rest == end && !errno && *value >= 0;
  *text = rest + 1;
  return valid;
}

static bool read_real(const char **text, char end, double *value) {
  char *rest;
  *value = strtod(*text, &rest);
  bool valid = rest != *text && *rest == end && isfinite(*value) && *value >= 0;
  *text = rest + 1;
  return valid;
}

static bool read_device(const char *text, DLDevice *device) {
  int64_t index = -1;
  if (strncmp(text, "cuda:", 5) == 0) {
    if (!read_integer(&(const char *){text + 5}, '\0', &index) || index > INT_MAX) return false;
  } else if (strcmp(text, "cuda") != 0) {
    *device = (DLDevice){kDLCPU};
    return strcmp(text, "cpu") == 0;
  }
  *device = (DLDevice){kDLCUDA, index};
  return true;
}

static bool read_link(const char *text, WeftSimulatedLink *link) {
  int64_t ranks;
  double microseconds, gigabytes;
  if (!read_integer(&text, ',', &ranks) || !read_real(&text, ',', &microseconds) ||
      !read_real(&text, '\0', &gigabytes))
    return false;
  *link = (WeftSimulatedLink){ranks, microseconds * 1e-6, gigabytes * 1e9};
  return ranks >= 1 && ranks <= INT_MAX && gigabytes > 0;
}

static WeftStatus apply_option(WeftContext *ctx, size_t index, const char *text, Options *options) {
  void *field = (char *)options + table[index].offset;
  const char *cursor = text, *wanted = NULL;
  switch (table[index].syntax) {
  case FLAG: *(bool *)field = true; break;
  case TEXT: *(const char **)field = text; break;
  case LIST: WEFT_PUSH((Texts *)field, text); break;
  case INPUT: WEFT_PUSH(&WEFT_LAST(&options->input_sets), text); break;
  case NEXT: WEFT_PUSH(&options->input_sets, {weft_context_arena(ctx)}); break;
  case PLUGIN: return weft_context_load_plugin(ctx, text);
  case INTEGER:
    wanted = read_integer(&cursor, '\0', field) ? NULL : "an integer of 0 or more";
    break;
  case REAL: wanted = read_real(&cursor, '\0', field) ? NULL : "a number of 0 or more"; break;
  case DEVICE: wanted = read_device(text, &options->device) ? NULL : "cpu, cuda or cuda:N"; break;
  case LINK: wanted = read_link(text, &options->link) ? NULL : "RANKS,MICROSECONDS,GB_PER_S"; break;
  case BENCHMARK:
    options->benchmark = true;
    wanted = !text || read_integer(&cursor, '\0', &options->calls) ? NULL : "a number of calls";
    break;
  }
  return wanted ? REFUSE(ctx, "--%s must be %s, not '%s'", table[index].name, wanted, text)
                : WEFT_OK;
}

static WeftStatus check_combination(WeftContext *ctx, const Options *options) {
  if (options->interpret && (options->check || options->benchmark || options->trace_file))
    return REFUSE(ctx, "--interpret compiles nothing to check, time or trace");
  if (options->link.size && (options->check || options->interpret))
    return REFUSE(ctx, "--simulate gives no true values, so it excludes --check and --interpret");
  if (options->output_folder && (options->split || options->input_sets.count > 1))
    return REFUSE(ctx, "--output saves one call, so it excludes --next and --split-input-file");
  return WEFT_OK;
}

WeftStatus parse_options(WeftContext *ctx, int argc, char **argv, Options *options) {
  enum { FIRST_LONG = 256 };
  WeftArena *arena = weft_context_arena(ctx);
  *options = (Options){"-",
                       .device = {kDLCPU},
                       .custom_op_libraries = {arena},
                       .input_sets = {arena},
                       .tolerance = -1,
                       .timeout = 300};
  WEFT_PUSH(&options->input_sets, {arena});
  struct option names[WEFT_COUNT(table) + 1] = {0};
  for (size_t i = 0; i < WEFT_COUNT(table); i++) {
    Syntax syntax = table[i].syntax;
    int argument = syntax == BENCHMARK ? optional_argument : syntax != FLAG && syntax != NEXT;
    names[i] =
        (struct option){table[i].name, argument, NULL, table[i].letter ?: FIRST_LONG + (int)i};
  }
  for (int code; (code = getopt_long(argc, argv, "i:o:qh", names, NULL)) != -1;) {
    if (code == '?') return REFUSE(ctx, "see weft-run --help"); // getopt has said what is wrong
    size_t index = 0;
    while (names[index].val != code) index++;
    WEFT_TRY(apply_option(ctx, index, optarg, options));
  }
  if (argc - optind > 1) return REFUSE(ctx, "expected one file; give each input with --input");
  if (optind < argc) options->file = argv[optind];
  return check_combination(ctx, options);
}

const char *path_for_rank(WeftArena *arena, const char *path, int rank) {
  const char *marker = strstr(path, "{rank}");
  if (!marker) return path;
  return weft_arena_printf(arena, "%.*s%d%s", (int)(marker - path), path, rank,
                           path_for_rank(arena, marker + strlen("{rank}"), rank));
}
