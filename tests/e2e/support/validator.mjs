// The Khronos glTF validator.
import validator from 'gltf-validator';

// Each error as "CODE pointer: message".
export async function validationErrors(asset) {
    const { issues } = await validator.validateBytes(new Uint8Array(asset.bytes), {
        maxIssues: 0,
        externalResourceFunction: async (uri) => new Uint8Array(asset.resource(uri)),
    });
    const errors = issues.messages.filter(({ severity }) => severity === 0);
    return errors.map(({ code, pointer, message }) => `${code} ${pointer}: ${message}`);
}
