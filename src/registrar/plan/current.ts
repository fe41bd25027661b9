import type { Instance, Listing } from '../registry.ts';

/** What the registry is known to hold, by source: the last list, and every write since. */
export class CurrentState<I extends Instance> {
  #bySource = new Map<string, I[]>();
  #foreign: ReadonlySet<string> = new Set();
  /** The source of each key that is being written. */
  readonly #writing = new Map<string, string>();
  /** While a list is under way, the keys for which it may be out of date. */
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

  /** Replaces everything with a new list. If that fails, nothing changes. */
  async refresh(list: () => Promise<Listing<I>>): Promise<void> {
    const writtenMeanwhile = new Map(this.#writing);
    this.#writtenMeanwhile = writtenMeanwhile;
    try {
      const { own, foreign } = await list();
      const written = [...writtenMeanwhile].flatMap(([key, uid]) =>
        this.of(uid).filter((current) => current.key === key),
      );
      this.#bySource = new Map();
      for (const current of [...own.filter(({ key }) => !writtenMeanwhile.has(key)), ...written]) {
        const others = this.#bySource.get(current.uid);
        if (others) others.push(current);
        else this.#bySource.set(current.uid, [current]);
      }
      this.#foreign = new Set(foreign);
    } finally {
      this.#writtenMeanwhile = undefined;
    }
  }

  /** Notes that a write starts. Call the result with what has the key afterwards. */
  begin({ key, uid }: I): (current: I | undefined) => void {
    this.#writing.set(key, uid);
    this.#writtenMeanwhile?.set(key, uid);
    return (current) => {
      this.#writing.delete(key);
      const instances = [...this.of(uid).filter((other) => other.key !== key), ...(current ? [current] : [])];
      if (instances.length > 0) this.#bySource.set(uid, instances);
      else this.#bySource.delete(uid);
    };
  }
}
