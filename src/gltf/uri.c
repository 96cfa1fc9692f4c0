#include "gltf/uri.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static int hex_digit(char digit) {
    const char lower = kiln_lower(digit);
    return kiln_is_digit(digit) ? digit - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// The byte that an escape at `text` stands for, or -1.
static int escaped_byte(const char *text) {
    return *text == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0
               ? hex_digit(text[1]) * 16 + hex_digit(text[2])
               : -1;
}

static size_t percent_decode(const char *text, int min_byte, uint8_t *out) {
    size_t size = 0;
    while (*text) {
        const int byte = escaped_byte(text);
        out[size++] = (uint8_t)(byte >= min_byte ? byte : *text);
        text += byte >= min_byte ? 3 : 1;
    }
    return size;
}

// Accepts the URL-safe alphabet, line breaks and missing padding. `out` may be `text`.
static bool base64_decode(const uint8_t *text, size_t length, uint8_t *out, size_t *size) {
    int8_t values[256];
    memset(values, -1, sizeof values);
    for (int8_t i = 0; i < 64; i++) {
        values[(uint8_t)BASE64[i]] = i;
    }
    values['-'] = 62;
    values['_'] = 63;
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        if (values[text[i]] >= 0) {
            bits = bits << 6 | (uint8_t)values[text[i]];
            bit_count += 6;
            if (bit_count >= 8) {
                bit_count -= 8;
                out[written++] = (uint8_t)(bits >> bit_count);
            }
        } else if (!text[i] || !strchr("= \t\r\n", text[i])) {
            return false;
        }
    }
    *size = written;
    return true;
}

bool kiln_data_uri_decode(const char *uri, Arena *arena, Bytes *bytes, const char **mime_type) {
    const char *type = uri + strlen("data:");
    const char *comma = strchr(type, ',');
    if (!comma) {
        return false;
    }
    const char *header = kiln_arena_text(arena, type, (size_t)(comma - type));
    *mime_type = kiln_arena_text(arena, type, strcspn(type, ";,"));
    const uint8_t *text = (const uint8_t *)comma + 1;
    size_t length = strlen(comma + 1);
    uint8_t *out = KILN_ALLOC(arena, uint8_t, length);
    if (!header || !*mime_type || !out) {
        return false;
    }
    const bool is_base64 = kiln_text_ends_folded(header, ";base64");
    if (!is_base64 || memchr(text, '%', length)) {
        length = percent_decode(comma + 1, 0, out);
        text = out;
    }
    *bytes = (Bytes){out, length};
    return !is_base64 || base64_decode(text, length, out, &bytes->size);
}

char *kiln_data_uri_encode(Bytes bytes, const char *mime_type, Arena *arena) {
    const size_t room = strlen(mime_type) + sizeof "data:;base64," + (bytes.size + 2) / 3 * 4;
    char *uri = KILN_ALLOC(arena, char, room);
    if (!uri) {
        return NULL;
    }
    char *out = uri + snprintf(uri, room, "data:%s;base64,", mime_type);
    for (size_t at = 0; at < bytes.size; at += 3) {
        const size_t count = KILN_MIN(bytes.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) {
            bits |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = (char)(i <= count ? BASE64[bits >> (18 - 6 * i) & 63] : '=');
        }
    }
    *out = '\0';
    return uri;
}

char *kiln_uri_decode(const char *uri, Arena *arena) {
    uint8_t *name = KILN_ZEROED(arena, uint8_t, strlen(uri) + 1);
    if (name) {
        percent_decode(uri, 1, name);
    }
    return (char *)name;
}

static bool is_letter(char letter) {
    return kiln_lower(letter) >= 'a' && kiln_lower(letter) <= 'z';
}

static char *percent_encode(const char *name, const char *kept, Arena *arena) {
    char *uri = KILN_ZEROED(arena, char, strlen(name) * 3 + 1);
    for (char *out = uri; out && *name; name++) {
        if (is_letter(*name) || kiln_is_digit(*name) || strchr(kept, *name)) {
            *out++ = *name;
        } else {
            out += snprintf(out, 4, "%%%02X", (uint8_t)*name);
        }
    }
    return uri;
}

char *kiln_uri_encode(const char *name, Arena *arena) {
    return percent_encode(name, "-._~", arena);
}

char *kiln_uri_encode_path(const char *path, Arena *arena) {
    return percent_encode(path, "-._~/", arena);
}

bool kiln_uri_is_url(const char *uri) {
    size_t scheme = 0;
    while (is_letter(uri[scheme]) || (scheme && uri[scheme] && strchr("0123456789+-.", uri[scheme]))) {
        scheme++;
    }
    // One letter is a Windows drive.
    return kiln_text_starts(uri, "//") || (scheme > 1 && kiln_text_starts(uri + scheme, ":/")) ||
           kiln_text_starts_folded(uri, "blob:");
}
