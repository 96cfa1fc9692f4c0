#include "base/decimal.h"
#include "support/test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Text {
    char letters[KILN_DECIMAL_ROOM + 1];
} Text;

static Text written(double value) {
    Text text;
    const size_t length = kiln_decimal_write(text.letters, value);
    REQUIRE(length <= KILN_DECIMAL_ROOM);
    text.letters[length] = '\0';
    return text;
}

static int significant_digits(const char *text) {
    int count = 0;
    int last_nonzero = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        last_nonzero = *text > '0' ? count : last_nonzero;
    }
    return last_nonzero;
}

// The C library is the oracle: the text parses to the same bits, and one digit fewer would not.
static void check_shortest_round_trip(double value) {
    const Text text = written(value);
    char *end;
    const double parsed = strtod(text.letters, &end);
    assert_string_equal(end, "");
    assert_memory_equal(&parsed, &value, sizeof value);
    const int digits = significant_digits(text.letters);
    if (digits > 1) {
        char shorter[48];
        snprintf(shorter, sizeof shorter, "%.*e", digits - 2, value);
        if (strtod(shorter, NULL) == value) {
            fail_msg("%s is longer than %s", text.letters, shorter);
        }
    }
}

TEST(known_values_have_their_usual_text) {
    static const struct {
        double value;
        const char *text;
    } CASES[] = {
        {0.0, "0"},
        {-0.0, "-0"},
        {100, "100"},
        {-2.5, "-2.5"},
        {0.1, "0.1"},
        {0.1 + 0.2, "0.30000000000000004"},
        {0.00025, "0.00025"},
        {1e-7, "1e-7"},
        {6378137.123456789, "6378137.123456789"},
        {0x1p53, "9007199254740992"},
        {1e23, "1e23"},
        {DBL_TRUE_MIN, "5e-324"},
        {-DBL_MAX, "-1.7976931348623157e308"},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        const Text text = written(CASES[i].value);
        assert_string_equal(text.letters, CASES[i].text);
    }
}

static void check_with_neighbours(double value) {
    check_shortest_round_trip(nextafter(value, 0));
    check_shortest_round_trip(value);
    check_shortest_round_trip(nextafter(value, INFINITY));
}

TEST(powers_of_two_and_ten_and_their_neighbours_round_trip) {
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        check_with_neighbours(ldexp(1, exponent));
    }
    for (int exponent = -30; exponent <= 30; exponent++) {
        check_with_neighbours(pow(10, exponent));
    }
}

TEST(random_doubles_round_trip_in_the_fewest_digits) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        const uint64_t bits = random_next(&random);
        double any;
        memcpy(&any, &bits, sizeof any);
        check_shortest_round_trip(isfinite(any) ? any : 0);
        const double scale = pow(10, random_below(&random, 24));
        check_shortest_round_trip((random_unit(&random) - 0.5) * scale * 1e-7);
        check_shortest_round_trip(random_below(&random, 1000000) / scale);
    }
}

TEST(integers_match_printf) {
    static const int64_t CASES[] = {0, 7, -7, 10, 4294967296, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        char text[KILN_DECIMAL_ROOM];
        char expected[KILN_DECIMAL_ROOM];
        snprintf(expected, sizeof expected, "%lld", (long long)CASES[i]);
        assert_int_equal(kiln_decimal_write_integer(text, CASES[i]), strlen(expected));
        assert_memory_equal(text, expected, strlen(expected));
    }
}

TEST(a_shortened_float_is_the_same_float_in_nine_digits_or_fewer) {
    assert_true(kiln_decimal_shorten(0.1F) == 0.1);
    assert_true(kiln_decimal_shorten(-1234.56F) == -1234.56);
    Random random = {2};
    for (int i = 0; i < 20000; i++) {
        const float value = (float)((random_unit(&random) - 0.5) * pow(10, random_below(&random, 20)) * 1e-10);
        const double shortened = kiln_decimal_shorten(value);
        assert_true((float)shortened == value);
        if (fabsf(value) > 1e-5F && fabsf(value) < 1e5F) {
            const Text text = written(shortened);
            assert_in_range(significant_digits(text.letters), 1, 9);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_have_their_usual_text),
        cmocka_unit_test(powers_of_two_and_ten_and_their_neighbours_round_trip),
        cmocka_unit_test(random_doubles_round_trip_in_the_fewest_digits),
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(a_shortened_float_is_the_same_float_in_nine_digits_or_fewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
