// The interview: the agent reads and asks, the person answers and approves, and the runner writes the specs.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivate, writeUserText } from '../../../host/files.js';
import { shortHash } from '../../../host/home.js';
import { once } from '../../../host/records.js';
import { RalphError } from '../../../loop/errors.js';
import { clip, listSome, plural } from '../../../loop/format.js';
import { INTERVIEW_FILE, listSpecs } from '../../project.js';
import { bullets, fenced } from '../../prompt/brief.js';
import { BLANK_MEMORY, withFeedback, type Gate } from '../../store/memory.js';
import { isApproved } from '../../store/orders.js';
import { EMPTY_BOARD, mishapOf, undoStrays, wasInterrupted } from '../common.js';
import type { Conclusion, Mode, Scene } from '../types.js';
import { addToInterview, readInterview, writeInterview } from './interview-file.js';
import { REPLACES, specsIn, type Spec } from './proposal.js';
import { openTurn, withAnswer, withIdea, withoutFiles, withReply } from './transcript.js';

const TASK = { key: 'interview', title: 'Interview' };
const QUESTION_CHARS = 6000;
const OPENED_FILE = 'interview-opened.json';

/** Before the phase is opened, as in a dry run, this is what opening will make of the file. */
function interviewOf({ run, site }: Scene): string {
  const text = readInterview(site.dir);
  if (existsSync(run.path(OPENED_FILE))) return text;
  return withIdea(run.record.clearInterview ? '' : text, run.record.scope);
}

function readProposal({ run, site }: Scene, reply: string): { files: Spec[]; fault: string | null } {
  try {
    return { files: specsIn(reply, site.dir, run.settings()['specs-dir']), fault: null };
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return { files: [], fault: error.message };
  }
}

function openProposal(scene: Scene): { files: Spec[]; gate: Gate } | null {
  const turn = openTurn(readInterview(scene.site.dir)) ?? '';
  const { files } = readProposal(scene, turn);
  if (files.length === 0) return null;
  const replaces = listSome(files.flatMap((file) => (file.replaces ? file.path : []))) || undefined;
  const paths = files.map(({ path }) => path);
  const text = `Write ${listSome(paths, 8)}, as proposed in ${INTERVIEW_FILE}.`;
  const id = `specs-${shortHash(turn, 32)}`;
  return { files, gate: { id, text: replaces ? `${text} ${REPLACES} ${replaces}.` : text, replaces } };
}

export const specs: Mode = {
  keepsWork: false,

  read(_run, site) {
    readInterview(site.dir);
    // As the task file it is the runner's to manage, so what the person types during a call is never undone.
    return { ...BLANK_MEMORY, taskFile: INTERVIEW_FILE };
  },

  async open(scene) {
    const { run, site, memory } = scene;
    if (run.record.clearInterview) {
      await once(run.path('cleared.json'), () => {
        const text = readInterview(site.dir);
        if (text) writePrivate(run.path('cleared-interview.md'), text);
        rmSync(join(site.dir, INTERVIEW_FILE), { force: true });
        return true;
      });
    }
    await once(run.path(OPENED_FILE), () => {
      const text = interviewOf(scene);
      if (text !== readInterview(site.dir)) writeInterview(site.dir, text);
      return true;
    });
    return memory;
  },

  gate: (scene) => (scene.memory.finished ? null : (openProposal(scene)?.gate ?? null)),

  refresh(scene) {
    const { run, site, memory } = scene;
    const proposal = openProposal(scene);
    if (!proposal || !isApproved(run.ref, proposal.gate)) return memory;
    for (const { path, content } of proposal.files) writeUserText(join(site.dir, path), content);
    return { ...memory, finished: true };
  },

  board(scene) {
    const { run, site, memory } = scene;
    const count = listSpecs(site.dir, run.settings()).length;
    const achieved = `The specs are written: ${run.settings()['specs-dir']} holds ${plural(count, 'spec')}.`;
    const aside = memory.setAside[TASK.key];
    if (memory.finished || aside)
      return { ...EMPTY_BOARD, achieved, held: aside ? [`${TASK.title} (${aside.why})`] : [] };
    const turn = openTurn(interviewOf(scene));
    if (turn === null) return { ...EMPTY_BOARD, ready: [TASK] };
    const question = [withoutFiles(turn), readProposal(scene, turn).fault].filter(Boolean).join('\n\n');
    return { ...EMPTY_BOARD, question: clip(run.redact(question), QUESTION_CHARS) || 'Is this right?' };
  },

  brief(scene) {
    const { run, site, memory } = scene;
    const settings = run.settings();
    const interview = interviewOf(scene).trim();
    const existing = bullets(listSpecs(site.dir, settings).slice(0, 200));
    return {
      task: { id: TASK.key, title: TASK.title },
      permission: 'read',
      sections: [
        ['The specs folder', `${settings['specs-dir']}. ${existing ? `It holds:\n\n${existing}` : 'It is empty.'}`],
        ['The interview so far', interview ? fenced(interview) : 'Nothing yet. You speak first.'],
        ['Why your last reply was not accepted', memory.feedback[TASK.key]],
      ],
    };
  },

  validate: (called) => undoStrays(called),

  async conclude(called): Promise<Conclusion> {
    const { site, memory, call, iteration } = called;
    const facts = { notes: await undoStrays(called) };
    const mishap = mishapOf(call);
    if (mishap || call.finalText.trim() === '') {
      const verdict = wasInterrupted(called) ? 'interrupted' : 'no-change';
      return { verdict, summary: mishap ?? 'The agent gave no reply.', changed: false, memory, facts };
    }
    const { files, fault } = readProposal(called, call.finalText);
    const next = withFeedback(memory, TASK.key, fault);
    if (fault)
      return { verdict: 'rejected', summary: fault, changed: true, memory: next, facts: { ...facts, attempt: true } };
    await addToInterview(site.dir, iteration.path('reply'), (text) => withReply(text, call.finalText));
    const summary = files.length > 0 ? `Proposed ${plural(files.length, 'spec')}.` : 'Asked questions.';
    return { verdict: 'progress', summary, changed: true, memory: next, facts: { ...facts, verified: true } };
  },

  close(scene) {
    const { site, memory } = scene;
    if (!memory.finished || !openProposal(scene)) return memory;
    const approved = withAnswer(readInterview(site.dir), 'Approved.');
    writeInterview(site.dir, withReply(approved, 'The specs are written. What would you like to add or change?'));
    return memory;
  },
};
