import { checksIn } from './checks/document.js';
import { MANIFESTS, type Read } from './checks/manifests.js';

export { checksIn };

const DOCUMENTS = ['AGENTS.md', 'PROJECT.md', 'ralph/PROJECT.md'];

/** The checks of the first file that names any: the project's documents, then its manifests. */
export function discoverChecks(read: Read): { commands: string[]; source: string | null } {
  const sources = [...DOCUMENTS.map((file): (typeof MANIFESTS)[number] => [file, checksIn]), ...MANIFESTS];
  for (const [source, checksOf] of sources) {
    const text = read(source);
    const commands = text === null ? [] : checksOf(text, read);
    if (commands.length > 0) return { commands, source };
  }
  return { commands: [], source: null };
}
