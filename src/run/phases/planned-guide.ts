import { join } from 'node:path';
import { idOf } from '../../host/git/trees.js';
import { relativePath } from '../../host/paths.js';
import { appSectionIn, GUIDE_FILE } from '../../tasks/app-section.js';
import { appSectionOf } from '../plan/guide.js';
import type { PhaseContext, PhaseState } from '../store/phase-state.js';
import { byPath, readFolder } from '../workspace/read-folder.js';
import { hasGit, workDirOf } from '../workspace/work-dir.js';

/** An App section that is all that is uncommitted in AGENTS.md lands with the first task, as a new plan does. */
export async function withPlannedGuide(context: PhaseContext): Promise<PhaseState> {
  const workDir = workDirOf(context);
  const section = appSectionOf(workDir.dir);
  if (!section || !hasGit(workDir)) return context.state;
  const path = relativePath(workDir.root, join(workDir.dir, GUIDE_FILE));
  const head = byPath((await readFolder(workDir)).files).get(path)?.head;
  const committed = head ? await workDir.git.run(['cat-file', 'blob', idOf(head) ?? '']) : null;
  const words = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const isAdded = committed !== null && !appSectionIn(committed) && words(committed) === words(section.rest);
  return { ...context.state, guideWithoutApp: (isAdded && head) || null };
}
