// What the tests of self-managed certificates share.
import { expect, onTestFinished } from 'vitest';
import { ManagedCertificates } from '../../src/tls/managed.ts';
import { certificatesIn } from '../../src/tls/pair.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';

export const HOST = 'podwire.podwire.svc';
export const SECRETS = '/api/v1/namespaces/podwire/secrets';
export const SECRET = `${SECRETS}/keys`;
export const MUTATING = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';
export const VALIDATING = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const SLICES = '/apis/discovery.k8s.io/v1/namespaces/podwire/endpointslices';
const SERVICE = { service: { name: 'podwire', namespace: 'podwire' } };

export const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

/** A cluster whose clock moves only when the test moves it. */
export async function cluster() {
  const api = await fakeApi({ namespace: 'podwire' });
  let now = Date.now();
  let elapsed = 0;
  api.now = () => now;
  const { log, lines } = recordingLog();

  function configure(clientConfig = {}) {
    const entry = { clientConfig: { ...SERVICE, ...clientConfig }, unknownField: 'kept' };
    api.put(MUTATING, { metadata: { name: 'podwire' }, webhooks: [entry, entry] });
    api.put(VALIDATING, { metadata: { name: 'podwire' }, webhooks: [entry] });
  }

  /** `state` can be changed later: `skewMs` is the error of the replica's clock, and `cutOff` fails its calls. */
  function replica(timing = {}, { address = '', skewMs = 0 } = {}) {
    const state = { skewMs, cutOff: false };
    const get = (...call) => (state.cutOff ? Promise.reject(new Error('no route')) : api.client.get(...call));
    const served = [];
    const provider = new ManagedCertificates({
      client: { ...api.client, get },
      secret: 'keys',
      webhookConfiguration: 'podwire',
      log,
      onPair: ({ cert }) => served.push(cert),
      clock: { wall: () => now + state.skewMs, monotonic: () => elapsed },
      addresses: () => ['127.0.0.1', address],
      timing: { clockCheckMs: 5, pauseMs: 5, maxRetryMs: 20, resyncMs: 10, ...timing },
    });
    onTestFinished(() => provider.stop());
    const ready = () => expect.poll(() => provider.whyUnready()).toBeUndefined();
    return { provider, served, ready, state };
  }

  const entries = () => [MUTATING, VALIDATING].flatMap((kind) => api.get(`${kind}/podwire`)?.webhooks ?? []);
  const bundles = () =>
    [...new Set(entries().map(({ clientConfig }) => clientConfig.caBundle ?? ''))].map((it) =>
      certificatesIn(atob(it)),
    );

  /** Waits until the replicas have looked again several times, to show that they then do nothing. */
  async function passes() {
    const count = () => api.requests.filter(({ path }) => path === `${MUTATING}/podwire`).length;
    const enough = count() + 8;
    await expect.poll(count).toBeGreaterThan(enough);
  }

  configure();
  return {
    api,
    lines,
    configure,
    replica,
    entries,
    bundles,
    passes,
    advance: (milliseconds) => {
      elapsed += milliseconds;
      return (now += milliseconds);
    },
    /** Moves every wall clock, and no monotonic one. */
    jump: (milliseconds) => (now += milliseconds),
    /** Puts pods behind the Service: `{ address: conditions }`. */
    endpoints: (pods) => {
      const endpoints = Object.entries(pods).map(([address, conditions]) => ({
        addresses: [address],
        conditions,
        targetRef: { kind: 'Pod', name: `pod-${address}` },
      }));
      api.put(SLICES, { metadata: { name: 'a', labels: { 'kubernetes.io/service-name': 'podwire' } }, endpoints });
    },
    stored: () => mapValues(api.get(SECRET)?.data ?? {}, atob),
    store: (data, more = {}) => api.put(SECRETS, { metadata: { name: 'keys' }, data: mapValues(data, btoa), ...more }),
    writes: () => api.requests.filter(({ method }) => method !== 'GET'),
  };
}

export const formatOne = ({ authority, cert, key }) => ({
  format: '1',
  'ca.crt': authority.cert,
  'ca.key': authority.key,
  'tls.crt': cert,
  'tls.key': key,
});
