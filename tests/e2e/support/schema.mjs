// The JSON Schema of kiln.json as the table of flags implies it, and a checker for the keywords that it uses.
// To write it again after changing a flag: node tests/e2e/support/schema.mjs > schema/kiln.schema.json
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Folder, REPOSITORY } from './command.mjs';

const WITHOUT_KEY = /^--(output|config|no-config|dry-run|json|verbose|quiet|lightmap-preview)$/;
const FOR_THE_RUN = /^(read\.|context\.|(bake|in)\.(report|depfile|shared_textures)$)/;

const TEXT = { type: 'string', minLength: 1 };
const listOf = (item, more) => [item, { type: 'array', items: item, ...more }];
const number = (type, bounds, value) => {
    const [, least, most] = value.match(/^(\d+)\.\.(\d+)$/) ?? [];
    return [{ type, ...(most ? { minimum: Number(least), maximum: Number(most) } : bounds) }];
};
const choice = (value) => [{ enum: value.split('|') }];
const NUMBER_LIST = { type: 'string', pattern: '^[0-9.]+(, *[0-9.]+)*$' };

const FORMS = {
    SWITCH_ON: () => [{ type: 'boolean' }],
    SWITCH_OFF: () => [{ type: 'boolean' }],
    TEXT: () => [TEXT],
    TEXTS: () => listOf(TEXT),
    COUNT: (value) =>
        value.includes('|') ? [{ enum: value.split('|').map(Number) }] : number('integer', { minimum: 0 }, value),
    POSITIVE_COUNT: (value) => number('integer', { minimum: 1 }, value),
    NUMBER: (value) => number('number', {}, value),
    POSITIVE_NUMBER: (value) => number('number', { exclusiveMinimum: 0 }, value),
    SHARE: (value) => number('number', {}, value),
    NUMBERS: () => listOf({ type: 'number' }),
    RATIOS: () => [...listOf({ type: 'number' }), ...choice('auto|none'), NUMBER_LIST],
    CHOICE: choice,
    CHOICES: (value) => listOf(...choice(value)),
    LATE_CHOICE: choice,
    LOD_STYLE: choice,
    OPTIONAL_CHOICE: (value) => [...choice(`${value}|none`), { type: 'boolean' }],
    BUDGET: () => [
        { type: 'number', minimum: 1 },
        { type: 'string', pattern: '^[0-9.]+ ?([kKmMgG]([iI]?[bB])?|[bB])?$' },
    ],
};

// The help says which flags `kiln bake` has, and the source what each one is.
export function bakeOptions() {
    const help = new Folder().run(['bake', '--help']).stdout;
    const table = readFileSync(join(REPOSITORY, 'cli/request.c'), 'utf8');
    const rows = [...table.matchAll(/\{"(--[\w-]+)", (?:NULL|"([^"]*)"), [^,]+, (\w+), AT\(([\w.]+)\), "([^"]*)"\}/g)];
    const names = [...help.matchAll(/^ {2}(--[\w-]+)/gm)].map(([, name]) => name);
    return names
        .filter((name) => !WITHOUT_KEY.test(name))
        .map((name) => {
            const [, , value, type, member, text] = rows.find((row) => row[1] === name);
            const key = name
                .replace('-no-', '-')
                .slice(2)
                .replace(/-(.)/g, (_, letter) => letter.toUpperCase());
            const description = type === 'SWITCH_OFF' ? `false: ${text}` : text;
            const schema = { description, anyOf: [...FORMS[type](value), { type: 'null' }] };
            return { key, schema, isForTheRun: FOR_THE_RUN.test(member) };
        });
}

export function projectSchema() {
    const options = bakeOptions();
    const object = (properties, more) => ({ type: 'object', additionalProperties: false, ...more, properties });
    const references = (list) => Object.fromEntries(list.map(({ key }) => [key, { $ref: `#/definitions/${key}` }]));
    const paths = (description) => ({ description, anyOf: listOf(TEXT, { minItems: 1 }) });
    const rule = {
        match: paths("globs, from this file's folder; ** is any number of folders"),
        exclude: { description: 'leave these files out', type: 'boolean' },
        ...references(options.filter(({ isForTheRun }) => !isForTheRun)),
    };
    return {
        $schema: 'http://json-schema.org/draft-07/schema#',
        title: 'A kiln project',
        ...object({
            $schema: { type: 'string' },
            version: { enum: [1] },
            inputs: paths("files and folders, from this file's folder"),
            output: { description: 'a folder, or a file for a single input', ...TEXT },
            defaults: object(references(options), { description: 'options for every file' }),
            rules: { description: 'later rules win', type: 'array', items: object(rule, { required: ['match'] }) },
        }),
        definitions: Object.fromEntries(options.map(({ key, schema }) => [key, schema])),
    };
}

const typeOf = (value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

export function conforms(value, schema, root = schema) {
    const fits = (item, part) => conforms(item, part, root);
    const isObject = typeOf(value) === 'object';
    const checks = {
        $ref: (to) => fits(value, root.definitions[to.split('/').at(-1)]),
        type: (type) => (type === 'integer' ? Number.isInteger(value) : typeOf(value) === type),
        enum: (list) => list.includes(value),
        anyOf: (parts) => parts.some((part) => fits(value, part)),
        minimum: (least) => value >= least,
        exclusiveMinimum: (bound) => value > bound,
        maximum: (most) => value <= most,
        minLength: (least) => value.length >= least,
        minItems: (least) => value.length >= least,
        pattern: (pattern) => new RegExp(pattern).test(value),
        items: (part) => value.every((item) => fits(item, part)),
        required: (keys) => keys.every((key) => key in value),
        additionalProperties: () => isObject && Object.keys(value).every((key) => key in schema.properties),
        properties: (parts) => Object.entries(value).every(([key, item]) => fits(item, parts[key])),
    };
    return Object.entries(schema).every(([keyword, argument]) => {
        assert.ok(keyword in checks || /^(\$schema|title|description|definitions)$/.test(keyword), keyword);
        return checks[keyword]?.(argument) ?? true;
    });
}

// What fits on a line stays on one.
function print(value, indent = '') {
    const flat = JSON.stringify(value, null, 1).replace(/\n */g, ' ');
    if (typeOf(value) !== 'object' || flat.length <= 100) return flat;
    const inner = `${indent}    `;
    const members = Object.entries(value).map(([key, item]) => `${inner}"${key}": ${print(item, inner)}`);
    return `{\n${members.join(',\n')}\n${indent}}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(print(projectSchema()));
