-- A broadleaf tree of swept limbs and leaf cards. It has one level, so --lod and --impostor can make the others.
--   kiln build tree.lua -o tree.glb --seed 3 --foliage --vertex-ao --canopy 0.6 --lod 0.3 --impostor
local height = param("height", 7.0)
local cards = param("cards", 28)

local FORKS = { 6, 4, 3 }

local function between(low, high)
    return low + (high - low) * math.random()
end

local function along(point, direction, distance)
    return {
        point[1] + direction[1] * distance, point[2] + direction[2] * distance, point[3] + direction[3] * distance,
    }
end

local function unit(v)
    return along({ 0, 0, 0 }, v, 1 / math.sqrt(v[1] ^ 2 + v[2] ^ 2 + v[3] ^ 2))
end

local function add_leaves(leaves, point)
    local size, shade = between(0.5, 0.8) * height / 7, between(0.7, 1)
    leaves[#leaves + 1] = shape.card { width = size, height = size }
        :rotate("x", between(-60, 60)):rotate("y", between(10, 100)):rotate("z", between(0, 360))
        :uv { offset = { math.random(0, 1), 0 } }:move(point):tint { shade, between(0.85, 1), shade * 0.8 }
end

local function grow(tree, start, direction, length, radius, depth)
    local steps = 5 - math.min(depth, 3)
    local path, scales = { start }, { depth == 0 and 1.5 or 1 }
    for i = 1, steps do
        path[i + 1], scales[i + 1] = along(path[i], direction, length / steps), 1 - 0.65 * i / steps
        local wander = { between(-1, 1), between(-1, 1), between(-0.3, 1) }
        direction = unit(along(direction, wander, depth == 0 and 0.08 or 0.25))
    end
    local forks = FORKS[depth + 1]
    if not forks then
        for i = 1, cards do
            local scatter = { between(-1, 1), between(-1, 1), between(-1, 1) }
            add_leaves(tree.leaves, along(path[1 + i % (steps + 1)], scatter, height * 0.045))
        end
        return
    end
    -- Twigs are too thin to show bark, and simplify further without its seams.
    table.insert(depth < 2 and tree.limbs or tree.twigs,
        shape.sweep { radius = radius, sides = 8 - 2 * depth, path = path, scales = scales })
    local turn = between(0, 360)
    for i = 1, forks do
        -- The golden angle keeps forks from lining up; the last one carries the limb on.
        local angle, joint = math.rad(turn + 137.5 * i), steps + 1 - (forks - i) // 2
        local outward = unit(along(direction, { math.cos(angle), math.sin(angle), 0 }, i == forks and 0.2 or 1.25))
        grow(tree, path[joint], outward, length * between(0.52, 0.64), radius * scales[joint] * 0.75, depth + 1)
    end
end

local function build(asset)
    local tree = { limbs = {}, twigs = {}, leaves = {} }
    grow(tree, { 0, 0, 0 }, { 0, 0, 1 }, height * 0.5, height * 0.036, 0)
    asset:part { name = "trunk", strip = "bark", shape = shape.merge(tree.limbs) }
    asset:part { name = "twigs", parent = "trunk", tint = "#6a5643", shape = shape.merge(tree.twigs) }
    asset:part {
        name = "crown", parent = "trunk", strip = "leaves", surface = "cutout", shape = shape.merge(tree.leaves),
    }
end

return { version = 1, name = "tree", title = "Broadleaf tree", license = "MIT", build = build }
