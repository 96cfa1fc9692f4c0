const [run, ...assets] = [...document.querySelectorAll('script[type="application/json"]')].map((data) =>
    JSON.parse(data.textContent),
);
const isBake = run.command !== 'check';
const find = (selector) => document.querySelector(selector);

// Characters that would hide or reorder the text around them are spelled out.
const UNSEEN = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\ufeff]/gu;
const visible = (text) => text.replace(UNSEEN, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);

// Every string reaches the page through here, as a text node. `kind` is a tag, then classes after dots.
function element(kind, ...children) {
    const [tag, ...classes] = kind.split('.');
    const made = document.createElement(tag);
    made.classList.add(...classes);
    made.append(...children.filter(Boolean).map((child) => (typeof child === 'string' ? visible(child) : child)));
    return made;
}

const count = new Intl.NumberFormat('en').format;
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
const metres = (size) => `${size.map(rounded).join(' × ')} m`;

function bytes(number) {
    const power = Math.min(Math.floor(Math.log10(Math.max(number, 1) / 0.9995) / 3), 4);
    return `${rounded(number / 1000 ** power)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

function change(before, after) {
    if (!(before > 0 && after >= 0) || before === after) return '';
    return `${after < before ? '−' : '+'}${rounded(Math.abs(after / before - 1) * 100)}%`;
}

const FIGURES = [
    { key: 'bytes', title: 'Bytes', format: bytes, isColumn: true },
    { key: 'triangles', title: 'Triangles', format: count, isColumn: true },
    { key: 'vertices', title: 'Vertices', format: count },
    { key: 'drawCalls', title: 'Draw calls', format: count, isColumn: true },
    { key: 'textureBytes', title: 'Texture memory', format: bytes, isColumn: true },
    { key: 'levels', title: 'Levels', format: count },
    { key: 'size', title: 'Size', format: metres },
];
const MAIN_FIGURES = FIGURES.filter(({ isColumn }) => isColumn);
// Both from the worst.
const STATUSES = ['failed', 'warnings', 'fixed', 'ok'];
const KINDS = { error: 'Errors', warning: 'Warnings', fixed: 'Fixed', note: 'Notes' };
const FINDINGS_AT_ONCE = 100;
const CLASSES = {
    blocking: 'blocking',
    lossless: 'fixable without loss',
    lossy: 'fixable with loss',
    advice: 'advice',
};

const kindOf = (finding) => (finding.fixed ? 'fixed' : finding.severity);
const badge = (word) => element(`span.badge.${word}`, word);
const shown = (value, format) => (value === undefined ? '–' : format(value));
const latest = (asset, key) => asset.after[key] ?? asset.before[key];
const section = (kind, title, ...children) => element(kind, element('h2', title), ...children);
const heading = (kind, titles) => element('thead', element('tr', ...titles.map((title) => element(kind, title))));

// An asset's details

function findingRow(finding) {
    return element(
        'tr',
        element('td', badge(kindOf(finding))),
        element(
            'td',
            element('code', finding.code),
            element(
                'small',
                [finding.pointer, finding.name && `“${finding.name}”`].filter(Boolean).join(' ') || 'the whole file',
            ),
        ),
        element('td', finding.message, element('small', `Fix: ${finding.fix}`)),
        element('td', CLASSES[finding.class] ?? '–', element('small', finding.area)),
    );
}

function findingsSection(title, findings) {
    if (!findings.length) return section('section.findings', title, element('small', 'None.'));
    const waiting = Object.keys(KINDS).flatMap((kind) => findings.filter((finding) => kindOf(finding) === kind));
    const rows = element('tbody');
    const more = element('button.more');
    more.onclick = () => {
        rows.append(...waiting.splice(0, FINDINGS_AT_ONCE).map(findingRow));
        more.textContent = `Show more (${count(waiting.length)} left)`;
        more.hidden = !waiting.length;
    };
    more.onclick();
    const table = element('table', heading('th', ['Severity', 'Code and place', 'Cause and fix', 'Class']), rows);
    return section('section.findings', title, table, more);
}

function figuresSection({ report, before, after }) {
    const sides = 'bytes' in after ? [before, after] : [before];
    const rows = FIGURES.filter(({ key }) => sides.some((side) => key in side)).map(({ key, title, format }) =>
        element(
            'tr',
            element('th', title),
            ...sides.map((side) =>
                element(
                    'td.number',
                    shown(side[key], format),
                    side === after && element('small', change(before[key], after[key])),
                ),
            ),
        ),
    );
    const table = element(
        'table',
        sides.length > 1 && heading('th.number', ['', 'Before', 'After']),
        element('tbody', ...rows),
    );
    return (
        rows.length &&
        section(
            'section.figures',
            'Figures',
            table,
            sides.length > 1 && element('small', `Written to ${report.output}`),
        )
    );
}

const picture = (kind, src, alt) => Object.assign(element(kind), { src, alt });

function levelsSection({ strip, levelTriangles }) {
    const panels = levelTriangles.map((triangles, level) => {
        const panel = picture('img.level', strip, `Level ${level}`);
        panel.style.objectPosition = `${(100 * level) / Math.max(levelTriangles.length - 1, 1)}% 0`;
        return element(
            'figure',
            panel,
            element('figcaption', `Level ${level}`, element('small', counted(triangles, 'triangle'))),
        );
    });
    return section('section.levels', 'Levels', element('div.gallery', ...panels));
}

function atlasesSection({ atlases, atlasesLeftOut }) {
    const figures = atlases.map((atlas) =>
        element(
            'figure',
            picture('img', atlas.picture, 'Lightmap charts'),
            element('figcaption', element('small', atlas.mesh)),
        ),
    );
    return section(
        'section.atlases',
        'Lightmap atlas (TEXCOORD_1)',
        element('div.gallery', ...figures),
        atlasesLeftOut && element('small', `and ${count(atlasesLeftOut)} more`),
    );
}

function detailsRow(asset) {
    const cell = element(
        'td',
        element(
            'div',
            figuresSection(asset),
            asset.strip && levelsSection(asset),
            asset.atlases.length && atlasesSection(asset),
            findingsSection('Findings', asset.report.diagnostics),
        ),
    );
    cell.colSpan = COLUMNS.length;
    return element('tr.details', cell);
}

// The table of assets

// A picture is decoded only when its row comes near the window.
const strips = new WeakMap();
const thumbnails = new IntersectionObserver(
    (entries) => {
        for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
            target.style.backgroundImage = `url("${strips.get(target)}")`;
            thumbnails.unobserve(target);
        }
    },
    { rootMargin: '400px' },
);

// Lets a long name wrap between its words: after a separator, and where a capital starts one.
const WORD_START = /(?<=[_/\\])|(?<=\p{Ll})(?=\p{Lu})/u;
const wrappable = (name) => name.split(WORD_START).flatMap((word, i) => [i && element('wbr'), word]);

function nameCell({ report: { input }, strip }) {
    const thumbnail = element('span.thumbnail');
    if (strip) {
        strips.set(thumbnail, strip);
        thumbnails.observe(thumbnail);
    }
    const cut = input.lastIndexOf('/') + 1;
    const opener = element(
        'button',
        thumbnail,
        element(
            'span',
            element('span.name', ...wrappable(input.slice(cut))),
            element('small', ...wrappable(input.slice(0, cut))),
        ),
    );
    opener.ariaExpanded = false;
    return element('th', opener);
}

function figureContent(before, after, format) {
    const isChanged = before !== undefined && after !== undefined && before !== after;
    return [shown(after ?? before, format), isChanged && element('small', `from ${format(before)}`)];
}

// The first click on a column sorts it in its `direction`.
const COLUMNS = [
    { title: 'Asset', kind: 'th', direction: 1, value: (asset) => asset.pathRank, cell: nameCell },
    {
        title: 'Status',
        kind: 'th',
        direction: 1,
        value: (asset) => STATUSES.indexOf(asset.status),
        cell: (asset) => element('td', badge(asset.status)),
    },
    ...Object.entries(KINDS)
        .filter(([kind]) => isBake || kind !== 'fixed')
        .map(([kind, title]) => ({
            title,
            kind: 'th.number',
            direction: -1,
            value: (asset) => asset.counts[kind],
            cell: ({ counts }) => element(`td.number.${counts[kind] ? kind : 'none'}`, count(counts[kind])),
        })),
    ...MAIN_FIGURES.map(({ key, title, format }) => ({
        title,
        kind: 'th.number.wide',
        direction: -1,
        value: (asset) => latest(asset, key),
        cell: ({ before, after }) => element('td.number', ...figureContent(before[key], after[key], format)),
    })),
];

function toggle(asset) {
    asset.details?.remove();
    asset.details = asset.details ? null : detailsRow(asset);
    if (asset.details) asset.row.after(asset.details);
    asset.row.querySelector('button').ariaExpanded = Boolean(asset.details);
}

function prepare(asset, pathRank) {
    const { input, ok, diagnostics } = asset.report;
    const counts = { error: 0, warning: 0, fixed: 0, note: 0 };
    for (const finding of diagnostics) counts[kindOf(finding)]++;
    const status = !ok ? 'failed' : counts.warning ? 'warnings' : counts.fixed ? 'fixed' : 'ok';
    const words = [visible(input), ...new Set(diagnostics.map(({ code }) => code))].join(' ').toLowerCase();
    Object.assign(asset, { pathRank, counts, status, words });
    asset.row = element('tr.asset', ...COLUMNS.map(({ cell }) => cell(asset)));
    asset.row.onclick = () => toggle(asset);
}

function list() {
    const words = find('#search').value.toLowerCase().split(/\s+/);
    const status = find('#status').value;
    const kept = assets.filter(
        (asset) => (!status || asset.status === status) && words.every((word) => asset.words.includes(word)),
    );
    const body = find('#assets > tbody');
    body.replaceChildren();
    for (const { row, details } of kept) body.append(row, ...(details ? [details] : []));
    find('#shown').value = `${count(kept.length)} of ${counted(assets.length, 'asset')}`;
}

// Assets that lack the figure come last either way.
function sortBy(column) {
    const { header, value } = column;
    const direction = { ascending: -1, descending: 1 }[header.ariaSort] ?? column.direction;
    for (const other of COLUMNS) other.header.removeAttribute('aria-sort');
    header.ariaSort = direction > 0 ? 'ascending' : 'descending';
    const rank = (asset) => (value(asset) === undefined ? Infinity : value(asset) * direction);
    assets.sort((a, b) => rank(a) - rank(b) || a.pathRank - b.pathRank);
    list();
}

function showTotals() {
    const add = (title, ...content) =>
        find('#totals').append(element('div', element('dt', title), element('dd', ...content)));
    const tally = STATUSES.map((status) => [status, assets.filter((asset) => asset.status === status).length]).filter(
        ([, number]) => number,
    );
    add(
        'Assets',
        count(assets.length),
        element(
            'small',
            tally
                .map(([status, number]) => `${count(number)} ${status === 'warnings' ? 'with warnings' : status}`)
                .join(', '),
        ),
    );
    for (const [status, number] of tally) find('#status').append(new Option(`${status} (${count(number)})`, status));
    // A file that a bake did not write would make the two sums unlike.
    const summed = assets.filter(({ after }) => !isBake || 'bytes' in after);
    for (const { key, title, format } of MAIN_FIGURES) {
        const sum = (side) => summed.reduce((total, asset) => total + (asset[side][key] ?? 0), 0);
        add(title, ...figureContent(sum('before'), isBake ? sum('after') : undefined, format));
    }
}

function onKey(event) {
    const step = { ArrowDown: 'nextElementSibling', ArrowUp: 'previousElementSibling' }[event.key];
    let row = step && event.target.closest('.asset');
    if (row) {
        do row = row[step];
        while (row && !row.matches('.asset'));
        row?.querySelector('button').focus();
        if (row) event.preventDefault();
    } else if (event.key === '/' && event.target !== find('#search')) {
        find('#search').focus();
        event.preventDefault();
    }
}

const byPath = new Intl.Collator('en', { numeric: true }).compare;
assets.sort((a, b) => byPath(a.report.input, b.report.input)).forEach(prepare);
for (const column of COLUMNS) {
    column.header = element(column.kind, element('button', column.title));
    column.header.onclick = () => sortBy(column);
    find('#assets > thead > tr').append(column.header);
}
document.title = `kiln ${run.command}: ${counted(assets.length, 'asset')}`;
find('#command').textContent = run.command;
if (run.report.diagnostics.length) find('#run').append(findingsSection('About this run', run.report.diagnostics));
find('#search').oninput = find('#status').onchange = list;
document.onkeydown = onKey;
showTotals();
sortBy(COLUMNS[1]);
