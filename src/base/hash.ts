import { createHash } from 'node:crypto';

/** The start of what `sha256sum` prints. */
export const shortHash = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex').slice(0, 12);
