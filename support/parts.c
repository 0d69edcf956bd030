#include <weft/support/parts.h>

// Where the first marker's line starts, or text.size.
static size_t find_marker(WeftString text, size_t *line_end) {
  for (size_t start = 0; start < text.size; start = *line_end + 1) {
    *line_end = start + weft_string_find(weft_string_slice(text, start, text.size), "\n");
    WeftString line = weft_string_slice(text, start, *line_end);
    if (weft_string_is(weft_string_trim(line), WEFT_PART_MARKER)) return start;
  }
  return text.size;
}

// Each part but the first begins with the newline of its marker.
bool weft_parts_next(WeftParts *parts) {
  if (parts->is_last) return false;
  if (!parts->first_line) parts->first_line = 1;
  for (size_t i = 0; i < parts->text.size; i++) parts->first_line += parts->text.data[i] == '\n';
  size_t line_end = 0;
  parts->text = weft_string_slice(parts->rest, 0, find_marker(parts->rest, &line_end));
  parts->is_last = parts->text.size == parts->rest.size;
  parts->rest = weft_string_slice(parts->rest, line_end, parts->rest.size);
  return true;
}
