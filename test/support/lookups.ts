import { fakeApi } from './fake-api.ts';
import { patched, patchOf, reviewOf } from './mutation.ts';
import { webhook } from './webhook.ts';

/** A webhook with look-ups, in a fake cluster that has the namespace `shop`. `intercept` is set from the start. */
export async function webhookInCluster({ intercept = null, ...options } = {}) {
  const api = await fakeApi();
  const putNamespace = (name, metadata = {}) => api.put('/api/v1/namespaces', { metadata: { name, ...metadata } });
  putNamespace('shop', { labels: { 'podwire.io/inject': 'enabled' } });
  api.intercept = intercept;
  const server = await webhook({ api, ...options });

  /** The object after the answer's patch, with the answer's warnings and their codes. */
  async function review(route, object, request = {}) {
    const { status, body } = await server.post(route, reviewOf(object, request));
    if (status !== 200) throw new Error(`${status}: ${body.message}`);
    const { patch, warnings = [] } = body.response;
    const codes = warnings.map((text) => /\[([-\w]+)\]$/.exec(text)[1]);
    return { ...(patch ? patched(object, patchOf(body)) : object), patch, warnings, codes };
  }

  return {
    ...server,
    api,
    review,
    putNamespace,
    putConfigMap: (name, data) => api.put('/api/v1/configmaps', { metadata: { namespace: 'shop', name }, data }),
    /** The paths of the single objects that were asked for. */
    gets: () => api.requests.map(({ path }) => path).filter((path) => path !== '/api/v1/namespaces'),
    /** The counts of `podwire_lookups_total` above zero: `{ 'ConfigMap found': 1 }`. */
    counts: async () => {
      const { values } = await server.metrics.getSingleMetric('podwire_lookups_total').get();
      const counted = values.filter(({ value }) => value > 0);
      return Object.fromEntries(counted.map(({ labels, value }) => [`${labels.kind} ${labels.result}`, value]));
    },
  };
}
