// Reads and writes a Consul, real or fake, without podwire's adapters.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { consulAgent } from '../../../../src/registrar/registries/consul/agent.ts';
import { consulCatalog } from '../../../../src/registrar/registries/consul/catalog.ts';
import { consulClient } from '../../../../src/registrar/registries/consul/client.ts';
import { registryContract } from '../../contract.ts';

export function consulAt(host, token = '') {
  async function call(method, path, body = null) {
    const sent = body && { body: JSON.stringify(body) };
    const response = await fetch(`http://${host}/v1/${path}`, {
      method,
      headers: { 'x-consul-token': token },
      ...sent,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** The instances under a name, by address and port. */
  const read = async (name) =>
    (await call('GET', `health/service/${name}`))
      .map(({ Service, Checks }) => ({
        id: Service.ID,
        address: Service.Address,
        port: Service.Port,
        tags: Service.Tags,
        meta: Service.Meta,
        healthy: Checks.every(({ Status }) => Status === 'passing'),
      }))
      .sort((a, b) => a.address.localeCompare(b.address) || a.port - b.port);

  const plantOnAgent = ({ id, name, address, port, meta = {} }) =>
    call('PUT', 'agent/service/register', { ID: id, Name: name, Address: address, Port: port, Meta: meta });

  const plantInCatalog = ({ cluster, id, name, address, port, meta = {} }) => {
    const Service = { ID: id, Service: name, Address: address, Port: port, Meta: meta };
    return call('PUT', 'txn', [{ Service: { Verb: 'set', Node: `podwire-${cluster}`, Service } }]);
  };

  return { call, read, plantOnAgent, plantInCatalog };
}

/** `hostFor` gives the address of a Consul, inside each test. */
export function consulContracts(hostFor) {
  registryContract('consul://', async () => {
    const host = await hostFor();
    const { read, plantOnAgent } = consulAt(host);
    return {
      read,
      plant: plantOnAgent,
      open: (options) => consulAgent(consulClient(host, {})(options.signal), 'node-1', options),
    };
  });
  registryContract('consul-catalog://', async () => {
    const host = await hostFor();
    const { read, plantInCatalog } = consulAt(host);
    return {
      read,
      plant: plantInCatalog,
      open: (options) => consulCatalog(consulClient(host, {})(options.signal), options),
    };
  });
}

/** A Consul of the test's own, on loopback. Gives the way to kill it. */
export function startConsul(port, flags, ...settings) {
  const ports = `ports { http = ${port}, server = ${port + 1}, serf_lan = ${port + 2}, serf_wan = -1, dns = -1, grpc = -1 }`;
  const hcl = ['disable_update_check = true', ports, ...settings].join('\n');
  const agent = spawn('consul', ['agent', '-bind', '127.0.0.1', ...flags, '-hcl', hcl], { stdio: 'ignore' });
  const exited = once(agent, 'exit');
  return async () => {
    agent.kill('SIGKILL');
    await exited;
  };
}
