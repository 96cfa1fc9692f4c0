// Reads a recipe's values. Each function raises a Lua error that names the value and its line.
#pragma once

#include "author/recipe/runner.h"

// A value on the stack, and what messages call it: "`key` of `owner`".
typedef struct Value {
    lua_State *lua;
    int index;
    const char *owner;
    const char *key; // NULL when it is the owner itself
} Value;

// Both take the formats of lua_pushfstring. The second goes on from the value's name.
_Noreturn void kiln_lua_fail(lua_State *lua, const char *format, ...);
_Noreturn void kiln_lua_refuse(Value value, const char *format, ...);
// Its place among the words, which are separated by spaces, or -1.
int kiln_find_word(const char *words, const char *text, size_t length);
// Pushes the end of a message: "Did you mean ...?" if one of the words is close, and otherwise a list of them.
const char *kiln_lua_push_suggestion(lua_State *lua, const char *given, const char *words);
// Pushes a table of the functions, in which looking up any other name is an error.
void kiln_lua_push_functions(lua_State *lua, const char *owner, const luaL_Reg *functions);
// Makes the metatable for kiln_lua_new_object, and leaves it on the stack.
void kiln_lua_push_type(lua_State *lua, const char *type, const luaL_Reg *methods);

static inline bool kiln_lua_is_given(Value value) {
    return !lua_isnoneornil(value.lua, value.index);
}

// A table with no other keys than these, which are separated by spaces. The result owns its fields in messages.
Value kiln_lua_record(Value value, const char *keys);
// Both push the value.
Value kiln_lua_field(Value record, const char *key);
Value kiln_lua_item(Value list, size_t index);
// Of a table that has only the keys from 1 up.
size_t kiln_lua_length(Value list);

double kiln_lua_number(Value value);
double kiln_lua_number_or(Value value, double otherwise);
lua_Integer kiln_lua_whole(Value value, lua_Integer min, lua_Integer max);
uint32_t kiln_lua_count_or(Value value, uint32_t otherwise);
bool kiln_lua_flag_or(Value value, bool otherwise);
const char *kiln_lua_text(Value value);
const char *kiln_lua_text_or(Value value, const char *otherwise);
// The place of the value among the words, or 0 if it is not given.
unsigned kiln_lua_choice(Value value, const char *words);
void kiln_lua_numbers(Value value, double *numbers, size_t count);
kiln_vec2 kiln_lua_vec2(Value value);
kiln_vec3 kiln_lua_vec3(Value value);
kiln_vec3 kiln_lua_axis(Value value);
kiln_color kiln_lua_color_or_white(Value value);

void kiln_lua_push_numbers(lua_State *lua, const double *numbers, int count);
// Memory that lasts while it is on the stack.
void *kiln_lua_push_memory(lua_State *lua, size_t count, size_t size);
