// Keeps Lua's pattern matching within the time limit. A match backtracks, can take years, and never calls the hook. So
// each search first runs here, under the limit, and Lua then repeats a search that is known to end. The rules are those
// of section 6.4.1 of the Lua 5.4 manual.
//
// No simpler bound is safe. A worst case worked out from the lengths would refuse everyday patterns, such as
// "^%s*(.-)%s*$" on a few kilobytes. A watchdog could stop Lua's matcher only with a signal, which a library must not
// use.
#include "author/recipe/values.h"

#include <ctype.h>

enum {
    MAX_CAPTURES = 32,
    MAX_DEPTH = 250, // above Lua's own, so that its error comes first
};

// What an attempt gives in place of the end of its match.
enum {
    NO_MATCH = -1,
    MALFORMED = -2, // Lua will raise an error at the same point
};

enum {
    STILL_OPEN = -1,
    POSITION_ONLY = -2,
};

typedef struct Captures {
    int count;
    ptrdiff_t starts[MAX_CAPTURES];
    ptrdiff_t lengths[MAX_CAPTURES];
} Captures;

// Lua ends both strings with a zero, which may be read.
typedef struct Matcher {
    lua_State *lua;
    const unsigned char *text;
    ptrdiff_t length;
    const unsigned char *pattern_end;
    Captures captures;
} Matcher;

