// The kinds of value a setting can take. Each reads the text of a flag or variable as well as a TOML value.
import * as z from 'zod/mini';
import { APP_PATH } from '../loop/app-path.js';
import { POOL_NAME } from '../loop/pool.js';

export interface Kind<T> {
  schema: z.ZodMiniType<T>;
  /** Completes "must be ...". */
  expects: string;
  /** What follows the flag in the help; a switch has none. */
  placeholder: string | null;
  repeatable?: boolean;
  choices?: readonly string[];
}

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?/gi;
const LONGEST_MS = 365 * 86_400_000;

/** Making a schema is slow, and a command uses few of them, so each is made when it is first used. */
function kind<T>(make: () => z.ZodMiniType<T>, about: Omit<Kind<T>, 'schema'>): Kind<T> {
  let schema: z.ZodMiniType<T> | undefined;
  return {
    ...about,
    get schema() {
      return (schema ??= make());
    },
  };
}

/** A number, or text of the given form. */
function numeric(form: RegExp, read: (text: string) => number, most: number): z.ZodMiniType<number> {
  const asText = z.pipe(
    z.union([z.number(), z.string()]),
    z.transform((value) => String(value).trim()),
  );
  return z.pipe(
    z.pipe(asText, z.string().check(z.regex(form))),
    z.pipe(z.transform(read), z.number().check(z.lte(most))),
  );
}

export function whole(least = 0, most = Number.MAX_SAFE_INTEGER): Kind<number> {
  const range = most < Number.MAX_SAFE_INTEGER ? ` from ${least} to ${most}` : '';
  return kind(() => z.pipe(numeric(/^\d+$/, Number, most), z.number().check(z.gte(least))), {
    expects: `a whole number${range}`,
    placeholder: 'n',
  });
}

export const count = whole();

export const usd = kind(() => numeric(/^\$?(\d+(\.\d*)?|\.\d+)$/, (text) => Number(text.replace('$', '')), 1e9), {
  expects: 'an amount in dollars, such as 5 or 0.50',
  placeholder: 'usd',
});

export const percent = kind(() => numeric(/^\d+%?$/, (text) => Number(text.replace('%', '')), 99), {
  expects: 'a whole percentage from 0 to 99, such as 30',
  placeholder: 'percent',
});

const readDuration = (text: string): number =>
  [...text.matchAll(DURATION_PART)].reduce(
    (ms, [, amount, unit = 's']) => ms + Math.round(Number(amount) * (MS_PER_UNIT[unit.toLowerCase()] ?? 0)),
    0,
  );

/** Read into milliseconds. */
export const duration = kind(
  () => numeric(/^(\d+(\.\d+)?|(\d+(\.\d+)? ?(ms|s|m|h|d) ?)+)$/i, readDuration, LONGEST_MS),
  {
    expects: 'a number of seconds or a duration such as 90s, 10m or 8h',
    placeholder: 'time',
  },
);

export const toggle = kind(() => z.union([z.boolean(), z.stringbool()]), {
  expects: 'true or false',
  placeholder: null,
});

export function text(placeholder: string): Kind<string> {
  return kind(() => z.string(), { expects: 'text', placeholder });
}

export const poolName = kind(() => z.union([z.literal(''), z.string().check(z.regex(POOL_NAME))]), {
  expects: 'a name of up to 40 letters, digits, dots, dashes and underscores',
  placeholder: 'name',
});

export const url = kind(() => z.url({ protocol: /^https?$/ }), { expects: 'an http or https URL', placeholder: 'url' });

export function choice<const T extends string>(values: readonly T[], hint = ''): Kind<T> {
  return kind<T>(() => z.enum(values), {
    expects: `one of ${values.join(', ')}${hint}`,
    placeholder: 'name',
    choices: values,
  });
}

export function list(
  placeholder: string,
  item = (): z.ZodMiniType<string> => z.string(),
  expects = 'text',
): Kind<string[]> {
  const single = (): z.ZodMiniType<string[]> =>
    z.pipe(
      item(),
      z.transform((one) => [one]),
    );
  return kind(() => z.union([z.array(item()), single()]), {
    expects: `${expects}, or a list of such`,
    placeholder,
    repeatable: true,
  });
}

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

export const patterns = list(
  'regex',
  () => z.string().check(z.minLength(1), z.refine(compiles)),
  'a regular expression',
);

export const appPaths = list(
  'path',
  () => z.string().check(z.regex(APP_PATH)),
  'a path that starts with one /, such as /about',
);

function variablesSchema(): z.ZodMiniType<Record<string, string>> {
  const pairs = z.pipe(
    z.array(z.string().check(z.regex(/^[^=]+=/))),
    z.transform((items) => Object.fromEntries(items.map((item) => item.split(/=(.*)/s, 2) as [string, string]))),
  );
  const scalar = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
  return z.union([pairs, z.record(z.string(), scalar)]);
}

export const variables = kind(variablesSchema, { expects: 'KEY=VALUE', placeholder: 'key=value', repeatable: true });
