// Gives each command in the docs to the real parser. None is run.
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { CATALOGUE } from '../../src/client/catalogue.js';
import { buildProgram, withCommand } from '../../src/client/program.js';
import { PHASE_WORDS } from '../../src/loop/command-line.js';
import { TABLE, type Key } from '../../src/settings/table.js';
import { filesIn, nodesOf, PAGES, read, textOf } from './pages.js';

const COMMANDS = Object.values(CATALOGUE).flatMap((specs) => specs.map(({ usage }) => usage.split(' ')[0]));
const EXAMPLE_PROMPTS = filesIn('examples', /prompts\/.*\.md$/).map((path) => basename(path, '.md'));
/** The parser takes any other first word for a prompt's name, which would hide a mistyped command. */
const FIRST_WORDS = [...COMMANDS, ...PHASE_WORDS, 'run', ...EXAMPLE_PROMPTS];
const isPlaceholder = (word: unknown) => /^[A-Z][A-Z_,/]*$/.test(String(word));

interface Mention {
  line: string;
  /** A sentence may name a command without its arguments. */
  isInProse: boolean;
}

function mentionsIn(markdown: string): Mention[] {
  return nodesOf(markdown, 'code', 'inlineCode').flatMap((node): Mention[] => {
    const isInProse = node.type === 'inlineCode';
    const text = textOf(node).replace(isInProse ? /\s+/g : /\\\n/g, ' ');
    if (isInProse && COMMANDS.includes(/^(\S+) /.exec(text)?.[1] ?? '')) return [{ line: text, isInProse }];
    const found = text.matchAll(/(?<=^|[\s(`])(?<!-g |cd |["-] )ralph-client ([^`\n]+)/gm);
    return [...found].map(([, line]) => ({ line, isInProse }));
  });
}

/** Up to a pipe, a redirection or a comment. Optional parts, written in brackets, are left out. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const end = words.findIndex((word) => /^[|<>&#;…]/.test(word));
  return words
    .slice(0, end < 0 ? undefined : end)
    .filter((word) => !word.startsWith('['))
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

async function faultIn({ line, isInProse }: Mention): Promise<string | null> {
  const words = wordsOf(line);
  const [first = '-'] = words;
  if (!first.startsWith('-') && !isPlaceholder(first) && !FIRST_WORDS.includes(first)) return 'no such command';
  let flags = {};
  const program = buildProgram(async (_, invocation) => void ({ flags } = invocation));
  const quiet = { writeOut() {}, writeErr() {} };
  for (const command of program.commands.flatMap((each) => [each, ...each.commands])) command.configureOutput(quiet);
  try {
    await program.configureOutput(quiet).parseAsync(await withCommand(program, words), { from: 'user' });
  } catch (error) {
    const isIncomplete = /^commander\.(missingArgument|optionMissingArgument|help)$/.test(error.code);
    return error.exitCode === 0 || (isInProse && isIncomplete) ? null : error.message;
  }
  const bad = Object.entries(flags).find(
    ([key, value]) => key in TABLE && !isPlaceholder(value) && !TABLE[key as Key].kind.schema.safeParse(value).success,
  );
  return bad ? `bad value for --${bad[0]}` : null;
}

async function faultsIn(markdown: string): Promise<string[]> {
  const faults: string[] = [];
  for (const mention of mentionsIn(markdown)) {
    const fault = await faultIn(mention);
    if (fault) faults.push(`${mention.line}: ${fault}`);
  }
  return faults;
}

test.each(PAGES)('The parser accepts every command in %s', async (page) => {
  expect(await faultsIn(read(page))).toEqual([]);
});

test('A mistyped command or option, a bad value and a missing argument are found', async () => {
  const block = ['stauts', 'stop --later', 'start --max-cost lots', 'undo', 'stop --now # fine'];
  const markdown = `\`retry --afresh\` and \`ralph-client undo\`\n\`\`\`sh\n${block.map((line) => `ralph-client ${line}\n`).join('')}\`\`\``;
  expect(await faultsIn(markdown)).toEqual([
    expect.stringContaining("unknown option '--afresh'"),
    'stauts: no such command',
    expect.stringContaining("unknown option '--later'"),
    'start --max-cost lots: bad value for --max-cost',
    expect.stringContaining('missing required argument'),
  ]);
});
