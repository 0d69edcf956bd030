#include "core/context.h"

// Of a longer line, only so much is quoted on each side of the caret.
enum { QUOTED_BYTES = 200 };
// How many call sites of inlined code are shown.
enum { MAX_CALLERS = 10 };

typedef struct {
  WeftString text;
  // The line that was last quoted. Diagnostics mostly come in order, so lines are not indexed.
  uint32_t line;
  const char *line_start;
} Source;

void weft_context_add_source(WeftContext *ctx, const char *file, WeftString text) {
  Source *source = WEFT_NEW(weft_context_arena(ctx), Source);
  if (weft_string_starts_with(text, "\xEF\xBB\xBF")) text = weft_string_slice(text, 3, text.size);
  *source = (Source){text, 1, text.data};
  weft_map_put(&ctx->sources, weft_attr_cstring(ctx, file), source);
}

static bool find_line(Source *source, uint32_t line, WeftString *found) {
  const char *start = source->text.data, *end = start + source->text.size;
  if (!line || start == end) return false;
  for (; source->line > line; source->line--) {
    const char *newline = memrchr(start, '\n', source->line_start - 1 - start);
    source->line_start = newline ? newline + 1 : start;
  }
  const char *newline;
  while ((newline = memchr(source->line_start, '\n', end - source->line_start)) &&
         source->line < line) {
    source->line_start = newline + 1;
    source->line++;
  }
  *found = (WeftString){source->line_start, (newline ? newline : end) - source->line_start};
  if (found->size && found->data[found->size - 1] == '\r') found->size--;
  return source->line == line;
}

static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// Control characters would reach the terminal as commands.
static char printable(char byte) {
  return ((unsigned char)byte < ' ' && byte != '\t') || byte == '\x7F' ? '?' : byte;
}

static void quote_line(WeftString line, uint32_t column, WeftBuffer *out) {
  size_t caret = WEFT_MIN(column ? column - 1 : 0, line.size);
  size_t start = caret > QUOTED_BYTES ? caret - QUOTED_BYTES : 0;
  size_t end = WEFT_MIN(line.size, caret + QUOTED_BYTES);
  while (start < caret && continues_character(line.data[start])) start++;
  while (end > caret && end < line.size && continues_character(line.data[end])) end--;
  for (size_t i = start; i < end; i++) weft_buffer_putc(out, printable(line.data[i]));
  weft_buffer_putc(out, '\n');
  for (size_t i = start; i < caret; i++)
    if (!continues_character(line.data[i]))
      weft_buffer_putc(out, line.data[i] == '\t' ? '\t' : ' ');
  weft_buffer_puts(out, "^\n");
}

const char *weft_severity_name(WeftSeverity severity) {
  static const char *const names[] = {"error", "warning", "remark", "note"};
  return names[severity];
}

static void format_one(WeftContext *ctx, WeftDiagnostic diagnostic, WeftBuffer *out) {
  WeftLoc position = weft_loc_find_position(diagnostic.loc);
  if (position.attr)
    weft_buffer_printf(out, "%s:%u:%u: ", position.attr->string.data, position.line,
                       position.column);
  weft_buffer_printf(out, "%s: %s\n", weft_severity_name(diagnostic.severity), diagnostic.message);
  Source *source = weft_map_get(&ctx->sources, position.attr);
  WeftString line;
  if (source && find_line(source, position.line, &line)) quote_line(line, position.column, out);
}

void weft_diagnostic_format(WeftContext *ctx, const WeftDiagnostic *diagnostic, WeftBuffer *out) {
  format_one(ctx, *diagnostic, out);
  if (diagnostic->severity == WEFT_NOTE) return;
  const WeftAttr *site = diagnostic->loc.attr;
  for (size_t i = 0; i < MAX_CALLERS && site && site->kind == WEFT_ATTR_LOC_CALL_SITE; i++) {
    WeftLoc caller = site->call_site.caller;
    if (weft_loc_find_position(caller).attr)
      format_one(ctx, (WeftDiagnostic){WEFT_NOTE, caller, "called from"}, out);
    site = caller.attr;
  }
}

