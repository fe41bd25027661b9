// The little of Consul that podwire uses, on loopback. The cluster tests run the same contract against a real one.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const AGENT = 'agent';
const newNode = (Node) => ({ Node, services: new Map(), checks: new Map() });

function deregister(node, id) {
  for (const check of node.checks.values()) if (check.ServiceID === id) node.checks.delete(check.CheckID);
  return node.services.delete(id);
}

/** Ends with the test. `denied` holds the names of services that the token may not write. */
export async function fakeConsul({ tls = null } = {}) {
  const nodes = new Map();
  const agent = () => nodes.get(AGENT) ?? nodes.set(AGENT, newNode({})).get(AGENT);

  function register({ Name, Checks = [], ...service }) {
    if (consul.denied.has(Name)) return [403, 'Permission denied'];
    const before = new Map(agent().checks);
    deregister(agent(), service.ID);
    agent().services.set(service.ID, { ...service, Service: Name });
    for (const check of Checks) {
      const Status = before.get(check.CheckID)?.Status ?? check.Status ?? 'critical';
      agent().checks.set(check.CheckID, { ...check, Status, ServiceID: service.ID });
    }
    return [200, ''];
  }

  function whyRefused({ Service, Check }, made) {
    if (consul.denied.has(Service?.Service.Service ?? Check?.Check.ServiceName)) return 'Permission denied';
    return Check && !made && !nodes.has(Check.Check.Node) ? 'Missing node registration' : undefined;
  }

  function transact(operations) {
    if (operations.length > 64 || JSON.stringify(operations).length > 512 * 1024) return [413, 'too large'];
    const made = operations[0].Node?.Node;
    if (operations[0].Node?.Verb === 'delete') return [200, { Results: nodes.delete(made.Node) && [] }];
    const Errors = operations
      .map((one, OpIndex) => ({ OpIndex, What: whyRefused(one, made) }))
      .filter(({ What }) => What);
    if (Errors.length > 0) return [409, { Errors }];
    if (made) nodes.set(made.Node, { ...newNode(made), ...nodes.get(made.Node) });
    const Results = [];
    for (const { Service, Check } of operations) {
      if (Check) nodes.get(Check.Check.Node).checks.set(Check.Check.CheckID, Check.Check);
      const node = nodes.get(Service?.Node);
      if (node && Service.Verb === 'delete') deregister(node, Service.Service.ID);
      else if (node) {
        node.services.set(Service.Service.ID, Service.Service);
        Results.push({ Service: Service.Service });
      }
    }
    return [200, { Results }];
  }

  function health(name) {
    const checksOf = (node, id) => [...node.checks.values()].filter(({ ServiceID }) => ServiceID === id);
    return [...nodes.values()].flatMap((node) =>
      [...node.services.values()]
        .filter(({ Service }) => Service === name)
        .map((Service) => ({ Service, Checks: checksOf(node, Service.ID) })),
    );
  }

  function answer({ path, body }) {
    const last = decodeURIComponent(path.split('?')[0].split('/').at(-1));
    const node = nodes.get(last);
    const routes = {
      '/v1/agent/services': () => [200, Object.fromEntries(agent().services)],
      '/v1/agent/checks': () => [200, Object.fromEntries(agent().checks)],
      '/v1/agent/service/register': () => register(body),
      '/v1/agent/service/deregister/': () => (deregister(agent(), last) ? [200, ''] : [404, 'Unknown service ID']),
      '/v1/agent/check/update/': () => {
        if (!agent().checks.has(last)) return [404, 'Unknown check ID'];
        agent().checks.get(last).Status = body.Status;
        return [200, ''];
      },
      '/v1/catalog/node/': () => [200, node ? { Node: node.Node, Services: Object.fromEntries(node.services) } : null],
      '/v1/health/node/': () => [200, [...(node?.checks.values() ?? [])]],
      '/v1/health/service/': () => [200, health(last)],
      '/v1/txn': () => transact(body),
    };
    return Object.entries(routes).find(([prefix]) => path.startsWith(prefix))?.[1]() ?? [404, ''];
  }

  async function handle(incoming, response) {
    const sent = await text(incoming).catch(() => '');
    const { method, url: path, headers } = incoming;
    const request = {
      method,
      path,
      headers,
      peer: incoming.socket.getPeerCertificate?.(),
      body: sent ? JSON.parse(sent) : undefined,
    };
    consul.requests.push(request);
    const [status, body] = (await consul.intercept?.(request)) || answer(request);
    response.writeHead(status, consul.headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const consul = {
    host: `127.0.0.1:${server.address().port}`,
    nodes,
    denied: new Set(),
    requests: [],
    /** Sent with every answer. */
    headers: {},
    writes: () => consul.requests.filter(({ method }) => method !== 'GET'),
    /** Set it to `(request) => [status, body]`, or nothing to let the request through. */
    intercept: undefined,
  };
  return consul;
}
