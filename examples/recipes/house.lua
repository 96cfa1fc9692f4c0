-- A half-timbered house, textured from the trim sheet alone.
--   kiln build house.lua -o house.glb --set bays=5
local bays = param("bays", 3)

local TIMBER, SHUTTER = "#4d3524", "#7fc4f0"
local BAY, DEPTH, JETTY = 2.2, 5, 0.3
local FOOTING, STOREY, RISE = 0.5, 2.5, 2.6
local width = bays * BAY

local function box(x, y, z, bevel)
    return shape.box { size = { x, y, z }, bevel = bevel }
end

-- A beam on a wall that faces +X, from one (y, z) to another.
local function beam(y0, z0, y1, z1)
    local length, angle = math.sqrt((y1 - y0) ^ 2 + (z1 - z0) ^ 2), math.deg(math.atan(z1 - z0, y1 - y0))
    -- Beams that cross must not share a face, or they flicker.
    local thickness = z0 == z1 and 0.14 or y0 == y1 and 0.11 or 0.08
    return box(thickness, length, 0.17):rotate("x", angle):move(0, (y0 + y1) / 2, (z0 + z1) / 2)
end

local function add_window(asset, name, wall, y, z, has_shutters)
    asset:part {
        name = name, parent = wall, at = { 0, y, z }, tint = "#f1e8d5",
        shape = shape.merge {
            box(0.1, 0.95, 1.15), box(0.15, 0.05, 1.05), box(0.14, 0.85, 0.05), box(0.3, 1.1, 0.08):move(0, 0, -0.6),
        },
    }
    asset:part {
        name = name .. (math.random() < 0.6 and "_lit" or "_dark"), parent = name, at = { 0.05, 0, 0 },
        shape = box(0.02, 0.79, 0.99), tint = "#3d4c5c",
    }
    if has_shutters then
        local leaf = box(0.06, 0.42, 1.15):move(0.02, 0.7, 0)
        asset:part {
            name = name .. "_shutters", parent = name, strip = "planks", tint = SHUTTER,
            shape = leaf:merge(leaf:mirror("y")):uv { rotate = 90 },
        }
    end
end

local function add_door(asset, wall, y)
    asset:part { name = "doorway", parent = wall, at = { 0, y, 1.02 }, shape = box(0.14, 1.3, 2.1), tint = TIMBER }
    asset:part {
        name = "door", parent = "doorway", at = { 0.06, 0, -0.06 }, strip = "planks", tint = SHUTTER,
        shape = box(0.06, 1.02, 1.92):uv { rotate = 90 },
    }
    asset:part {
        name = "steps", parent = "doorway", at = { 0.3, 0, -1.27 }, strip = "concrete",
        shape = box(0.7, 1.6, 0.5, 0.02):merge(box(0.7, 1.6, 0.25, 0.02):move(0.35, 0, -0.125)),
    }
    asset:part {
        name = "porch", parent = "doorway", at = { 0.45, 0, 1.2 }, strip = "plates", tint = "#7fae9b",
        shape = box(1, 1.8, 0.06):rotate("y", 18),
    }
    asset:part {
        name = "entrance", parent = "doorway", at = { 1.2, 0, -1.5 },
        socket = { kind = "attach", direction = { -1, 0, 0 } },
    }
end

