#include "kernels/identity.h"

#include "driver/text.h"

#include <elf.h>
#include <inttypes.h>
#include <link.h>
#include <weft/symbols.h>

enum { MAX_NAME_BYTES = 96 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

const char *entry_name(WeftArena *arena, WeftString name) {
  WeftBuffer entry = {arena};
  weft_buffer_puts(&entry, "weft_");
  for (size_t i = 0; i < name.size && i < MAX_NAME_BYTES; i++)
    weft_buffer_putc(&entry,
                     is_letter(name.data[i]) || is_digit(name.data[i]) ? name.data[i] : '_');
  return weft_buffer_string(&entry).data;
}

// Drops the "_12" that makes a name unique in its module.
static WeftString without_number(WeftString name) {
  size_t end = name.size;
  while (end && is_digit(name.data[end - 1])) end--;
  bool numbered = end > 1 && end < name.size && name.data[end - 1] == '_';
  return numbered ? weft_string_slice(name, 0, end - 1) : name;
}

// The linker defines this as the start of the library that it is used in.
extern const ElfW(Ehdr) own_header[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

// The notes of this library, among which is the linker's hash of all its contents.
static void put_build_id(WeftBuffer *out) {
  const char *base = (const char *)own_header;
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + own_header->e_phoff);
  for (size_t i = 0; i < own_header->e_phnum; i++)
    if (segments[i].p_type == PT_NOTE)
      weft_buffer_append(out, base + segments[i].p_vaddr, segments[i].p_filesz);
}

KernelIdentity identify_kernel(WeftArena *arena, const WeftOp *func, const Target *target,
                               const WeftDeviceInfo *device) {
  WeftString text = op_to_text(arena, func, (WeftPrintOptions){.local_scope = true});
  const char *stem = entry_name(arena, without_number(weft_symbol_attr(func)->string));
  WeftBuffer facts = {arena};
  put_build_id(&facts);
  weft_buffer_printf(&facts, "\n%s %s %s %s %d %d %s\n", target->triple, target->cpu,
                     target->features, target->libraries, device->compute_capability,
                     device->driver_version, stem);
  // The name ends where the parameters begin.
  weft_buffer_put_string(&facts, weft_string_slice(text, weft_string_find(text, "("), text.size));
  WeftDigest key = weft_digest_bytes(facts.data, facts.size);
  return (KernelIdentity){text, weft_arena_printf(arena, "%s_%016" PRIx64, stem, key.high), key};
}
