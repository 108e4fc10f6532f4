import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { isDiskFull } from '../../host/disk-full.js';
import { homeKey, hostName } from '../../host/home.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { findDamage } from '../../runtime/database.js';
import { addressOf, isEphemeral, isUp, pidOf, readPorts, uiUrlOf, wasTakenDown } from '../../runtime/state.js';
import { findTarget, isLocal, labelOf, localTarget, type Target } from '../../runtime/target.js';
import { MachineAway, needsKey } from '../remote/machine.js';

export interface SessionOptions {
  settings: Pick<Settings, 'address' | 'namespace' | 'key' | 'ephemeral'>;
  env: NodeJS.ProcessEnv;
  /** Gets progress, such as that of the first install. */
  say: (line: string) => void;
}

const CONNECT_TIMEOUT_MS = 4000;
/** The local server may be restarting, and its keeper is quick about it. */
const LOCAL_TIMEOUT_MS = 20_000;
const CALL_TIMEOUT_MS = 10_000;
const PROBE_TIMEOUT_MS = 1000;
const DEADLINE_EXCEEDED = 4;
const GRPC_OUTAGES = new Set([1, 2, 4, 8, 13, 14]);

/** Whether an error says only that the server cannot be reached or is too busy now. */
export function isOutage(error: unknown): boolean {
  if (isGrpcServiceError(error)) return GRPC_OUTAGES.has(error.code);
  return error instanceof Error && isOutage(error.cause);
}

async function upLocal({ env, say }: SessionOptions): Promise<Target> {
  if (!isUp() || findDamage()) await (await import('../../runtime/control.js')).runtimeUp(env, say);
  return localTarget(addressOf(readPorts() ?? { grpc: 0, ui: 0 }));
}

/** Connecting only ever times out. One call with no retries gets the reason, such as a certificate that is not trusted. */
async function whyUnreachable({ address, options }: Target): Promise<string | null> {
  const probe = Connection.lazy({ ...options, address, interceptors: [] });
  try {
    await probe.withDeadline(Date.now() + PROBE_TIMEOUT_MS, () => probe.workflowService.getSystemInfo({}));
    return null;
  } catch (error) {
    if (!isGrpcServiceError(error) || Number(error.code) === DEADLINE_EXCEEDED) return null;
    return error.details.replace(
      /^No connection established\. Last error: (Error: )?|\.? *(Resolution note:.*|\(\d{4}-.*)?$/gs,
      '',
    );
  } finally {
    await probe.close();
  }
}

function connectionTo(target: Target, own: boolean): Connection {
  return Connection.lazy({
    ...target.options,
    address: target.address,
    connectTimeout: own ? CONNECT_TIMEOUT_MS : LOCAL_TIMEOUT_MS,
    // By default gRPC waits up to two minutes between tries, long after a link is back.
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 200,
      'grpc.max_reconnect_backoff_ms': 1000,
      'grpc.enable_http_proxy': own ? 1 : 0,
    },
  });
}

/** A connection to the user's cluster, or to the local runtime, which it starts if need be. */
export class Session {
  client: Client;
  /** Names the cluster as a run's owner record does. */
  readonly label: string;
  /** Whether the server is a runtime on this machine. */
  readonly isLocal: boolean;

  private constructor(
    private connection: Connection,
    public target: Target,
    private readonly options: SessionOptions,
  ) {
    this.client = new Client({ connection, namespace: target.namespace });
    this.label = labelOf(target);
    this.isLocal = isLocal(target);
  }

  static async open(options: SessionOptions): Promise<Session> {
    if (options.settings.ephemeral && !isEphemeral())
      throw new UsageError('ephemeral is for `ralph-client start` in a checkout, and none runs in this one.');
    const own = isEphemeral() ? null : await findTarget(options.settings, options.env);
    const target = own ?? (await upLocal(options));
    const connection = connectionTo(target, own !== null);
    try {
      await connection.withDeadline(Date.now() + (own ? CONNECT_TIMEOUT_MS : LOCAL_TIMEOUT_MS), () =>
        connection.ensureConnected(),
      );
    } catch (cause) {
      await connection.close();
      const remedy = own
        ? 'Check the address, the TLS settings and that the server runs.'
        : 'See `ralph-client doctor`.';
      const why = (own && (await whyUnreachable(own))) || messageOf(cause);
      throw new RalphError(`Cannot reach Temporal at ${target.address}: ${why}. ${remedy}`, { cause });
    }
    return new Session(connection, target, options);
  }

  /** For a worker, which has reached its server already. */
  static at(target: Target): Session {
    const settings = { address: target.address, namespace: target.namespace, key: undefined, ephemeral: false };
    return new Session(connectionTo(target, !isLocal(target)), target, { settings, env: process.env, say: () => {} });
  }

  /** A loop's page in the Web UI. Only the local runtime's `uiUrl` is known without being given. */
  pageOf(workflowId: string | null, uiUrl?: string): string | null {
    const ports = this.isLocal ? readPorts() : null;
    const base = uiUrl?.replace(/\/$/, '') ?? (ports && uiUrlOf(ports));
    const path = ['namespaces', this.target.namespace, 'workflows', ...(workflowId ? [workflowId] : [])];
    return base && [base, ...path.map(encodeURIComponent)].join('/');
  }

  /** The keys that may open a loop's machine: our own, or those given for other machines. */
  keysFor(host: string): string[] {
    if (host === hostName()) return [homeKey()];
    const keys = (this.options.settings.key ?? '').split(/[\s,]+/).filter(Boolean);
    if (keys.length > 0) return keys;
    throw new MachineAway('no-key', needsKey(host));
  }

  /** Makes calls that give up after `timeoutMs`, however the link fails. */
  within<T>(work: (client: Client) => Promise<T>, timeoutMs = CALL_TIMEOUT_MS): Promise<T> {
    return this.connection.withDeadline(Date.now() + timeoutMs, () => work(this.client));
  }

  /** Whether the local server is gone or has moved to other ports. Whatever answers at our address is then not it. */
  get serverMoved(): boolean {
    const ports = this.isLocal ? readPorts() : null;
    return ports !== null && (!pidOf('server', 'keeper') || addressOf(ports) !== this.target.address);
  }

  /** Brings back a local runtime that died whole, unless a person took it down, and follows it if its port was taken. */
  async revive(): Promise<void> {
    if (!this.isLocal || wasTakenDown() || !readPorts()) return;
    const target = await upLocal(this.options).catch((error: unknown) => {
      // A full disk, or a package that is being replaced, is tried again at the next look.
      if (error instanceof RalphError && !isDiskFull(error)) throw error;
      return this.target;
    });
    this.moveTo(target);
  }

  /** Starts the local runtime again if it is down, as opening a session does. */
  async wake(): Promise<void> {
    this.moveTo(await upLocal(this.options));
  }

  private moveTo(target: Target): void {
    if (target.address === this.target.address) return;
    // The old connection is left to go idle: closing it would throw in the timers of calls that still retry.
    this.target = target;
    this.connection = connectionTo(target, false);
    this.client = new Client({ connection: this.connection, namespace: target.namespace });
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
