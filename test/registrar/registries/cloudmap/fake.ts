// A strict Cloud Map on loopback, for the real SDK to talk to: the wire, the faults, and a test's own view.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { account, Refusal } from './fake-rules.ts';

export const isWrite = ({ action }) => !/^(Get|List)/.test(action);

/** All that the SDK needs to reach this endpoint, and to look nowhere else. */
export const awsEnv = (url) => ({
  AWS_ENDPOINT_URL: url,
  AWS_ENDPOINT_URL_SERVICEDISCOVERY: url,
  AWS_REGION: 'eu-west-1',
  AWS_ACCESS_KEY_ID: 'dummy-key',
  AWS_SECRET_ACCESS_KEY: 'dummy-secret',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
});

/** Serves on loopback until the test ends, and gives the URL. */
export async function serve(handle) {
  const server = http.createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** It starts with one namespace, `shop.internal`, of the given `type`. */
export async function fakeCloudMap({ type = 'DNS_PRIVATE', ...given } = {}) {
  const settings = {
    /** How long an operation takes, a change of health takes to show, and a new instance stays InstanceNotFound. */
    operationMs: 0,
    healthMs: 0,
    visibleMs: 0,
    pageSize: 100,
    instancesPerService: 1000,
    instancesPerNamespace: 2000,
    /** A token bucket that holds one second's calls. */
    callsPerSecond: Infinity,
    /** The actions that the caller's policy lacks. */
    denied: [],
    /** `({ Type, id }) => ErrorCode` for an operation that is to fail. */
    failOperation: undefined,
    /** `(call) => ...`, before a call is carried out. It may throw a Refusal, or give a status, 'cut' or 'lose'. */
    intercept: undefined,
    ...given,
  };
  const state = account(settings);
  const namespaceId = state.addNamespace('shop.internal', type);
  /** `{ action, input, accessKey, error }` for every call so far. */
  const calls = [];
  const bucket = { tokens: Infinity, at: performance.now() };

  function admit({ action, accessKey }) {
    if (!accessKey) throw new Refusal('MissingAuthenticationTokenException');
    const { callsPerSecond: rate, denied } = settings;
    if (rate !== Infinity) {
      const at = performance.now();
      Object.assign(bucket, { at, tokens: Math.min(rate, bucket.tokens + ((at - bucket.at) * rate) / 1000) });
      if (bucket.tokens < 1) throw new Refusal('ThrottlingException', 'Rate exceeded');
      bucket.tokens--;
    }
    if (denied.includes(action)) {
      const user = 'arn:aws:sts::111122223333:assumed-role/podwire/session';
      throw new Refusal(
        'AccessDeniedException',
        `User: ${user} is not authorized to perform: servicediscovery:${action}`,
      );
    }
    if (!Object.hasOwn(state.actions, action)) throw new Refusal('UnknownOperationException');
  }

  const url = await serve(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/x-amz-json-1.1' }).end(JSON.stringify(body));
    const input = await json(request).catch(() => undefined);
    if (!input) return;
    const { 'x-amz-target': target = '', authorization = '' } = request.headers;
    const accessKey = /Credential=([^/]+)\/\d+\/[^/]+\/servicediscovery\//.exec(authorization)?.[1];
    const call = { action: target.replace('Route53AutoNaming_v20170314.', ''), input, accessKey };
    calls.push(call);
    try {
      admit(call);
      const fault = await settings.intercept?.(call);
      if (typeof fault === 'number') return void send(fault, { __type: 'InternalFailure' });
      state.advance();
      // A call that is lost was carried out, and one that is cut was not.
      const output = fault === 'cut' || state.actions[call.action](input);
      if (fault === 'cut' || fault === 'lose') request.socket.destroy();
      else send(200, output);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      call.error = error.body.__type;
      send(400, error.body);
    }
  });

  const service = (name) =>
    [...state.services.values()].find((one) => one.Name === name && one.NamespaceId === namespaceId);

  /** Someone else's service. */
  function addService(Name, { records = [], ...more } = {}) {
    const DnsRecords = records.map((Type) => ({ Type, TTL: 60 }));
    const dns = records.length > 0 && { DnsConfig: { RoutingPolicy: 'WEIGHTED', DnsRecords } };
    const { Service } = state.actions.CreateService({ Name, NamespaceId: namespaceId, ...dns, ...more });
    return state.services.get(Service.Id);
  }

  return {
    ...state,
    env: awsEnv(url),
    settings,
    namespaceId,
    calls,
    callsOf: (action) => calls.filter((call) => call.action === action),
    writes: () => calls.filter(isWrite).map(({ action }) => action),
    service,
    addService,
    names: () => [...state.services.values()].map(({ Name }) => Name),
    /** Stores an instance at once, in a service that is made if need be. */
    plant: (name, id, attributes) => state.store(service(name) ?? addService(name), id, attributes),
    /** `{ id, address, port, healthy, meta }` for each instance of a service. */
    read(name) {
      state.advance();
      return [...(service(name)?.instances.values() ?? [])].map((one) =>
        seen(one.id, one.attributes, state.healthOf(one)),
      );
    },
  };
}

/** An instance as the contract suite looks at it. */
export const seen = (id, meta, health) => ({
  id,
  address: meta.AWS_INSTANCE_IPV4 ?? meta.AWS_INSTANCE_IPV6,
  port: Number(meta.AWS_INSTANCE_PORT),
  healthy: health !== 'UNHEALTHY',
  meta,
});
