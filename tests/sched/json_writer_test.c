/* The JSON writer's commas, and its numbers and strings at their edges. */
#include "support/json_writer.h"
#include "support/test.h"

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
  braid__json_thousandths(&text, 7005);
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

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(commas_go_between_values_only)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
