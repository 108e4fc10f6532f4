// Moving an issue through its project's workflow.
import { RalphError, ServiceAway } from '../../loop/errors.js';
import { Refusal } from '../refusal.js';
import { JIRA, type JiraApi } from './api.js';
import { isDone, type Fields, type Status } from './read-issue.js';

interface Transition {
  id: string;
  to: Status;
  fields?: { resolution?: { required: boolean; allowedValues?: { id: string; name: string }[] } };
}

const USUAL_NAMES = { indeterminate: /progress/i, done: /done|resolved|fixed/i };
/** Statuses of the category `done`, and resolutions, that do not mean done. */
const GIVEN_UP = /won.?t|cancel|reject|declin|duplicate|invalid|abandon|cannot/i;

function bestOf<T>(choices: T[], nameOf: (choice: T) => string, usual: RegExp): T | undefined {
  const fitting = choices.filter((choice) => !GIVEN_UP.test(nameOf(choice)));
  return fitting.find((choice) => usual.test(nameOf(choice))) ?? fitting[0];
}

/** A transition's screen may demand a resolution. */
function fieldsFor({ fields: { resolution } = {} }: Transition): object | undefined {
  const chosen = resolution?.required && bestOf(resolution.allowedValues ?? [], ({ name }) => name, USUAL_NAMES.done);
  return chosen ? { resolution: { id: chosen.id } } : undefined;
}

/** To a status of that category, unless the issue has come that far already. Each issue has its own transitions. */
export async function move(api: JiraApi, id: string, category: keyof typeof USUAL_NAMES): Promise<void> {
  const { status } = (await api.http.get<{ fields: Fields }>(`issue/${id}?fields=status`)).fields;
  if (isDone(status) || status.statusCategory.key === category) return;
  const path = `issue/${id}/transitions`;
  const { transitions } = await api.http.get<{ transitions: Transition[] }>(`${path}?expand=transitions.fields`);
  const leading = transitions.filter(({ to }) => to.statusCategory.key === category);
  const chosen = bestOf(leading, ({ to }) => to.name, USUAL_NAMES[category]);
  if (!chosen) throw new RalphError(`${id} has no transition from ${status.name} to a status that fits.`);
  try {
    await api.http.send('POST', path, { transition: { id: chosen.id }, fields: fieldsFor(chosen) });
  } catch (error) {
    // Another change to the issue was under way.
    throw error instanceof Refusal && error.status === 409 ? new ServiceAway(JIRA, error.message) : error;
  }
}
