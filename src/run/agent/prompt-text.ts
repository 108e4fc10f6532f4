// Puts a prompt together: the chosen text with its placeholders filled, then the runner's facts for this call.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Settings } from '../../settings/table.js';

/** A heading and its text. A section with no text is left out. */
export type Section = [heading: string, text: string | null | undefined | false];

/** Text in a code fence that nothing inside it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text || '(no output)'}\n${fence}`;
}

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Fills `{{NAME}}` in one pass, so that a value is never read as a placeholder. Unknown names stay. */
export function fill(body: string, values: Record<string, string>): string {
  return body.replace(/\{\{\s*([A-Z_]+)\s*\}\}|<(COMPLETION_SIGNAL)>/g, (whole, name?: string, tag?: string) => {
    return values[name ?? tag ?? ''] ?? whole;
  });
}

export function compose(body: string, sections: Section[]): string {
  const parts = sections.flatMap(([heading, text]) => (text ? `## ${heading}\n\n${text.trim()}` : []));
  return `${[body.trim(), ...parts].join('\n\n')}\n`;
}

/** An agent that `hasItsOwn` spec in its prompt is not sent to look for it. */
export function specsPointer(dir: string, settings: Settings, hasItsOwn = false): string | null {
  const specsDir = settings['specs-dir'];
  if (!existsSync(resolve(dir, specsDir))) return existsSync(join(dir, 'ralph/SPEC.md')) ? 'See ralph/SPEC.md.' : null;
  const index = join(specsDir, settings['specs-index-file']);
  const indexed = !settings['no-specs-index'] && existsSync(resolve(dir, index));
  const advice = hasItsOwn
    ? ` Should you need another than the one below, the index is ${index}.`
    : ` Start from the index, ${index}.`;
  return `They are in ${specsDir}.${indexed ? advice : ''}`;
}
