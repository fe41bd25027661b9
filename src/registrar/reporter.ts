// Turns the reconciler's results into log lines, metrics and Events.
import { messageOf } from '../base/errors.ts';
import type { Log } from '../telemetry/log.ts';
import type { Write } from './plan/apply.ts';
import { EntryError, type Problem, type SourceObject } from './registry.ts';

export interface Observer {
  /** Once for each problem of a source. */
  problem(source: SourceObject, problem: Problem): void;
  called(action: 'list' | Write['action'], result: 'ok' | 'refused' | 'failed'): void;
}

/** However large or changeable an object is, it gets no more Events than this for one reason. */
const MAX_PROBLEMS = 10;

export class Reporter {
  /** Why the registry is not being kept in sync, if it is not. */
  unreadyReason: string | undefined = 'the registry has not been read yet';

  readonly #observer: Observer;
  readonly #log: Log;
  readonly #reported = new Map<string, Problem[]>();

  constructor(observer: Observer, log: Log) {
    this.#observer = observer;
    this.#log = log;
  }

  listed(writesAreFailing: boolean): void {
    this.#observer.called('list', 'ok');
    if (!writesAreFailing) this.unreadyReason = undefined;
  }

  listFailed(error: unknown): void {
    this.#observer.called('list', 'failed');
    this.unreadyReason = messageOf(error);
  }

  wrote(source: SourceObject | undefined, { action, instance, error }: Write): 'written' | 'refused' | 'failed' {
    const { key, name, address, port, ready } = instance;
    if (!error) {
      this.#observer.called(action, 'ok');
      this.#log.info({ key, name, address, port, ready }, action === 'put' ? 'registered' : 'removed');
      this.unreadyReason = undefined;
      return 'written';
    }
    if (error instanceof EntryError) {
      this.#observer.called(action, 'refused');
      if (source) this.problem(source, { reason: 'NotRegistered', message: error.message });
      else this.#log.warn({ key, name, error: error.message }, 'cannot remove an entry');
      return 'refused';
    }
    this.#observer.called(action, 'failed');
    const isNew = this.unreadyReason !== error.message;
    if (isNew) this.#log.error({ key, name, error: error.message }, 'cannot write to the registry');
    this.unreadyReason = error.message;
    return 'failed';
  }

  problem(source: SourceObject, problem: Problem): void {
    const reported = this.#reported.get(source.uid) ?? [];
    const alike = reported.filter(({ reason }) => reason === problem.reason);
    if (alike.length >= MAX_PROBLEMS || alike.some(({ message }) => message === problem.message)) return;
    this.#reported.set(source.uid, [...reported, problem]);
    this.#observer.problem(source, problem);
  }

  forget(uid: string): void {
    this.#reported.delete(uid);
  }
}
