// A few models that refer to files.
import { Folder } from './command.mjs';
import { png, solid } from './pictures.mjs';
import { texturedQuad } from './samples.mjs';

export const solidPng = (red) => png(solid([red, 90, 30]));
export const modelUsing = (uri) => texturedQuad(() => ({ uri })).gltf();

// Models a and b use the image `shared`, and c has its own.
export const smallProject = (shared = 'shared.png') =>
    new Folder({
        'art/a.gltf': modelUsing(encodeURIComponent(shared)),
        'art/b.gltf': modelUsing(encodeURIComponent(shared)),
        'art/c.gltf': modelUsing('own.png'),
        [`art/${shared}`]: solidPng(10),
        'art/own.png': solidPng(20),
    });

// The files below a folder, by their paths from it.
export const contents = (folder, below) =>
    Object.fromEntries(folder.files(below).map((name) => [name.slice(below.length + 1), folder.read(name)]));
