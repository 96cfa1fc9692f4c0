// Searches the project's own text.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// The first group of each match, in the C and Markdown files below a folder.
export function matchesIn(folder, pattern) {
    const root = fileURLToPath(new URL(`../../../${folder}`, import.meta.url));
    const files = readdirSync(root, { recursive: true }).filter((name) => /\.(c|h|md)$/.test(name));
    return files.flatMap((name) =>
        [...readFileSync(join(root, name), 'utf8').matchAll(pattern)].map(([, part]) => part),
    );
}

export const definedCodes = () => matchesIn('src/base', /^\s*(?:CODE|FINDING)\((\w+),/gm).sort();
