// Builds models whose geometry is compressed by Draco's own encoder.
import draco3d from 'draco3dgltf';
import { Model, modelOf } from './builder.mjs';
import { range } from './reader.mjs';

export const DRACO = 'KHR_draco_mesh_compression';
const draco = await draco3d.createEncoderModule();

export function dracoModel({ indices, ...attributes }, { sequential = false, positionBits = 0 } = {}) {
    const [encoder, builder, mesh] = [new draco.Encoder(), new draco.MeshBuilder(), new draco.Mesh()];
    const count = attributes.POSITION.length / 3;
    const ids = {};
    builder.AddFacesToMesh(mesh, indices.length / 3, Uint32Array.from(indices));
    for (const [name, values] of Object.entries(attributes)) {
        const [kind, width] = [name === 'POSITION' ? draco.POSITION : draco.GENERIC, values.length / count];
        ids[name] = Array.isArray(values)
            ? builder.AddFloatAttribute(mesh, kind, count, width, Float32Array.from(values))
            : builder.AddUInt8Attribute(mesh, kind, count, width, values);
    }
    if (positionBits) encoder.SetAttributeQuantization(draco.POSITION, positionBits);
    encoder.SetEncodingMethod(sequential ? draco.MESH_SEQUENTIAL_ENCODING : draco.MESH_EDGEBREAKER_ENCODING);
    const packed = new draco.DracoInt8Array();
    const bytes = Int8Array.from(range(encoder.EncodeMeshToDracoBuffer(mesh, packed)), (i) => packed.GetValue(i));

    const model = new Model();
    const plain = modelOf({ ...attributes, indices }).json;
    model.require(DRACO);
    model.json.accessors = plain.accessors.map(({ bufferView, ...accessor }) => accessor);
    const extensions = { [DRACO]: { bufferView: model.view(bytes), attributes: ids } };
    const primitives = [{ ...plain.meshes[0].primitives[0], extensions }];
    model.root({ name: 'Thing', mesh: model.add('meshes', { primitives }) });
    return model;
}
