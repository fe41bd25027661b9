import type { Instance, Listing } from '../registry.ts';

/** What the registry is known to hold, by the UID of each source: the last list, and every write since. */
export class CurrentState<I extends Instance> {
  #bySource = new Map<string, I[]>();
  #foreign: ReadonlySet<string> = new Set();
  /** The keys that are being written, by source. */
  readonly #writing = new Map<string, Set<string>>();
  /** While a list runs, the keys for which it may be out of date, each with its source. */
  #writtenMeanwhile: Map<string, string> | undefined;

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

  /** Whether a write is under way for this key, or with no key for any of the source's. */
  isWriting(uid: string, key?: string): boolean {
    const keys = this.#writing.get(uid);
    return keys !== undefined && (key === undefined || keys.has(key));
  }

  /** Replaces everything with a new list. If that fails, nothing changes. */
  async refresh(list: () => Promise<Listing<I>>): Promise<void> {
    const newer = new Map([...this.#writing].flatMap(([uid, keys]) => [...keys].map((key) => [key, uid] as const)));
    this.#writtenMeanwhile = newer;
    try {
      const { own, foreign } = await list();
      const written = [...newer].flatMap(([key, uid]) => this.of(uid).filter((instance) => instance.key === key));
      this.#bySource = new Map();
      for (const instance of [...own.filter(({ key }) => !newer.has(key)), ...written]) {
        const others = this.#bySource.get(instance.uid);
        if (others) others.push(instance);
        else this.#bySource.set(instance.uid, [instance]);
      }
      this.#foreign = new Set(foreign);
    } finally {
      this.#writtenMeanwhile = undefined;
    }
  }

  /** Records that a write starts. Call the result with what has the key afterwards. */
  beginWrite({ key, uid }: I): (stored: I | undefined) => void {
    const keys = this.#writing.get(uid) ?? new Set<string>();
    this.#writing.set(uid, keys.add(key));
    this.#writtenMeanwhile?.set(key, uid);
    return (stored) => {
      keys.delete(key);
      if (keys.size === 0) this.#writing.delete(uid);
      const instances = [...this.of(uid).filter((other) => other.key !== key), ...(stored ? [stored] : [])];
      if (instances.length > 0) this.#bySource.set(uid, instances);
      else this.#bySource.delete(uid);
    };
  }
}
