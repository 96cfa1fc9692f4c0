// Draws kiln's `strip` and `octahedral` impostors with three.js's WebGLRenderer. The layout is in docs/impostors.md.
//
// The quad is turned to the eye, and blends the frames that were taken from nearest to it. Everything else is the
// material's own shader, so lights, fog and tone mapping work as they do on the model.

const LAYOUT_VERSION = 1;

const SHARED = /* glsl */ `
uniform vec3 impostorGrid; // columns, rows, and a frame's side in texels
flat varying vec3 vImpostorFrames;
flat varying vec3 vImpostorWeights;
varying vec2 vImpostorPlaces[3];
flat varying vec3 vImpostorRights[3];
flat varying vec3 vImpostorBacks[3];
`;

const VERTEX = /* glsl */ `
uniform vec3 impostorCenter;
uniform float impostorSide;

// The columns are a view's right, its up, and the direction to its eye.
mat3 impostorAxes(vec3 back) {
    vec3 right = length(back.xz) > 1e-6 ? normalize(vec3(back.z, 0.0, -back.x)) : vec3(1.0, 0.0, 0.0);
    return mat3(right, cross(back, right), back);
}

#ifdef IMPOSTOR_STRIP
    vec3 impostorFacing(vec3 eye) {
        return length(eye.xz) > 0.0 ? normalize(vec3(eye.x, 0.0, eye.z)) : vec3(0.0, 0.0, 1.0);
    }

    vec3 impostorDirection(float frame) {
        float angle = frame / impostorGrid.x * PI2;
        return vec3(sin(angle), 0.0, cos(angle));
    }

    void impostorChoose(vec3 facing) {
        float at = fract(atan(facing.x, facing.z) / PI2) * impostorGrid.x;
        vImpostorFrames = mod(floor(at) + vec3(0.5, 1.5, 0.5), impostorGrid.x) - 0.5;
        vImpostorWeights = vec3(1.0 - fract(at), fract(at), 0.0);
    }
#else
    vec3 impostorFacing(vec3 eye) {
        return normalize(eye);
    }

    vec3 impostorDirection(float frame) {
        float row = floor((frame + 0.5) / impostorGrid.x);
        vec2 cell = vec2(frame - row * impostorGrid.x, row);
        float last = impostorGrid.x - 1.0;
        vec2 level = vec2(cell.x - cell.y, cell.x + cell.y - last);
        return normalize(vec3(level.x, last - abs(level.x) - abs(level.y), level.y));
    }

    void impostorChoose(vec3 facing) {
        float last = impostorGrid.x - 1.0;
        vec2 level = facing.xz / max(abs(facing.x) + max(facing.y, 0.0) + abs(facing.z), 1e-6);
        vec2 at = vec2(1.0 + level.y + level.x, 1.0 + level.y - level.x) * 0.5 * last;
        vec2 cell = clamp(floor(at), 0.0, last - 1.0);
        vec2 part = at - cell;
        float first = cell.y * impostorGrid.x + cell.x;
        vImpostorFrames = first + vec3(0.0, part.x > part.y ? 1.0 : impostorGrid.x, impostorGrid.x + 1.0);
        vImpostorWeights = vec3(1.0 - max(part.x, part.y), abs(part.x - part.y), min(part.x, part.y));
    }
#endif

vec3 impostorVertex() {
    mat4 toView = modelViewMatrix;
    #ifdef USE_INSTANCING
        toView *= instanceMatrix;
    #endif
    mat4 fromView = inverse(toView);
    vec3 facing = impostorFacing(isOrthographic ? fromView[2].xyz : fromView[3].xyz - impostorCenter);
    vec3 offset = impostorAxes(facing) * vec3(sign(position.xy - impostorCenter.xy) * 0.5, 0.0);
    impostorChoose(facing);
    for (int i = 0; i < 3; i++) {
        mat3 axes = impostorAxes(impostorDirection(vImpostorFrames[i]));
        vImpostorPlaces[i] = vec2(0.5 + dot(offset, axes[0]), 0.5 - dot(offset, axes[1]));
        vImpostorRights[i] = normalize(mat3(toView) * axes[0]);
        vImpostorBacks[i] = normalize(mat3(toView) * axes[2]);
    }
    // A mirrored instance has its up the other way from the product of the other two.
    vImpostorWeights *= sign(determinant(mat3(toView)));
    return impostorCenter + offset * impostorSide;
}
`;

const FRAGMENT = /* glsl */ `
// Keeps to the mips in which a frame has four texels or more a side, and to the frame within those.
vec4 impostorTexel(sampler2D atlas, int i) {
    vec2 place = vImpostorPlaces[i];
    float texels = max(length(dFdx(place)), length(dFdy(place))) * impostorGrid.z;
    float level = log2(clamp(texels, 1.0, impostorGrid.z / 4.0));
    float inset = 0.5 * exp2(ceil(level)) / impostorGrid.z;
    float row = floor((vImpostorFrames[i] + 0.5) / impostorGrid.x);
    vec2 cell = vec2(vImpostorFrames[i] - row * impostorGrid.x, row);
    return textureLod(atlas, (cell + clamp(place, inset, 1.0 - inset)) / impostorGrid.xy, level);
}
`;

const COLOR = /* glsl */ `
vec4 impostorColor = vec4(0.0);
vec3 impostorFractions;
for (int i = 0; i < 3; i++) {
    vec4 texel = impostorTexel(map, i);
    impostorFractions[i] = abs(vImpostorWeights[i]) * max(texel.a, 1e-3);
    impostorColor += vec4(texel.rgb, 1.0) * impostorFractions[i];
}
diffuseColor *= vec4(impostorColor.rgb / impostorColor.a, impostorColor.a);
`;

const NORMAL = /* glsl */ `
normal = vec3(0.0);
for (int i = 0; i < 3; i++) {
    vec3 up = cross(vImpostorBacks[i], vImpostorRights[i]) * sign(vImpostorWeights[i]);
    vec3 stored = impostorTexel(normalMap, i).xyz * 2.0 - 1.0;
    normal += mat3(vImpostorRights[i], up, vImpostorBacks[i]) * stored * impostorFractions[i];
}
normal = normalize(normal);
`;

function patch(material, { kind, columns, rows, size, center, side }) {
    const header = `${kind === 'strip' ? '#define IMPOSTOR_STRIP' : ''}\n${SHARED}`;
    material.customProgramCacheKey = () => `kiln impostor ${kind}`;
    material.onBeforeCompile = (shader) => {
        shader.uniforms.impostorGrid = { value: [columns, rows, size] };
        shader.uniforms.impostorCenter = { value: center };
        shader.uniforms.impostorSide = { value: side };
        shader.vertexShader = shader.vertexShader
            .replace('void main() {', `${header}${VERTEX}\nvoid main() {`)
            .replace('#include <begin_vertex>', 'vec3 transformed = impostorVertex();');
        shader.fragmentShader = shader.fragmentShader
            .replace('void main() {', `${header}${FRAGMENT}\nvoid main() {`)
            .replace('#include <map_fragment>', COLOR)
            .replace('#include <normal_fragment_maps>', NORMAL);
    };
    material.needsUpdate = true;
}

/** Gives the shader to every impostor below `root` that needs it, and returns `root`. Cards are left as they are. */
export function enableImpostors(root) {
    root.traverse(({ material }) => {
        const layout = material?.userData?.kiln?.impostor;
        if (!layout || layout.kind === 'cards') return;
        if (layout.version !== LAYOUT_VERSION) throw new Error(`unknown impostor layout ${layout.version}`);
        patch(material, layout);
    });
    return root;
}
