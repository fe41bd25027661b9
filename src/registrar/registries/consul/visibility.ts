// Consul leaves out of a list whatever the token may not read, with no error.
import type { Log } from '../../../telemetry/log.ts';
import type { ConsulClient } from './client.ts';

const ADVICE = 'the token needs service:read on every name that this cluster uses, and node:read';

export interface Lister {
  /** Reads a list of entries or checks, and warns when ACLs start to filter it. */
  list(path: string): Promise<unknown>;
  whyIncomplete: () => Promise<string | undefined>;
}

export function lister(consul: ConsulClient, log: Log): Lister {
  const filteredPaths = new Set<string>();
  return {
    async list(path) {
      const { answer, filtered } = await consul.read(path);
      if (filtered && !filteredPaths.has(path)) {
        log.warn({ path }, `Consul's ACLs filtered a list, and an entry that is hidden cannot be removed; ${ADVICE}`);
      }
      filteredPaths[filtered ? 'add' : 'delete'](path);
      return answer;
    },

    async whyIncomplete() {
      if (filteredPaths.size > 0) return `Consul's ACLs filtered the list; ${ADVICE}`;
      if (consul.tenancy.Namespace ?? consul.tenancy.Partition) return undefined;
      // Before 1.11 Consul does not say so. Its own servers are always registered, so not seeing them is the sign.
      const servers = await consul.read('/v1/catalog/service/consul').catch(() => undefined);
      const isRestricted = Array.isArray(servers?.answer) && servers.answer.length === 0;
      return isRestricted ? `the token may not read all of Consul; ${ADVICE}` : undefined;
    },
  };
}
