import { posix } from 'node:path';
import type { Line } from '../markdown/lines.js';
import { type Block, cellsOf, outlineOf, plain } from '../markdown/outline.js';
import { nameOf } from '../markdown/roles.js';
import { NO_FILES, type ProjectFiles } from '../project-files.js';
import { isCommand, isFit, isProse } from './commands.js';
import { placeCommand, projectFolders } from './folders.js';
import { oneOfEachKind } from './kinds.js';

interface Found {
  command: string;
  /** The words that introduce it and follow it. */
  note: string;
  /** What is said around it, nearest first, which may name its folder. */
  context: string[];
}

const SECTION =
  /^(?:\d+ )?(?:(?:local|required|project|quick|(?:build|test|tests|testing)(?: and)?) )?(?:validation|validate|verification|checks|quality (?:gates?|checks)|back ?pressure|feedback loops?)(?: (?:and )?(?:commands?|steps|gates?|checks|checklist|testing|tests|back ?pressure))?$/;
const TOPIC =
  '(?:build(?:ing)?|run(?:ning)?|test(?:s|ing)?|lint(?:ing)?|type ?check(?:s|ing)?|format(?:ting)?|dev(?:elopment)?|code quality|commands?|scripts)';
const GENERAL_SECTION = new RegExp(
  `^(?:\\d+ )?(?:(?:common|key|useful|essential|available|main|quick|project|unit|npm|how to|setup|and|the|backend|frontend|server|client|api|web) |${TOPIC} )*${TOPIC}(?: (?:instructions|guidelines|reference|workflow))?$|^quick reference$`,
);
const CHECK_LABEL = /^\W*(?:\w+ )?(?:tests?|type ?-?check|types|lint|build|checks?|format|verify|validate)\W*$/i;
const ADVISED_AGAINST =
  /^\W*(?:or|alternatively|optional(?:ly)?)\b|\(optional\)|\b(?:(?:do|must|should) not|don['’]t|never|avoid) (?:run|use)\b|\bonly (?:checks|covers)\b|\b(?:needs|requires)\b.{0,40}\b(?:secrets?|credentials|keys?|tokens?)\b|\b(?:single|specific|one) (?:test|file)s?\b|^\W*(?:dev|dev server|start|serve|app)\W*:|(?<!no |not |non-|without )\bwatch mode\b/i;
const REPEATS_ALL = /^\W*(?:run )?(?:all(?: checks| of the above| in one)?|everything|final gate)\s*(?:[(:*]|$)/i;
const SHELL = /^[\s>*-]*(?:`{3,}|~{3,})\s*(?:(bash|sh|shell|zsh)|console|text|)\s*$/i;

/** The commands in a document's Validation section that are fit to run as checks. */
export function checksIn(markdown: string, project = NO_FILES): string[] {
  return withoutRepeats(commandsUnder(SECTION, markdown, project));
}

/** The test, lint, type-check and build commands under headings such as Commands or Tests. */
export function checksAmongCommands(markdown: string, project: ProjectFiles): string[] {
  return withoutRepeats(oneOfEachKind(commandsUnder(GENERAL_SECTION, markdown, project)));
}

/** `devtools::test()` ends well whatever its tests do, unless it is told otherwise. */
const ableToFail = (command: string): string =>
  command.replace('devtools::test()', 'devtools::test(stop_on_failure = TRUE)');

function commandsUnder(heading: RegExp, markdown: string, project: ProjectFiles): Found[] {
  const { blocks, lines } = outlineOf(markdown);
  const byLine = new Map(blocks.map((block) => [block.index, block]));
  const found: Found[] = [];
  let readTo = 0;
  for (const section of blocks) {
    if (section.index < readTo || (section.kind !== 'heading' && section.kind !== 'label')) continue;
    if (!heading.test(nameOf(section.text))) continue;
    readTo = section.end;
    readSection(section, lines, byLine, found);
  }
  const fit = found.filter(({ command, note }) => isFit(command) && !ADVISED_AGAINST.test(note));
  const folders = fit.length > 0 ? projectFolders(project) : [];
  return fit.flatMap((each) =>
    placeCommand(ableToFail(each.command), each.context, project, folders).map((command) => ({ ...each, command })),
  );
}

function withoutRepeats(fit: Found[]): string[] {
  const parts = fit.filter(({ note }) => !REPEATS_ALL.test(note));
  const commands = new Set((parts.length > 1 ? parts : fit).map(({ command }) => command));
  // Beside `npm test`, a `test:unit` is part of it and a `test:e2e` usually needs more than a checkout.
  const runsAllTests = [...commands].some((command) => /^(?:npm|pnpm|yarn|bun)(?: run)? test$/.test(command));
  const repeats = (command: string): boolean =>
    (runsAllTests && /^\w+(?: run)? test:(?:unit|e2e|cov\w*)$/.test(command)) ||
    (command.includes(' && ') && command.split(' && ').every((part) => commands.has(part)));
  return [...commands].filter((command) => !repeats(command));
}

function readSection(section: Block, lines: Line[], byLine: Map<number, Block>, found: Found[]): void {
  let [label, last] = ['', section];
  for (let index = section.index + 1; index < section.end; index++) {
    const block = byLine.get(index);
    if (block) {
      const above = block.parent === section ? '' : (block.parent?.text ?? '');
      const own = inLine(block).map((each) => ({ ...each, context: textsAround(block) }));
      last = block;
      if (!ADVISED_AGAINST.test(above)) found.push(...own);
      // A line with a command of its own introduces the fence below it only if it ends in a colon.
      label = own.length === 0 || /:\W*$/.test(block.text.slice(-8)) ? block.text : '';
    } else if (lines[index]?.kind === 'fence') {
      const shell = SHELL.exec(lines[index]?.text ?? '');
      const code: string[] = [];
      while (lines[index + 1]?.kind === 'code') code.push(lines[++index]?.text ?? '');
      if (shell)
        for (const entry of inFence(code, label, shell[1] !== undefined))
          found.push({ ...entry, context: [...entry.context, ...textsAround(last)] });
      if (code.length > 0) index++;
    }
  }
}

const textsAround = (block: Block | null): string[] =>
  block && block.kind !== 'root' ? [block.text.slice(0, 300), ...textsAround(block.parent)] : [];

/** A second `cd` to a plain name is meant from the root again, as in a list of alternatives. */
function enter(folder: string, target: string): string {
  const path = target === '-' ? '.' : posix.join(target.startsWith('..') ? folder : '.', target).replace(/\/$/, '');
  return path.startsWith('..') ? '.' : path;
}

function inFence(code: string[], label: string, isShell: boolean): Found[] {
  const found: Found[] = [];
  const lines = code
    .join('\n')
    .replace(/\\\n/g, ' ')
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim());
  const prompted = lines.some((line) => line.startsWith('$ '));
  // The lines of a loop or a condition make no sense one at a time.
  if (lines.some((line) => /^(?:for|while|if|case) /.test(line))) return [];
  let [comment, folder] = ['', '.'];
  const earlier: string[] = [];
  for (const line of lines) {
    if (line.startsWith('#') || line === '') {
      comment = line;
      if (line !== '') earlier.unshift(line.slice(0, 300));
      continue;
    }
    if (prompted && !line.startsWith('$ ')) continue;
    const [, command = '', remark = ''] =
      /^(?:\$ )?((?:"[^"]*"|'[^']*'|(?! #).)*)(.*)$/.exec(line.slice(0, 2000)) ?? [];
    if (/^cd \S+ &&/.test(command)) earlier.unshift(command.slice(0, command.indexOf('&&')));
    if (/^cd \S+$/.test(command)) folder = enter(folder, command.slice('cd '.length));
    else if (isCommand(command, isShell) && isFit(command)) {
      const note =
        [remark, comment, label].find((text) => ADVISED_AGAINST.test(text) || REPEATS_ALL.test(text)) ??
        (remark || comment);
      const isPlaced = folder === '.' || /^cd [^.]/.test(command);
      found.push({
        command: isPlaced ? command : `cd ${folder} && ${command}`,
        note,
        context: [remark, ...earlier.slice(0, 10)],
      });
    }
    comment = '';
  }
  return found;
}

function inLine(block: Block): Omit<Found, 'context'>[] {
  const line = block.text.slice(0, 2000).replace(/^\[.\] /, '');
  const text =
    block.kind === 'row'
      ? cellsOf(line)
          .map((cell) => cell.text)
          .join(': ')
      : line;
  const pieces = text
    .replace(/`[^`]*`|\((?:`[^`]*`|[^()`])*\)/g, (piece) => (piece.startsWith('`') ? piece : ''))
    .split('`');
  const [lead = ''] = pieces;
  if (pieces.length === 1) {
    const [, label, command = ''] = /^(?:([^:]{1,30}): )?(.*)$/.exec(plain(lead)) ?? [];
    const isListed = label === undefined ? block.kind === 'item' || block.depth >= 4 : CHECK_LABEL.test(label);
    return isListed && !isProse(command) && isCommand(command, false) ? [{ command, note: text }] : [];
  }
  if (/^\W*(?:if|when|for|note)\b/i.test(lead) && !/:\W*$/.test(lead)) return [];

  // What is said of an alternative is not said of the command before it.
  const note = text.replace(/(?<=`.{0,200})\bor `.*/, '');
  const found: Omit<Found, 'context'>[] = [];
  for (let index = 1; index < pieces.length - 1; index += 2) {
    // Later spans are commands only in a plain series. After "or" or any prose they are alternatives or names.
    const joined = /^\s*(?:[;,+]|&&)?\s*(?:(?:and|then|and then)\s*|[A-Z][\w ]{0,15}: )?$/.test(
      pieces[index - 1] ?? '',
    );
    if (found.length > 0 && !joined) break;
    const command = (pieces[index] ?? '').trim().replace(/^\$ /, '');
    if (found.length === 0 && isOnlyNamed(command, pieces.slice(0, index).join('`'), pieces[index + 1] ?? '')) continue;
    if (isCommand(command, index === 1 && CHECK_LABEL.test(lead))) found.push({ command, note });
  }
  return found;
}

/** Whether a sentence speaks of a tool, as in "Tests use `vitest`", and does not tell anyone to run it. */
function isOnlyNamed(command: string, before: string, after: string): boolean {
  if (/(?:^\W*|[.,:;] \W*|\b(?:always|must|should|please|then|and) )(?:run|execute)\b/i.test(before)) return false;
  if (/^\W*(?:must |should |has to )?(?:pass|succeed)/.test(after)) return false;
  if (command.includes(' ') || command.includes('/')) {
    return /\b(?:uses|we use|(?:tests|they) use|(?:written|configured|built|defined|lives?|kept) (?:in|with|by|under)|instead of|not) \W*$/i.test(
      before,
    );
  }
  const isListed = !/\w/.test(before) || (CHECK_LABEL.test(before) && /[:–—-]\W*$/.test(before));
  return !isListed || /^ (?:is|are|was|has|handles|provides|config\w*)\b/.test(after);
}
