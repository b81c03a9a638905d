#include "support/json.h"

enum {
  /* Skipping recurses, so nesting is bounded. */
  MAX_DEPTH = 200,
  /* Beyond a double's range, and small enough to count up to. */
  MAX_EXPONENT = 400,
  REPLACEMENT_CHARACTER = 0xFFFD,
};

static void fail(Json *json) {
  if (json->status == JSON_OK)
    json->status = json->next == EOF ? JSON_CUT_SHORT : JSON_MALFORMED;
  json->next = EOF;
}

static int consume(Json *json) {
  int byte = json->next;
  if (BRAID_LIKELY(byte != EOF))
    json->next = getc_unlocked(json->file);
  return byte;
}

static bool accept(Json *json, int byte) { return json->next == byte && consume(json) == byte; }

static void expect(Json *json, const char *bytes) {
  for (; *bytes; bytes++)
    if (!accept(json, (unsigned char)*bytes))
      fail(json);
}

void braid__json_open(Json *json, FILE *file) {
  *json = (Json){.file = file, .next = getc_unlocked(file), .line = 1};
  if (json->next == 0xEF)
    expect(json, "\xEF\xBB\xBF");
}

void braid__json_close(Json *json) {
  free(json->key.data);
  free(json->skipped.data);
}

int braid__json_peek(Json *json) {
  while (json->next == ' ' || json->next == '\n' || json->next == '\r' || json->next == '\t')
    json->line += consume(json) == '\n';
  return json->next;
}

bool braid__json_enter(Json *json, char bracket) {
  if (braid__json_peek(json) != bracket) {
    braid__json_skip(json);
    return false;
  }
  consume(json);
  json->is_first = true;
  if (++json->depth > MAX_DEPTH)
    fail(json);
  return true;
}

static bool has_more(Json *json, char closing_bracket) {
  bool is_first = json->is_first;
  json->is_first = false;
  braid__json_peek(json);
  if (accept(json, closing_bracket)) {
    json->depth--;
    return false;
  }
  if (!is_first)
    expect(json, ",");
  return json->status == JSON_OK;
}

bool braid__json_element(Json *json) { return has_more(json, ']'); }

const char *braid__json_key(Json *json) {
  if (!has_more(json, '}'))
    return NULL;
  if (braid__json_peek(json) != '"')
    fail(json);
  const char *key = braid__json_string(json, &json->key);
  braid__json_peek(json);
  expect(json, ":");
  return json->status == JSON_OK ? key : NULL;
}

static void add_byte(Text *text, unsigned byte) {
  *braid__text_reserve(text, 1) = (char)byte;
  text->length++;
}

static void add_code_point(Text *text, unsigned code) {
  if (code == 0 || (code >= 0xD800 && code < 0xE000))
    code = REPLACEMENT_CHARACTER;
  static const unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
  unsigned followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  add_byte(text, leads[followers] | code >> (6 * followers));
  while (followers-- > 0)
    add_byte(text, 0x80 | (code >> (6 * followers) & 0x3F));
}

/* Consumes a byte of `choices` and returns its index. */
static unsigned one_of(Json *json, const char *choices) {
  const char *choice = json->next > 0 ? strchr(choices, json->next) : NULL;
  if (!choice) {
    fail(json);
    return 0;
  }
  consume(json);
  return (unsigned)(choice - choices);
}

/* Returns the UTF-16 code unit that follows a backslash. */
static unsigned read_escape(Json *json) {
  if (!accept(json, 'u'))
    return (unsigned char)"\"\\/\b\f\n\r\t"[one_of(json, "\"\\/bfnrt")];
  unsigned unit = 0;
  for (int i = 0; i < 4; i++) {
    unsigned digit = one_of(json, "0123456789abcdefABCDEF");
    unit = unit << 4 | (digit < 16 ? digit : digit - 6);
  }
  return unit;
}

static void add_escape(Json *json, Text *text) {
  unsigned code = read_escape(json);
  while (code >> 10 == 0xD800 >> 10 && accept(json, '\\')) {
    unsigned second = read_escape(json);
    if (second >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (second & 0x3FF));
    } else {
      add_code_point(text, code);
      code = second;
    }
  }
  add_code_point(text, code);
}

const char *braid__json_string(Json *json, Text *text) {
  bool is_string = braid__json_peek(json) == '"';
  if (is_string)
    consume(json);
  else
    braid__json_skip(json);
  text->length = 0;
  while (is_string && json->status == JSON_OK && !accept(json, '"')) {
    if (json->next < ' ')
      fail(json);
    else if (accept(json, '\\'))
      add_escape(json, text);
    else
      add_byte(text, (unsigned)consume(json));
  }
  return braid__text_string(text);
}

static bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }

/* Appends one or more digits to `*value`, and returns how many. */
static double read_digits(Json *json, double *value) {
  if (!is_digit(json->next))
    fail(json);
  double count = 0;
  for (; is_digit(json->next); count++)
    *value = 10 * *value + (consume(json) - '0');
  return count;
}

/* strtod would follow the locale, and is several times slower. */
static double read_number(Json *json) {
  double sign = accept(json, '-') ? -1 : 1, value = 0, exponent = 0;
  read_digits(json, &value);
  double decimals = accept(json, '.') ? read_digits(json, &value) : 0;
  if (accept(json, 'e') || accept(json, 'E')) {
    bool is_negative = !accept(json, '+') && accept(json, '-');
    read_digits(json, &exponent);
    exponent = is_negative ? -exponent : exponent;
  }
  exponent -= decimals;
  double scale = 1;
  for (int i = 0; i < MAX_EXPONENT && (i < exponent || i < -exponent); i++)
    scale *= 10;
  return sign * (exponent < 0 ? value / scale : value * scale);
}

double braid__json_number(Json *json) {
  int first = braid__json_peek(json);
  if (first == '-' || is_digit(first))
    return read_number(json);
  braid__json_skip(json);
  return 0;
}

void braid__json_skip(Json *json) {
  switch (braid__json_peek(json)) {
  case '{':
    for (braid__json_enter(json, '{'); braid__json_key(json);)
      braid__json_skip(json);
    break;
  case '[':
    for (braid__json_enter(json, '['); braid__json_element(json);)
      braid__json_skip(json);
    break;
  case '"':
    braid__json_string(json, &json->skipped);
    break;
  case 't':
    expect(json, "true");
    break;
  case 'f':
    expect(json, "false");
    break;
  case 'n':
    expect(json, "null");
    break;
  default:
    read_number(json);
  }
}
