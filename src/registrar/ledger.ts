import type { Instance, Listing } from './registry.ts';

/** What the registry is known to hold, by source: the last list, and every write since. */
export class Ledger<I extends Instance> {
  #bySource = new Map<string, I[]>();
  #foreign: ReadonlySet<string> = new Set();
  /** The source of each key that is being written. */
  readonly #writing = new Map<string, string>();
  /** While a list is under way, the keys for which it may be out of date. */
  #overtaken: Map<string, string> | undefined;

  get foreign(): ReadonlySet<string> {
    return this.#foreign;
  }

  get size(): number {
    let size = 0;
    for (const instances of this.#bySource.values()) size += instances.length;
    return size;
  }

  uids(): Iterable<string> {
    return this.#bySource.keys();
  }

  of(uid: string): readonly I[] {
    return this.#bySource.get(uid) ?? [];
  }

  /** Replaces everything with a new list. If that fails, nothing changes. */
  async refresh(list: () => Promise<Listing<I>>): Promise<void> {
    const overtaken = new Map(this.#writing);
    this.#overtaken = overtaken;
    try {
      const { own, foreign } = await list();
      const written = [...overtaken].flatMap(([key, uid]) => this.of(uid).filter((held) => held.key === key));
      this.#bySource = new Map();
      for (const held of [...own.filter(({ key }) => !overtaken.has(key)), ...written]) {
        const others = this.#bySource.get(held.uid);
        if (others) others.push(held);
        else this.#bySource.set(held.uid, [held]);
      }
      this.#foreign = new Set(foreign);
    } finally {
      this.#overtaken = undefined;
    }
  }

  /** Notes that a write starts. Call the result with what has the key afterwards. */
  begin({ key, uid }: I): (held: I | undefined) => void {
    this.#writing.set(key, uid);
    this.#overtaken?.set(key, uid);
    return (held) => {
      this.#writing.delete(key);
      const instances = [...this.of(uid).filter((other) => other.key !== key), ...(held ? [held] : [])];
      if (instances.length > 0) this.#bySource.set(uid, instances);
      else this.#bySource.delete(uid);
    };
  }
}
