// A scripted ACP agent. Its argument is a JSON list of steps, and it logs what it is told to $CONTROL/acp.log.
import { execSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';

const steps = JSON.parse(process.argv[2]);
const sessionId = 'session';
const log = (line) => appendFileSync(`${process.env.CONTROL}/acp.log`, `${line}\n`);

const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
const MODELS = ['small', 'large'].map((value) => ({ value, name: value }));
const configOptions = [
  { id: 'm', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options: MODELS },
];

let cancel;
const cancelled = new Promise((resolve) => (cancel = resolve));

async function prompt({ params, client }) {
  log(`prompt ${params.prompt[0].text.length > 0}`);
  const update = (fields) => client.notify('session/update', { sessionId, update: fields });

  async function useTool(toolCallId, kind, details, act) {
    await update({ sessionUpdate: 'tool_call', toolCallId, title: 'A tool', kind, status: 'pending' });
    await update({ sessionUpdate: 'tool_call_update', toolCallId, ...details });
    const request = { sessionId, toolCall: { toolCallId }, options: OPTIONS };
    const { outcome } = await client.request('session/request_permission', request);
    log(outcome.optionId ?? outcome.outcome);
    const allowed = outcome.optionId?.startsWith('allow');
    if (allowed) act();
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: allowed ? 'completed' : 'failed' });
  }

  for (const [index, step] of steps.entries()) {
    const { say, shell, write, cost } = step;
    for (const text of say ?? '')
      await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    if (shell) await useTool(`${index}`, 'execute', { rawInput: { command: shell } }, () => execSync(shell));
    if (write) {
      const content = [{ type: 'diff', path: write, newText: step.content }];
      await useTool(`${index}`, 'edit', { content }, () => writeFileSync(write, step.content));
    }
    if (cost) await update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { currency: 'USD', ...cost } });
    if (step.awaitCancel) await cancelled;
    if (step.error) throw new RequestError(...step.error);
    if (step.exit) process.exit(step.exit);
    if (step.stop) return { stopReason: step.stop };
  }
  return { stopReason: 'end_turn' };
}

agent({ name: 'scripted' })
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION }))
  .onRequest('session/new', () => ({ sessionId, configOptions }))
  .onRequest('session/set_config_option', ({ params }) => {
    if (!MODELS.some(({ value }) => value === params.value)) throw RequestError.invalidParams();
    log(`model ${params.value}`);
    return { configOptions };
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => {
    log('cancel');
    cancel();
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
