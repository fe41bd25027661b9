// Keeps one registry in step with what is wanted, a source at a time.

import { retryDelay } from '../base/backoff.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../telemetry/log.ts';
import { type Difference, difference, shapeAll } from './difference.ts';
import { Ledger } from './ledger.ts';
import { type Outcome, WorkQueue } from './queue.ts';
import { type Entry, EntryError, type Instance, type Problem, type Registry, type Source } from './registry.ts';
import { applyDifference, type Write } from './writes.ts';

export interface Wanted {
  source: Source;
  entries: Entry[];
  problems: Problem[];
}

/** A complete view of the cluster: a source that it does not know is gone. */
export interface View {
  uids(): Iterable<string>;
  /** `undecided` leaves what is held as it is, until the view says that the source has changed. */
  wanted(uid: string, held: readonly Instance[]): Wanted | 'undecided' | undefined;
}

export interface Plan<I extends Instance = Instance> {
  /** Nothing for an object that is gone, or no longer selected. */
  source: Source | undefined;
  instances: I[];
  difference: Difference<I>;
  problems: Problem[];
}

export interface Observer {
  /** Once for each problem of a source. */
  problem(source: Source, problem: Problem): void;
  called(action: 'list' | Write['action'], result: 'ok' | 'refused' | 'failed'): void;
}

export interface ReconcilerOptions<I extends Instance> {
  registry: Registry<I>;
  view: View;
  observer: Observer;
  log: Log;
  signal: AbortSignal;
}

/** However large or changeable an object is, it is told of no more than this for one reason. */
const MAX_PROBLEMS = 10;

const UPKEEP_MS = 1000;

export class Reconciler<I extends Instance = Instance> {
  readonly #options: ReconcilerOptions<I>;
  readonly #ledger = new Ledger<I>();
  readonly #queue: WorkQueue;
  readonly #wanted = new Map<string, I[]>();
  readonly #told = new Map<string, Problem[]>();
  #listed = false;
  #started = false;
  #trouble: string | undefined = 'the registry has not been read yet';

  constructor(options: ReconcilerOptions<I>) {
    this.#options = options;
    this.#queue = new WorkQueue(options.registry.concurrency, (uid) => this.#reconcile(uid), options.signal);
  }

  /** Why the registry is not being kept in step, if it is not. */
  get trouble(): string | undefined {
    return this.#trouble;
  }

  get counts(): { held: number; pending: number } {
    return { held: this.#ledger.size, pending: this.#queue.size };
  }

  /** Counts only after `start`: a single pass writes what it has planned, or nothing. */
  changed(uid: string): void {
    if (this.#listed && this.#started) this.#queue.changed(uid);
  }

  /** Goes on until the signal is aborted. */
  start(): void {
    const { registry } = this.#options;
    this.#started = true;
    this.#repeat(registry.relistMs, 'cannot read the registry', async () => {
      await this.list();
      for (const uid of this.#uids()) this.#queue.recheck(uid);
    });
    if (!registry.upkeep) return;
    this.#repeat(UPKEEP_MS, "cannot do the registry's upkeep", async () => {
      if (this.#listed && !this.#queue.paused) await this.upkeep();
    });
  }

