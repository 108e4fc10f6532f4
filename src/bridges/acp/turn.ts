import { client, type ClientContext, type SessionUpdate, type Stream } from '@agentclientprotocol/sdk';
import type { BridgeRequest } from '../../agents/acp.js';
import { emit } from './events.js';
import { answer, CANCELLED, isAllowed } from './permission.js';
import { openSession } from './session.js';
import { ToolCalls } from './tool-calls.js';

/** One prompt, from the greeting to the agent's reason for stopping. */
export class Turn {
  private readonly tools = new ToolCalls();
  private prompted: { agent: ClientContext; sessionId: string } | null = null;
  private cancelled = false;

  constructor(private readonly request: BridgeRequest) {}

  get started(): boolean {
    return this.prompted !== null;
  }

  async run(stream: Stream, prompt: string): Promise<void> {
    const { agent } = client({ name: 'ralph-client' })
      .onNotification('session/update', ({ params }) => this.report(params.update, params.sessionId))
      .onRequest('session/request_permission', ({ params }) => {
        if (this.cancelled) return CANCELLED;
        const allowed = isAllowed(this.tools.update(params.toolCall), this.request.policy);
        if (allowed) this.tools.show(params.toolCall.toolCallId);
        else this.tools.end(params.toolCall.toolCallId, 'denied');
        return answer(params.options, allowed);
      })
      .connect(stream);
    const sessionId = await openSession(agent, this.request);
    if (this.cancelled) return;
    this.prompted = { agent, sessionId };
    const { stopReason } = await agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text: prompt }],
    });
    // Updates that came just before the answer are handled first.
    await new Promise(setImmediate);
    emit({ type: 'stop', reason: stopReason });
  }

  /** Asks the agent to stop. False if it has not been prompted, so that there is nothing to wait for. */
  cancel(): boolean {
    this.cancelled = true;
    // If the pipe is closed, the prompt fails too.
    this.prompted?.agent.notify('session/cancel', { sessionId: this.prompted.sessionId }).catch(() => {});
    return this.started;
  }

  private report(update: SessionUpdate, sessionId: string): void {
    // A sub-agent's words and cost are not the session's.
    const own = sessionId === this.prompted?.sessionId;
    if (update.sessionUpdate === 'tool_call') this.tools.start(update);
    else if (update.sessionUpdate === 'tool_call_update') this.tools.update(update);
    else if (own && update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      return emit({ type: 'text', text: update.content.text, messageId: update.messageId });
    } else if (own && update.sessionUpdate === 'usage_update' && update.cost?.currency.toUpperCase() === 'USD') {
      return emit({ type: 'cost', usd: update.cost.amount });
    }
    emit({ type: 'working' });
  }
}
