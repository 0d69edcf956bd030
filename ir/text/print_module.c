// The printer's entry points, and its output.
#include "text/print.h"

enum { FLUSH_SIZE = 64 << 10, INDENT_WIDTH = 2 };

// Output

static void flush_all(WeftPrinter *p) {
  if (!p->failed) p->failed = p->sink(p->user, weft_buffer_string(&p->out)) != WEFT_OK;
  p->flushed += p->out.size;
  p->out.size = 0;
  p->contextual++;
}

void printer_flush(WeftPrinter *p) {
  if (p->out.size >= FLUSH_SIZE && p->sink) flush_all(p);
}

void weft_print(WeftPrinter *p, const char *text) { put(p, text); }
void weft_print_string(WeftPrinter *p, WeftString text) { put_string(p, text); }
void weft_print_int(WeftPrinter *p, int64_t value) { weft_buffer_put_int(&p->out, value); }

void weft_print_newline(WeftPrinter *p, unsigned extra_indent) {
  printer_flush(p);
  size_t width = (size_t)(p->indent + extra_indent) * INDENT_WIDTH;
  char *line = weft_buffer_reserve(&p->out, 1 + width);
  line[0] = '\n';
  memset(line + 1, ' ', width);
  p->out.size += 1 + width;
  p->contextual++;
}

// Jobs

typedef struct {
  WeftPrinter printer;
  WeftArena scratch;
  void (*print)(WeftPrinter *p, const void *subject);
  const void *subject;
  const char *text; // what was printed, if there is no sink
} Job;

static WeftStatus run_job(void *data) {
  Job *job = data;
  WeftPrinter *p = &job->printer;
  job->print(p, job->subject);
  if (p->sink)
    flush_all(p);
  else
    job->text = weft_string_copy(weft_context_arena(p->context), weft_buffer_string(&p->out)).data;
  return p->failed ? WEFT_FAILED : WEFT_OK;
}

static WeftStatus run(WeftContext *ctx, Job *job) {
  WeftPrinter *p = &job->printer;
  WeftArena *arena = &p->arena;
  p->context = ctx;
  p->scratch = &job->scratch;
  p->default_dialect = "builtin";
  p->out.arena = p->names.arena = p->aliases.arena = p->resources.arena = arena;
  p->known_names = p->kept_names = p->taken_resource_names = (WeftStringMap){{arena}};
  p->visited = p->alias_index = p->distinct_numbers = p->resource_names = (WeftMap){arena};
  WeftStatus status = weft_context_guard(ctx, run_job, job);
  weft_arena_destroy(p->scratch);
  weft_arena_destroy(arena);
  return status;
}

// Ops

static void print_lone_op(WeftPrinter *p, const void *op) {
  name_surroundings(p, op);
  print_op(p, op);
}

static void print_file(WeftPrinter *p, const void *op) {
  if (!p->options.local_scope) collect_aliases(p, op);
  print_alias_definitions(p);
  print_lone_op(p, op);
  put_char(p, '\n');
  print_alias_definitions(p);
  if (!p->options.local_scope) print_file_metadata(p, preamble_of(op));
}

WeftStatus weft_op_print(const WeftOp *op, const WeftPrintOptions *options, WeftTextSink sink,
                         void *user) {
  Job job = {.printer = {.sink = sink, .user = user}, .print = print_file, .subject = op};
  if (options) job.printer.options = *options;
  return run(weft_op_context(op), &job);
}

static WeftStatus write_to_file(void *file, WeftString piece) {
  return fwrite(piece.data, 1, piece.size, file) == piece.size ? WEFT_OK : WEFT_FAILED;
}

WeftStatus weft_op_write(const WeftOp *op, const WeftPrintOptions *options, FILE *file) {
  return weft_op_print(op, options, write_to_file, file);
}

// Text for messages

static const char *text_of(WeftContext *ctx, void (*print)(WeftPrinter *p, const void *subject),
                           const void *subject) {
  WeftPrintOptions options = {.generic = true, .local_scope = true, .skip_regions = true};
  Job job = {.printer = {.options = options}, .print = print, .subject = subject};
  return run(ctx, &job) == WEFT_OK ? job.text : "<<out of memory>>";
}

static void print_lone_type(WeftPrinter *p, const void *type) { weft_print_type(p, type); }
static void print_lone_attr(WeftPrinter *p, const void *attr) { weft_print_attr(p, attr); }

const char *weft_type_text(const WeftType *type) {
  if (!type) return "<<no type>>";
  const CachedText *known = cached_text(&type->print_cache);
  return known ? known->data : text_of(type->context, print_lone_type, type);
}

const char *weft_attr_text(const WeftAttr *attr) {
  return attr ? text_of(attr->context, print_lone_attr, attr) : "<<no attribute>>";
}

const char *weft_op_text(const WeftOp *op) {
  return op ? text_of(weft_op_context(op), print_lone_op, op) : "<<no op>>";
}
