import { writeFileSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import { embedPictures } from '../../run/report/artifacts.js';
import type { Report } from '../../run/report/collect.js';
import { reportHtml } from '../../run/report/html.js';
import { reportMarkdown } from '../../run/report/markdown.js';
import type { Invocation } from '../invocation.js';
import { MachineAway } from '../../service/remote/machine.js';
import type { Service } from '../../service/service.js';
import { serviceOf } from '../context.js';
import { plain, print, printJson, printLines, say } from '../terminal.js';
import { reportLines, runsTable } from '../views/report-text.js';

const CLASHES = [
  ['markdown', 'html', 'json'],
  ['runs', 'markdown', 'html'],
  ['runs', 'run'],
];

/** A picture that is gone, or is no longer a plain file, is only named. */
async function pageOf(service: Service, collected: Report): Promise<string> {
  async function read(path: string): Promise<string | null> {
    try {
      return (await service.artifact({ loop: collected.workflowId, path })).base64;
    } catch (error) {
      if (!(error instanceof RalphError) || error instanceof MachineAway) throw error;
      return null;
    }
  }
  return reportHtml(collected, await embedPictures(collected, read));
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
  const [service, [loop]] = [serviceOf(invocation), invocation.args];
  if (options.runs) {
    const { runs } = await service.runs({ loop });
    return options.json ? printJson({ runs }) : print(runs.length > 0 ? runsTable(runs) : 'No runs yet.');
  }

  const collected = await service.report({ loop, run: options.run ? String(options.run) : undefined });
  if (options.json) printJson(collected);
  else if (options.markdown) print(reportMarkdown(collected).trimEnd());
  else if (options.html === undefined) await printLines(reportLines(collected));
  else if (typeof options.html === 'string' && options.html !== '-')
    savePage(resolve(dir, options.html), await pageOf(service, collected));
  else print((await pageOf(service, collected)).trimEnd());
}
