#include "parse/blobs.h"

enum {
  /* Other resources are parsed from a copy of the skeleton, which should stay small. */
  MAX_OTHER_BYTES = 1 << 20,
  ALIGNMENT_DIGITS = 8,
};

static const char unusual[] = "its resources are not written as MLIR prints them";

/* Has no branch, so that the compiler can use vector instructions. */
static bool decode(const char *digits, size_t count, char *bytes) {
  uint8_t is_bad = 0;
  for (size_t i = 0; i < count; i++) {
    uint8_t byte = 0;
    for (size_t half = 0; half < 2; half++) {
      uint8_t digit = (uint8_t)digits[2 * i + half];
      is_bad |= ((uint8_t)(digit - '0') > 9) & ((uint8_t)((digit | 0x20) - 'a') > 5);
      byte = (uint8_t)(byte << 4) | (uint8_t)((digit & 0xF) + (digit > '9' ? 9 : 0));
    }
    bytes[i] = (char)byte;
  }
  return !is_bad;
}

/* The alignment comes first, in four bytes from the lowest up. */
static bool read_blob(MlirStringRef string, Blob *blob) {
  size_t prefix = strlen("0x") + ALIGNMENT_DIGITS;
  char bytes[ALIGNMENT_DIGITS / 2];
  if (string.length < prefix || string.length % 2 || !braid__ref_starts_with(string, "0x") ||
      !decode(string.data + strlen("0x"), sizeof bytes, bytes))
    return false;
  for (size_t i = 0; i < sizeof bytes; i++)
    blob->alignment |= (uint32_t)(uint8_t)bytes[i] << (8 * i);
  blob->digits = mlirStringRefCreate(string.data + prefix, string.length - prefix);
  return __builtin_popcount(blob->alignment) == 1;
}

static const char *scan_blobs(Tokens *tokens, Blobs *blobs, MlirStringRef *entries) {
  const char *first = tokens->at;
  if (blobs->count > 0)
    return unusual;
  if (braid__take(tokens, "}"))
    return NULL;
  do {
    Blob blob = {.key = braid__take_key(tokens)};
    if (!blob.key.data || !braid__take(tokens, ":") ||
        !read_blob(braid__take_plain_string(tokens), &blob))
      return unusual;
    BRAID_PUSH(*blobs, blob);
  } while (braid__take(tokens, ","));
  *entries = braid__between(first, tokens->at);
  return braid__take(tokens, "}") ? NULL : unusual;
}

static const char *scan_dialects(Tokens *tokens, Blobs *blobs, MlirStringRef *entries) {
  if (braid__take(tokens, "}"))
    return NULL;
  if (!braid__ref_is(braid__take_word(tokens), "builtin"))
    return "it has resources of a dialect other than builtin";
  if (!braid__take(tokens, ":") || !braid__take(tokens, "{"))
    return unusual;
  const char *why_serial = scan_blobs(tokens, blobs, entries);
  if (why_serial || braid__take(tokens, "}"))
    return why_serial;
  return braid__take(tokens, ",") ? "it has resources of a dialect other than builtin" : unusual;
}

/* Moves past the brace that closes the one just read. MLIR will check what lies between. */
static const char *skip_others(Tokens *tokens) {
  const char *first = tokens->at;
  for (size_t depth = 1; depth > 0;) {
    if (braid__take(tokens, "{"))
      depth++;
    else if (braid__take(tokens, "}"))
      depth--;
    else if (tokens->at == tokens->end)
      return unusual;
    else
      tokens->at =
          *tokens->at == '"' ? braid__skip_string(tokens->at, tokens->end) : tokens->at + 1;
  }
  return tokens->at - first > MAX_OTHER_BYTES ? "it has large external resources" : NULL;
}

const char *braid__scan_metadata(Tokens *tokens, Blobs *blobs, MlirStringRef *entries) {
  braid__take(tokens, "{-#");
  if (braid__take(tokens, "#-}"))
    return NULL;
  do {
    bool is_of_dialects = braid__ref_is(braid__take_word(tokens), "dialect_resources");
    if (!braid__take(tokens, ":") || !braid__take(tokens, "{"))
      return unusual;
    const char *why_serial =
        is_of_dialects ? scan_dialects(tokens, blobs, entries) : skip_others(tokens);
    if (why_serial)
      return why_serial;
  } while (braid__take(tokens, ","));
  return braid__take(tokens, "#-}") ? NULL : unusual;
}

size_t braid__count_lines_among_blobs(const Blobs *blobs, MlirStringRef entries) {
  size_t lines = 0;
  const char *at = entries.data;
  BRAID_EACH (blob, *blobs) {
    lines += braid__count_lines(braid__between(at, blob->digits.data));
    at = blob->digits.data + blob->digits.length;
  }
  return lines + braid__count_lines(braid__between(at, entries.data + entries.length));
}

/* How many of the blob's bytes begin before `place`. */
static size_t bytes_before(const Blob *blob, const char *place) {
  size_t digits = place > blob->digits.data ? (size_t)(place - blob->digits.data) : 0;
  return (BRAID_MIN(digits, blob->digits.length) + 1) / 2;
}

bool braid__decode_blobs(const Blobs *blobs, MlirStringRef part) {
  bool is_valid = true;
  BRAID_EACH (blob, *blobs) {
    size_t from = bytes_before(blob, part.data), to = bytes_before(blob, part.data + part.length);
    if (from < to)
      is_valid &= decode(blob->digits.data + 2 * from, to - from, blob->bytes + from);
  }
  return is_valid;
}
