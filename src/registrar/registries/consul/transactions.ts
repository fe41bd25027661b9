// Gathers single writes to Consul's catalog into transactions, one at a time.
import { type Consul, ConsulError } from './client.ts';

/** What every Consul takes in one transaction, less room for the operations that lead it. */
const MAX_OPERATIONS = 63;
const MAX_BYTES = 480 * 1024;

/** Consul rolled a transaction back because of this write's operations. */
export class OperationError extends Error {}

interface Pending {
  operations: object[];
  bytes: number;
  resolve: (results: unknown[]) => void;
  reject: (error: unknown) => void;
}

/** What Consul said of each failed operation, by index; nothing if the error is of another kind. */
function failedOperations(error: unknown): Map<number, string> | undefined {
  if (!(error instanceof ConsulError) || error.status !== 409) return undefined;
  try {
    const { Errors } = JSON.parse(error.body) as { Errors: { OpIndex: number; What: string }[] };
    return new Map(Errors.map(({ OpIndex, What }) => [OpIndex, What]));
  } catch {
    return undefined;
  }
}

export interface Lead {
  /** At most one operation, to go first in the next transaction. */
  operations(): object[];
  done(): void;
  failed(what: string): Error;
}

/**
 * Gives a function that has some operations carried out together, and resolves to the results of the transaction
 * that they were in. A write that Consul refuses is failed alone, and the others are sent again without it.
 */
export function transactions(consul: Consul, lead: Lead): (operations: object[]) => Promise<unknown[]> {
  const queue: Pending[] = [];
  let draining = false;

  function takeBatch(): Pending[] {
    let operations = 0;
    let bytes = 0;
    const end = queue.findIndex((pending) => {
      operations += pending.operations.length;
      bytes += pending.bytes;
      return operations > MAX_OPERATIONS || bytes > MAX_BYTES;
    });
    return queue.splice(0, end < 0 ? queue.length : Math.max(1, end));
  }

  /** Fails the writes at fault, and gives the rest. */
  function sift(batch: Pending[], faults: Map<number, string>, firstIndex: number): Pending[] {
    let index = firstIndex;
    return batch.filter((pending) => {
      const [what] = pending.operations.flatMap(() => faults.get(index++) ?? []);
      if (what !== undefined) pending.reject(new OperationError(what));
      return what === undefined;
    });
  }

  async function send(batch: Pending[]): Promise<void> {
    const first = lead.operations();
    try {
      const answer = await consul('PUT', '/v1/txn', [...first, ...batch.flatMap(({ operations }) => operations)]);
      if (first.length > 0) lead.done();
      const { Results } = answer as { Results: unknown[] | null };
      for (const { resolve } of batch) resolve(Results ?? []);
    } catch (error) {
      const faults = failedOperations(error);
      const setupFailure = first.length > 0 ? faults?.get(0) : undefined;
      const rest = faults && !setupFailure ? sift(batch, faults, first.length) : batch;
      if (rest.length < batch.length) queue.unshift(...rest);
      else
        for (const { reject } of [...batch, ...queue.splice(0)])
          reject(setupFailure ? lead.failed(setupFailure) : error);
    }
  }

  async function drain(): Promise<void> {
    while (queue.length > 0) await send(takeBatch());
    draining = false;
  }

  return (operations) =>
    new Promise((resolve, reject) => {
      queue.push({ operations, bytes: Buffer.byteLength(JSON.stringify(operations)), resolve, reject });
      if (!draining) setImmediate(() => void drain());
      draining = true;
    });
}
