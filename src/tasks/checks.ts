import { checksAmongCommands, checksIn } from './checks/document.js';
import { kindOf } from './checks/kinds.js';
import { MANIFESTS, type Read } from './checks/manifests.js';

export { checksIn };

const DOCUMENTS = ['AGENTS.md', 'PROJECT.md', 'ralph/PROJECT.md', 'CLAUDE.md', '.claude/CLAUDE.md'];

const inDocuments = (checksOf: (text: string) => string[]): typeof MANIFESTS =>
  DOCUMENTS.map((file) => [file, checksOf]);

/** A list of commands with no tests in it says less than a manifest that has some. */
function ifTesting(text: string): string[] {
  const commands = checksAmongCommands(text);
  return commands.some((command) => kindOf(command, 'tests') === 'test') ? commands : [];
}

const SOURCES = [
  ...inDocuments(checksIn),
  ...inDocuments(ifTesting),
  ...MANIFESTS,
  ...inDocuments(checksAmongCommands),
];

/** The checks of the first source that names any: a Validation section, a list of commands, then a manifest. */
export function discoverChecks(read: Read): { commands: string[]; source: string | null } {
  for (const [source, checksOf] of SOURCES) {
    const text = read(source);
    const commands = text === null ? [] : checksOf(text, read);
    if (commands.length > 0) return { commands, source };
  }
  return { commands: [], source: null };
}
