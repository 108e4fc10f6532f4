// The interview: the agent reads and asks, the person answers and approves, and the runner writes the specs.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivate } from '../../../host/files.js';
import { shortHash } from '../../../host/home.js';
import { writeUserText } from '../../../host/put-files.js';
import { once } from '../../../host/records.js';
import { RalphError } from '../../../loop/errors.js';
import { INTERVIEW_FILE, REPLACES } from '../../../loop/interview.js';
import { clip, listSome, plural } from '../../../loop/format.js';
import { describeFailure, wasInterrupted } from '../../agent/call-ending.js';
import { bullets, fenced } from '../../agent/prompt-text.js';
import { listSpecs } from '../../plan/project-files.js';
import { isApproved } from '../../store/control-requests.js';
import { boolean } from '../../store/fact-schemas.js';
import { BLANK_STATE, withFeedback, type Approval, type PhaseContext } from '../../store/phase-state.js';
import { byReply, EMPTY_QUEUE, type Judge, type PhaseRules } from '../types.js';
import { addToInterview, readInterview, writeInterview } from './interview-file.js';
import { specsIn, type Spec } from './proposal.js';
import { openTurn, withAnswer, withIdea, withoutFiles, withReply } from './transcript.js';

const TASK = { key: 'interview', title: 'Interview' };
const QUESTION_CHARS = 6000;
const OPENED_FILE = 'interview-opened.json';

/** Before the phase is opened, as in a dry run, this is what opening will make of the file. */
function interviewOf({ run, location }: PhaseContext): string {
  const text = readInterview(location.dir);
  if (existsSync(run.path(OPENED_FILE))) return text;
  return withIdea(run.record.clearInterview ? '' : text, run.record.scope);
}

function readProposal({ run, location }: PhaseContext, reply: string): { files: Spec[]; fault: string | null } {
  try {
    return { files: specsIn(reply, location.dir, run.settings()['specs-dir']), fault: null };
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    return { files: [], fault: error.message };
  }
}

function openProposal(context: PhaseContext): { files: Spec[]; approval: Approval } | null {
  const turn = openTurn(readInterview(context.location.dir)) ?? '';
  const { files } = readProposal(context, turn);
  if (files.length === 0) return null;
  const replaces = listSome(files.flatMap((file) => (file.replaces ? file.path : []))) || undefined;
  const paths = files.map(({ path }) => path);
  const text = `Write ${listSome(paths, 8)}, as proposed in ${INTERVIEW_FILE}.`;
  const id = `specs-${shortHash(turn, 32)}`;
  return { files, approval: { id, text: replaces ? `${text} ${REPLACES} ${replaces}.` : text, replaces } };
}

const judge: Judge = {
  brief(context) {
    const { run, location, state } = context;
    const settings = run.settings();
    const interview = interviewOf(context).trim();
    const existing = bullets(listSpecs(location.dir, settings).slice(0, 200));
    return {
      task: { id: TASK.key, title: TASK.title },
      permission: 'read',
      sections: [
        ['The specs folder', `${settings['specs-dir']}. ${existing ? `It holds:\n\n${existing}` : 'It is empty.'}`],
        ['The interview so far', interview ? fenced(interview) : 'Nothing yet. You speak first.'],
        ['Why your last reply was not accepted', state.feedback[TASK.key]],
      ],
    };
  },

  ...byReply(async (finished) => {
    const { location, state, call, iteration, notes } = finished;
    const failure = describeFailure(call);
    if (failure || call.finalText.trim() === '') {
      const verdict = wasInterrupted(finished) ? 'interrupted' : 'no-change';
      return { verdict, summary: failure ?? 'The agent gave no reply.', changed: false, state, notes };
    }
    const { files, fault } = readProposal(finished, call.finalText);
    const next = withFeedback(state, TASK.key, fault);
    if (fault) return { verdict: 'rejected', summary: fault, changed: true, state: next, notes, attempt: true };
    await addToInterview(location.dir, iteration.path('reply'), (text) => withReply(text, call.finalText));
    const summary = files.length > 0 ? `Proposed ${plural(files.length, 'spec')}.` : 'Asked questions.';
    return { verdict: 'progress', summary, changed: true, state: next, notes, verified: true };
  }),
};

export const specs: PhaseRules = {
  keepsWork: false,

  read(_run, location) {
    readInterview(location.dir);
    // As the task file it is the runner's to manage, so what the person types during a call is never undone.
    return { ...BLANK_STATE, taskFile: INTERVIEW_FILE };
  },

  async open(context) {
    const { run, location, state } = context;
    if (run.record.clearInterview) {
      await once(run.path('cleared.json'), boolean, () => {
        const text = readInterview(location.dir);
        if (text) writePrivate(run.path('cleared-interview.md'), text);
        rmSync(join(location.dir, INTERVIEW_FILE), { force: true });
        return true;
      });
    }
    await once(run.path(OPENED_FILE), boolean, () => {
      const text = interviewOf(context);
      if (text !== readInterview(location.dir)) writeInterview(location.dir, text);
      return true;
    });
    return { state, intro: [] };
  },

  approval: (context) => (context.state.finished ? null : (openProposal(context)?.approval ?? null)),

  refresh(context) {
    const { run, location, state } = context;
    const proposal = openProposal(context);
    if (!proposal || !isApproved(run.ref, proposal.approval)) return state;
    for (const { path, content } of proposal.files) writeUserText(join(location.dir, path), content);
    return { ...state, finished: true };
  },

  queue(context) {
    const { run, location, state } = context;
    const count = listSpecs(location.dir, run.settings()).length;
    const achieved = `The specs are written: ${run.settings()['specs-dir']} holds ${plural(count, 'spec')}.`;
    const aside = state.setAside[TASK.key];
    if (state.finished || aside)
      return { ...EMPTY_QUEUE, achieved, held: aside ? [`${TASK.title} (${aside.why})`] : [] };
    const turn = openTurn(interviewOf(context));
    if (turn === null) return { ...EMPTY_QUEUE, ready: [TASK] };
    const question = [withoutFiles(turn), readProposal(context, turn).fault].filter(Boolean).join('\n\n');
    return { ...EMPTY_QUEUE, question: clip(run.redact(question), QUESTION_CHARS) || 'Is this right?' };
  },

  judgeOf: () => judge,

  close(context) {
    const { location, state } = context;
    if (!state.finished || !openProposal(context)) return state;
    const approved = withAnswer(readInterview(location.dir), 'Approved.');
    writeInterview(location.dir, withReply(approved, 'The specs are written. What would you like to add or change?'));
    return state;
  },
};
