import Fastify, { type FastifyInstance } from 'fastify';
import type { Registry } from 'prom-client';

export interface OpsOptions {
  metrics: Registry;
  /** Why the process should get no traffic, or nothing when it is ready. */
  whyUnready: () => string | undefined;
}

/** Probes and metrics, over plain HTTP. */
export function createOpsServer({ metrics, whyUnready }: OpsOptions): FastifyInstance {
  const app = Fastify({ forceCloseConnections: true, connectionTimeout: 30_000, requestTimeout: 10_000 });
  app.get('/healthz', () => 'ok\n');
  app.get('/readyz', (_request, reply) => {
    const reason = whyUnready();
    return reply.code(reason ? 503 : 200).send(`${reason ?? 'ok'}\n`);
  });
  app.get('/metrics', async (_request, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
  return app;
}
