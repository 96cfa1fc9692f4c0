// What a recipe cannot do, and that it always does the same.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { Folder } from './support/command.mjs';
import { CUBE, build, failure, printed, recipe } from './support/recipes.mjs';

test('nothing that reaches outside is there', () => {
    const names = 'io, os, debug, package, load, loadfile, dofile, collectgarbage, warn, string.dump';
    const [absent, ...rest] = printed(`print(${names})
        print(getmetatable(asset), getmetatable(shape.box{size=1}))
        print(pcall(setmetatable, {}, {__gc=function() while true do end end}))
        print(pcall(string.format, "%5p", {}))`);
    assert.deepEqual(new Set(absent.split('\t')), new Set(['nil']));
    assert.match(rest.join('\n'), /^asset\tshape\nfalse.*__gc\nfalse.*%p/);
});

test('only Lua text below the folder of the recipe is read', () => {
    const folder = new Folder({
        'outside.lua': 'return 1',
        'in/binary.lua': '\x1bLuaT\0',
        'in/loop.lua': 'require "loop"',
    });
    symlinkSync('../outside.lua', folder.path('in/link.lua'));
    symlinkSync('..', folder.path('in/up'));
    const outside = ['../outside.lua', folder.path('outside.lua'), 'link', 'up.outside', 'absent'];
    const calls = [...outside, 'binary', 'loop'].map((name) => `print(pcall(require, "${name}"))`);
    folder.write('in/r.lua', calls.join('\n') + recipe(CUBE, 'sheet={strips={{name="a", color="link.lua"}}},'));
    const [report] = folder.reports(['build', 'in/r.lua', '-o', 'out.glb'], 1);
    const lines = report.printed.map(({ text }) => text);
    for (const line of [...lines.slice(0, outside.length), report.diagnostics[0].message])
        assert.match(line, /there is no file .* below the recipe's folder/);
    assert.match(lines.slice(outside.length).join('\n'), /binary chunk.*\n.*requires itself/);
    assert.deepEqual(
        report.recipeFiles.map(({ path }) => path),
        ['in/r.lua', 'in/binary.lua', 'in/loop.lua'],
    );
});

test('nothing outlasts the time limit', () => {
    const forever = 'function() while true do end end';
    const text = '("a"):rep(300)';
    const slow = '("a*"):rep(12) .. "b"';
    for (const body of [
        `while true do pcall(${forever}) end`,
        `while true do xpcall(error, ${forever}) end`,
        `while true do coroutine.resume(coroutine.create(${forever})) end`,
        `local x <close> = setmetatable({}, {__close=${forever}}) while true do end`,
        `string.find(${text}, ${slow})`,
        `string.gsub("b" .. ${text}, ${slow}, "")`,
        `for _ in string.gmatch(${text}, "(.-)(.-)(.-)(.-)(.-)%1[^a]") do end`,
        'string.find(("a"):rep(1e6), ("a"):rep(5e5) .. "b", 1, true)',
        'while true do string.rep("", 1 << 62) end',
        'local function f(n) if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end end f(50)',
        'table.move({}, 1, 1 << 62, 2)',
        'table.insert(setmetatable({}, {__len=function() return 1 << 62 end}), 1, 1)',
        'table.remove(setmetatable({}, {__len=function() return 1 << 62 end}), 1)',
    ]) {
        const { code, message } = failure(recipe(body), ['--time-limit', '0.03']);
        assert.equal(code, 'KILN_RECIPE_TIME_LIMIT', body);
        assert.match(message, /^r\.lua:\d: /);
    }
});

test('nothing outlasts the memory limit, and garbage does not count', () => {
    const limit = ['--recipe-memory', '2MB'];
    const ball = 'shape.sphere{radius=1, sides=64}';
    for (const body of [
        'local t = {} while true do t[#t + 1] = {} end',
        'table.concat(setmetatable({}, {__index=getmetatable, __metatable=""}), "", 1, 1 << 62)',
        'pcall(string.rep, "x", 1 << 30)',
        'pcall(function() local s = "x" while true do s = s .. s end end)',
        `local t = {} while true do t[#t + 1] = ${ball} end`,
        `local s = ${ball} while true do asset:part{name="a", shape=s} end`,
        'pcall(shape.sphere, {radius=1, sides=1e6})',
        'while true do print(("x"):rep(1000)) end',
    ]) {
        const { code, message } = failure(recipe(`${body} ${CUBE}`), limit);
        assert.equal(code, 'KILN_RECIPE_MEMORY_LIMIT', body);
        assert.match(message, /^r\.lua:2: /, body);
    }
    assert.equal(failure(recipe(CUBE), ['--recipe-memory', '100']).code, 'KILN_RECIPE_MEMORY_LIMIT');
    build(recipe(`for i = 1, 40 do ${ball}:move(1, 0, 0) end for i = 1, 5e4 do local t = {i} end ${CUBE}`), ...limit);
});

test('the guarded functions give what the manual of Lua says', () => {
    const cases = {
        '("hello world"):gsub("(%w+) (%w+)", "%2 %1")': 'world hello\t1',
        '("abc"):gsub("", "-")': '-a-b-c-\t4',
        '("f(a(b)c)d"):match("%b()")': '(a(b)c)',
        '("THE (quick) fox"):find("%f[%a]%l+")': '6\t10',
        '("a]b)"):find("b)")': '3\t4',
        '("k = 12"):match("^(%a)%s*=%s*()(%d-)$")': 'k\t5\t12',
        '("a,b"):gmatch("[^,]+", 2)()': 'b',
        '(pcall(string.find, "a", "[a"))': 'false',
        '("%5s|%%|%d"):format(true, 3), ("ab"):rep(2, "-")': ' true|%|3\tab-ab',
        'table.concat(table.move({1, 2, 3}, 1, 3, 2))': '1123',
        'table.insert(list, 2, 9), table.remove(list, 1), table.remove(list), table.concat(list)': 'nil\t1\t3\t92',
    };
    const calls = Object.keys(cases).map((it) => `print(${it})`);
    assert.deepEqual(printed(`local list = {1, 2, 3}\n${calls.join('\n')}`), Object.values(cases));
});

test('orders and names are fixed', () => {
    const lines = printed(`local first, second = {}, shape.box{size=1}
        local t = {[second]=9, [first]=8, [true]=7, b=6, ab=5, a=4, [10]=3, [2.5]=2, [-1]=1}
        local seen = ""
        for _, v in pairs(t) do seen = seen .. v end
        for k, v in next, t do seen = seen .. v t[k] = nil next(t) end
        print(seen, next(t))
        print(first, second, ("%s"):format(first), tostring(print))
        local list = {}
        for i = 1, 300 do list[i] = {key=i * 7 % 5, place=i} end
        table.sort(list, function(a, b) return a.key < b.key end)
        for i, item in ipairs(list) do list[i] = item.place end
        print(table.concat(list, " "))`);
    const sorted = Array.from({ length: 300 }, (_, i) => i + 1).sort((a, b) => ((a * 7) % 5) - ((b * 7) % 5));
    assert.deepEqual(lines, ['123456789123456789\tnil', 'table: 1\tshape: 3\ttable: 1\tfunction: 2', sorted.join(' ')]);
});

test('random numbers follow the seed, and start again for each level', () => {
    const text = recipe(
        `local own = random("a") local before = own() print(math.random(), math.random(-3, 3), before, random("b")())
        assert(random("a")() == before)
        local counts = {0, 0, 0}
        for i = 1, 900 do local n = own(3) counts[n] = counts[n] + 1 end
        assert(math.min(table.unpack(counts)) > 240)
        asset:part{name="a", shape=shape.box{size=1 + math.random()}}`,
        'levels=2, coverage={0.5, 0.1},',
    );
    const [one, again, other] = [
        ['-j', '1'],
        ['-j', '3'],
        ['--seed', '18446744073709551615'],
    ].map((it) => build(text, ...it));
    assert.equal(one.report.printed[0].text, one.report.printed[1].text);
    assert.ok(one.bytes.equals(again.bytes) && !one.bytes.equals(other.bytes));
    const numbers = ({ report }) => report.printed[0].text.split('\t');
    assert.equal(new Set([...numbers(one).slice(2), ...numbers(other).slice(2)]).size, 4);
});
