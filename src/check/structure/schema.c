#include "check/structure/schema.h"

#include "gltf/extensions.h"

#include <math.h>
#include <string.h>

// clang-format off
#define RANGE(name, from, to) .key = (name), .type = RULE_NUMBER, .least = (from), .most = (to)
#define ANY(name) RANGE(name, -INFINITY, INFINITY)
#define UNIT(name) RANGE(name, 0, 1)
#define FROM(name, from) RANGE(name, from, INFINITY)
#define POSITIVE(name) FROM(name, 0), .excludes_least = true
#define WHOLE(name) .key = (name), .type = RULE_WHOLE, .most = INFINITY
#define CODE(name, list) .key = (name), .type = RULE_WHOLE, .least = -INFINITY, .most = INFINITY, .choices = (list)
#define NUMBERS(name, count, from, to) .key = (name), .type = RULE_NUMBERS, .length = (count), .least = (from), .most = (to)
#define COLOR(name, count) NUMBERS(name, count, 0, 1)
#define TEXT(name) .key = (name), .type = RULE_TEXT
#define BOOL(name) .key = (name), .type = RULE_BOOL
#define OBJECT(name, rules) .key = (name), .type = RULE_OBJECT, .inner = (rules)
#define OBJECTS(name, rules) .key = (name), .type = RULE_OBJECTS, .inner = (rules), .is_required = true
#define TEXTURE(name) OBJECT(name, TEXTURE_INFO)
#define REQUIRED .is_required = true
#define OR(value) .is_required = true, .substitute = (value)
#define RULES(...) {__VA_ARGS__, {0}}
#define INLINE(...) (const Rule[])RULES(__VA_ARGS__)
#define WRAPS " 33071 33648 10497 "
#define QUARTER_TURN 1.5707963267948966

const Rule KILN_NO_RULES[] = {{0}};
const Rule KILN_PRIMITIVE_RULES[] = {{0}};
const Rule KILN_TARGET_RULES[] = {{0}};
const Rule KILN_ROOT_RULES[] = RULES({OBJECT("asset", INLINE({TEXT("copyright")}, {TEXT("generator")}, {TEXT("minVersion")}))});

static const Rule NAMED[] = RULES({TEXT("name")});
static const Rule NODE[] = RULES({TEXT("name")});
static const Rule TEXTURE_OBJECT[] = RULES({TEXT("name")});
static const Rule SAMPLER[] = RULES({TEXT("name")}, {CODE("magFilter", " 9728 9729 ")},
    {CODE("minFilter", " 9728 9729 9984 9985 9986 9987 ")}, {CODE("wrapS", WRAPS)}, {CODE("wrapT", WRAPS)});

static const Rule TEXTURE_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")});
static const Rule NORMAL_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")}, {ANY("scale")});
static const Rule OCCLUSION_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")}, {UNIT("strength")});
static const Rule TRANSFORM[] = RULES({NUMBERS("offset", 2, -INFINITY, INFINITY)}, {ANY("rotation")},
    {NUMBERS("scale", 2, -INFINITY, INFINITY)}, {WHOLE("texCoord")});
static const Rule PBR[] = RULES({COLOR("baseColorFactor", 4)}, {TEXTURE("baseColorTexture")}, {UNIT("metallicFactor")},
    {UNIT("roughnessFactor")}, {TEXTURE("metallicRoughnessTexture")});
static const Rule MATERIAL[] = RULES({TEXT("name")}, {OBJECT("pbrMetallicRoughness", PBR)},
    {OBJECT("normalTexture", NORMAL_INFO)}, {OBJECT("occlusionTexture", OCCLUSION_INFO)}, {TEXTURE("emissiveTexture")},
    {COLOR("emissiveFactor", 3)}, {TEXT("alphaMode"), .choices = " OPAQUE MASK BLEND "}, {FROM("alphaCutoff", 0)},
    {BOOL("doubleSided")});

const Rule KILN_PERSPECTIVE_RULES[] = RULES({POSITIVE("aspectRatio")}, {POSITIVE("yfov"), OR(0.8)}, {POSITIVE("zfar")},
    {POSITIVE("znear"), OR(0.01)});
const Rule KILN_ORTHOGRAPHIC_RULES[] = RULES({ANY("xmag"), OR(1)}, {ANY("ymag"), OR(1)}, {POSITIVE("zfar"), OR(1000)},
    {FROM("znear", 0), OR(0.01)});
const Rule KILN_CAMERA_RULES[] = RULES({TEXT("name")}, {OBJECT("perspective", KILN_PERSPECTIVE_RULES)},
    {OBJECT("orthographic", KILN_ORTHOGRAPHIC_RULES)});

const Rule KILN_SPOT_RULES[] = RULES({RANGE("innerConeAngle", 0, QUARTER_TURN)},
    {RANGE("outerConeAngle", 0, QUARTER_TURN), .excludes_least = true});
const Rule KILN_LIGHT_RULES[] = RULES({TEXT("name")}, {COLOR("color", 3)}, {FROM("intensity", 0)}, {POSITIVE("range")},
    {OBJECT("spot", KILN_SPOT_RULES)});

