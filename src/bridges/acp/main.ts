// Holds the pipe to an ACP agent for one call, so that the call outlives the worker, and prints what happens.
import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream, RequestError } from '@agentclientprotocol/sdk';
import { acp, type BridgeEvent, type BridgeRequest } from '../../agents/acp.js';
import { asObject, asText } from '../../agents/json.js';
import { CALL_VARIABLE, RELAYS_INTERRUPT } from '../../host/process/call-folder.js';
import { messageOf } from '../../loop/errors.js';
import { emit } from './events.js';
import { SetupError } from './session.js';
import { Turn } from './turn.js';

const AUTH_REQUIRED = -32000;
/** Less than the supervisor waits after SIGINT. */
const CANCEL_MS = 4000;
/** For an agent to save its state and go, once its input is closed. */
const EXIT_MS = 1000;

function errorEvent(error: unknown): BridgeEvent {
  if (error instanceof SetupError)
    return { type: 'error', kind: 'setup', message: error.message, remedy: error.remedy };
  if (!(error instanceof RequestError)) return { type: 'error', message: messageOf(error) };
  const { details, message } = asObject(error.data);
  const detail = asText(details ?? message ?? error.data);
  // Some agents give the provider's HTTP status as the code, and some use the code for a login for any failure.
  const needsLogin = error.code === AUTH_REQUIRED && /auth|log ?in|key/i.test(error.message);
  return {
    type: 'error',
    message: [error.message.replace(/^Internal error:? ?/, ''), detail].filter(Boolean).join(': '),
    kind: needsLogin ? 'auth' : undefined,
    status: error.code,
  };
}

const request = JSON.parse(process.argv[2] ?? '') as BridgeRequest;
const prompt = await text(process.stdin);
const turn = new Turn(request);

const interrupted = new Promise<void>((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.on(signal, () => setTimeout(resolve, turn.cancel() ? CANCEL_MS : 0));
});
// The sandbox hides the call's folder.
const callDir = process.env[CALL_VARIABLE] ?? '';
if (existsSync(callDir)) writeFileSync(join(callDir, RELAYS_INTERRUPT), '');

const [program = '', ...args] = request.argv;
const agent = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const exited = new Promise<number>((resolve) =>
  agent.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL'])),
);
const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);

/** An agent that died is best described by its exit status and its stderr, which is ours too. */
async function failed(error: unknown): Promise<number> {
  const answered = error instanceof RequestError || error instanceof SetupError;
  const exitCode = answered ? null : await Promise.race([exited, sleep(EXIT_MS, null)]);
  if (exitCode === null) emit(errorEvent(error));
  else if (exitCode === 0 && !turn.started)
    emit(errorEvent(new SetupError('it ended without speaking ACP', acp.install)));
  return exitCode ?? 1;
}

const exitCode = await Promise.race([
  turn.run(stream, prompt).then(() => 0, failed),
  interrupted.then(() => 128 + constants.signals.SIGINT),
  // A child of the agent can keep the pipe open after the agent has gone.
  exited.then((code) => sleep(EXIT_MS, code)),
]);
agent.stdin.destroy();
await Promise.race([exited, sleep(EXIT_MS)]);
// The supervisor ends whatever is left.
process.stdout.write('', () => process.exit(exitCode));
