local height = param("height", 3)

return {
  version = 1,
  name = "lamp",
  levels = 2,
  build = function(asset, level)
    local sides = level == 0 and 16 or 6
    asset:part { name = "pole", shape = shape.cylinder { radius = 0.06, height = height, sides = sides }, tint = "#30343a" }
    asset:part { name = "bulb", parent = "pole", at = { 0, 0, height }, shape = shape.sphere { radius = 0.2, sides = sides } }
    asset:part { name = "light", parent = "bulb", light = { type = "point", color = "#ffd9a0" } }
    asset:glow { glob = "bulb", color = "#ffd9a0" }
  end,
}
