// The configuration that new pods get in a cluster, for audit.

import { InputError } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { type Config, defaultConfig, parseConfig } from '../config/config.ts';
import { KubeError } from '../kube/client.ts';
import type { Resolver } from '../pod/resolv-conf.ts';
import { type ConfigFile, type Installation, MissingError } from './installation.ts';
import { unless } from './objects.ts';
import { loadedHash, type Replica, resolverOf } from './replica.ts';

const isUnreadable = (error: unknown): error is Error => error instanceof KubeError || error instanceof MissingError;

async function readFile(installation: Installation): Promise<ConfigFile | undefined> {
  try {
    return (await installation.deployment()) && (await installation.configFile());
  } catch (error) {
    // With other settings than podwire's, every finding could be wrong.
    if (!isUnreadable(error)) throw error;
    throw new InputError(`cannot read podwire's configuration: ${error.message}; give a copy with --config`);
  }
}

/** `given` stands in for the ConfigMap. The notes say where the result may differ from what podwire does. */
export async function clusterConfig(
  installation: Installation,
  given: ConfigFile | undefined,
): Promise<{ config: Config; notes: string[] }> {
  const notes: string[] = [];
  const file = given ?? (await readFile(installation));
  let replicas: Replica[] = [];
  try {
    replicas = await installation.replicas();
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    if (file)
      notes.push(`No replica could be asked for the cluster domain and the nodes' search domains: ${error.message}.`);
  }
  const resolver: Resolver = replicas[0]
    ? resolverOf(replicas[0])
    : { clusterDomain: (await installation.dnsDomains())[0], nodeSearches: [] };

  if (!file)
    return {
      config: defaultConfig(resolver),
      notes: ['podwire is not installed, so this is what its defaults would do.'],
    };
  if ((await unless([403], installation.entries('/mutate')))?.length === 0) {
    notes.push('No webhook calls podwire, so a restart changes nothing yet: run podwire doctor.');
  }
  if (!given && replicas.some((replica) => loadedHash(replica) !== shortHash(file.bytes))) {
    notes.push(`Not every replica has loaded ${file.name} yet: run podwire doctor before a restart.`);
  }
  return { config: parseConfig(file.bytes, file.name, resolver), notes };
}
