// Picks one process among several, through a Lease. No two clocks are compared: a Lease has run out when it has not
// changed for its duration by the clock of the process that watches it.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../telemetry/log.ts';
import { type CallOptions, hasStatus, type KubeClient, path } from './client.ts';

const TIMING = {
  /** How long the others wait for a silent holder. */
  durationMs: 15_000,
  /** When a holder that cannot renew gives up leading: early enough for its last writes to have ended. */
  renewWithinMs: 10_000,
  retryMs: 2000,
};

export interface LeaseOptions {
  /** In the client's namespace. */
  name: string;
  /** Unique to this process. */
  identity: string;
  /** Called at the start of each term. The signal is aborted at its end. */
  lead: (term: AbortSignal) => void;
  log: Log;
  timing?: typeof TIMING;
}

export interface Election {
  /** Why the Lease cannot be read or written, if it cannot. */
  readonly unreadyReason: string | undefined;
  /** Ends the term, and frees the Lease so that another need not wait for it to run out. */
  stop(): Promise<void>;
}

interface Lease {
  metadata: { resourceVersion: string };
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; leaseTransitions?: number };
}

export const elect = (client: KubeClient, options: LeaseOptions): Election => new LeaseElection(client, options);

class LeaseElection implements Election {
  unreadyReason: string | undefined = 'the Lease has not been read yet';

  readonly #client: KubeClient;
  readonly #options: LeaseOptions;
  readonly #timing: typeof TIMING;
  readonly #path: string;
  readonly #stopped = new AbortController();
  readonly #running: Promise<void>;
  #term: AbortController | undefined;
  #deadline: NodeJS.Timeout | undefined;
  #seen: { lease: Lease; since: number } | undefined;

  constructor(client: KubeClient, options: LeaseOptions) {
    this.#client = client;
    this.#options = options;
    this.#timing = options.timing ?? TIMING;
    this.#path = path`/apis/coordination.k8s.io/v1/namespaces/${client.namespace}/leases/${options.name}`;
    this.#running = this.#run();
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#running;
    if (!this.#term) return;
    this.#endTerm();
    try {
      // Read again: a renewal that was cut short may have been stored.
      const call = { signal: AbortSignal.timeout(4000) };
      const lease = await this.#client.get<Lease>(this.#path, call);
      if (lease.spec?.holderIdentity !== this.#options.identity) return;
      await this.#write(lease, { holderIdentity: '' }, call);
    } catch (error) {
      this.#options.log.warn({ error: messageOf(error) }, 'cannot free the Lease; it will run out');
    }
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      try {
        await this.#acquireOrRenew({ signal, timeoutMs: this.#timing.renewWithinMs / 2 });
        this.unreadyReason = undefined;
      } catch (error) {
        // A conflict only means that another process was quicker.
        if (!signal.aborted && !hasStatus(error, 409)) this.#failed(messageOf(error));
      }
      await sleep(this.#timing.retryMs, undefined, { signal }).catch(() => {});
    }
  }

  #failed(reason: string): void {
    const message = `cannot use the Lease ${this.#client.namespace}/${this.#options.name}: ${reason}`;
    if (message !== this.unreadyReason) this.#options.log.error(message);
    this.unreadyReason = message;
  }

  async #acquireOrRenew(call: CallOptions): Promise<void> {
    const { identity, name, log } = this.#options;
    const lease = await this.#read(call);
    const { holderIdentity: holder, leaseDurationSeconds = 0, leaseTransitions = 0 } = lease.spec ?? {};
    const taken = holder && holder !== identity;
    if (taken && holder !== this.#seen?.lease.spec?.holderIdentity) log.info({ lease: name, holder }, 'standing by');
    if (lease.metadata.resourceVersion !== this.#seen?.lease.metadata.resourceVersion) {
      this.#seen = { lease, since: performance.now() };
    }
    if (taken) this.#endTerm();
    if (taken && performance.now() - this.#seen.since < leaseDurationSeconds * 1000) return;

    const started = performance.now();
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const takeover = holder !== identity && { acquireTime: renewTime, leaseTransitions: leaseTransitions + 1 };
    const spec = { holderIdentity: identity, leaseDurationSeconds: Math.ceil(this.#timing.durationMs / 1000) };
    await this.#write(lease, { ...spec, renewTime, ...takeover }, call);
    this.#hold(started + this.#timing.renewWithinMs - performance.now());
  }

  /** A missing Lease is created empty, by an apply: RBAC can narrow that to one name, and it takes nothing from a holder. */
  async #read(call: CallOptions): Promise<Lease> {
    try {
      return await this.#client.get<Lease>(this.#path, call);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      const empty = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: this.#options.name } };
      return this.#client.apply<Lease>(this.#path, empty, call);
    }
  }

  #write({ metadata: { resourceVersion } }: Lease, spec: object, call: CallOptions): Promise<unknown> {
    return this.#client.patch(this.#path, { metadata: { resourceVersion }, spec }, call);
  }

  #hold(forMs: number): void {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#endTerm(), Math.max(0, forMs));
    if (this.#term) return;
    this.#term = new AbortController();
    this.#options.log.info({ lease: this.#options.name }, 'holding the Lease');
    this.#options.lead(this.#term.signal);
  }

  #endTerm(): void {
    if (!this.#term) return;
    if (!this.#stopped.signal.aborted) this.#options.log.warn({ lease: this.#options.name }, 'lost the Lease');
    clearTimeout(this.#deadline);
    this.#term.abort();
    this.#term = undefined;
  }
}
