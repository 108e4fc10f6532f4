/**
 * What a heading or label says about the lines under it. `todo` is work still to do, `tasks` a list of work in any
 * state, `next` may be work or only advice, and an `aside` describes the project rather than planning it.
 */
export type Role =
  'done' | 'todo' | 'tasks' | 'next' | 'criteria' | 'legend' | 'aside' | 'blocked' | 'manual' | 'optional';

const WORK = '(?: (?:tasks?|work|items?|steps?|features?|phases?|actions?|stories|issues|fixes))?';
const whole = (source: string): RegExp => new RegExp(`^(?:${source})$`);

// Each matches a whole name, so that "Manual entry form" and "Notes editor" stay ordinary sections.
const ROLES: [RegExp, Role][] = [
  [
    whole('(?:\\w+ )?legend|(?:status |task )?(?:key|markers|symbols|notation)|status (?:values|indicators)|图例'),
    'legend',
  ],
  [
    whole(
      '(?:\\w+ )?(?:acceptance|success|exit|completion|done) criteria.*|acceptance(?: tests?)?|criteria|ac|' +
        'definition of done.*|done when|(?:.* )?(?:validation|verification) checklist|checkpoint.*|verify|验收标准',
    ),
    'criteria',
  ],
  [whole(`(?:recently |already |previously )?(?:completed?|done|finished|shipped|archived?)${WORK}|已完成`), 'done'],
  [whole(`(?:blocked|on hold)${WORK}|blocked (?:on|by) .*|waiting (?:on|for) .*`), 'blocked'],
  [
    whole(
      `(?:manual|human)(?: (?:only|deployment|setup|release|testing|tests|qa|verification|checks))?${WORK}|` +
        '(?:needs|requires) (?:a )?human.*|hitl',
    ),
    'manual',
  ],
  [
    whole(
      `(?:optional|deferred|nice to haves?|stretch)(?: (?:future|goals?|enhancements?|improvements?|extras?|polish))?${WORK}|` +
        'future(?: (?:work|enhancements?|improvements?|ideas|features|considerations|optional))?|' +
        'out of scope|non goals|not planned|won t (?:do|fix)|cancell?ed|icebox|someday(?: maybe)?|post mvp',
    ),
    'optional',
  ],
  [
    whole(
      `(?:remaining|outstanding|pending|upcoming|to ?dos?|not (?:yet )?(?:started|done|implemented)|in progress)${WORK}|` +
        '(?:\\w+ ){0,2}backlog|open (?:tasks|items|work)|(?:work|tasks) remaining|(?:still|left) to do|' +
        'what s left|what remains|待办',
    ),
    'todo',
  ],
  [
    whole(
      '(?:immediate )?next(?: steps?(?: for .*)?| up| actions?| tasks?)?|up next|what i?s next|missing|bugs|' +
        '(?:known |open )(?:issues|bugs|gaps)',
    ),
    'next',
  ],
  [
    whole(
      '(?:implementation |prioriti[sz]ed |current )?(?:tasks?(?: list| breakdown)?|steps|work items|checklist)|' +
        '(?:high|medium|low|top) priority(?: tasks| items)?',
    ),
    'tasks',
  ],
  [
    whole(
      '(?:[\\w-]+ ){0,2}(?:notes?|log|learnings?|history|changelog|references?|decisions|conventions|risks?|questions)|' +
        'notes (?:for|on|from) .*|(?:executive |progress |status |validation |verification |analysis )?summary|overview|context|background|goals?|objectives?|' +
        'current (?:state|status)(?: summary| analysis)?|architecture|tech stack|dependencies|constraints|conclusion|' +
        'lessons learned|risks (?:and )?mitigations?|progress tracking|(?:test|testing) strategy',
    ),
    'aside',
  ],
];

const GROUP_NAME = /^(?:phase|wave|milestone|stage|sprint|tier|part|epic|priority|week|iteration|[mp]\d)(?![a-z])/;
const TAG =
  /[([](optional|manual|blocked|nice[ -]to[ -]have|stretch(?: goals?)?|deferred)(?: [-–—][^)\]]{0,80})?[)\]]/i;

/** Lower-case words only, without what stands in brackets. */
export function nameOf(text: string): string {
  return text
    .slice(0, 160)
    .toLowerCase()
    .replace(/\([^()]*\)/g, ' ')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

export function roleOf(text: string): Role | null {
  const tag = TAG.exec(text)?.[1];
  // SpecKit's template calls its test sections optional, but writes them only when tests were asked for.
  if (tag && !/^tests for\b/i.test(text)) return lookUp(nameOf(tag));
  const name = nameOf(text).replace(/^(?:\d+ )+/, '');
  const role = lookUp(name);
  if (!isGroupName(text) && role) return role;
  // "Phase 4: Notes" is about a feature, but "Phase 4: Optional" and "Blocked - no API key" mean what they say.
  const parts = text.slice(0, 160).split(/: | [-–—] /);
  const part = lookUp(nameOf(parts[isGroupName(text) ? 1 : 0] ?? ''));
  if (role === 'criteria') return role;
  return part === 'optional' || part === 'manual' || part === 'blocked' ? part : null;
}

/** Whether it names a group of tasks, such as a phase. */
export function isGroupName(text: string): boolean {
  return GROUP_NAME.test(nameOf(text));
}

function lookUp(name: string): Role | null {
  return ROLES.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}
