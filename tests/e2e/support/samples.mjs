// Models that several test files use.
import { Model, Wrap } from './builder.mjs';
import { png, solid } from './pictures.mjs';
import { quad, skinned } from './shapes.mjs';

// A quad whose base colour is the image that `describeImage(model)` gives.
export function texturedQuad(describeImage, materialProperties) {
    const model = new Model();
    const index = model.add('textures', { source: model.add('images', describeImage(model)) });
    const pbrMetallicRoughness = { baseColorTexture: { index } };
    model.object('Thing', quad(), {
        material: model.add('materials', { pbrMetallicRoughness, ...materialProperties }),
    });
    return model;
}

export const quadWithImage = (bytes, materialProperties) =>
    texturedQuad((model) => ({ bufferView: model.view(bytes), mimeType: 'image/png' }), materialProperties);

// Two joints under a root. Returns the skin.
export function addSkin(model) {
    const tip = model.add('nodes', { name: 'Tip', translation: [0, 1, 0] });
    const hip = model.root({ name: 'Hip', children: [tip] });
    const lowered = (y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
    const inverseBindMatrices = model.accessor([...lowered(0), ...lowered(-1)], 'MAT4');
    return model.add('skins', { name: 'Rig', joints: [hip, tip], skeleton: hip, inverseBindMatrices });
}

// One or more of every kind of object.
export function everything() {
    const model = new Model();
    model.use('KHR_lights_punctual', 'KHR_texture_transform', 'EXT_mesh_gpu_instancing');
    model.json.extensions = { KHR_lights_punctual: { lights: [{ name: 'Bulb', type: 'point', intensity: 3 }] } };
    const sampler = model.add('samplers', { wrapS: Wrap.CLAMP, magFilter: 9728 });
    const index = model.texture(png(solid([200, 90, 30])), { sampler });
    const baseColorTexture = { index, extensions: { KHR_texture_transform: { scale: [2, 3] } } };
    const material = model.add('materials', { name: 'Paint', pbrMetallicRoughness: { baseColorTexture } });
    const bump = { componentType: 5126, type: 'VEC3', count: 4, min: [0, 0, 0], max: [0, 0, 1] };
    const targets = [{ POSITION: model.add('accessors', { ...bump, sparse: model.sparse([2], [0, 0, 1]) }) }];
    const mesh = model.mesh('Body', skinned(quad()), { material, targets });
    model.json.meshes[mesh].weights = [0.25];
    const body = model.root({ name: 'Body', mesh, skin: addSkin(model) });
    const copies = { attributes: { TRANSLATION: model.accessor([0, 0, 0, 4, 0, 0], 'VEC3') } };
    const tile = model.mesh('Tile', { POSITION: [0, 0, 0, 2, 0, 0, 0, 2, 0] });
    model.root({ name: 'Tiles', mesh: tile, extensions: { EXT_mesh_gpu_instancing: copies } });
    const camera = model.add('cameras', { type: 'perspective', perspective: { yfov: 0.7, znear: 0.1 } });
    model.root({ name: 'Eye', camera, rotation: [0, 1, 0, 0], extensions: { KHR_lights_punctual: { light: 0 } } });
    model.clip('Swell', { node: body, path: 'weights' }, [0, 0.5], 'SCALAR');
    return model;
}

// A texture and a material for each image that is given, in this order.
export function modelWithImages({ color, normal, data }, materialProperties) {
    const model = quadWithImage(color, materialProperties);
    if (normal) model.add('materials', { normalTexture: { index: model.texture(normal) } });
    if (data) model.add('materials', { occlusionTexture: { index: model.texture(data) } });
    return model;
}

// The image file of each texture, wherever the texture names it.
export const textureFiles = (asset) =>
    asset.json.textures.map(({ source, extensions }) => asset.image(source ?? Object.values(extensions)[0].source));
