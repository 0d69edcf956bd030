#include <weft/support/parts.h>

// The offset of the first marker that ends a line, or text.size.
static size_t find_marker(WeftString text, const char *marker, size_t *line_end) {
  for (size_t start = 0; start < text.size; start = *line_end + 1) {
    *line_end = start + weft_string_find(weft_string_slice(text, start, text.size), "\n");
    WeftString line = weft_string_slice(text, start, *line_end);
    size_t found = weft_string_find(line, marker);
    WeftString tail = weft_string_trim(weft_string_slice(line, found, line.size));
    if (tail.size && weft_string_equal(tail, weft_string_trim(weft_string(marker))))
      return start + found;
  }
  return text.size;
}

// Each part but the first begins with the newline of its marker.
bool weft_parts_next(WeftParts *parts) {
  if (parts->is_last) return false;
  if (!parts->first_line) parts->first_line = 1;
  for (size_t i = 0; i < parts->text.size; i++) parts->first_line += parts->text.data[i] == '\n';
  const char *marker = parts->marker ? parts->marker : WEFT_PART_MARKER;
  size_t line_end = 0;
  parts->text = weft_string_slice(parts->rest, 0, find_marker(parts->rest, marker, &line_end));
  parts->is_last = parts->text.size == parts->rest.size;
  parts->rest = weft_string_slice(parts->rest, line_end, parts->rest.size);
  return true;
}
