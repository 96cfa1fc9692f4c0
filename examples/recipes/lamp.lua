-- A street lamp: glow, glass, lights, sockets and a swaying banner.
--   kiln build lamp.lua -o lamp.glb --animations --set arms=3
local height = param("height", 3.6)
local arms = param("arms", 2)
local paint = param("paint", "#24443c")

local BRASS, FLAME = "#c9a24a", "#ffc978"
local REACH = 0.78

local function post()
    return shape.lathe {
        sides = 12,
        profile = {
            { 0, 0 }, { 0.2, 0 }, { 0.2, 0.08 }, { 0.16, 0.13 }, { 0.14, 0.62 }, { 0.17, 0.66 }, { 0.17, 0.72 },
            { 0.1, 0.82 }, { 0.075, 0.95 }, { 0.05, height - 0.1 }, { 0.08, height - 0.06 }, { 0.08, height },
            { 0.03, height + 0.08 }, { 0.02, height + 0.3 }, { 0, height + 0.42 },
        },
    }
end

-- Points round (x, z) in the XZ plane, as the radius changes from `first` to `last`.
local function spiral(x, z, first, last, from, to, steps)
    local path = {}
    for i = 0, steps do
        local radius, angle = first + (last - first) * i / steps, math.rad(from + (to - from) * i / steps)
        path[#path + 1] = { x + radius * math.cos(angle), 0, z + radius * math.sin(angle) }
    end
    return path
end

local function bracket()
    local half = REACH / 2
    return shape.merge {
        shape.sweep { radius = 0.022, sides = 6, path = spiral(half, 0, half, half, 180, 0, 12) },
        shape.sweep { radius = 0.014, sides = 5, path = spiral(0.24, -0.02, 0.22, 0.05, 200, -330, 24) },
    }
end

-- Six-sided, and hanging from its origin.
local function lantern_frame()
    local pieces = {
        shape.lathe {
            sides = 6,
            profile = { { 0, -0.2 }, { 0.25, -0.2 }, { 0.25, -0.18 }, { 0.09, -0.07 }, { 0.04, 0.02 }, { 0, 0.02 } },
        },
        shape.lathe {
            sides = 6, profile = { { 0, -0.68 }, { 0.04, -0.6 }, { 0.135, -0.57 }, { 0.135, -0.54 }, { 0, -0.54 } },
        },
    }
    local rib = shape.sweep { radius = 0.011, sides = 4, path = { { 0.125, 0, -0.55 }, { 0.215, 0, -0.19 } } }
    for side = 0, 5 do
        pieces[#pieces + 1] = rib:rotate("z", side * 60)
    end
    return shape.merge(pieces):crease(30)
end

local function add_arm(asset, number)
    local arm, lantern = "arm" .. number, "lantern" .. number
    asset:part {
        name = arm, parent = "post", at = { 0, 0, height - 0.35 }, yaw = 90 + 360 * (number - 1) / arms,
        shape = bracket(), tint = paint,
    }
    asset:part { name = lantern, parent = arm, at = { REACH, 0, 0 }, shape = lantern_frame(), tint = paint }
    asset:part {
        name = "panes" .. number, parent = lantern, at = { 0, 0, -0.55 }, surface = "glass", tint = "#fff1d6",
        shape = shape.cylinder { radius = 0.12, top = 0.21, height = 0.36, sides = 6, capped = false }:crease(30),
    }
    asset:part {
        name = "bulb" .. number, parent = lantern, at = { 0, 0, -0.33 },
        shape = shape.sphere { radius = 0.075, sides = 10, rings = 6 }:scale(1, 1, 1.9),
    }
    asset:part {
        name = "light" .. number, parent = lantern, at = { 0, 0, -0.7 },
        socket = { kind = "light", direction = { 0, 0, -1 } },
        light = { color = FLAME, cone = 60, inner_cone = 35, range = 12 },
    }
end

local function build(asset)
    asset:part {
        name = "plinth", strip = "stone",
        shape = shape.box { size = { 0.6, 0.6, 0.22 }, bevel = 0.03 }:move(0, 0, 0.11),
    }
    asset:part { name = "post", parent = "plinth", at = { 0, 0, 0.22 }, shape = post(), tint = paint }
    for i, z in ipairs { 0.95, height - 0.62 } do
        asset:part {
            name = "collar" .. i, parent = "post", at = { 0, 0, z }, tint = BRASS,
            shape = shape.sphere { radius = 0.105 - 0.012 * i, sides = 12, rings = 4 }:scale(1, 1, 0.45),
        }
    end
    for number = 1, arms do
        add_arm(asset, number)
    end
    asset:part {
        name = "rod", parent = "post", at = { 0, 0, height * 0.7 }, tint = BRASS,
        shape = shape.cylinder { radius = 0.014, height = 0.62, sides = 6 }:rotate("y", 90),
    }
    local outline = { { 0.12, 0 }, { 0.12, -0.95 }, { 0.34, -0.78 }, { 0.56, -0.95 }, { 0.56, 0 } }
    asset:part {
        name = "banner", parent = "rod", strip = "cloth", tint = "#b8352f",
        shape = shape.extrude { outline = outline, height = 0.008 }:rotate("x", 90),
        sway = { axis = { 1, 0, 0 }, degrees = 9, hz = 0.5 },
    }
    asset:part {
        name = "cable", parent = "post", at = { 0, 0, height + 0.2 },
        socket = { kind = "attach", direction = { 0, 0, 1 }, data = { accepts = "wire" } },
    }
    asset:part {
        name = "sign", parent = "post", at = { -0.07, 0, 2 }, socket = { kind = "mount", direction = { -1, 0, 0 } },
    }
    asset:glow { glob = "bulb*", color = FLAME }
end

return { version = 1, name = "lamp", title = "Street lamp", license = "MIT", budget = 4000, build = build }
