import { writeFileSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import { collectReport } from '../../run/report/collect.js';
import { reportHtml } from '../../run/report/html.js';
import { reportMarkdown } from '../../run/report/markdown.js';
import type { Invocation } from '../invocation.js';
import { chosenRun, localLoop, pastRuns } from '../../service/projects/past-runs.js';
import { plain, print, printJson, printLines, say } from '../terminal.js';
import { reportLines, runsTable } from '../views/report-text.js';

const CLASHES = [
  ['markdown', 'html', 'json'],
  ['runs', 'markdown', 'html'],
  ['runs', 'run'],
];

function listPastRuns(invocation: Invocation): void {
  const reports = pastRuns(localLoop(invocation)).map((ref) => collectReport(ref));
  if (invocation.options.json) printJson({ runs: reports.map((each) => ({ ...each, work: undefined })) });
  else print(reports.length > 0 ? runsTable(reports) : 'No runs yet.');
}

function savePage(path: string, page: string): void {
  try {
    // The flag takes the next word, which may have been meant as something else.
    if (!/^\.html?$/i.test(extname(path)) && sizeOf(path) > 0) throw new Error('it exists and is no .html file');
    writeFileSync(path, plain(page));
  } catch (cause) {
    throw new RalphError(`Cannot write ${path}: ${messageOf(cause)}. Name another file.`, { cause });
  }
  say(`Wrote ${path}`);
}

export async function report(invocation: Invocation): Promise<void> {
  const { options, dir } = invocation;
  for (const group of CLASHES) {
    const [first, second] = group.filter((name) => options[name] !== undefined);
    if (second) throw new UsageError(`--${first} cannot go with --${second}.`);
  }
  if (options.runs) return listPastRuns(invocation);

  const collected = collectReport(chosenRun(invocation));
  if (options.json) printJson(collected);
  else if (options.markdown) print(reportMarkdown(collected).trimEnd());
  else if (options.html === undefined) await printLines(reportLines(collected));
  else if (typeof options.html === 'string' && options.html !== '-')
    savePage(resolve(dir, options.html), reportHtml(collected));
  else print(reportHtml(collected).trimEnd());
}
