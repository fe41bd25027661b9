import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { InputError, messageOf } from '../base/errors.ts';

interface Listener {
  listen(options: { host: string; port: number }): Promise<string>;
  server: Server;
}

/** Starts a server and returns its port. `flag` is what the user should change if the port is not available. */
export async function listen(app: Listener, host: string, port: number, flag: string): Promise<number> {
  try {
    await app.listen({ host: host === '::' && !(await hasIpv6()) ? '0.0.0.0' : host, port });
  } catch (error) {
    throw new InputError(`cannot listen on ${host} port ${port}: ${messageOf(error)}; check --host and ${flag}`);
  }
  return (app.server.address() as AddressInfo).port;
}

/** `::` means every address of both families, which must also hold on a node whose kernel has no IPv6. */
async function hasIpv6(): Promise<boolean> {
  const probe = createServer().listen(0, '::');
  return once(probe, 'listening').then(
    () => Boolean(probe.close()),
    () => false,
  );
}
