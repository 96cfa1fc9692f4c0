-- A tower mill: three kinds of motion, and three levels that each leave more out.
--   kiln build windmill.lua -o windmill.glb --animations
local span = param("span", 5.2)
local speed = param("speed", 0.125)

local TIMBER, CANVAS, RED = "#6b4a32", "#e6e0d2", "#9c3b2c"
local BASE, TOP = 2.6, 8.4

local function box(x, y, z)
    return shape.box { size = { x, y, z } }
end

-- `count` copies of a shape, spread round an axis.
local function ring(piece, axis, count)
    local copies = {}
    for i = 1, count do
        copies[i] = piece:rotate(axis, 360 * (i - 1) / count)
    end
    return shape.merge(copies)
end

local function add_tower(asset, sides)
    asset:part {
        name = "base", strip = "stone",
        shape = shape.cylinder { radius = 2.75, top = 2.45, height = BASE, sides = sides },
    }
    asset:part {
        name = "tower", parent = "base", at = { 0, 0, BASE }, strip = "plaster",
        shape = shape.cylinder { radius = 2.35, top = 1.55, height = TOP - BASE, sides = sides },
    }
    asset:part {
        name = "gallery", parent = "tower", strip = "planks",
        shape = shape.cylinder { radius = 3.4, height = 0.14, sides = sides },
    }
    asset:part {
        name = "cap", parent = "tower", at = { 0, 0, TOP - BASE }, strip = "tiles",
        shape = shape.lathe {
            sides = sides, profile = { { 0, 0 }, { 1.9, 0 }, { 1.75, 0.6 }, { 1.3, 1.35 }, { 0.6, 1.95 }, { 0, 2.2 } },
        },
    }
end

local function add_railing(asset, sides)
    local rail = shape.lathe {
        sides = sides, profile = { { 3.26, 0.9 }, { 3.36, 0.9 }, { 3.31, 0.99 }, { 3.26, 0.9 } },
    }
    local baluster = box(0.08, 0.08, 0.9):move(3.3, 0, 0.5)
    local strut = box(0.1, 0.1, 1.3):rotate("y", 38):move(2.88, 0, -0.48)
    asset:part {
        name = "railing", parent = "gallery", tint = TIMBER,
        shape = rail:merge(ring(baluster:merge(strut), "z", sides)),
    }
end

local function add_openings(asset)
    asset:part { name = "doorway", parent = "base", at = { 2.55, 0, 1 }, shape = box(0.45, 1.3, 2), tint = TIMBER }
    asset:part {
        name = "door", parent = "doorway", at = { 0.23, 0, -0.06 }, strip = "planks", tint = RED,
        shape = box(0.05, 1, 1.8),
    }
    for i, place in ipairs { { 60, 2 }, { -60, 2 }, { 180, 2 }, { 90, 4.2 }, { -90, 4.2 } } do
        local radius = 2.35 - 0.8 * place[2] / (TOP - BASE)
        asset:part {
            name = "frame" .. i, parent = "tower", at = { 0, 0, place[2] }, yaw = place[1], tint = TIMBER,
            shape = box(0.3, 0.7, 0.9):merge(box(0.36, 0.05, 0.8), box(0.36, 0.6, 0.05)):move(radius - 0.05, 0, 0),
        }
        asset:part {
            name = "window" .. i, parent = "frame" .. i, at = { radius + 0.1, 0, 0 }, tint = "#3d4c5c",
            shape = box(0.03, 0.54, 0.74),
        }
    end
    asset:glow { glob = "window*", color = "#ffcf87", strength = 1 }
end

local function add_sails(asset, level)
    local frame = { box(0.14, 0.16, span):move(0, 0, span / 2) }
    if level == 0 then
        for z = 1.1, span, (span - 1.15) / 10 do
            frame[#frame + 1] = box(0.05, 1.5, 0.05):move(0.03, 0.5, z)
        end
        for _, y in ipairs { -0.25, 0.65, 1.25 } do
            frame[#frame + 1] = box(0.05, 0.05, span - 1.1):move(0.03, y, span / 2 + 0.53)
        end
    end
    local shaft = shape.cylinder { radius = 0.24, height = 2.5, sides = 8 - 2 * level }
        :rotate("y", 90):move(-2.25, 0, 0)
    asset:part {
        name = "sails", parent = "cap", at = { 2.75, 0, 0.7 }, tint = TIMBER,
        shape = shaft:merge(ring(shape.merge(frame), "x", 4)):rotate("x", 30),
        spin = { axis = { 1, 0, 0 }, speed = speed },
    }
    asset:part {
        name = "canvas", parent = "sails", strip = level == 0 and "cloth" or nil,
        tint = level == 0 and "#ffffff" or CANVAS,
        shape = ring(box(0.02, 1.2, span - 1.2):move(0, 0.65, span / 2 + 0.53), "x", 4):rotate("x", 30),
    }
end

local function add_fittings(asset)
    asset:part {
        name = "mast", parent = "cap", at = { 0, 0, 2.1 }, tint = TIMBER,
        shape = shape.cylinder { radius = 0.04, height = 1.2, sides = 5 },
    }
    asset:part {
        name = "pennant", parent = "mast", at = { 0, 0, 0.95 }, tint = RED,
        shape = shape.extrude { outline = { { 0, -0.2 }, { 0, 0.2 }, { -1.2, 0 } }, height = 0.02 }:rotate("x", 90),
        sway = { axis = { 0, 0, 1 }, degrees = 25, hz = 0.5 },
    }
    asset:part {
        name = "hoist", parent = "tower", at = { 0, 0, 3.4 }, yaw = 125, tint = TIMBER,
        shape = box(2.4, 0.14, 0.14):move(2.8, 0, 0):merge(box(0.03, 0.03, 6):move(3.85, 0, -3)),
    }
    asset:part {
        name = "sack", parent = "hoist", at = { 3.85, 0, -5.6 }, strip = "cloth", tint = "#d8bd8a",
        shape = shape.sphere { radius = 0.3, sides = 8, rings = 5 }:scale(1, 1, 1.35),
        slide = { offset = { 0, 0, 3.2 }, hz = 0.125, one_way = true },
    }
end

local function build(asset, level)
    local sides = ({ 20, 12, 6 })[level + 1]
    add_tower(asset, sides)
    add_sails(asset, level)
    if level <= 1 then
        add_openings(asset)
    end
    if level == 0 then
        add_railing(asset, sides)
        add_fittings(asset)
    end
end

return {
    version = 1, name = "windmill", title = "Tower mill", license = "MIT",
    levels = 3, budget = { 8000, 3000, 1500 }, build = build,
}
