import { rmSync } from 'node:fs';
import { once } from '../../host/records.js';
import { isRefundable, type CallFacts, type IterationFacts } from '../../loop/facts.js';
import { commandLabel } from '../../loop/format.js';
import type { Trouble } from '../../loop/trouble.js';
import { MODES } from '../modes/registry.js';
import type { Called, Conclusion } from '../modes/types.js';
import { push } from '../publish/push.js';
import type { Run } from '../run.js';
import { stopFileEnding } from '../stop-file.js';
import { RECORD_FILE, type IterationRecord } from '../store/iterations.js';
import { withWarnings, writeMemory } from '../store/memory.js';
import { markGuidanceUsed } from '../store/orders.js';
import { invoke } from './invoke.js';
import type { Iteration, Skip } from './iteration.js';
import { inTurn, refreshed, sceneOf, situationOf } from './scene.js';

/** These hold the task file and lists of files, and are of no use once the iteration is over. */
const WORKING_FILES = ['before.json', 'change.json', 'judgement.json', 'conclusion.json'];
const MOST_NOTES = 5;

const UNREMARKABLE = {
  verified: false,
  notes: [],
  commit: null,
  attempt: false,
  needsHuman: null,
  reviewTrouble: null,
} satisfies Conclusion['facts'];

/** Accepts or rejects the iteration's work, and reports where the loop stands. */
export async function commit(iteration: Iteration): Promise<IterationFacts> {
  const { facts } = await once(iteration.path(RECORD_FILE), async () => {
    const called = await invoke(iteration);
    // The memory is read again once it is this iteration's turn.
    return inTurn(iteration.run.ref, () =>
      'call' in called
        ? conclude({ ...called, ...sceneOf(iteration.run) })
        : Promise.resolve(skipped(iteration, called)),
    );
  });
  for (const name of WORKING_FILES) rmSync(iteration.path(name), { force: true });
  return facts;
}

function skipped({ run, assignment }: Iteration, { why, ending }: Skip): IterationRecord {
  const { seq, iteration, task, lane } = assignment;
  const facts: IterationFacts = {
    ...{ ...UNREMARKABLE, seq, iteration, task, verdict: 'skipped', summary: why, changed: false, call: null, ending },
    ...situationOf(lane === null && !ending ? refreshed(sceneOf(run)) : sceneOf(run)),
  };
  return { facts, endedAtMs: Date.now(), checks: [], ref: null };
}

async function conclude(called: Called): Promise<IterationRecord> {
  const { run, site, iteration, ready, call } = called;
  const { seq, task } = iteration.assignment;
  const conclusion = await once(iteration.path('conclusion.json'), () => MODES[run.phase].conclude(called));
  const { verdict, changed, unlanded, checks = [], ref = null } = conclusion;
  const own = { ...UNREMARKABLE, ...conclusion.facts };
  const unpushed = own.commit && run.settings().push ? await push(run, site, iteration.path('push')) : null;
  const notes = [...own.notes, ...(unpushed ? [unpushed] : [])].slice(0, MOST_NOTES).map((note) => run.safe(note));

  const tree = iteration.tree(called.memory);
  const enforced = conclusion.memory.checks.flatMap((check) => (check.enforced ? check.command : []));
  if (unlanded) tree.leave(unlanded, task, enforced);
  if (!isRefundable(call)) markGuidanceUsed(run.ref, ready.guidance);
  const stepping = run.settings().step && verdict !== 'interrupted' && run.phase !== 'specs';
  const gate = stepping
    ? { id: iteration.name, text: `Go on after iteration ${iteration.assignment.iteration}.` }
    : null;
  const warnings = own.notes.map((note) => run.safe(`${task.title}: ${note}`, 400));
  const memory = writeMemory(run.ref, { ...withWarnings(conclusion.memory, warnings), gate });

  const facts: IterationFacts = {
    ...{ ...own, seq, iteration: iteration.assignment.iteration, task, verdict, changed, notes },
    summary: run.safe(conclusion.summary),
    needsHuman: own.needsHuman && run.safe(own.needsHuman),
    reviewTrouble: safeTrouble(run, own.reviewTrouble),
    call: callFacts(called, conclusion),
    ending: stopFileEnding(run, tree.dir),
    ...situationOf({ run, site, memory }),
  };
  const results = checks.map(({ command, passed, durationMs }) => ({ command, passed, durationMs }));
  return { facts, endedAtMs: Date.now(), checks: results, ref };
}

function safeTrouble(run: Run, trouble: Trouble | null): Trouble | null {
  return (
    trouble && { ...trouble, message: run.safe(trouble.message), remedy: trouble.remedy && run.safe(trouble.remedy) }
  );
}

function callFacts({ run, call }: Called, conclusion: Conclusion): CallFacts {
  const { agent, model, cut, durationMs, toolCalls, tokens, costUsd, costBasis, files } = call;
  return {
    ...{ agent, cut, durationMs, toolCalls, tokens, costUsd, costBasis },
    model: model && run.safe(model, 80),
    trouble: safeTrouble(run, call.trouble),
    // The tree knows better than the agent what was written.
    files: {
      read: files.read.length,
      ...(conclusion.files ?? { created: files.created.length, edited: files.edited.length }),
    },
    denied: call.denied.slice(0, MOST_NOTES).map((command) => run.safe(commandLabel(command), 80)),
  };
}