WeftDiagnosticHandler weft_context_set_handler(WeftContext *ctx, WeftDiagnosticHandler handler) {
  WeftDiagnosticHandler previous = ctx->handler;
  ctx->handler = handler;
  return previous;
}

const char *weft_context_take_diagnostics(WeftContext *ctx) {
  WeftBuffer *kept = &ctx->kept_diagnostics;
  const char *text = kept->size ? weft_buffer_string(kept).data : "";
  if (ctx->lost_diagnostics) text = "error: out of memory\n";
  ctx->lost_diagnostics = false;
  kept->size = 0;
  return text;
}

static void delay(Worker *worker, WeftDiagnostic diagnostic) {
  diagnostic.message = weft_string_copy(&worker->arena, weft_string(diagnostic.message)).data;
  worker->delayed->list.arena = &worker->arena;
  WEFT_PUSH(&worker->delayed->list, diagnostic);
}

void context_deliver(WeftContext *ctx, const WeftDiagnostic *diagnostic) {
  Worker *worker = context_worker(ctx);
  if (worker->delayed)
    delay(worker, *diagnostic);
  else if (ctx->handler.handle)
    ctx->handler.handle(ctx->handler.user, diagnostic);
  else
    weft_diagnostic_format(ctx, diagnostic, &ctx->kept_diagnostics);
}

static void deliver_out_of_memory(void *ctx) {
  context_deliver(ctx, &(WeftDiagnostic){WEFT_ERROR, .message = "out of memory"});
}

void context_report_out_of_memory(WeftContext *ctx) {
  DiagnosticList *delayed = context_worker(ctx)->delayed;
  if (delayed)
    delayed->ran_out_of_memory = true;
  else if (!weft_guard(deliver_out_of_memory, ctx))
    ctx->lost_diagnostics = true;
}

WEFT_PRINTF(5, 0)
static void report(WeftContext *ctx, WeftSeverity severity, WeftLoc loc, const WeftOp *subject,
                   const char *format, va_list args) {
  WeftArena *scratch = weft_scratch_begin(ctx);
  WeftBuffer message = {scratch};
  if (subject) weft_buffer_printf(&message, "'%s' op ", weft_op_name(subject));
  weft_buffer_vprintf(&message, format, args);
  context_deliver(ctx, &(WeftDiagnostic){severity, loc, message.data});
  weft_scratch_end(ctx, scratch);
}

#define REPORT(ctx, severity, loc, subject, format)                                                \
  do {                                                                                             \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    report(ctx, severity, loc, subject, format, args);                                             \
    va_end(args);                                                                                  \
  } while (0)

void weft_vreport(WeftContext *ctx, WeftSeverity severity, WeftLoc loc, const char *format,
                  va_list args) {
  report(ctx, severity, loc, NULL, format, args);
}

void weft_report(WeftContext *ctx, WeftSeverity severity, WeftLoc loc, const char *format, ...) {
  REPORT(ctx, severity, loc, NULL, format);
}

WeftStatus weft_error(WeftContext *ctx, WeftLoc loc, const char *format, ...) {
  REPORT(ctx, WEFT_ERROR, loc, NULL, format);
  return WEFT_FAILED;
}

WeftStatus weft_op_error(const WeftOp *op, const char *format, ...) {
  REPORT(weft_op_context(op), WEFT_ERROR, op->loc, op, format);
  return WEFT_FAILED;
}

void weft_op_warning(const WeftOp *op, const char *format, ...) {
  REPORT(weft_op_context(op), WEFT_WARNING, op->loc, NULL, format);
}

void weft_op_remark(const WeftOp *op, const char *format, ...) {
  REPORT(weft_op_context(op), WEFT_REMARK, op->loc, NULL, format);
}

void weft_op_note(const WeftOp *op, const char *format, ...) {
  REPORT(weft_op_context(op), WEFT_NOTE, op->loc, NULL, format);
}
