// Wording changes from release to release, so each pattern matches a family of messages.
import type { TroubleKind } from '../loop/trouble.js';

type Families = [TroubleKind, RegExp][];

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const LIMIT_REACHED = anyOf(
  /you(?:['’]ve| have) (?:hit|reached|exceeded) your (?!rate )(?:[\w.'’-]+ ){0,4}limit/,
  /you(?:['’]re| are) out of (?:extra )?usage/,
  /your (?:org|organi[sz]ation|team|workspace|group) has (?:hit|reached|exceeded) (?:its|their|the) (?!rate )(?:[\w.-]+ ){0,3}limit/,
  /you have reached your specified (?:workspace )?API usage limits/,
  /you have exhausted your (?:daily quota|capacity)(?: on this model)?/,
  /(?:claude (?:ai )?|the )?(?:usage|session|daily|weekly|monthly|\d+-hour) limit (?:has been )?(?:reached|exceeded)/,
);

/** No wait lifts these: someone has to change the account. */
const SWITCHED_OFF = anyOf(
  /your (?:[\w'’]+ ){0,2}(?:allocation|seat|account|access|subscription) (?:has been|is|was) (?:disabled|suspended|revoked|paused)(?: by your \w+)?/,
  /(?:this|your) organi[sz]ation has (?:been (?:disabled|suspended)|disabled (?:[\w-]+ ){0,4}access)/,
  /your (?:[\w'’]+ ){1,2}limit is set to \$0\b(?!\.\d)/,
);

/** For text that is known to be an error. The first match wins. */
const ERRORS: Families = [
  ['transient', /not your usage limit/i],
  ['billing', SWITCHED_OFF],
  ['usage-limit', anyOf(LIMIT_REACHED, /usage_limit_reached/)],
  // Gemini words a per-minute limit like an empty account, but says when to come back.
  ['transient', /quota[^]*retry in \d/i],
  [
    'billing',
    anyOf(
      /credit balance|insufficient[_ ](?:quota|credits?|funds|balance)|out of credits|payment required/,
      /plan and billing|billing (?:is not enabled|account|error)|^quota exceeded\.?$/,
    ),
  ],
  // A quota that is not one of the above comes back by itself, though later than a rate limit does.
  ['transient', /quota[^]*per[ _-]?(?:minute|second)/i],
  [
    'usage-limit',
    /quota (?:has been |is )?(?:exceeded|exhausted|reached)|(?:exceeded|exhausted|out of) (?:\w+ ){0,3}quota/i,
  ],
  [
    'context',
    anyOf(/prompt is too long|context[_ ](?:window|length)|prompt budget/, /token count .{0,20}exceeds the maximum/),
  ],
  [
    'auth',
    anyOf(
      /(?:invalid|incorrect|missing|no) (?:x-)?api[ _-]?key|api key (?:is )?(?:missing|not valid|invalid|expired)/,
      /(?:oauth|access|refresh) (?:session|token) .{0,30}(?:expired|revoked|refreshed)|not logged in|run \/login/,
      /unauthori[sz]ed|unauthenticated|authentication[_ ](?:failed|required|error)|(?:invalid|no) authentication/,
      /missing environment variable|must specify the \w+_KEY|set an auth method/,
    ),
  ],
  [
    'setup',
    anyOf(
      /issue with the selected model|(?:unknown|invalid|unsupported) model|cannot use this model|model_?not_?found/,
      /\bmodel\b.{0,80}(?:not found|does not exist|not supported|is not available)/,
    ),
  ],
  ['budget', /reached max(?:imum)? (?:budget|number of turns|session turns)/i],
  [
    'transient',
    anyOf(
      /rate[ _-]?limit|too many requests|\(429\)|resource has been exhausted|(?:status|error|http)[: (]+(?:408|429|5\d\d)\b/,
      /overloaded|at capacity|high demand|internal (?:server )?error|service unavailable|bad gateway/,
      /timed out|fetch failed|(?:cannot|could not|unable to) connect|network (?:error|failure|is unreachable)/,
      /connection (?:was |has been )?(?:refused|reset|failed|error|closed|lost|dropped|aborted|interrupted|terminated)/,
      /(?:lost|dropped) (?:the )?connection|(?:other side|socket|server) (?:closed|disconnected)|socket hang up|error sending request/,
      /stream (?:was )?(?:disconnected|closed|ended|interrupted|error|idle timeout)|premature close|unexpected (?:EOF|end of stream)/,
      /error: terminated\b|^terminated$|broken pipe|ECONN[A-Z]+|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|\bEPIPE\b|UND_ERR_/,
    ),
  ],
];

/** `opening`, then nothing, or a break and a `sequel`. A sentence that merely starts the same way does not match. */
const whole = (opening: RegExp, sequel: RegExp): RegExp =>
  new RegExp(`^(?:${opening.source})(?:[.!]?$|\\s*[·∙•|.,:;!(—–-].*(?:${sequel.source}))`, 'is');

/** For text that may be the agent's own words: the whole of it must be the message. */
const BARE_MESSAGES: Families = [
  ['transient', /^(?:API Error: )?Server is temporarily limiting requests/i],
  ['billing', whole(SWITCHED_OFF, /admin|contact|support|billing/)],
  ['usage-limit', whole(LIMIT_REACHED, /\d{10}|resets?\b|try again|upgrade|admin|switch|regain/)],
  [
    'billing',
    whole(/(?:your )?credit balance is too low(?: to access the \w+ API)?|quota exceeded/, /billing|credits|funds/),
  ],
  [
    'auth',
    whole(
      /invalid API key|not logged in|OAuth (?:session|token) (?:has )?expired|(?:unexpected status )?401 Unauthorized/,
      /log ?in|sign in|API key|token/,
    ),
  ],
];

const ERROR_PREFIX = /^[^\w"'`*>#-]{0,4}(?:\[[^\]]{1,40}\] )?(?:error:? )?/i;

/** A line that says what to do about an error, and so may be the rest of its message. */
export const ADVICE = /\b(?:resets?|try again|upgrade|admin|billing|credits|log ?in|sign in)\b|https?:\/\//i;

export function kindOfError(message: string): TroubleKind | null {
  return ERRORS.find(([, pattern]) => pattern.test(message))?.[0] ?? null;
}

export function kindOfStatus(status: number): TroubleKind | null {
  if (status === 401 || status === 403) return 'auth';
  if (status === 402) return 'billing';
  if (status === 404) return 'setup';
  return status === 408 || status === 429 || status >= 500 ? 'transient' : null;
}

export function kindOfBareMessage(text: string): TroubleKind | null {
  const message = text.replace(ERROR_PREFIX, '');
  const kind = BARE_MESSAGES.find(([, pattern]) => pattern.test(message))?.[0];
  if (kind) return kind;
  const apiError = /^API Error: (?:(\d{3})\b)?/.exec(message);
  return apiError ? (kindOfError(message) ?? kindOfStatus(Number(apiError[1]))) : null;
}

/** What argument parsers print when they refuse a command line. */
export const BAD_COMMAND_LINE =
  /unknown (?:option|argument|flag)|unexpected argument|invalid values?\b|argument .* is invalid|^usage: /i;
