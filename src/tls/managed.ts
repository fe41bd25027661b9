// Self-managed certificates. A CA changes in three steps, so that no call fails: the API server is made to trust both,
// each replica moves to the new one, and the old one is dropped when all have moved.
import { setTimeout as sleep } from 'node:timers/promises';
import { retryDelay } from '../base/backoff.ts';
import { messageOf } from '../base/errors.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { watchResource } from '../kube/watch.ts';
import { ApiServerClock, type LocalClock, SYSTEM_CLOCK } from './clock.ts';
import { invalidReason, validityOf } from './pair.ts';
import type { CertificateListener, CertificateProvider } from './provider.ts';
import { listReplicas, ownAddresses } from './replicas.ts';
import { nextStep, usable } from './rotation.ts';
import { bundleOf, type Certificates, type Overlap, readOrCreateSecret, secretsPath, writeSecret } from './secret.ts';
import { readWebhooks, WEBHOOK_PATHS, type Webhooks, writeBundle } from './webhooks.ts';

export interface ManagedOptions extends CertificateListener {
  client: KubeClient;
  secret: string;
  webhookConfiguration: string;
  timing?: Partial<typeof TIMING>;
  clock?: LocalClock;
  addresses?: () => string[];
}

const TIMING = {
  /** For every API server of the cluster to learn of a new caBundle. */
  propagationMs: 5000,
  /** Between passes. It limits the rate of writes if another controller keeps overwriting caBundle. */
  pauseMs: 200,
  maxRetryMs: 5000,
  /** Between passes when nothing changes. It bounds the time to notice a jump of the API server's clock. */
  resyncMs: 10_000,
  /** Between checks for a jump of the local clock. */
  clockCheckMs: 1000,
};

/** A replica that could not renew its certificate leaves the Service this long before calls to it would fail. */
const EXPIRY_MARGIN_MS = 60_000;

export class ManagedCertificates implements CertificateProvider {
  readonly #options: ManagedOptions;
  readonly #timing: typeof TIMING;
  readonly #monotonic: () => number;
  readonly #clock: ApiServerClock;
  readonly #clockCheck: NodeJS.Timeout;
  #watches: { stop(): void }[] | undefined;
  #stopped = false;
  /** Aborted when something has changed since the last pass began. */
  #idle = new AbortController();
  #serving: Certificates | undefined;
  /** Since when, on the monotonic clock, this replica has seen every caBundle hold the stored authority. */
  #trust: { authority: string; since: number } | undefined;
  #lastError: string | undefined;
  /** Those logged since this replica last changed its certificate. */
  readonly #warnings = new Set<string>();

  constructor(options: ManagedOptions) {
    this.#options = options;
    this.#timing = { ...TIMING, ...options.timing };
    const { clock = SYSTEM_CLOCK, log } = options;
    this.#monotonic = () => clock.monotonic();
    this.#clock = new ApiServerClock(clock, log);
    this.#clockCheck = setInterval(() => this.#clock.hasJumped() && this.#idle.abort(), this.#timing.clockCheckMs);
    void this.#run();
  }

  /** A wiped caBundle or an absent API server is the same for every replica, so neither makes a ready one unready. */
  whyUnready(): string | undefined {
    const cause = this.#lastError ? `: ${this.#lastError}` : '';
    if (!this.#serving) return `no certificate that the API server trusts yet${cause}`;
    const { server } = this.#serving;
    const now = this.#clock.now();
    const isExpiring = now + EXPIRY_MARGIN_MS > validityOf(server.cert).to;
    return invalidReason(server, now) ?? (isExpiring ? `the certificate is about to expire${cause}` : undefined);
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#clockCheck);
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

  #warnOnce(details: object, message: string): void {
    const warning = JSON.stringify([details, message]);
    if (!this.#warnings.has(warning)) this.#options.log.warn(details, message);
    this.#warnings.add(warning);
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
    const { client, secret, webhookConfiguration, log, addresses = ownAddresses } = this.#options;
    // Writes go to the Secret first and reads to it last, so caBundle is never set from a Secret older than itself.
    const webhooks = await readWebhooks(client, webhookConfiguration);
    this.#clock.set(webhooks.date);
    const stored = await readOrCreateSecret(client, secret, webhooks.owner);
    const { hosts, bundles } = webhooks;
    const [now, started] = [this.#clock.now(), this.#monotonic()];

    // Serve before writing, so that a replica without write access still serves a valid certificate.
    let current = usable(stored, hosts, now);
    const trustedFor = current ? this.#adopt(current, bundles) : 0;
    const step = await nextStep(stored, {
      now,
      hosts,
      trusted: bundles.flat(),
      serving: this.#serving?.authority.cert,
      propagated: trustedFor >= 2 * this.#timing.propagationMs,
      unmoved: await this.#unmovedReplicas(webhooks, stored.previous),
      ownAddresses: addresses(),
    });
    if (step && !(stored.readOnly && current)) {
      await writeSecret(client, secret, stored, step.next);
      log.info({ secret }, step.change);
      current = step.next;
    } else if (step) this.#warnOnce({ secret, error: stored.readOnly }, 'the Secret is due for a change; delete it');
    if (!current) return this.#timing.resyncMs;

    const written = await writeBundle(client, webhooks, bundleOf(current));
    if (written) log.info({ webhookConfiguration }, 'set caBundle');
    this.#adopt(current, written ? [bundleOf(current)] : bundles);
    return this.#nextDue(current, now, started);
  }

  /** Never throws, so that caBundle is kept up to date in any case. */
  async #unmovedReplicas({ service }: Webhooks, previous: Overlap): Promise<string[] | undefined> {
    const { client } = this.#options;
    if (!service || previous.certs.length === 0) return [];
    try {
      const unmoved = (await listReplicas(client, service)).filter(({ address }) => !previous.moved.includes(address));
      if (unmoved.length > 0 && this.#clock.now() >= previous.until) {
        const pods = [...new Set(unmoved.map(({ pod }) => pod))];
        this.#warnOnce(
          { pods },
          'the previous CA stays trusted until these pods have moved to the new one, or are deleted',
        );
      }
      return unmoved.map(({ address }) => address);
    } catch (error) {
      // Without the right, waiting would keep a leaked CA trusted for ever.
      const forbidden = hasStatus(error, 403);
      const outcome = forbidden ? 'will be dropped without waiting for them' : 'stays trusted for now';
      this.#warnOnce({ error: messageOf(error) }, `cannot list the replicas; the previous CA ${outcome}`);
      return forbidden ? [] : undefined;
    }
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
    if (this.#trust?.authority !== authority) this.#trust = { authority, since: this.#monotonic() };
    const trustedFor = this.#monotonic() - this.#trust.since;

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
    this.#warnings.clear();
    this.#options.log.info({ expires: new Date(validityOf(current.server.cert).to) }, 'serving a new certificate');
    return trustedFor;
  }

  /** Counts from the start of the pass, so that a deadline that passed during it is not missed. */
  #nextDue({ previous }: Certificates, now: number, started: number): number {
    const { propagationMs, resyncMs } = this.#timing;
    const trustedFor = started - (this.#trust?.since ?? started);
    const waits = [propagationMs - trustedFor, 2 * propagationMs - trustedFor, previous.until - now];
    return Math.min(resyncMs, ...waits.filter((wait) => wait > 0));
  }
}
