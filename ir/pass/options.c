// The options of passes, from and to text.
#include "pass/pipeline.h"

#include <weft/diagnostics.h>

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
  const char *name;
  size_t size;
} kinds[] = {[WEFT_BOOL] = {"true or false", sizeof(bool)},
             [WEFT_INT] = {"an integer", sizeof(int64_t)},
             [WEFT_DOUBLE] = {"a number", sizeof(double)},
             [WEFT_TEXT] = {"text", sizeof(const char *)}};

size_t option_size(WeftOptionKind kind) { return kind < WEFT_COUNT(kinds) ? kinds[kind].size : 0; }

const char *option_kind_name(WeftOptionKind kind) { return kinds[kind].name; }

size_t options_count(const WeftPassDef *pass) {
  size_t count = 0;
  while (count < WEFT_MAX_OPTIONS && pass->options[count].name) count++;
  return count;
}

void *options_copy(WeftArena *arena, const WeftPassDef *pass, const void *options) {
  if (!options) options = pass->defaults;
  return options ? weft_arena_copy(arena, options, pass->options_size)
                 : weft_arena_calloc(arena, 1, pass->options_size);
}

static bool parse_bool(const char *text, bool *value) {
  *value = !text || !strcasecmp(text, "true") || !strcmp(text, "1");
  return *value || !strcasecmp(text, "false") || !strcmp(text, "0");
}

static bool parse_value(WeftOptionKind kind, const char *text, void *value) {
  if (kind == WEFT_BOOL) return parse_bool(text, value);
  if (!text) return false;
  if (kind == WEFT_TEXT) {
    *(const char **)value = text;
    return true;
  }
  char *end;
  errno = 0;
  if (kind == WEFT_INT)
    *(int64_t *)value = strtoll(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
  else
    *(double *)value = strtod(text, &end);
  return end != text && !*end && !errno;
}

WeftStatus option_parse(WeftContext *ctx, const WeftOptionDef *option, const char *text,
                        void *options) {
  if (parse_value(option->kind, text, (char *)options + option->offset)) return WEFT_OK;
  if (!text) return weft_error(ctx, weft_loc_unknown(), "option '%s' needs a value", option->name);
  return weft_error(ctx, weft_loc_unknown(), "option '%s' must be %s, but is '%s'", option->name,
                    option_kind_name(option->kind), text);
}

size_t find_unquoted(WeftString text, const char *stops) {
  size_t depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (quote) {
      if (c == quote) quote = 0;
    } else if (!depth && c && strchr(stops, c)) {
      return i;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += (c == '{') - (c == '}' && depth);
    }
  }
  return text.size;
}

static WeftString unquote(WeftString text) {
  if (text.size < 2) return text;
  char first = text.data[0], last = text.data[text.size - 1];
  bool is_quoted = first == '{' ? last == '}' : first == last && (first == '"' || first == '\'');
  return is_quoted ? weft_string_slice(text, 1, text.size - 1) : text;
}

// `name=value`, or just `name`
typedef struct {
  WeftString name;
  const char *value; // or NULL
} Assignment;

// Takes the first from `list`, or returns false at its end.
static bool take_assignment(WeftArena *arena, WeftString *list, Assignment *assignment) {
  if (!(*list = weft_string_trim(*list)).size) return false;
  WeftString text = weft_string_slice(*list, 0, find_unquoted(*list, " \t\r\n"));
  *list = weft_string_slice(*list, text.size, list->size);
  size_t equals = weft_string_find(text, "=");
  *assignment = (Assignment){weft_string_slice(text, 0, equals)};
  if (equals < text.size)
    assignment->value =
        weft_string_copy(arena, unquote(weft_string_slice(text, equals + 1, text.size))).data;
  return true;
}

static bool ignore(WeftContext *ctx, const WeftPassDef *pass, Assignment given) {
  WeftString list = weft_string(pass->ignored_options ? pass->ignored_options : "");
  for (Assignment usual; take_assignment(weft_context_arena(ctx), &list, &usual);) {
    if (!weft_string_equal(usual.name, given.name)) continue;
    if (!usual.value || strcmp(usual.value, given.value ? given.value : "true") != 0)
      weft_report(ctx, WEFT_WARNING, weft_loc_unknown(), "pass '%s' ignores MLIR's option '%.*s'",
                  pass->name, WEFT_STRING_ARG(given.name));
    return true;
  }
  return false;
}

static WeftStatus assign(WeftContext *ctx, const WeftPassDef *pass, Assignment given,
                         void *options) {
  WeftSuggestion suggestion = {given.name};
  for (size_t i = 0; i < options_count(pass); i++) {
    if (weft_string_is(given.name, pass->options[i].name))
      return option_parse(ctx, &pass->options[i], given.value, options);
    weft_suggestion_offer(&suggestion, pass->options[i].name);
  }
  if (ignore(ctx, pass, given)) return WEFT_OK;
  return weft_error(ctx, weft_loc_unknown(), "pass '%s' has no option '%.*s'%s", pass->name,
                    WEFT_STRING_ARG(given.name),
                    weft_suggestion_text(&suggestion, weft_context_arena(ctx)));
}

WeftStatus options_parse(WeftContext *ctx, const WeftPassDef *pass, WeftString text,
                         void *options) {
  for (Assignment given; take_assignment(weft_context_arena(ctx), &text, &given);)
    WEFT_TRY(assign(ctx, pass, given, options));
  return WEFT_OK;
}

static void print_text(const char *text, WeftBuffer *out) {
  if (!text) text = "";
  const char *quote = *text && !strpbrk(text, " \t\r\n{}'\"") ? ""
                      : strchr(text, '\'')                    ? "\""
                                                              : "'";
  weft_buffer_printf(out, "%s%s%s", quote, text, quote);
}

static void print_double(double value, WeftBuffer *out) {
  char text[32];
  snprintf(text, sizeof text, "%g", value);
  if (strtod(text, NULL) != value) snprintf(text, sizeof text, "%.17g", value);
  weft_buffer_puts(out, text);
}

void option_print(const WeftOptionDef *option, const void *options, WeftBuffer *out) {
  const void *value = (const char *)options + option->offset;
  weft_buffer_printf(out, "%s=", option->name);
  switch (option->kind) {
  case WEFT_NO_OPTION: break;
  case WEFT_BOOL: weft_buffer_puts(out, *(const bool *)value ? "true" : "false"); break;
  case WEFT_INT: weft_buffer_put_int(out, *(const int64_t *)value); break;
  case WEFT_DOUBLE: print_double(*(const double *)value, out); break;
  case WEFT_TEXT: print_text(*(const char *const *)value, out); break;
  }
}

void options_print(const WeftPassDef *pass, const void *options, WeftBuffer *out) {
  const char *defaults = options_copy(out->arena, pass, NULL);
  bool is_open = false;
  for (size_t i = 0; i < options_count(pass); i++) {
    const WeftOptionDef *option = &pass->options[i];
    if (!memcmp((const char *)options + option->offset, defaults + option->offset,
                option_size(option->kind)))
      continue;
    weft_buffer_putc(out, is_open ? ' ' : '{');
    option_print(option, options, out);
    is_open = true;
  }
  if (is_open) weft_buffer_putc(out, '}');
}