-- The framing and windows of one side, in parts whose +X points out of the wall.
local function add_side(asset, name, yaw, distance, length, count)
    local x, y = math.cos(math.rad(yaw)), math.sin(math.rad(yaw))
    local lower, upper, bay = name .. "_lower", name .. "_upper", (length + 2 * JETTY) / count
    local left = -bay * count / 2
    local frame = { beam(left, 0.08, -left, 0.08), beam(left, STOREY - 0.08, -left, STOREY - 0.08) }
    for i = 0, count do
        local at = math.max(left + 0.04, math.min(left + i * bay, -left - 0.04))
        frame[#frame + 1] = beam(at, 0, at, STOREY)
    end
    for i = 0, count - 1 do
        frame[#frame + 1] = beam(left + i * bay, 0.9, left + i * bay + 0.7, 0.1)
        frame[#frame + 1] = beam(left + (i + 1) * bay, 0.9, left + (i + 1) * bay - 0.7, 0.1)
    end
    asset:part {
        name = upper, parent = "upstairs", at = { x * (distance + JETTY), y * (distance + JETTY), 0 }, yaw = yaw,
        shape = shape.merge(frame), tint = TIMBER,
    }
    asset:part {
        name = lower, parent = "downstairs", at = { x * distance, y * distance, 0 }, yaw = yaw,
        shape = beam(-length / 2, STOREY - 0.09, length / 2, STOREY - 0.09), tint = TIMBER,
    }
    for i = 1, count do
        local share = (i - 0.5) / count - 0.5
        add_window(asset, upper .. i, upper, share * bay * count, 1.45, false)
        if name == "front" and i == (count + 1) // 2 then
            add_door(asset, lower, share * length)
        else
            add_window(asset, lower .. i, lower, share * length, 1.35, true)
        end
    end
end

local function add_roof(asset)
    local half, length = DEPTH / 2 + JETTY, width + 2 * JETTY
    asset:part {
        name = "attic", parent = "upstairs", at = { 0, 0, STOREY }, strip = "planks",
        shape = shape.extrude { outline = { { -half, 0 }, { half, 0 }, { 0, RISE } }, height = length }
            :move(0, 0, -length / 2):rotate("x", 90),
    }
    local slope = math.sqrt(half ^ 2 + RISE ^ 2) + 0.55
    local pitch = box(0.14, length + 0.8, slope):move(0.07, 0, -slope / 2)
        :rotate("y", -math.deg(math.atan(half, RISE))):move(0, 0, RISE)
    asset:part { name = "roof", parent = "attic", strip = "slate", shape = pitch:merge(pitch:rotate("z", 180)) }
    asset:part {
        name = "ridge", parent = "attic", at = { 0, 0, RISE + 0.04 }, tint = "#8d4a36",
        shape = box(0.22, length + 0.86, 0.22):rotate("y", 45),
    }
    asset:part {
        name = "chimney", parent = "attic", at = { -0.6, width / 4, RISE }, strip = "brick",
        shape = box(0.75, 0.95, 2.4):merge(box(0.9, 1.1, 0.2):move(0, 0, 1.15)),
    }
    asset:part {
        name = "pot", parent = "chimney", at = { 0, 0, 1.25 }, tint = "#b5623c",
        shape = shape.cylinder { radius = 0.19, top = 0.14, height = 0.45, sides = 10 },
    }
    asset:part {
        name = "smoke", parent = "pot", at = { 0, 0, 0.45 },
        emitter = { kind = "smoke", rate = 4, life = 5, size = 0.4 },
    }
end

local function build(asset)
    asset:part {
        name = "footing", strip = "stone", shape = box(DEPTH + 0.2, width + 0.2, FOOTING, 0.03):move(0, 0, FOOTING / 2),
    }
    asset:part {
        name = "downstairs", parent = "footing", at = { 0, 0, FOOTING }, strip = "brick",
        shape = box(DEPTH, width, STOREY):move(0, 0, STOREY / 2),
    }
    asset:part {
        name = "upstairs", parent = "downstairs", at = { 0, 0, STOREY }, strip = "plaster",
        shape = box(DEPTH + 2 * JETTY, width + 2 * JETTY, STOREY):move(0, 0, STOREY / 2),
    }
    add_side(asset, "front", 0, DEPTH / 2, width, bays)
    add_side(asset, "left", 90, width / 2, DEPTH, 2)
    add_side(asset, "back", 180, DEPTH / 2, width, bays)
    add_side(asset, "right", 270, width / 2, DEPTH, 2)
    add_roof(asset)
    asset:glow { glob = "*_lit", color = "#ffbf69", strength = 1 }
end

return { version = 1, name = "house", title = "Half-timbered house", license = "MIT", build = build }
