import { appendFileSync, chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import * as z from 'zod/mini';
import { listNames, readSlice, readUserText } from '../../src/host/files.js';
import { writeUserText } from '../../src/host/put-files.js';
import { shortHash } from '../../src/host/home.js';
import { LineReader } from '../../src/host/lines.js';
import { once, readRecord, writeRecord } from '../../src/host/records.js';
import { seal, unseal } from '../../src/host/seal.js';
import { scratch } from '../support/scratch.js';

describe('records', () => {
  test('A record reads back, and only its owner can read it', () => {
    const dir = join(scratch(), 'new');
    writeRecord(join(dir, 'r'), { a: 1 });
    expect(readRecord(join(dir, 'r'), z.any())).toEqual({ a: 1 });
    expect([dir, join(dir, 'r')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test('A damaged record is set aside with a message, and one from a newer version is refused', () => {
    const said = jest.spyOn(console, 'error').mockImplementation(() => {});
    const dir = scratch({
      empty: '',
      zeros: '{"version":1,"data":0}',
      half: '{"version":1,"da',
      newer: '{"version":99}',
    });
    expect(['none', 'empty', 'zeros', 'half'].map((name) => readRecord(join(dir, name), z.string()))).toEqual([
      null,
      null,
      null,
      null,
    ]);
    expect([said.mock.calls.length, readdirSync(dir)]).toEqual([
      3,
      ['empty.damaged', 'half.damaged', 'newer', 'zeros.damaged'],
    ]);
    expect(() => readRecord(join(dir, 'newer'), z.any())).toThrow('newer ralph-client');
  });

  test.each([1, null, undefined])('Work that gives %s is done once, and again only after a failure', async (value) => {
    const path = join(scratch(), 'r');
    await expect(once(path, z.any(), () => Promise.reject(new Error('no')))).rejects.toThrow('no');
    const work = jest.fn(() => value);
    expect([
      ...(await Promise.all([once(path, z.any(), work), once(path, z.any(), work)])),
      await once(path, z.any(), work),
    ]).toEqual([value, value, value]);
    expect(work).toHaveBeenCalledTimes(1);
  });
});

test('A sealed message opens only whole and with its key, and never looks the same twice', () => {
  const sealed = seal('key\n', { text: 'sécret' });
  expect(unseal('key', sealed)).toEqual({ text: 'sécret' });
  expect(Buffer.from(sealed, 'base64').toString()).not.toContain('cret');
  expect(seal('key', { text: 'sécret' })).not.toBe(sealed);
  expect(() => unseal('other', sealed)).toThrow('RALPH_KEY');
  for (const bad of ['', 'text', sealed.slice(0, -8)]) expect(() => unseal('key', bad)).toThrow('Refused');
});

describe('LineReader', () => {
  const follow = () => {
    const path = join(scratch(), 'out');
    const lines: string[] = [];
    return { path, lines, reader: new LineReader(path, (line) => lines.push(line)) };
  };

  test('Lines come whole however the bytes arrive', async () => {
    const { path, lines, reader } = follow();
    expect(await reader.read()).toBe(false);
    for (const byte of Buffer.from('é😀\n\nlast')) {
      appendFileSync(path, Buffer.of(byte));
      expect(await reader.read()).toBe(true);
    }
    expect(lines).toEqual(['é😀', '']);
    await reader.finish();
    await reader.finish();
    expect(lines).toEqual(['é😀', '', 'last']);
  });

  test('A read takes no more than it was asked for', async () => {
    const { path, lines, reader } = follow();
    appendFileSync(path, '123456789\n'.repeat(20_000));
    await reader.read(70_000);
    expect(lines.length).toBe(7000);
  });

  test('An endless line is cut, and the next one is whole', async () => {
    const { path, lines, reader } = follow();
    appendFileSync(path, `${'x'.repeat(2e7)}\nnext\n`);
    await reader.finish();
    expect([lines[0]!.length < 1e7, ...lines.slice(1)]).toEqual([true, 'next']);
  });
});

test("A user's file keeps its BOM, its mode and the link to it", () => {
  const dir = scratch({ real: '\uFEFFa' });
  const [real, link] = [join(dir, 'real'), join(dir, 'link')];
  chmodSync(real, 0o750);
  symlinkSync('real', link);
  writeUserText(link, `${readUserText(link)}b`);
  expect([readUserText(real), statSync(real).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
    '\uFEFFab',
    0o750,
    true,
  ]);
  expect([readSlice(real, -2), readSlice(real, 3, 1), readSlice(join(dir, 'none'), -2)]).toEqual(['ab', 'a', '']);
});

test('the draft that a killed write left is gone once the file is written again', () => {
  const dir = scratch({ 'PLAN.md': 'old', [`.ralph-draft-${shortHash('PLAN.md')}`]: 'ne' });
  writeUserText(join(dir, 'PLAN.md'), 'new');
  expect([listNames(dir), readUserText(join(dir, 'PLAN.md'))]).toEqual([['PLAN.md'], 'new']);
});
