// Bytes to and from upper-case hex digits, at the speed that model weights need.
#ifndef WEFT_TEXT_HEX_H
#define WEFT_TEXT_HEX_H

#include <weft/support.h>

// Decodes 2 * `size` digits of either case into `size` bytes; false if one is no hex digit.
bool hex_decode(const char *digits, size_t size, uint8_t *bytes);
void hex_encode(const uint8_t *bytes, size_t size, char *digits);

#endif
