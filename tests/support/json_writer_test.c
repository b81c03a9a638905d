/* The JSON writer's commas, and its numbers and strings at their edges. */
#include "helpers/test.h"
#include "support/json_writer.h"
#include "support/put.h"

#include <inttypes.h>
#include <jansson.h>

TEST(commas_go_between_values_only) {
  Text text = {0};
  braid__json_begin(&text, NULL, '{');
  braid__json_begin(&text, "empty", '[');
  braid__json_end(&text, ']');
  braid__json_begin(&text, "values", '[');
  braid__json_new_line(&text, 1);
  braid__json_add_string(&text, NULL, "[");
  braid__json_add_signed(&text, NULL, INT64_MIN);
  braid__json_new_line(&text, 0);
  braid__json_add_number(&text, NULL, 7.005);
  braid__json_add_bool(&text, NULL, false);
  braid__json_end(&text, ']');
  const char *volatile long_key = "a_key_of_more_than_thirty_two_bytes";
  braid__json_add_word(&text, long_key, "");
  braid__json_add_rounded(&text, "rounded", 0.26, 1);
  braid__json_add_bytes(&text, "bytes", "\"\n\xFF", 3);
  braid__json_end(&text, '}');
  assert_string_equal(braid__text_string(&text),
                      "{\"empty\":[],\"values\":[\n \"[\",-9223372036854775808,\n7.005,false],"
                      "\"a_key_of_more_than_thirty_two_bytes\":\"\",\"rounded\":0.3,\"bytes\":"
                      "\"\\\"\\u000a\\ufffd\"}");
  json_t *parsed = json_loads(text.data, 0, NULL);
  assert_non_null(parsed);
  json_decref(parsed);
  free(text.data);
}

TEST(numbers_are_put_as_printf_does) {
  for (uint64_t power = 1, i = 0; i < BRAID_MAX_DIGITS; i++, power *= 10) {
    const uint64_t values[] = {power - 1, power, power + 5, UINT64_MAX / power};
    for (size_t j = 0; j < BRAID_COUNT(values); j++) {
      char put[64], printed[64];
      *braid__put_thousandths(braid__put_decimal(put, values[j]), values[j]) = '\0';
      snprintf(printed, sizeof printed, "%" PRIu64 "%" PRIu64 ".%03" PRIu64, values[j],
               values[j] / 1000, values[j] % 1000);
      assert_string_equal(put, printed);
    }
  }
}

TEST(short_strings_are_escaped_like_long_ones) {
  for (size_t length = 1; length <= 18; length++)
    for (size_t place = 0; place < length; place++)
      for (int byte = 0; byte < 256; byte++) {
        char bytes[] = "abcdefghijklmnopqr", quick[64], plain[64];
        bytes[place] = (char)byte;
        *braid__put_quoted(quick, bytes, length) = '\0';
        *braid__put(braid__put_escaped(braid__put(plain, "\""), bytes, length), "\"") = '\0';
        assert_string_equal(quick, plain);
      }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(commas_go_between_values_only),
                                     cmocka_unit_test(numbers_are_put_as_printf_does),
                                     cmocka_unit_test(short_strings_are_escaped_like_long_ones)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
