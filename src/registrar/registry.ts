// What the reconciler and a registry's adapter know of each other. test/registrar/contract.ts holds adapters to it.

import type { Protocol } from '../service/grammar.ts';
import type { HealthCheck } from '../service/health-check.ts';
import type { Log } from '../telemetry/log.ts';

/** The object that an entry stands for. */
export interface SourceObject {
  kind: 'Pod' | 'Service';
  namespace: string;
  name: string;
  uid: string;
}

export const nameOf = ({ kind, namespace, name }: SourceObject): string => `${kind}/${namespace}/${name}`;

export const hostAndPort = (address: string, port: number): string =>
  `${address.includes(':') ? `[${address}]` : address}:${port}`;

/** Where an address came from, when a Service gave a host name. */
export interface Resolved {
  hostname: string;
  /** When this address was first seen for that name, in RFC 3339. */
  firstSeen: string;
}

/** One address and port that should be found under a name. It knows no registry's limits. */
export interface Entry {
  /** At most 63 letters, digits and `._-`. It does not change with `name`. */
  id: string;
  source: SourceObject;
  /** Any text that `register.allowedNames` lets through; never empty. */
  name: string;
  /** IPv4 or IPv6, never a host name. */
  address: string;
  port: number;
  protocol: Protocol;
  tags: readonly string[];
  /** The author's metadata: any text, keys in lower case and in order. podwire's own comes from `ownershipMetadata`. */
  meta: ReadonlyMap<string, string>;
  /** False for a pod that is not ready, or is terminating. Such an entry must get no traffic. */
  ready: boolean;
  /** Only a registry that runs checks uses it. */
  check?: HealthCheck | undefined;
  resolved?: Resolved | undefined;
}

/**
 * An entry in one registry's terms, as it is current or as it should be. An adapter adds the fields that it needs to
 * write and remove one. Thousands stay in memory, so keep them small.
 */
export interface Instance {
  /** Its place in the registry: a `put` replaces what has the same key, and nothing else. */
  key: string;
  /** The UID of its source, from the ownership. */
  uid: string;
  name: string;
  address: string;
  port: number;
  ready: boolean;
  resolved?: Resolved | undefined;
  /**
   * A digest of all that the registry stores of it, `ready` aside. `toInstance` and `list` must give the same one for the
   * same content, or it is written again at every list. `UNKNOWN` after a write that failed, and so may have happened.
   */
  fingerprint: string;
}

export const UNKNOWN = '';

/** What an entry's author should hear of. It becomes one Event on the source, so keep the message stable. */
export interface Problem {
  /** The Event's reason. */
  reason: 'InvalidDescription' | 'NameRefused' | 'MetadataDropped' | 'NotRegistered' | 'LookupFailed';
  message: string;
}

export interface Converted<I extends Instance> {
  /** Nothing if the registry cannot hold the entry as it is now; what is current for it is then removed. */
  instance?: I | undefined;
  problems: Problem[];
}

export interface Listing<I extends Instance> {
  /** Those whose ownership `readOwnership` accepts. */
  own: I[];
  /** The keys of all others. The reconciler never writes to one. */
  foreign: string[];
}

/**
 * The registry refused this one write, and others may succeed. The message becomes an Event on the source, so it
 * should be the same each time. The source is tried again with a back-off of its own.
 */
export class EntryError extends Error {}

/**
 * One registry. The reconciler promises:
 * - `list` has succeeded before any other call, and never runs twice at once. Writes go on during a later `list`,
 *   and what it says of a key that was written meanwhile is ignored.
 * - A key has one write at a time, and at most `concurrency` sources have writes under way. The calls for one source
 *   are made together, puts before removals.
 * - `put` and `remove` come only for a changes, and never under `--dry-run`.
 *
 * Any error but an EntryError means that the registry is down, throttling or refusing everything: all writes pause,
 * with a growing back-off. An error's message is shown to the operator, so it names what is missing (a namespace, a
 * right), and holds no credential.
 */
export interface Registry<I extends Instance = Instance> {
  readonly concurrency: number;
  /** How long after one `list` the next is made, to find what was lost or changed behind podwire's back. */
  readonly relistMs: number;

  /** Everything, or an error: never a part. It writes nothing. */
  list(): Promise<Listing<I>>;

  /**
   * Fits an entry to the registry's limits, with no I/O. It may use what earlier calls learned, such as a service's
   * record types: it is called again after each `list` and before each retry. An entry that is not ready, where the
   * registry cannot say so, gives no instance and no problem.
   */
  toInstance(entry: Entry): Converted<I>;

  /**
   * Creates or replaces, and settles only when the registry has finished, however long that takes. `current` is what
   * has that key now; with the same fingerprint, only `ready` differs.
   */
  put(instance: I, current: I | undefined): Promise<void>;

  /** Succeeds if it is already gone. `current` came from `list` or from `toInstance`. */
  remove(current: I): Promise<void>;

  /**
   * Writes that no changes calls for: heartbeats, or removing what has become empty. Called about once a second
   * and at the end of `--once`, never twice at once nor under `--dry-run`, with the instances that are desired.
   * Other writes may be under way.
   */
  prune?(desired: Iterable<I>): Promise<void>;
}

export interface RegistryOptions {
  /** The owner in the ownership: 1 to 63 letters, digits and `._-`. */
  cluster: string;
  log: Log;
  /** Aborted when the process stops or loses its Lease. Calls and waits then fail at once, and nothing is removed. */
  signal: AbortSignal;
}
