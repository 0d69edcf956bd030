// Errors, warnings, remarks and notes. They go to the context's handler; by default the context
// keeps them as text, and prints nothing.
#ifndef WEFT_DIAGNOSTICS_H
#define WEFT_DIAGNOSTICS_H

#include <weft/context.h>

WEFT_BEGIN_DECLS

typedef enum WeftSeverity { WEFT_ERROR, WEFT_WARNING, WEFT_REMARK, WEFT_NOTE } WeftSeverity;

// A note belongs to the last diagnostic that was not one.
typedef struct WeftDiagnostic {
  WeftSeverity severity;
  WeftLoc loc;
  const char *message; // valid during the handler's call
} WeftDiagnostic;

// It is called on the thread that owns the context. All zero is the default.
typedef struct WeftDiagnosticHandler {
  void (*handle)(void *user, const WeftDiagnostic *diagnostic);
  void *user;
} WeftDiagnosticHandler;

// Returns the previous handler.
WeftDiagnosticHandler weft_context_set_handler(WeftContext *ctx, WeftDiagnosticHandler handler);
// What the default handler has kept since the last call; valid until the next diagnostic.
const char *weft_context_take_diagnostics(WeftContext *ctx);

// Lets diagnostics quote the lines of `file`. `text` must outlive them; it is not copied.
void weft_context_add_source(WeftContext *ctx, const char *file, WeftString text);
// Appends "file:line:column: error: message", then the line and a caret if the source is known.
void weft_diagnostic_format(WeftContext *ctx, const WeftDiagnostic *diagnostic, WeftBuffer *out);
const char *weft_severity_name(WeftSeverity severity);

void weft_vreport(WeftContext *ctx, WeftSeverity severity, WeftLoc loc, const char *format,
                  va_list args) WEFT_PRINTF(4, 0);
void weft_report(WeftContext *ctx, WeftSeverity severity, WeftLoc loc, const char *format, ...)
    WEFT_PRINTF(4, 5);

// Both return WEFT_FAILED. An op's error starts with "'its.name' op ".
WeftStatus weft_error(WeftContext *ctx, WeftLoc loc, const char *format, ...) WEFT_PRINTF(3, 4);
WeftStatus weft_op_error(const WeftOp *op, const char *format, ...) WEFT_PRINTF(2, 3);

void weft_op_warning(const WeftOp *op, const char *format, ...) WEFT_PRINTF(2, 3);
void weft_op_remark(const WeftOp *op, const char *format, ...) WEFT_PRINTF(2, 3);
void weft_op_note(const WeftOp *op, const char *format, ...) WEFT_PRINTF(2, 3);

WEFT_END_DECLS

#endif
