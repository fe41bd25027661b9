// Registrator's SERVICE_* grammar, always in its explicit mode.

export type Protocol = 'tcp' | 'udp' | 'sctp';

/** A check for an agent to run. It names no host: that is always the entry's own address. */
export type Check = (
  | { kind: 'http' | 'https'; path: string; method?: string | undefined }
  | { kind: 'tcp' }
  | { kind: 'grpc'; useTls: boolean }
  | { kind: 'ttl'; ttlMs: number }
) & {
  intervalMs: number;
  timeoutMs?: number | undefined;
  deregisterAfterMs?: number | undefined;
  initialStatus?: 'passing' | 'warning' | 'critical' | undefined;
  skipVerify: boolean;
};
