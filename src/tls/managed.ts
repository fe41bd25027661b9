// Self-managed certificates. A CA changes in three steps, so that no call fails: the API server is made to trust both,
// each replica moves to the new one, and then the old one is dropped.
import { setTimeout as sleep } from 'node:timers/promises';
import { retryDelay } from '../base/backoff.ts';
import { messageOf } from '../base/errors.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { watchResource } from '../kube/watch.ts';
import { invalidReason, validityOf } from './pair.ts';
import type { CertificateListener, CertificateProvider } from './provider.ts';
import { nextStep, usable } from './rotation.ts';
import { bundleOf, type Certificates, readOrCreateSecret, secretsPath, writeSecret } from './secret.ts';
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
  propagationMs: 5000,
  /** Between passes. It limits the rate of writes if another controller keeps overwriting caBundle. */
  pauseMs: 200,
  maxRetryMs: 5000,
  /** Between passes when nothing changes. */
  resyncMs: 60_000,
};

export class ManagedCertificates implements CertificateProvider {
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
  #lastError: string | undefined;

  constructor(options: ManagedOptions) {
    this.#options = options;
    this.#timing = { ...TIMING, ...options.timing };
    this.#now = options.now ?? Date.now;
    void this.#run();
  }

  /** A wiped caBundle or an absent API server is the same for every replica, so neither makes a ready one unready. */
  whyUnready(): string | undefined {
    if (this.#serving) return invalidReason(this.#serving.server, this.#now());
    return `no certificate that the API server trusts yet${this.#lastError ? `: ${this.#lastError}` : ''}`;
  }

  stop(): void {
    this.#stopped = true;
    this.#idle.abort();
    for (const watch of this.#watches ?? []) watch.stop();
  }

  async #run(): Promise<void> {
    const { pauseMs, maxRetryMs } = this.#timing;
    let failures = 0;
    while (!this.#stopped) {
      this.#idle = new AbortController();
      let wait = 0;
      try {
        wait = await this.#reconcile();
        this.#lastError = undefined;
        failures = 0;
      } catch (error) {
        // A conflict means that another replica wrote first. The next pass reads its change.
        if (!hasStatus(error, 409)) {
          this.#failed(messageOf(error));
          wait = retryDelay(++failures, maxRetryMs);
        }
      }
      if (this.#stopped) return;
      this.#watches ??= this.#watch();
      await sleep(pauseMs);
      await sleep(Math.max(wait - pauseMs, 0), undefined, { signal: this.#idle.signal }).catch(() => {});
    }
  }

  #failed(reason: string): void {
    if (reason !== this.#lastError)
      this.#options.log.warn({ error: reason }, 'cannot reconcile the certificates; retrying');
    this.#lastError = reason;
  }

  /** The watches only trigger a pass. Each lags by a different time, so acting on their data could undo a newer write. */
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

  /** Returns the time until the next pass is due. */
  async #reconcile(): Promise<number> {
    const { client, secret, webhookConfiguration, log } = this.#options;
    // Writes go to the Secret first and reads to it last, so caBundle is never set from a Secret older than itself.
    const webhooks = await readWebhooks(client, webhookConfiguration);
    const stored = await readOrCreateSecret(client, secret, webhooks.owner);
    const { hosts, bundles } = webhooks;
    const now = this.#now();

    // Serve before writing, so that a replica without write access still serves a valid certificate.
    let current = usable(stored, hosts, now);
    const trustedFor = current ? this.#adopt(current, bundles) : 0;
    const step = await nextStep(stored, {
      now,
      hosts,
      trusted: bundles.flat(),
      serving: this.#serving?.authority.cert,
      propagated: trustedFor >= 2 * this.#timing.propagationMs,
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

  /** Serves the stored pair once that is safe. Returns how long its authority has been trusted. */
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
    if (serving?.server.cert === current.server.cert || (canWait && trustedFor < this.#timing.propagationMs)) {
      return trustedFor;
    }
    this.#options.onPair(current.server);
    this.#serving = current;
    this.#options.log.info({ expires: new Date(validityOf(current.server.cert).to) }, 'serving a new certificate');
    return trustedFor;
  }

  /** Counts from the start of the pass, so that a deadline that passed during it is not missed. */
  #nextDue({ previous }: Certificates, now: number): number {
    const { propagationMs, resyncMs } = this.#timing;
    const since = this.#trust?.since ?? now;
    const deadlines = [since + propagationMs, since + 2 * propagationMs, previous.until];
    return Math.min(resyncMs, ...deadlines.filter((time) => time > now).map((time) => time - now));
  }
}
