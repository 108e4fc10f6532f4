// A scripted agent for all three phases, and ways to wait for its questions.
import type { LoopStatus } from '../../src/loop/status.js';
import type { Project } from './project.js';

/** `propose PATH [TEXT]` prints one proposed spec. */
export const PROPOSE = `propose() { printf '[[FILE: %s]]\\n%s\\n[[END FILE]]\\n' "$1" "\${2:-# Spec}"; }`;

/** Asks a numbered question until it is told to go ahead, then proposes a spec, plans two tasks and builds them. */
export const FUNNEL_AGENT = `${PROPOSE}
case $RALPH_PHASE in
  specs) if grep -q '^Go ahead' "$PROMPT"; then propose specs/00-books.md "# Books $CALL"; else echo "Question $CALL?"; fi;;
  plan) printf '# Plan\\n\\n- [ ] one\\n- [ ] two\\n' > "$RALPH_TASK_FILE";;
  build) work; tick;;
esac`;

export const asked = (project: Project, text: string): Promise<LoopStatus> =>
  project.status(({ question }) => question?.includes(text));

export const awaitsApproval = (project: Project, text: string): Promise<LoopStatus> =>
  project.status(({ approval }) => approval?.includes(text));
