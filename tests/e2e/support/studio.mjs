// The studio light as docs/render.md states it, and three.js's picture of a model under it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { inPage } from './browser.mjs';
import { fromSrgb, toSrgb } from './srgb.mjs';

const BACKGROUND = [0xa9, 0xb4, 0xc2];
const SUPERSAMPLING = 3;

// Runs in the page. The model turns in place of the camera, so that the light is given in the camera's space.
async function draw() {
    const THREE = await import('three');
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    const { file, sides, yaw, pitch, background } = await (await fetch('view.json')).json();
    const scene = new THREE.Scene();
    scene.background = new THREE.Color(`rgb(${background})`);

    const [key, fill] = [[-0.35, 0.65, 0.67], [0.85, 0, 0.5]].map((xyz) => new THREE.Vector3(...xyz).normalize());
    for (const [direction, lux] of [[key, 1.4], [fill, 0.4]]) {
        const light = new THREE.DirectionalLight(0xffffff, lux);
        light.position.copy(direction);
        scene.add(light);
    }
    const sky = (y) => (35 * y - 35 * y ** 3 + 21 * y ** 5 - 5 * y ** 7) / 16;
    const box = (cosine) => ((1 + cosine) / 2) ** 8;
    const [width, height] = [256, 128];
    const texels = new Uint16Array(4 * width * height);
    for (let i = 0; i < width * height; i++) {
        const around = 2 * Math.PI * (((i % width) + 0.5) / width - 0.5);
        const above = Math.PI * ((Math.floor(i / width) + 0.5) / height - 0.5);
        const d = new THREE.Vector3(Math.cos(around) * Math.cos(above), Math.sin(above), Math.sin(around) * Math.cos(above));
        const radiance = 0.26 + 0.16 * sky(d.y) + 0.9 * box(d.dot(key)) + 0.5 * box(d.dot(fill));
        texels.fill(THREE.DataUtils.toHalfFloat(radiance), 4 * i, 4 * i + 4);
    }
    scene.environment = Object.assign(new THREE.DataTexture(texels, width, height, THREE.RGBAFormat, THREE.HalfFloatType), {
        mapping: THREE.EquirectangularReflectionMapping,
        magFilter: THREE.LinearFilter,
        minFilter: THREE.LinearFilter,
        needsUpdate: true,
    });

    const model = (await new GLTFLoader().loadAsync(file)).scene;
    model.traverse((object) => {
        if (object.isLight) object.intensity = 0;
        if (object.material?.isMeshBasicMaterial) object.material.toneMapped = false;
    });
    model.rotation.set((pitch * Math.PI) / 180, (-yaw * Math.PI) / 180, 0);
    scene.add(model).updateMatrixWorld(true);
    const bounds = new THREE.Box3().setFromObject(model, true);
    const size = bounds.getSize(new THREE.Vector3());
    const half = Math.max(size.x, size.y) / 0.9 / 2;
    const reach = size.length();
    const camera = new THREE.OrthographicCamera(-half, half, half, -half, 99 * reach, 101 * reach);
    bounds.getCenter(camera.position).z += 100 * reach;

    const renderer = new THREE.WebGLRenderer({ antialias: true });
    renderer.toneMapping = THREE.NeutralToneMapping;
    return sides.map((side) => {
        renderer.setSize(side, side);
        renderer.render(scene, camera);
        return renderer.domElement.toDataURL().split(',')[1];
    });
}

// Averages each `factor` by `factor` pixels of a square PNG in linear light.
async function shrunk(file, factor) {
    const { data, info } = await sharp(file).removeAlpha().raw().toBuffer({ resolveWithObject: true });
    const side = info.width / factor;
    const light = Array.from({ length: 256 }, (_, byte) => fromSrgb(byte));
    const sums = new Float64Array(3 * side * side);
    data.forEach((byte, at) => {
        const [x, y] = [Math.floor(at / 3) % info.width, Math.floor(at / 3 / info.width)];
        sums[3 * (Math.floor(y / factor) * side + Math.floor(x / factor)) + (at % 3)] += light[byte];
    });
    const bytes = Uint8Array.from(sums, (sum) => Math.round(toSrgb(sum / factor ** 2)));
    return sharp(bytes, { raw: { width: side, height: side, channels: 3 } }).png().toBuffer();
}

// `file` is a GLB in the folder at `path`. Gives two PNGs that are framed as `kiln render` frames them. A canvas takes
// four samples at edges and averages their sRGB bytes, which darkens thin parts, so `supersampled` is drawn larger.
export async function drawInThree(browser, path, file, { side, yaw = 35, pitch = 20 }) {
    writeFileSync(join(path, 'view.json'), JSON.stringify({ file, sides: [side, SUPERSAMPLING * side], yaw, pitch, background: BACKGROUND }));
    const [canvas, large] = (await inPage(browser, { path: () => path }, draw)).map((text) => Buffer.from(text, 'base64'));
    return { canvas, supersampled: await shrunk(large, SUPERSAMPLING) };
}

// Of two PNGs, over the pixels where either differs from the background, so that an empty margin earns nothing.
export async function modelPsnr(...files) {
    const [a, b] = await Promise.all(files.map((file) => sharp(file).removeAlpha().raw().toBuffer()));
    let [sum, count] = [0, 0];
    for (let at = 0; at < a.length; at += 3) {
        if (BACKGROUND.every((byte, c) => a[at + c] === byte && b[at + c] === byte)) continue;
        for (const c of [0, 1, 2]) sum += (a[at + c] - b[at + c]) ** 2;
        count += 3;
    }
    return 10 * Math.log10((255 ** 2 * count) / sum);
}
