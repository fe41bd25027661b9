import { BlockList, isIP } from 'node:net';

/** The proxy that kubectl would use for a server, by HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string => env[name.toUpperCase()] || env[name] || '';
  const proxy = read(`${server.protocol.slice(0, -1)}_proxy`);
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  const noProxy = ['localhost', '127.0.0.0/8', '::1', ...read('no_proxy').toLowerCase().split(',')];
  if (!proxy || noProxy.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return inRange(entry, host);
  const name = entry.replace(new RegExp(`:${port}$`), '').replace(/^\*|^\[|\]$/g, '');
  return name !== '' && (host === name || host.endsWith(name.startsWith('.') ? name : `.${name}`));
}

function inRange(cidr: string, host: string): boolean {
  const [network = '', bits = ''] = cidr.split('/');
  const version = isIP(host);
  if (!version || isIP(network) !== version || !/^\d+$/.test(bits)) return false;
  if (Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}
