#include "base/json_writer.h"
#include "support/test.h"

#include <math.h>

#define REPLACEMENT "\xEF\xBF\xBD"

// Frees the writer.
static void check_text(JsonWriter *writer, const char *expected) {
    kiln_buffer_byte(&writer->out, '\0');
    REQUIRE(!writer->out.failed);
    assert_string_equal((const char *)writer->out.data, expected);
    kiln_buffer_free(&writer->out);
}

static void check_string(const char *text, size_t length, const char *expected) {
    JsonWriter writer = {0};
    kiln_json_sized_string(&writer, text, length);
    check_text(&writer, expected);
}

#define CHECK_STRING(literal, expected) check_string(literal, sizeof(literal) - 1, "\"" expected "\"")

TEST(commas_fall_only_between_values) {
    JsonWriter writer = {0};
    kiln_json_open(&writer, '{');
    kiln_json_string_member(&writer, "name", "Box");
    kiln_json_numbers_member(&writer, "none", NULL, 0);
    kiln_json_key(&writer, "list");
    kiln_json_open(&writer, '[');
    kiln_json_open(&writer, '{');
    kiln_json_close(&writer, '}');
    kiln_json_bool(&writer, true);
    kiln_json_bool(&writer, false);
    kiln_json_raw(&writer, "[1]ignored", 3);
    kiln_json_close(&writer, ']');
    kiln_json_integer_member(&writer, "least", INT64_MIN);
    kiln_json_close(&writer, '}');
    check_text(&writer, "{\"name\":\"Box\",\"none\":[],\"list\":[{},true,false,[1]],\"least\":-9223372036854775808}");
}

TEST(numbers_are_short_and_those_that_json_lacks_are_null) {
    static const double VALUES[] = {1, 0.1, -0.0, 1e300, NAN, INFINITY, -INFINITY};
    JsonWriter writer = {0};
    kiln_json_numbers_member(&writer, "a\"b", VALUES, KILN_COUNT_OF(VALUES));
    check_text(&writer, "\"a\\\"b\":[1,0.1,-0,1e300,null,null,null]");
}

TEST(quotes_and_control_characters_are_escaped) {
    CHECK_STRING("", "");
    CHECK_STRING("a\"b\\c/d", "a\\\"b\\\\c/d");
    CHECK_STRING("\n\t\x1B\x1F \x7F", "\\n\\u0009\\u001b\\u001f \\u007f");
    CHECK_STRING("a\0b", "a\\u0000b");
}

TEST(utf8_passes_and_other_bytes_are_replaced) {
    CHECK_STRING("é木😀", "é木😀");
    CHECK_STRING("T\xFCr", "T" REPLACEMENT "r");
    CHECK_STRING("\xC0\xA2", REPLACEMENT REPLACEMENT);
    CHECK_STRING("\xED\xA0\x80", REPLACEMENT REPLACEMENT REPLACEMENT);
    CHECK_STRING("\xC3\"", REPLACEMENT "\\\"");
    check_string("é", 1, "\"" REPLACEMENT "\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_fall_only_between_values),
        cmocka_unit_test(numbers_are_short_and_those_that_json_lacks_are_null),
        cmocka_unit_test(quotes_and_control_characters_are_escaped),
        cmocka_unit_test(utf8_passes_and_other_bytes_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
