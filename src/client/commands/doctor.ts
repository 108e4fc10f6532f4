import { plural } from '../../loop/format.js';
import { EXIT_CODES } from '../../loop/outcomes.js';
import { examine } from '../../service/local/doctor/examine.js';
import type { Finding } from '../../service/local/doctor/finding.js';
import type { Invocation } from '../invocation.js';
import { print, printJson, say, type Style } from '../terminal.js';

const STYLES: Record<Finding['level'], Style | undefined> = { ok: undefined, warning: 'yellow', problem: 'red' };
const INDENT = ' '.repeat(18);

export async function doctor(invocation: Invocation): Promise<number> {
  const findings = await examine(invocation, say);
  const count = (level: Finding['level']): number => findings.filter((each) => each.level === level).length;
  if (invocation.options.json) printJson({ ok: count('problem') === 0, findings });
  else {
    for (const { level, topic, text, remedy } of findings) {
      const lines = [text, remedy].filter(Boolean).join('\n').replaceAll('\n', `\n${INDENT}`);
      print(`${level.padEnd(9)}${topic.padEnd(9)}${lines}`, STYLES[level]);
    }
    print(`\n${plural(count('problem'), 'problem')}, ${plural(count('warning'), 'warning')}.`, 'bold');
  }
  return count('problem') > 0 ? EXIT_CODES.failed : 0;
}
