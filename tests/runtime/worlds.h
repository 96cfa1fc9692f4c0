// Worlds for the runtime's tests.
#pragma once

#include "support/test.h"

#include <kiln/runtime.h>

#define OK(call) assert_int_equal(call, KILN_RT_OK)
#define AT(x, y, z) (&(kiln_rt_pose){.position = {x, y, z}})

// With the stats health (100, +10 a point up to 120) and luck (-5 to 5, no upgrade), and the constraint "ground".
kiln_rt_world *new_world(void);
kiln_rt_status spawn_as(kiln_rt_world *world, kiln_rt_id id, kiln_rt_conflict conflict, const char *name);
// With a new id.
kiln_rt_id spawn(kiln_rt_world *world);
kiln_rt_id adopt(kiln_rt_world *world, kiln_rt_id owner);
kiln_rt_pool pool_of(const kiln_rt_world *world, kiln_rt_id id, const char *stat);
// Free it with kiln_rt_free.
char *save(const kiln_rt_world *world);
// Any one call that changes a world, with arguments that are often odd. It may be refused.
kiln_rt_status change_at_random(kiln_rt_world *world, Random *random);
