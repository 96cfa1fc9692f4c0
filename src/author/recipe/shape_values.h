// Shapes as Lua values, which never change.
#pragma once

#include "author/recipe/values.h"

typedef struct ShapeValue {
    Link link;
    kiln_shape *shape;
    size_t bytes; // charged to the runner
} ShapeValue;

// A shape is made in three steps: push a value with room for about so many vertices, set its `shape`, and finish it,
// which raises the shape's fault if it has one. It is to be on top of the stack then, as the function's one result.
ShapeValue *kiln_lua_push_shape(lua_State *lua, double vertices);
int kiln_lua_finish_shape(lua_State *lua, ShapeValue *value, const char *owner);

const kiln_shape *kiln_lua_shape(Value value);
// Takes shapes, and lists of them.
int kiln_lua_merge_shapes(lua_State *lua);

void kiln_lua_open_shape_methods(lua_State *lua);
void kiln_lua_open_shape_makers(lua_State *lua);
void kiln_lua_free_shapes(Runner *runner);