  async list(): Promise<void> {
    const { registry, observer } = this.#options;
    try {
      await this.#ledger.refresh(() => registry.list());
    } catch (error) {
      observer.called('list', 'failed');
      this.#trouble = messageOf(error);
      throw error;
    }
    observer.called('list', 'ok');
    this.#listed = true;
    if (!this.#queue.paused) this.#trouble = undefined;
  }

  /** After `list`: every source's difference, with nothing written. */
  plan(): Plan<I>[] {
    return [...this.#uids()].flatMap((uid) => this.#plan(uid) ?? []);
  }

  /** After `list`: writes every difference, with a few more tries for what fails. True if all is in step. */
  settle(): Promise<boolean> {
    for (const uid of this.#uids()) this.#queue.recheck(uid);
    return this.#queue.settled();
  }

  async upkeep(): Promise<void> {
    const wanted = this.#wanted;
    await this.#options.registry.upkeep?.({
      *[Symbol.iterator]() {
        for (const instances of wanted.values()) yield* instances;
      },
    });
  }

  #uids(): Set<string> {
    return new Set([...this.#options.view.uids(), ...this.#ledger.uids()]);
  }

  #plan(uid: string): Plan<I> | undefined {
    const held = this.#ledger.of(uid);
    const wanted = this.#options.view.wanted(uid, held);
    if (wanted === 'undecided') return undefined;
    const { instances, problems } = shapeAll(wanted?.entries ?? [], this.#options.registry, this.#ledger.foreign);
    return {
      source: wanted?.source,
      instances,
      difference: difference(instances, held),
      problems: [...(wanted?.problems ?? []), ...problems],
    };
  }

  async #reconcile(uid: string): Promise<Outcome> {
    try {
      const plan = this.#plan(uid);
      if (!plan) return 'unchanged';
      if (plan.instances.length > 0) this.#wanted.set(uid, plan.instances);
      else this.#wanted.delete(uid);
      if (!plan.source) this.#told.delete(uid);
      for (const problem of plan.problems) this.#tell(plan.source, problem);
      return this.#account(plan.source, await applyDifference(plan.difference, this.#options.registry, this.#ledger));
    } catch (error) {
      // A fault in podwire that one object brings out must not stop the others.
      this.#options.log.error({ uid, err: error }, 'cannot work out the entries of an object');
      return 'refused';
    }
  }

  #account(source: Source | undefined, writes: Write[]): Outcome {
    const { observer, log, signal } = this.#options;
    if (writes.length === 0 || signal.aborted) return 'unchanged';
    let outcome: Outcome = 'written';
    for (const { action, instance, error } of writes) {
      const { key, name, address, port, ready } = instance;
      if (!error) {
        observer.called(action, 'ok');
        log.info({ key, name, address, port, ready }, action === 'put' ? 'registered' : 'removed');
        this.#trouble = undefined;
      } else if (error instanceof EntryError) {
        observer.called(action, 'refused');
        if (source) this.#tell(source, { reason: 'NotRegistered', message: error.message });
        else log.warn({ key, name, error: error.message }, 'cannot remove an entry');
        if (outcome === 'written') outcome = 'refused';
      } else {
        observer.called(action, 'failed');
        if (this.#trouble !== error.message) log.error({ error: error.message }, 'cannot write to the registry');
        this.#trouble = error.message;
        outcome = 'unavailable';
      }
    }
    return outcome;
  }

  #tell(source: Source | undefined, problem: Problem): void {
    if (!source) return;
    const told = this.#told.get(source.uid) ?? [];
    const alike = told.filter(({ reason }) => reason === problem.reason);
    if (alike.length >= MAX_PROBLEMS || alike.some(({ message }) => message === problem.message)) return;
    this.#told.set(source.uid, [...told, problem]);
    this.#options.observer.problem(source, problem);
  }

  /** Runs a job now and then every `everyMs`. After a failure it comes back by a back-off instead. */
  #repeat(everyMs: number, failure: string, job: () => Promise<void>): void {
    const { signal, log } = this.#options;
    let timer: NodeJS.Timeout | undefined;
    let failures = 0;
    const run = async (): Promise<void> => {
      try {
        await job();
        failures = 0;
      } catch (error) {
        failures++;
        if (!signal.aborted) log.error({ error: messageOf(error) }, failure);
      }
      const delay = failures === 0 ? everyMs : retryDelay(failures, Math.max(everyMs, 15_000));
      if (!signal.aborted) timer = setTimeout(() => void run(), delay);
    };
    signal.addEventListener('abort', () => clearTimeout(timer));
    void run();
  }
}