const Rule KILN_MAPPINGS_RULES[] = RULES({OBJECTS("mappings", INLINE({TEXT("name")}, {WHOLE("material"), REQUIRED},
    {.key = "variants", .type = RULE_INDICES, REQUIRED}))});

#define OF_MATERIAL(name, ...) {"KHR_materials_" name, MATERIAL, INLINE(__VA_ARGS__)}

static const ExtensionRules EXTENSIONS[] = {
    OF_MATERIAL("anisotropy", {UNIT("anisotropyStrength")}, {ANY("anisotropyRotation")}, {TEXTURE("anisotropyTexture")}),
    OF_MATERIAL("clearcoat", {UNIT("clearcoatFactor")}, {TEXTURE("clearcoatTexture")}, {UNIT("clearcoatRoughnessFactor")},
        {TEXTURE("clearcoatRoughnessTexture")}, {OBJECT("clearcoatNormalTexture", NORMAL_INFO)}),
    OF_MATERIAL("diffuse_transmission", {UNIT("diffuseTransmissionFactor")}, {TEXTURE("diffuseTransmissionTexture")},
        {COLOR("diffuseTransmissionColorFactor", 3)}, {TEXTURE("diffuseTransmissionColorTexture")}),
    OF_MATERIAL("dispersion", {FROM("dispersion", 0)}),
    OF_MATERIAL("emissive_strength", {FROM("emissiveStrength", 0)}),
    OF_MATERIAL("ior", {FROM("ior", 1), .allows_zero = true}),
    OF_MATERIAL("iridescence", {UNIT("iridescenceFactor")}, {TEXTURE("iridescenceTexture")}, {FROM("iridescenceIor", 1)},
        {FROM("iridescenceThicknessMinimum", 0)}, {FROM("iridescenceThicknessMaximum", 0)},
        {TEXTURE("iridescenceThicknessTexture")}),
    OF_MATERIAL("pbrSpecularGlossiness", {COLOR("diffuseFactor", 4)}, {TEXTURE("diffuseTexture")},
        {COLOR("specularFactor", 3)}, {UNIT("glossinessFactor")}, {TEXTURE("specularGlossinessTexture")}),
    OF_MATERIAL("sheen", {COLOR("sheenColorFactor", 3)}, {TEXTURE("sheenColorTexture")}, {UNIT("sheenRoughnessFactor")},
        {TEXTURE("sheenRoughnessTexture")}),
    OF_MATERIAL("specular", {UNIT("specularFactor")}, {TEXTURE("specularTexture")},
        {NUMBERS("specularColorFactor", 3, 0, INFINITY)}, {TEXTURE("specularColorTexture")}),
    OF_MATERIAL("transmission", {UNIT("transmissionFactor")}, {TEXTURE("transmissionTexture")}),
    OF_MATERIAL("volume", {FROM("thicknessFactor", 0)}, {TEXTURE("thicknessTexture")}, {POSITIVE("attenuationDistance")},
        {COLOR("attenuationColor", 3)}),
    {"KHR_materials_unlit", MATERIAL, KILN_NO_RULES},
    {"KHR_texture_transform", TEXTURE_INFO, TRANSFORM},
    {"KHR_texture_transform", NORMAL_INFO, TRANSFORM},
    {"KHR_texture_transform", OCCLUSION_INFO, TRANSFORM},
    {"KHR_lights_punctual", KILN_ROOT_RULES, INLINE({OBJECTS("lights", KILN_LIGHT_RULES)})},
    {"KHR_lights_punctual", NODE, INLINE({WHOLE("light"), REQUIRED})},
    {"KHR_node_visibility", NODE, INLINE({BOOL("visible")})},
    {KILN_VARIANTS, KILN_ROOT_RULES, INLINE({OBJECTS("variants", INLINE({TEXT("name"), REQUIRED}))})},
    {KILN_VARIANTS, KILN_PRIMITIVE_RULES, KILN_MAPPINGS_RULES},
    {KILN_ANIMATION_POINTER, KILN_TARGET_RULES, INLINE({TEXT("pointer"), REQUIRED})},
    {KILN_WEBP, TEXTURE_OBJECT, INLINE({WHOLE("source")})},
    {KILN_QUANTIZATION, NULL, KILN_NO_RULES},
};
// clang-format on

const Rule *kiln_kind_rules(Kind kind) {
    switch (kind) {
    case KIND_NODE: return NODE;
    case KIND_MATERIAL: return MATERIAL;
    case KIND_TEXTURE: return TEXTURE_OBJECT;
    case KIND_SAMPLER: return SAMPLER;
    case KIND_CAMERA: return KILN_CAMERA_RULES;
    default: return NAMED;
    }
}

const ExtensionRules *kiln_extension_rules(const char *name, const Rule *holder) {
    const ExtensionRules *found = NULL;
    for (size_t i = 0; i < KILN_COUNT_OF(EXTENSIONS); i++) {
        if (strcmp(EXTENSIONS[i].name, name) == 0 && (!found || EXTENSIONS[i].holder == holder)) {
            found = &EXTENSIONS[i];
        }
    }
    return found;
}