static bool is_in_class(int letter, int name) {
    static const char NAMES[] = "acdglpsuwx";
    static int (*const TESTS[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *found = name ? strchr(NAMES, tolower(name)) : NULL;
    if (!found && tolower(name) != 'z') {
        return letter == name;
    }
    return (found ? TESTS[found - NAMES](letter) != 0 : letter == 0) != (isupper(name) != 0);
}

// What follows one character, class or set. NULL if it is unfinished.
static const unsigned char *skip_item(const Matcher *matcher, const unsigned char *item) {
    if (*item != '[') {
        return *item != '%' ? item + 1 : item + 1 < matcher->pattern_end ? item + 2 : NULL;
    }
    const unsigned char *first = item + 1 + (item[1] == '^');
    for (const unsigned char *at = first; at < matcher->pattern_end; at++) {
        kiln_lua_step(matcher->lua);
        if (*at == ']' && at > first) {
            return at + 1;
        }
        at += *at == '%' && at + 1 < matcher->pattern_end;
    }
    return NULL;
}

static bool accepts(const Matcher *matcher, const unsigned char *item, const unsigned char *end, int letter) {
    kiln_lua_step(matcher->lua);
    if (*item != '[') {
        return *item == '%' ? is_in_class(letter, item[1]) : *item == '.' || *item == letter;
    }
    const bool is_inverted = item[1] == '^';
    bool is_listed = false;
    for (const unsigned char *at = item + 1 + is_inverted; !is_listed && at < end - 1;) {
        kiln_lua_step(matcher->lua);
        const int size = *at == '%' ? 2 : at[1] == '-' && at + 3 < end ? 3 : 1;
        is_listed = size == 2 ? is_in_class(letter, at[1]) : letter >= at[0] && letter <= at[size - 1];
        at += size;
    }
    return is_listed != is_inverted;
}

static ptrdiff_t skip_same(const Matcher *matcher, ptrdiff_t at, const unsigned char *other, ptrdiff_t length) {
    if (length < 0 || length > matcher->length - at) {
        return NO_MATCH;
    }
    for (ptrdiff_t i = 0; i < length; i++) {
        kiln_lua_step(matcher->lua);
        if (matcher->text[at + i] != other[i]) {
            return NO_MATCH;
        }
    }
    return at + length;
}

static ptrdiff_t skip_balanced(const Matcher *matcher, ptrdiff_t at, const unsigned char pair[2]) {
    if (at >= matcher->length || matcher->text[at] != pair[0]) {
        return NO_MATCH;
    }
    for (ptrdiff_t open = 1; ++at < matcher->length;) {
        kiln_lua_step(matcher->lua);
        open += matcher->text[at] == pair[1] ? -1 : matcher->text[at] == pair[0];
        if (!open) {
            return at + 1;
        }
    }
    return NO_MATCH;
}

// %b, %f or a capture's number. Moves `*pattern` past it.
static ptrdiff_t skip_special(const Matcher *matcher, ptrdiff_t at, const unsigned char **pattern) {
    const unsigned char *rest = *pattern + 2;
    if (rest[-1] == 'b') {
        const bool is_whole = matcher->pattern_end - rest >= 2;
        *pattern = is_whole ? rest + 2 : rest;
        return is_whole ? skip_balanced(matcher, at, rest) : MALFORMED;
    }
    if (rest[-1] == 'f') {
        const unsigned char *end = *rest == '[' ? skip_item(matcher, rest) : NULL;
        if (!end) {
            return MALFORMED;
        }
        *pattern = end;
        const bool was_in = accepts(matcher, rest, end, at ? matcher->text[at - 1] : 0);
        return !was_in && accepts(matcher, rest, end, matcher->text[at]) ? at : NO_MATCH;
    }
    const Captures *captures = &matcher->captures;
    const int number = rest[-1] - '1';
    *pattern = rest;
    return number < 0 || number >= captures->count || captures->lengths[number] == STILL_OPEN
               ? MALFORMED
               : skip_same(matcher, at, matcher->text + captures->starts[number], captures->lengths[number]);
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static ptrdiff_t attempt(Matcher *matcher, ptrdiff_t at, const unsigned char *pattern, int depth);

static ptrdiff_t attempt_bracket(Matcher *matcher, ptrdiff_t at, const unsigned char *pattern, int depth) {
    Captures *captures = &matcher->captures;
    const bool opens = *pattern == '(';
    const bool is_position = opens && pattern[1] == ')';
    int number = captures->count - !opens;
    while (!opens && number >= 0 && captures->lengths[number] != STILL_OPEN) {
        number--;
    }
    if (number < 0 || number == MAX_CAPTURES) {
        return MALFORMED;
    }
    if (opens) {
        captures->starts[captures->count++] = at;
    }
    captures->lengths[number] = is_position ? POSITION_ONLY : opens ? STILL_OPEN : at - captures->starts[number];
    const ptrdiff_t end = attempt(matcher, at, pattern + 1 + is_position, depth + 1);
    captures->count -= opens;
    captures->lengths[number] = STILL_OPEN;
    return end;
}

// The item accepts the letter at `at`, and `*suffix` is *, + or -.
static ptrdiff_t attempt_repeats(Matcher *matcher, ptrdiff_t at, const unsigned char *item, const unsigned char *suffix,
                                 int depth) {
    ptrdiff_t reach = at;
    for (;; reach++) {
        const ptrdiff_t end = *suffix == '-' ? attempt(matcher, reach, suffix + 1, depth + 1) : NO_MATCH;
        if (end != NO_MATCH) {
            return end;
        }
        if (reach == matcher->length || !accepts(matcher, item, suffix, matcher->text[reach])) {
            break;
        }
    }
    ptrdiff_t end = NO_MATCH;
    for (; *suffix != '-' && end == NO_MATCH && reach >= at + (*suffix == '+'); reach--) {
        end = attempt(matcher, reach, suffix + 1, depth + 1);
    }
    return end;
}

static ptrdiff_t attempt(Matcher *matcher, ptrdiff_t at, const unsigned char *pattern, int depth) {
    if (depth > MAX_DEPTH) {
        kiln_lua_fail(matcher->lua, "pattern too complex");
    }
    while (at >= 0 && pattern < matcher->pattern_end) {
        kiln_lua_step(matcher->lua);
        if (*pattern == '(' || *pattern == ')') {
            return attempt_bracket(matcher, at, pattern, depth);
        }
        if (*pattern == '$' && pattern + 1 == matcher->pattern_end) {
            return at == matcher->length ? at : NO_MATCH;
        }
        if (*pattern == '%' && (pattern[1] == 'b' || pattern[1] == 'f' || isdigit(pattern[1]))) {
            at = skip_special(matcher, at, &pattern);
            continue;
        }
        const unsigned char *suffix = skip_item(matcher, pattern);
        if (!suffix) {
            return MALFORMED;
        }
        const bool is_optional = *suffix == '?' || *suffix == '*' || *suffix == '-';
        const bool fits = at < matcher->length && accepts(matcher, pattern, suffix, matcher->text[at]);
        if (fits && (*suffix == '*' || *suffix == '+' || *suffix == '-')) {
            return attempt_repeats(matcher, at, pattern, suffix, depth);
        }
        const ptrdiff_t end = fits && is_optional ? attempt(matcher, at + 1, suffix + 1, depth + 1) : NO_MATCH;
        if (end != NO_MATCH) {
            return end;
        }
        at = is_optional ? at : fits ? at + 1 : NO_MATCH;
        pattern = suffix + is_optional;
    }
    return at;
}
// NOLINTEND(misc-no-recursion)

typedef struct Search {
    lua_Integer start; // as Lua counts
    lua_Integer max_matches;
    bool may_anchor;
    bool is_plain;
} Search;

static int search_then_call(lua_State *lua, Search search) {
    size_t length;
    size_t pattern_length;
    const unsigned char *text = (const unsigned char *)luaL_checklstring(lua, 1, &length);
    const unsigned char *pattern = (const unsigned char *)luaL_checklstring(lua, 2, &pattern_length);
    Matcher matcher = {lua, text, (ptrdiff_t)length, pattern + pattern_length, {0}};
    const bool is_anchored = search.may_anchor && *pattern == '^';
    const lua_Integer start = search.start < 0 ? matcher.length + search.start : search.start - 1;
    ptrdiff_t last_end = NO_MATCH;
    for (ptrdiff_t at = (ptrdiff_t)KILN_MAX(start, 0); at <= matcher.length && search.max_matches > 0;) {
        kiln_lua_step(lua);
        const ptrdiff_t end = search.is_plain ? skip_same(&matcher, at, pattern, (ptrdiff_t)pattern_length)
                                              : attempt(&matcher, at, pattern + is_anchored, 0);
        if (end == MALFORMED || is_anchored) {
            break;
        }
        const bool is_match = end != NO_MATCH && end != last_end;
        search.max_matches -= is_match;
        last_end = is_match ? end : last_end;
        at = is_match ? end : at + 1;
    }
    return kiln_lua_call_original(lua);
}

// Without a special character, `find` takes even a closing bracket for plain text.
static int find(lua_State *lua) {
    size_t length;
    const char *pattern = luaL_checklstring(lua, 2, &length);
    bool has_special = false;
    for (size_t i = 0; i < length && !has_special; i++) {
        has_special = pattern[i] && strchr("^$*+?.([%-", pattern[i]);
    }
    const bool is_plain = lua_toboolean(lua, 4) || !has_special;
    return search_then_call(lua, (Search){luaL_optinteger(lua, 3, 1), 1, !is_plain, is_plain});
}

static int match(lua_State *lua) {
    return search_then_call(lua, (Search){luaL_optinteger(lua, 3, 1), 1, true, false});
}

// Once the matches are used up, each further call would search the rest of the text again.
static int next_match(lua_State *lua) {
    kiln_lua_check_time(lua);
    lua_settop(lua, 0);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_call(lua, 0, LUA_MULTRET);
    return lua_gettop(lua);
}

static int match_all(lua_State *lua) {
    search_then_call(lua, (Search){luaL_optinteger(lua, 3, 1), LUA_MAXINTEGER, false, false});
    lua_pushcclosure(lua, next_match, 1);
    return 1;
}

static int replace(lua_State *lua) {
    // A replacement of nothing but empty captures takes time and no memory.
    size_t length = 0;
    const char *replacement = lua_type(lua, 3) == LUA_TSTRING ? lua_tolstring(lua, 3, &length) : "";
    if (memchr(replacement, '%', length) && (double)length * (double)lua_rawlen(lua, 1) > 1e9) {
        kiln_lua_fail(lua, "the replacement is too long for so long a text");
    }
    return search_then_call(lua, (Search){1, luaL_optinteger(lua, 4, LUA_MAXINTEGER), true, false});
}

void kiln_lua_open_patterns(lua_State *lua) {
    kiln_lua_wrap(lua, "string",
                  (luaL_Reg[]){{"find", find}, {"match", match}, {"gmatch", match_all}, {"gsub", replace}, {0}});
}
