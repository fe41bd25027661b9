// Which registry a URL names. A new registry is one adapter and one row here.
import { InputError } from '../pod/input-error.ts';
import { nearest, quote } from '../pod/text.ts';
import { consulAgent } from './registries/consul-agent.ts';
import { consulCatalog } from './registries/consul-catalog.ts';
import { consulClient } from './registries/consul-client.ts';
import type { Registry, RegistryOptions } from './registry.ts';

/** `place` is what follows the scheme. Throws an InputError for a bad one, or for a bad variable. */
type Open = (place: string, options: RegistryOptions, nodeName: string) => Registry | Promise<Registry>;

const REGISTRIES = new Map<string, Open>([
  ['consul', (host, options, node) => consulAgent(consulClient(host, process.env, options.signal), node, options)],
  ['consul-catalog', (host, options) => consulCatalog(consulClient(host, process.env, options.signal), options)],
  [
    'cloudmap',
    async (namespace, options) => {
      if (!/^[!-~]{1,1024}$/.test(namespace)) throw new InputError("cloudmap:// needs a namespace's name or id");
      return (await import('./registries/cloudmap.ts')).openCloudMap(namespace, options);
    },
  ],
]);

export interface Target {
  scheme: string;
  /** Set where each node has a registrar of its own. Otherwise there is one writer for the cluster. */
  nodeName: string | undefined;
  open(options: RegistryOptions): Promise<Registry>;
}

function checkNodeName(scheme: string, nodeName: string): void {
  if (scheme !== 'consul') {
    if (nodeName) throw new InputError(`${scheme}:// registers the whole cluster; --node-name is only for consul://`);
  } else if (!nodeName) {
    throw new InputError("consul:// registers one node's pods; give --node-name, or use consul-catalog://");
  } else if (!/^[a-z0-9.-]{1,253}$/.test(nodeName)) {
    throw new InputError(`--node-name: ${quote(nodeName)} is no Node's name`);
  }
}

/** The URL is never repeated in a message, since someone may have put a token in it. */
export function readTarget(url: string, nodeName = ''): Target {
  const [, scheme = '', place = ''] = /^([a-z-]{1,32}):\/\/(.*?)\/?$/s.exec(url) ?? [];
  const open = REGISTRIES.get(scheme);
  if (!open) {
    const hint = scheme && `${quote(scheme)} is no registry; did you mean ${nearest(scheme, REGISTRIES.keys())}://? `;
    throw new InputError(`${hint}The URL is consul://HOST:PORT, consul-catalog://HOST:PORT or cloudmap://NAMESPACE`);
  }
  checkNodeName(scheme, nodeName);
  return { scheme, nodeName: nodeName || undefined, open: async (options) => open(place, options, nodeName) };
}
