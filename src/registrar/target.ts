// Which registry a URL names. A new registry is one adapter and one case here.
import { InputError } from '../pod/input-error.ts';
import { nearest, quote } from '../pod/text.ts';
import { consulAgent } from './registries/consul-agent.ts';
import { consulCatalog } from './registries/consul-catalog.ts';
import { type Consul, consulClient } from './registries/consul-client.ts';
import type { Registry, RegistryOptions } from './registry.ts';

type Open = (options: RegistryOptions) => Registry;

export interface Target {
  scheme: string;
  /** Set where each node has a registrar of its own. Otherwise there is one writer for the cluster. */
  nodeName: string | undefined;
  open: Open;
}

/** Reads Consul's variables now, so that a bad one stops a process which would otherwise wait for the Lease. */
function withConsul(
  host: string,
  env: NodeJS.ProcessEnv,
  adapt: (consul: Consul, options: RegistryOptions) => Registry,
): Open {
  consulClient(host, env, AbortSignal.abort());
  return (options) => adapt(consulClient(host, env, options.signal), options);
}

const SCHEMES = ['consul', 'consul-catalog', 'cloudmap'];

/** The URL is never repeated in a message, since someone may have put a token in it. */
export async function readTarget(url: string, nodeName: string | undefined, env: NodeJS.ProcessEnv): Promise<Target> {
  const [, scheme = '', place = ''] = /^([a-z-]{1,32}):\/\/(.*?)\/?$/s.exec(url) ?? [];
  if (!SCHEMES.includes(scheme)) {
    const hint = scheme && `${quote(scheme)} is no registry; did you mean ${nearest(scheme, SCHEMES)}://? `;
    throw new InputError(`${hint}The URL is consul://HOST:PORT, consul-catalog://HOST:PORT or cloudmap://NAMESPACE`);
  }
  if (scheme === 'consul') {
    if (!nodeName)
      throw new InputError("consul:// registers one node's pods; give --node-name, or use consul-catalog://");
    if (!/^[a-z0-9.-]{1,253}$/.test(nodeName))
      throw new InputError(`--node-name: ${quote(nodeName)} is no Node's name`);
    return {
      scheme,
      nodeName,
      open: withConsul(place, env, (consul, options) => consulAgent(consul, nodeName, options)),
    };
  }
  if (nodeName) throw new InputError(`${scheme}:// registers the whole cluster; --node-name is only for consul://`);
  if (scheme === 'consul-catalog') return { scheme, nodeName: undefined, open: withConsul(place, env, consulCatalog) };
  throw new InputError('CLOUDMAP');
}
