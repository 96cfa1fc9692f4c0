// Opens pages that can import three.js, in the Chromium that CHROMIUM names or the PATH holds.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const THREE = fileURLToPath(new URL('../../node_modules', import.meta.url));
const IMPORTS = { three: '/three/build/three.module.js', 'three/addons/': '/three/examples/jsm/' };
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

export function launchBrowser() {
    const name = process.env.CHROMIUM || 'chromium';
    const executablePath = process.env.PATH.split(delimiter)
        .map((folder) => (name.includes('/') ? resolve(name) : join(folder, name)))
        .find(existsSync);
    assert.ok(executablePath, `there is no ${name}: run scripts/setup.sh test, or set CHROMIUM`);
    const offline = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    return chromium.launch({ executablePath, args: [...offline, '--enable-unsafe-swiftshader'] });
}

// Serves a Folder, and returns what `action` gives when it runs in an empty page there.
export async function inPage(browser, folder, action) {
    const server = createServer(({ url }, response) => {
        const path = join(url.startsWith('/three/') ? THREE : folder.path(), new URL(url, 'file:').pathname);
        if (url === '/') return response.setHeader('Content-Type', 'text/html').end(PAGE);
        if (!existsSync(path)) return response.writeHead(404).end();
        response.setHeader('Content-Type', url.endsWith('.js') ? 'text/javascript' : 'application/octet-stream');
        response.end(readFileSync(path));
    });
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    const page = await browser.newPage();
    try {
        await page.goto(`http://127.0.0.1:${server.address().port}/`);
        return await page.evaluate(action);
    } finally {
        await page.close();
        server.close();
    }
}
