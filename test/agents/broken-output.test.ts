import { readdirSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { MAX_FINAL_TEXT } from '../../src/agents/text.js';
import { ALL_AGENTS, dialect, JSON_AGENTS } from './dialects.js';
import { asLine, fixture, replay } from './replay.js';

const RUNS = { seed: 4, numRuns: 200 };

const unknownEvent = fc
  .tuple(fc.string(), fc.dictionary(fc.constantFrom('message', 'data', 'part', 'item', 'error'), fc.jsonValue()))
  .map(([type, fields]) => JSON.stringify({ type: `future.${type}`, ...fields }));

/** `value` with the field that `path` leads to replaced; each number picks a key at one level. */
function replaceField(value: unknown, [pick, ...path]: number[], replacement: unknown): unknown {
  if (pick === undefined || typeof value !== 'object' || value === null) return replacement;
  const entries = Object.entries(value);
  const changed = entries.map(([key, field], index) => [
    key,
    index === pick % entries.length ? replaceField(field, path, replacement) : field,
  ]);
  return Array.isArray(value) ? changed.map(([, field]) => field) : Object.fromEntries(changed);
}

describe.each(JSON_AGENTS)('%s', (agent) => {
  const success = fixture(`${agent}/success.jsonl`);
  const recorded = readdirSync(new URL(`fixtures/${agent}`, import.meta.url)).flatMap((file) =>
    fixture(`${agent}/${file}`),
  );

  test('reads a call the same with unknown events and broken lines anywhere in it', () => {
    const cutShort = fc
      .tuple(fc.constantFrom(...recorded), fc.nat())
      .map(([line, at]) => line.slice(0, at % line.length));
    const junk = fc.oneof(unknownEvent, cutShort, fc.string({ unit: 'binary' }), fc.json());
    const expected = replay(agent, success);
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(success.length), junk)), (insertions) => {
        const lines = [...success];
        for (const [at, line] of insertions) lines.splice(at, 0, line);
        expect(replay(agent, lines)).toEqual(expected);
      }),
      RUNS,
    );
  });

  test('gives a sound report for known events in any order with fields of any type', () => {
    const odd = fc.constantFrom(-1, 1e308, 0.5, '', '__proto__', '\0', { toString: null }, [null]);
    const damaged = fc
      .tuple(fc.constantFrom(...recorded), fc.array(fc.nat(), { maxLength: 5 }), fc.oneof(fc.jsonValue(), odd))
      .map(([line, path, value]) => JSON.stringify(replaceField(JSON.parse(line), path, value)));
    const stream = fc.array(fc.oneof(damaged, fc.constantFrom(...recorded)), { maxLength: 40, size: 'max' });
    fc.assert(
      fc.property(stream, fc.option(fc.nat(255)), fc.string(), (lines, exitCode, stderr) => {
        const report = replay(agent, lines, { usage: lines, exitCode, stderr });
        const amounts = [report.costUsd, ...Object.values(report.tokens)];
        expect(amounts.filter((amount) => !(Number.isFinite(amount) && amount >= 0))).toEqual([]);
        expect(report.trouble?.message).not.toBe('');
        expect(JSON.parse(JSON.stringify(report))).toEqual(report);
      }),
      RUNS,
    );
  });
});

test('custom reads any text', () => {
  const text = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(fc.array(text), text, (lines, prompt) => {
      expect(replay('custom', lines, { prompt })).toMatchObject({ trouble: null, costBasis: 'unknown' });
    }),
    RUNS,
  );
});

test.each(ALL_AGENTS)('%s keeps only the end of a huge message', (agent) => {
  const { finalText, events } = replay(agent, dialect(agent).answer(`${'x'.repeat(3_000_000)} The end.`));
  expect(finalText.length).toBe(MAX_FINAL_TEXT);
  expect(finalText.slice(-8)).toBe('The end.');
  expect(JSON.stringify(events).length).toBeLessThan(20_000);
});

test('the lists of files and denials are bounded, and the counts are not', () => {
  const lines = Array.from({ length: 3000 }, (_, index) => {
    const status = index % 2 ? 'completed' : 'failed';
    return asLine({
      type: 'item.completed',
      item: { type: 'file_change', status, changes: [{ kind: 'add', path: `f${index}` }] },
    });
  });
  const { files, denied, toolCalls } = replay('codex', lines);
  expect([files.created.length, denied.length, toolCalls]).toEqual([1000, 20, 3000]);
});
