// Self-managed certificates. A CA changes in three steps, so that no call fails: the API server is made to trust both,
// each replica moves to the new one, and then the old one is dropped.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { watchResource } from '../kube/watch.ts';
import { validityOf, whyOutOfDate } from './pair.ts';
import { nextStep, usable } from './rotation.ts';
import { bundleOf, type Certificates, openSecret, secretsPath, writeSecret } from './secret.ts';
import type { CertificateListener, CertificateSource } from './source.ts';
import { readWebhooks, WEBHOOK_PATHS, writeBundle } from './webhooks.ts';

export interface ManagedOptions extends CertificateListener {
  client: KubeClient;
  secret: string;
  webhookConfiguration: string;
  timing?: Partial<typeof TIMING>;
  now?: () => number;
}

const TIMING = {
  /** For every API server of the cluster to learn of a new caBundle. */
  settleMs: 5000,
  /** Between passes, so that a quarrel with another writer of caBundle stays slow. */
  pauseMs: 200,
  longestRetryMs: 5000,
  /** A pass with no change to prompt it, which finds what has come due. */
  resyncMs: 60_000,
};

export class ManagedCertificates implements CertificateSource {
  readonly #options: ManagedOptions;
  readonly #timing: typeof TIMING;
  readonly #now: () => number;
  #watches: { stop(): void }[] | undefined;
  #stopped = false;
  /** Aborted when something has changed since the last pass began. */
  #idle = new AbortController();
  #serving: Certificates | undefined;
  /** Since when this replica has seen every caBundle hold the stored authority. */
  #trust: { authority: string; since: number } | undefined;
  #fault: string | undefined;

  constructor(options: ManagedOptions) {
    this.#options = options;
    this.#timing = { ...TIMING, ...options.timing };
    this.#now = options.now ?? Date.now;
    void this.#run();
  }

  /** A wiped caBundle or an absent API server is the same for every replica, so neither makes a ready one unready. */
  whyUnready(): string | undefined {
    if (this.#serving) return whyOutOfDate(this.#serving.server, this.#now());
    return `no certificate that the API server trusts yet${this.#fault ? `: ${this.#fault}` : ''}`;
  }

  stop(): void {
    this.#stopped = true;
    this.#idle.abort();
    for (const watch of this.#watches ?? []) watch.stop();
  }

  async #run(): Promise<void> {
    const { pauseMs, longestRetryMs } = this.#timing;
    let retry = pauseMs;
    while (!this.#stopped) {
      this.#idle = new AbortController();
      let wait = 0;
      try {
        wait = await this.#pass();
        this.#fault = undefined;
        retry = pauseMs;
      } catch (error) {
        // A conflict means that another replica was first, which the next pass reads.
        if (!hasStatus(error, 409)) {
          this.#failed(messageOf(error));
          retry = Math.min(retry * 2, longestRetryMs);
          wait = retry;
        }
      }
      if (this.#stopped) return;
      this.#watches ??= this.#watch();
      await sleep(pauseMs);
      await sleep(Math.max(wait - pauseMs, 0), undefined, { signal: this.#idle.signal }).catch(() => {});
    }
  }

  #failed(reason: string): void {
    if (reason !== this.#fault) this.#options.log.warn({ error: reason }, 'cannot keep the certificates; trying again');
    this.#fault = reason;
  }

  /** The watches only say when to look. Separate watches lag apart, and a pass that trusted them could undo another's. */
  #watch(): { stop(): void }[] {
    const { client, secret, webhookConfiguration, log } = this.#options;
    const watch = (path: string, name: string) =>
      watchResource(client, {
        path,
        query: { fieldSelector: `metadata.name=${name}` },
        keep: ({ metadata }: { metadata: { resourceVersion: string } }) => metadata.resourceVersion,
        onChange: () => this.#idle.abort(),
        log,
      });
    return [watch(secretsPath(client), secret), ...WEBHOOK_PATHS.map((path) => watch(path, webhookConfiguration))];
  }

  /** Gives the time until the next pass is due. */
  async #pass(): Promise<number> {
    const { client, secret, webhookConfiguration, log } = this.#options;
    // Writes go to the Secret first and reads to it last, so caBundle is never set from a Secret older than itself.
    const webhooks = await readWebhooks(client, webhookConfiguration);
    const stored = await openSecret(client, secret, webhooks.owner);
    const { hosts, bundles } = webhooks;
    const now = this.#now();

    // Serving comes before writing, so that a replica that may not write still serves what is good.
    let current = usable(stored, hosts, now);
    const trustedFor = current ? this.#adopt(current, bundles) : 0;
    const step = await nextStep(stored, {
      now,
      hosts,
      trusted: bundles.flat(),
      serving: this.#serving?.authority.cert,
      established: trustedFor >= 2 * this.#timing.settleMs,
    });
    if (step && !(stored.readOnly && current)) {
      await writeSecret(client, secret, stored, step.next);
      log.info({ secret }, step.change);
      current = step.next;
    } else if (step) log.warn({ secret, error: stored.readOnly }, 'the Secret is due for a change; delete it');
    if (!current) return this.#timing.resyncMs;

    const written = await writeBundle(client, webhooks, bundleOf(current));
    if (written) log.info({ webhookConfiguration }, 'set caBundle');
    this.#adopt(current, written ? [bundleOf(current)] : bundles);
    return this.#nextDue(current, now);
  }

  /** Serves the stored pair once that is safe. Gives the time for which its authority has been trusted. */
  #adopt(current: Certificates, bundles: string[][]): number {
    const isTrusted = ({ authority }: Certificates): boolean =>
      bundles.every((certs) => certs.includes(authority.cert));
    if (!isTrusted(current)) {
      this.#trust = undefined;
      return 0;
    }
    const authority = current.authority.cert;
    if (this.#trust?.authority !== authority) this.#trust = { authority, since: this.#now() };
    const trustedFor = this.#now() - this.#trust.since;

    const serving = this.#serving;
    // Waiting helps only while something else answers calls: this replica's old certificate, or another replica's.
    const canWait = serving
      ? serving.authority.cert !== authority && isTrusted(serving)
      : current.previous.certs.length > 0;
    if (serving?.server.cert === current.server.cert || (canWait && trustedFor < this.#timing.settleMs)) {
      return trustedFor;
    }
    this.#options.onPair(current.server);
    this.#serving = current;
    this.#options.log.info({ expires: new Date(validityOf(current.server.cert).to) }, 'serving a new certificate');
    return trustedFor;
  }

  /** Counts from the start of the pass, so that a moment that went by during it is not missed. */
  #nextDue({ previous }: Certificates, now: number): number {
    const { settleMs, resyncMs } = this.#timing;
    const since = this.#trust?.since ?? now;
    const moments = [since + settleMs, since + 2 * settleMs, previous.until];
    return Math.min(resyncMs, ...moments.filter((moment) => moment > now).map((moment) => moment - now));
  }
}
