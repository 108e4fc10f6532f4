import {
  PROTOCOL_VERSION,
  RequestError,
  type ClientContext,
  type NewSessionResponse,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import type { BridgeRequest } from '../../agents/acp.js';
import { asObject, asObjects, asText } from '../../agents/json.js';
import { packageVersion } from '../../host/install.js';
import { emit } from './events.js';

const METHOD_NOT_FOUND = -32601;
const MOST_LISTED = 20;

/** Trouble that trying again cannot help. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

type Setting = 'model' | 'mode';

const selectorOf = ({ configOptions }: NewSessionResponse, setting: Setting): SessionConfigOption | undefined =>
  configOptions?.find(({ category, type }) => category === setting && type === 'select');

/** Agents that are older than session options list their models like this, outside the stable protocol. */
const olderModels = (session: NewSessionResponse): Record<string, unknown> => asObject(asObject(session).models);

function offered(session: NewSessionResponse, setting: Setting): string[] {
  const selector = selectorOf(session, setting);
  if (selector?.type === 'select') {
    return selector.options.flatMap((each) => ('value' in each ? each.value : each.options.map(({ value }) => value)));
  }
  if (setting === 'mode') return session.modes?.availableModes.map(({ id }) => id) ?? [];
  return asObjects(olderModels(session).availableModels).map(({ modelId }) => asText(modelId));
}

async function choose(
  agent: ClientContext,
  session: NewSessionResponse,
  setting: Setting,
  value: string,
): Promise<void> {
  const { sessionId } = session;
  const configId = selectorOf(session, setting)?.id;
  try {
    if (configId) await agent.request('session/set_config_option', { sessionId, configId, value });
    else if (setting === 'mode') await agent.request('session/set_mode', { sessionId, modeId: value });
    else await agent.request('session/set_model', { sessionId, modelId: value });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const flag = setting === 'model' ? '--model' : '--agent-mode';
    const known = error.code === METHOD_NOT_FOUND ? [] : offered(session, setting);
    const listed = known.slice(0, MOST_LISTED).join(', ') + (known.length > MOST_LISTED ? ', …' : '');
    throw new SetupError(
      `it does not take the ${setting} ${value}: ${error.message}`,
      listed ? `Set ${flag} to one of ${listed}.` : `Leave out ${flag}, and choose the ${setting} in --agent-cmd.`,
    );
  }
}

/** Greets the agent and opens a session with the model and mode that were asked for. Gives its id. */
export async function openSession(agent: ClientContext, { policy, model, mode }: BridgeRequest): Promise<string> {
  // With no file or terminal capability offered, the agent uses its own tools.
  const { protocolVersion, agentCapabilities } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'ralph-client', version: packageVersion() },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw new SetupError(
      `it speaks ACP version ${protocolVersion}`,
      `Use a release that speaks version ${PROTOCOL_VERSION}.`,
    );
  }
  const takesFolders = agentCapabilities?.sessionCapabilities?.additionalDirectories;
  const session = await agent.request('session/new', {
    cwd: policy.cwd,
    mcpServers: [],
    ...(takesFolders && { additionalDirectories: [policy.scratchDir] }),
  });
  const current = asText(selectorOf(session, 'model')?.currentValue ?? olderModels(session).currentModelId);
  if (model && model !== current) await choose(agent, session, 'model', model);
  if (mode) await choose(agent, session, 'mode', mode);
  emit({ type: 'session', model: model ?? current });
  return session.sessionId;
}
