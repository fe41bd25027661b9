// What a pod's spec refers to, as data. Each caller fills in what it can.
import type { LinkedService } from '../pod/links.ts';
import type { NamespaceSummary } from '../pod/namespace.ts';
import type { ScannedData } from './guards/scan-data.ts';

export type UnreadReason = 'missing' | 'forbidden' | 'timeout' | 'too-large' | 'failed';

export type Lookup<T> = { value: T } | { unread: UnreadReason };

/** Objects in the pod's namespace. One that was not looked for has no entry, and holds nothing back. */
export interface Lookups<T> {
  get(name: string): Lookup<T> | undefined;
}

export interface Surroundings {
  namespace?: Lookup<NamespaceSummary> | undefined;
  namespaceNames?: { has(name: string): boolean } | undefined;
  configMaps?: Lookups<ScannedData> | undefined;
  /** Only `findRisks` reads these. The webhook cannot, so they change no patch. */
  secrets?: Lookups<ScannedData> | undefined;
  services?: Lookups<LinkedService> | undefined;
}

export const valueOf = <T>(lookup: Lookup<T> | undefined): T | undefined =>
  lookup && 'value' in lookup ? lookup.value : undefined;

export const reasonOf = (lookup: Lookup<unknown> | undefined): UnreadReason | undefined =>
  lookup && 'unread' in lookup ? lookup.unread : undefined;
