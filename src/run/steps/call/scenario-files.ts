// Takes in what a tester has left in RALPH_SCENARIOS.
import { readFileSync, rmSync } from 'node:fs';
import { statEntry } from '../../../host/entries.js';
import { encodeName } from '../../../host/file-names.js';
import { withoutBom } from '../../../host/files.js';
import { listSome } from '../../../loop/format.js';
import { listArtifacts } from '../../store/artifacts.js';
import type { Scenarios } from '../../store/scenarios.js';

const LIMIT = { scenarios: 10, files: 2000, megabytes: 10 };

export function readScenarioFiles(folder: string): Pick<Scenarios, 'files' | 'names'> & { notes: string[] } {
  const found = listArtifacts(folder, 'tester');
  if (found.length > LIMIT.files || found.reduce((sum, { bytes }) => sum + bytes, 0) > LIMIT.megabytes * 2 ** 20) {
    const note = `The tester's files were not taken, since the limit is ${LIMIT.files} files and ${LIMIT.megabytes} MB.`;
    return { files: [], names: [], notes: [note] };
  }
  const files = found.map(({ name, path }) => {
    const content = readFileSync(encodeName(path ?? ''));
    // An agent's tool for writing files cannot make them executable, and a system reads no #! line that ends in CR.
    const script = withoutBom(content.toString()).replaceAll('\r\n', '\n');
    const isScript = script.startsWith('#!');
    const isScenario = !name.includes('/') && (isScript || ((statEntry(path ?? '')?.mode ?? 0) & 0o100) !== 0);
    return { path: name, base64: (isScript ? Buffer.from(script) : content).toString('base64'), isScenario };
  });
  const names = files.flatMap(({ path, isScenario }) => (isScenario ? path : []));
  const beyond = names.slice(LIMIT.scenarios);
  return {
    files: files.map(({ path, base64 }) => ({ path, base64 })),
    names: names.slice(0, LIMIT.scenarios),
    notes:
      beyond.length > 0 ? [`A task has at most ${LIMIT.scenarios} scenarios, so ${listSome(beyond)} did not run.`] : [],
  };
}

export const removeScenarioFiles = (folder: string): void => rmSync(folder, { recursive: true, force: true });
