// The options of passes, from and to text.
#include "pass/pipeline.h"

#include <weft/diagnostics.h>

#include <errno.h>
#include <stdlib.h>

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
  *value = !text || !strcmp(text, "true") || !strcmp(text, "1");
  return *value || !strcmp(text, "false") || !strcmp(text, "0");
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
    *(int64_t *)value = strtoll(text, &end, 10);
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

static WeftStatus parse_assignment(WeftContext *ctx, const WeftPassDef *pass, WeftString text,
                                   void *options) {
  WeftArena *arena = weft_context_arena(ctx);
  size_t equals = weft_string_find(text, "=");
  WeftSuggestion suggestion = {weft_string_slice(text, 0, equals)};
  const char *value = NULL;
  if (equals < text.size)
    value = weft_string_copy(arena, unquote(weft_string_slice(text, equals + 1, text.size))).data;
  for (size_t i = 0; i < options_count(pass); i++) {
    if (weft_string_is(suggestion.typed, pass->options[i].name))
      return option_parse(ctx, &pass->options[i], value, options);
    weft_suggestion_offer(&suggestion, pass->options[i].name);
  }
  return weft_error(ctx, weft_loc_unknown(), "pass '%s' has no option '%.*s'%s", pass->name,
                    WEFT_STRING_ARG(suggestion.typed), weft_suggestion_text(&suggestion, arena));
}

WeftStatus options_parse(WeftContext *ctx, const WeftPassDef *pass, WeftString text,
                         void *options) {
  while ((text = weft_string_trim(text)).size) {
    size_t end = find_unquoted(text, " \t\r\n");
    WEFT_TRY(parse_assignment(ctx, pass, weft_string_slice(text, 0, end), options));
    text = weft_string_slice(text, end, text.size);
  }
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
