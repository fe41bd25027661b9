// Keeps one registry in step with what is desired, a source at a time.

import { retryDelay } from '../base/backoff.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../telemetry/log.ts';
import { applyChanges, type Write } from './plan/apply.ts';
import { type Changes, calculateChanges, toInstances } from './plan/changes.ts';
import { CurrentState } from './plan/current.ts';
import { type SyncResult, WorkQueue } from './queue.ts';
import { type Entry, EntryError, type Instance, type Problem, type Registry, type SourceObject } from './registry.ts';

export interface Desired {
  source: SourceObject;
  entries: Entry[];
  problems: Problem[];
}

/** A complete view of the cluster: a source that it does not know is gone. */
export interface View {
  uids(): Iterable<string>;
  /** `undecided` leaves what is current as it is, until the view says that the source has changed. */
  desired(uid: string, current: readonly Instance[]): Desired | 'undecided' | undefined;
}

export interface Plan<I extends Instance = Instance> {
  /** Nothing for an object that is gone, or no longer selected. */
  source: SourceObject | undefined;
  instances: I[];
  changes: Changes<I>;
  problems: Problem[];
}

export interface Observer {
  /** Once for each problem of a source. */
  problem(source: SourceObject, problem: Problem): void;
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
  readonly #state = new CurrentState<I>();
  readonly #queue: WorkQueue;
  readonly #desired = new Map<string, I[]>();
  readonly #told = new Map<string, Problem[]>();
  #listed = false;
  #started = false;
  #unreadyReason: string | undefined = 'the registry has not been read yet';

  constructor(options: ReconcilerOptions<I>) {
    this.#options = options;
    this.#queue = new WorkQueue(options.registry.concurrency, (uid) => this.#reconcile(uid), options.signal);
  }

  /** Why the registry is not being kept in step, if it is not. */
  get unreadyReason(): string | undefined {
    return this.#unreadyReason;
  }

  get counts(): { current: number; pending: number } {
    return { current: this.#state.size, pending: this.#queue.size };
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
    if (!registry.prune) return;
    this.#repeat(UPKEEP_MS, "cannot do the registry's prune", async () => {
      if (this.#listed && !this.#queue.paused) await this.prune();
    });
  }

  async list(): Promise<void> {
    const { registry, observer } = this.#options;
    try {
      await this.#state.refresh(() => registry.list());
    } catch (error) {
      observer.called('list', 'failed');
      this.#unreadyReason = messageOf(error);
      throw error;
    }
    observer.called('list', 'ok');
    this.#listed = true;
    if (!this.#queue.paused) this.#unreadyReason = undefined;
  }

  /** After `list`: every source's changes, with nothing written. */
  plan(): Plan<I>[] {
    return [...this.#uids()].flatMap((uid) => this.#plan(uid) ?? []);
  }

  /** After `list`: writes every changes, with a few more tries for what fails. True if all is in step. */
  syncOnce(): Promise<boolean> {
    for (const uid of this.#uids()) this.#queue.recheck(uid);
    return this.#queue.settled();
  }

  async prune(): Promise<void> {
    const desired = this.#desired;
    await this.#options.registry.prune?.({
      *[Symbol.iterator]() {
        for (const instances of desired.values()) yield* instances;
      },
    });
  }

  #uids(): Set<string> {
    return new Set([...this.#options.view.uids(), ...this.#state.uids()]);
  }

  #plan(uid: string): Plan<I> | undefined {
    const current = this.#state.of(uid);
    const desired = this.#options.view.desired(uid, current);
    if (desired === 'undecided') return undefined;
    const { instances, problems } = toInstances(desired?.entries ?? [], this.#options.registry, this.#state.foreign);
    return {
      source: desired?.source,
      instances,
      changes: calculateChanges(instances, current),
      problems: [...(desired?.problems ?? []), ...problems],
    };
  }

  async #reconcile(uid: string): Promise<SyncResult> {
    try {
      const plan = this.#plan(uid);
      if (!plan) return 'unchanged';
      if (plan.instances.length > 0) this.#desired.set(uid, plan.instances);
      else this.#desired.delete(uid);
      if (!plan.source) this.#told.delete(uid);
      for (const problem of plan.problems) this.#tell(plan.source, problem);
      return this.#account(plan.source, await applyChanges(plan.changes, this.#options.registry, this.#state));
    } catch (error) {
      // A fault in podwire that one object brings out must not stop the others.
      this.#options.log.error({ uid, err: error }, 'cannot work out the entries of an object');
      return 'refused';
    }
  }

  #account(source: SourceObject | undefined, writes: Write[]): SyncResult {
    const { observer, log, signal } = this.#options;
    if (writes.length === 0 || signal.aborted) return 'unchanged';
    let result: SyncResult = 'written';
    for (const { action, instance, error } of writes) {
      const { key, name, address, port, ready } = instance;
      if (!error) {
        observer.called(action, 'ok');
        log.info({ key, name, address, port, ready }, action === 'put' ? 'registered' : 'removed');
        this.#unreadyReason = undefined;
      } else if (error instanceof EntryError) {
        observer.called(action, 'refused');
        if (source) this.#tell(source, { reason: 'NotRegistered', message: error.message });
        else log.warn({ key, name, error: error.message }, 'cannot remove an entry');
        if (result === 'written') result = 'refused';
      } else {
        observer.called(action, 'failed');
        if (this.#unreadyReason !== error.message) log.error({ error: error.message }, 'cannot write to the registry');
        this.#unreadyReason = error.message;
        result = 'unavailable';
      }
    }
    return result;
  }

  #tell(source: SourceObject | undefined, problem: Problem): void {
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
