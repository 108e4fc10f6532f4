// A copy of a project under examples/, with stand-ins for the agents that its tool calls.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Machine } from './machine.js';
import { Project } from './project.js';

const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));

/** Records how it was called, then does the task for real: a rule, a sample that needs it, and the mark. */
const RECORD = `printf '%s\\n' "$@" >"$CONTROL/calls/$CALL/args"; env >"$CONTROL/calls/$CALL/env"`;
export const SOLVE = String.raw`
rule() { printf '%s\n' "$1" >>"$(ls ./*.sed)"; echo "$2" >>input.txt; echo "$3" >>expected.txt; }
case $TASK in
  'Drop punctuation'*) rule 's/[^a-z0-9 ]//g' 'Why?' why ;;
  'Join words'*) rule 's/ +/-/g' 'Two  Words' two-words ;;
  'Set the ellipsis'*) rule 's/\.{3}/…/g' 'so...' 'so…' ;;
  'Set arrows'*) rule 's/->/→/g' 'a -> b' 'a → b' ;;
  'Mask card'*) rule 's/[0-9]{16}/[card]/g' 'paid 4242424242424242' 'paid [card]' ;;
  'Mask email'*) rule 's/[^ ]+@[^ ]+/[email]/g' 'to a@example.com' 'to [email]' ;;
  'Convert bold'*) rule 's|\*\*([^*]+)\*\*|<b>\1</b>|g' '**a**' '<b>a</b>' ;;
  'Convert italics'*) rule 's|\*([^*]+)\*|<i>\1</i>|g' '*a*' '<i>a</i>' ;;
  'Squeeze runs'*) rule 's/ +/ /g' 'a   b' 'a b' ;;
  'Close up'*) rule 's/ ,/,/g' 'a , b' 'a, b' ;;
esac
case $RALPH_TASK_FILE in
  *.json) node -e '
    const fs = require("fs"), prd = JSON.parse(fs.readFileSync("prd.json"));
    prd.stories.find(({ id }) => id === process.env.RALPH_TASK_ID).passes = true;
    fs.writeFileSync("prd.json", JSON.stringify(prd, null, 2));' ;;
  *) tick "$(echo "$TASK" | cut -d " " -f 1-2)" ;;
esac`;

/** Both say what the script printed, in their own format, and charge 25 cents. */
export async function installAgents(machine: Machine): Promise<void> {
  const run = 'said=$(sh "$CONTROL/agent.sh" "$@") || exit';
  const print = (...events: object[]): string =>
    `printf '${events.map((event) => `${JSON.stringify(event)}\\n`).join('')}' "$said"`;
  const usage = { input_tokens: 100, output_tokens: 10 };
  const result = { type: 'result', subtype: 'success', is_error: false, result: '%s', total_cost_usd: 0.25, usage };
  const finish = { type: 'step_finish', part: { reason: 'stop', cost: 0.25, tokens: { input: 100, output: 10 } } };
  await machine.standIn('claude', `${run}\n${print(result)}`);
  await machine.standIn('opencode', `${run}\n${print({ type: 'text', part: { text: '%s' } }, finish)}`);
}

export class Example extends Project {
  constructor(machine: Machine, name: string, agent = `${SOLVE}\necho Done.`, git = true) {
    const root = join(EXAMPLES, name);
    const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(root, path)).isFile(),
    );
    super(machine, {
      files: Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))])),
      agent: null,
      git,
    });
    this.script(agent);
  }

  override script(agent: string): void {
    super.script(`${RECORD}\n${agent}`);
  }

  /** Runs a command line as the older tool's owner would type it: variables first, then words. */
  async type(line: string, input?: string) {
    const words = line.split(' ');
    const variables = words.splice(
      0,
      words.findIndex((word) => !/^[A-Z_]+=/.test(word)),
    );
    const env = Object.fromEntries(variables.map((pair) => pair.split(/=(.*)/, 2)));
    const { exitCode, stdout, stderr } = await this.cli([...words, '--json'], { env, ...(input && { input }) });
    return { ...JSON.parse(stdout || '{}'), exitCode, stderr };
  }

  /** The arguments and variables of a call, counted from 1. */
  called(number: number): { args: string; env: string[] } {
    const lines = (name: string): string[] =>
      readFileSync(join(this.control, 'calls', String(number), name), 'utf8').split('\n');
    return { args: lines('args').join(' '), env: lines('env') };
  }
}
