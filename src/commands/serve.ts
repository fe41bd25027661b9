import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../kube/client.ts';
import { NodeCache } from '../kube/nodes.ts';
import { listen } from '../server/listen.ts';
import { createOpsServer } from '../server/ops.ts';
import { shutDownOnSignals } from '../server/shutdown.ts';
import { createWebhook, ROUTES } from '../server/webhook.ts';
import { createLog } from '../telemetry/log.ts';
import { createMetrics } from '../telemetry/metrics.ts';
import { recordReviews } from '../telemetry/reviews.ts';
import { stateMetrics } from '../telemetry/state-metrics.ts';
import { type CertificateFlags, startCertificates } from '../tls/certificates.ts';
import { type Validity, validityOf } from '../tls/pair.ts';
import { watchConfig } from './configuration.ts';

export interface ServeFlags extends CertificateFlags {
  config?: string;
  host: string;
  port: number;
  opsPort: number;
  logLevel: string;
  shutdownDelay: number;
}

/** How long a starting replica waits for the Nodes. A watch that is broken must not keep `/mutate` out of service. */
const NODE_WAIT_MS = 5000;

/** Resolves once both ports listen. The process then lives until it gets a signal. */
export async function run(flags: ServeFlags): Promise<number> {
  const log = createLog(flags.logLevel);
  const metrics = createMetrics();

  const nodes = new NodeCache(() => connect(flags), log);
  const config = watchConfig(flags.config, { log, metrics, onChange: (changed) => void nodes.follow(changed) });

  let draining = false;
  const recorder = recordReviews(log, metrics, ROUTES);
  const webhook = createWebhook({ config: config.current, nodes, recorder, isDraining: () => draining });

  let validity: Validity | undefined;
  const certificates = await startCertificates(flags, {
    log,
    onPair(pair) {
      webhook.server.setSecureContext(pair);
      validity = validityOf(pair.cert);
    },
  });

  let awaitingNodes = true;
  void Promise.race([nodes.follow(config.current()), sleep(NODE_WAIT_MS)]).then(() => (awaitingNodes = false));

  function whyUnready(): string | undefined {
    if (draining) return 'shutting down';
    return certificates.whyUnready() ?? (awaitingNodes ? 'reading the Nodes' : undefined);
  }
  stateMetrics(metrics, { nodes, isReady: () => !whyUnready(), certificateValidity: () => validity });
  const ops = createOpsServer({ metrics, whyUnready });

  shutDownOnSignals({
    delayMs: flags.shutdownDelay * 1000,
    drain: () => (draining = true),
    close: () => webhook.close(),
    log,
  });
  const port = await listen(webhook, flags.host, flags.port, '--port');
  const opsPort = await listen(ops, flags.host, flags.opsPort, '--ops-port');
  log.info({ host: flags.host, port, opsPort }, 'listening');
  return 0;
}
