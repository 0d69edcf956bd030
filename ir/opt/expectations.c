// --verify-diagnostics. A comment announces a diagnostic whose message contains some text:
//
//   expected-error {{text}}                      on this line; also warning, remark and note
//   expected-error @+1 {{text}}                  or @-1, @above, @below, @unknown
//   expected-error-re {{text {{[0-9]+}} text}}   with POSIX regular expressions inside
#include "opt/opt.h"

#include <regex.h>
#include <stdlib.h>

typedef struct Expectation {
  WeftSeverity severity;
  WeftLoc loc;  // of the comment
  int64_t line; // of the diagnostic; 0 if it has no position in the file
  WeftString text;
  bool is_regex, is_met;
  struct Expectation *next_on_line;
} Expectation;

typedef struct {
  WeftContext *ctx;
  WeftArena *arena;
  const WeftAttr *file;
  WEFT_ARRAY(Expectation *) expected;
  WEFT_ARRAY(Expectation *) awaiting_line; // those that say @below
  int64_t last_plain_line;
  WeftMap by_line;
  WeftDiagnosticHandler outer;
  bool only_expected, failed;
} Checker;

static bool consume(WeftString *text, const char *prefix) {
  if (!weft_string_starts_with(*text, prefix)) return false;
  *text = weft_string_trim(weft_string_slice(*text, strlen(prefix), text->size));
  return true;
}

static bool read_severity(WeftString *text, WeftSeverity *severity) {
  for (*severity = WEFT_ERROR; *severity <= WEFT_NOTE; ++*severity)
    if (consume(text, weft_severity_name(*severity))) return true;
  return false;
}

enum { BELOW = -1 };

static int64_t read_line(const Checker *checker, WeftString *text, int64_t own) {
  if (!consume(text, "@")) return own;
  if (consume(text, "above")) return checker->last_plain_line;
  if (consume(text, "below")) return BELOW;
  if (consume(text, "unknown")) return 0;
  char *end;
  long offset = strtol(weft_string_copy(checker->arena, *text).data, &end, 10);
  *text = weft_string_trim(
      weft_string_slice(*text, text->size - WEFT_MIN(strlen(end), text->size), text->size));
  return offset > -own && offset < INT32_MAX ? own + offset : 0;
}

static bool read_expectation(Checker *checker, WeftString line, uint32_t number) {
  size_t start = weft_string_find(line, "expected-");
  WeftString text = weft_string_slice(line, start, line.size);
  Expectation expectation = {.loc = weft_loc_position(checker->file, number, start + 1)};
  if (!consume(&text, "expected-") || !read_severity(&text, &expectation.severity)) return false;
  expectation.is_regex = consume(&text, "-re");
  expectation.line = read_line(checker, &text, number);
  if (!weft_string_starts_with(text, "{{")) return false;
  if (text.size < 4 || memcmp(text.data + text.size - 2, "}}", 2) != 0) {
    checker->failed = true;
    weft_error(checker->ctx, expectation.loc, "an expectation must end its line with '}}'");
    return false;
  }
  expectation.text = weft_string_slice(text, 2, text.size - 2);
  WEFT_PUSH(&checker->expected, weft_arena_copy(checker->arena, &expectation, sizeof expectation));
  if (expectation.line == BELOW) WEFT_PUSH(&checker->awaiting_line, WEFT_LAST(&checker->expected));
  return true;
}

static void read_expectations(Checker *checker, WeftString text, uint32_t number) {
  for (size_t start = 0, end; start < text.size; start = end + 1, number++) {
    end = start + weft_string_find(weft_string_slice(text, start, text.size), "\n");
    if (read_expectation(checker, weft_string_slice(text, start, end), number)) continue;
    checker->last_plain_line = number;
    while (checker->awaiting_line.count) WEFT_POP(&checker->awaiting_line)->line = number;
  }
  for (size_t i = checker->expected.count; i--;) {
    Expectation *expectation = checker->expected.items[i];
    void **first = weft_map_slot(&checker->by_line, WEFT_KEY(expectation->line));
    expectation->next_on_line = *first;
    *first = expectation;
  }
}

static const char *regex_source(WeftArena *arena, WeftString text) {
  WeftBuffer source = {arena};
  while (text.size) {
    size_t size = 1;
    if (weft_string_starts_with(text, "{{")) {
      size = weft_string_find(text, "}}");
      weft_buffer_printf(&source, "(%.*s)", (int)size - 2, text.data + 2);
      size = WEFT_MIN(size + 2, text.size);
    } else {
      if (strchr("()[]{}.*+?|^$\\", *text.data)) weft_buffer_putc(&source, '\\');
      weft_buffer_putc(&source, *text.data);
    }
    text = weft_string_slice(text, size, text.size);
  }
  return weft_buffer_string(&source).data;
}

static bool matches(const Checker *checker, const Expectation *expectation, const char *message) {
  if (!expectation->is_regex)
    return strstr(message, weft_string_copy(checker->arena, expectation->text).data);
  regex_t regex;
  if (regcomp(&regex, regex_source(checker->arena, expectation->text), REG_EXTENDED | REG_NOSUB))
    return false;
  bool found = regexec(&regex, message, 0, NULL, 0) == 0;
  regfree(&regex);
  return found;
}

// Prefers an expectation that is not yet met, though one may stand for several diagnostics.
static Expectation *find_expectation(const Checker *checker, const WeftDiagnostic *diagnostic) {
  WeftLoc position = weft_loc_find_position(diagnostic->loc);
  Expectation *it =
      weft_map_get(&checker->by_line, WEFT_KEY(position.attr == checker->file ? position.line : 0));
  Expectation *found = NULL;
  for (; it && (!found || found->is_met); it = it->next_on_line)
    if (it->severity == diagnostic->severity && matches(checker, it, diagnostic->message))
      found = it;
  return found;
}

static void check(void *user, const WeftDiagnostic *diagnostic) {
  Checker *checker = user;
  Expectation *expectation = find_expectation(checker, diagnostic);
  if (expectation) {
    expectation->is_met = true;
    return;
  }
  if (checker->only_expected) return;
  checker->failed = true;
  const char *message =
      weft_arena_printf(checker->arena, "unexpected %s: %s",
                        weft_severity_name(diagnostic->severity), diagnostic->message);
  checker->outer.handle(checker->outer.user,
                        &(WeftDiagnostic){WEFT_ERROR, diagnostic->loc, message});
}

WeftStatus opt_verify_diagnostics(const Opt *opt, WeftString text, const char *file,
                                  unsigned first_line, WeftStatus (*body)(void *data), void *data) {
  WeftContext *ctx = opt->ctx;
  WeftArena *arena = weft_scratch_begin(ctx);
  Checker checker = {ctx,
                     arena,
                     weft_attr_cstring(ctx, file),
                     {arena},
                     {arena},
                     .by_line = {arena},
                     .only_expected = opt->flags.only_expected};
  read_expectations(&checker, text, first_line);
  checker.outer = weft_context_set_handler(ctx, (WeftDiagnosticHandler){check, &checker});
  weft_context_guard(ctx, body, data);
  weft_context_set_handler(ctx, checker.outer);
  WEFT_FOR_EACH (it, checker.expected) {
    if ((*it)->is_met) continue;
    checker.failed = true;
    weft_error(ctx, (*it)->loc, "expected %s \"%.*s\" was not produced",
               weft_severity_name((*it)->severity), WEFT_STRING_ARG((*it)->text));
  }
  weft_scratch_end(ctx, arena);
  return checker.failed ? WEFT_FAILED : WEFT_OK;
}
