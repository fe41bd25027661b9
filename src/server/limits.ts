const MiB = 1024 * 1024;

/** docs/security.md states these. */
export const LIMITS = {
  /** A request to the API server is at most 3 MiB, and a review can spell each byte of it with six. */
  bodyBytes: 20 * MiB,
  /** A body up to this size is ordinary: it cannot cost much, whatever it holds. */
  ordinaryBytes: 64 * 1024,
  depth: 1000,
  /** Parsed, a value takes up to 40 times the bytes that spell it. */
  values: 1_000_000,
  /** Of bodies that are still arriving. The difference is kept for ordinary ones. */
  largeBytesInFlight: 40 * MiB,
  bytesInFlight: 48 * MiB,
  /** For a TLS handshake, and for a body. The API server has given up by then. */
  arrivalMs: 10_000,
  /** The API server keeps an idle connection for 90 s, and does not retry a call on one that was dropped. */
  idleMs: 120_000,
  /** Of connections that have brought a review, and again of those that have not. */
  connections: 1024,
};

export type Limits = typeof LIMITS;

/** A request that is past a limit. */
export class LimitError extends Error {
  readonly statusCode: 408 | 413 | 503;

  constructor(statusCode: LimitError['statusCode'], message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}
