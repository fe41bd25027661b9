import { Counter, Gauge, type Registry } from 'prom-client';
import type { Config } from '../config/config.ts';

export interface ConfigMetrics {
  loaded(config: Config, hash: string): void;
  failed(): void;
}

/** `doctor` and `audit` read these to learn which configuration a replica uses. */
export function configMetrics(registry: Registry): ConfigMetrics {
  const registers = [registry];
  const info = new Gauge({
    name: 'podwire_config_info',
    help: 'The configuration in force.',
    labelNames: ['hash', 'cluster_domain'],
    registers,
  });
  const resolver = new Gauge({
    name: 'podwire_resolver_info',
    help: "What podwire's own resolv.conf shows: the kubelet's domain, and the node's search domains.",
    labelNames: ['cluster_domain', 'node_searches'],
    registers,
  });
  const failures = new Counter({
    name: 'podwire_config_reload_failures_total',
    help: 'Changes of the configuration file that were refused.',
    registers,
  });
  const current = new Gauge({
    name: 'podwire_config_last_reload_successful',
    help: '0 while the configuration file is refused and an older one is in force.',
    registers,
  });
  return {
    loaded(config, hash) {
      info.reset();
      info.set({ hash, cluster_domain: config.profile.clusterDomain }, 1);
      const { clusterDomain = '', nodeSearches } = config.resolver;
      resolver.set({ cluster_domain: clusterDomain, node_searches: nodeSearches.join(' ') }, 1);
      current.set(1);
    },
    failed() {
      failures.inc();
      current.set(0);
    },
  };
}
