// A checker for the keywords that kiln's JSON Schema uses.
import assert from 'node:assert/strict';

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
        exclusiveMaximum: (bound) => value < bound,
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
