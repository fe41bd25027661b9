import type { AddressInfo, Server } from 'node:net';
import { InputError, messageOf } from '../pod/input-error.ts';

interface Listener {
  listen(options: { host: string; port: number }): Promise<string>;
  server: Server;
}

/** Starts a server and gives its port. `flag` is what the user should change if that port cannot be had. */
export async function listen(app: Listener, host: string, port: number, flag: string): Promise<number> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    throw new InputError(`cannot listen on ${host} port ${port}: ${messageOf(error)}; check --host and ${flag}`);
  }
  return (app.server.address() as AddressInfo).port;
}
