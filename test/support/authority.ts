import { issueAuthority, issueServer } from '../../src/tls/issue.ts';

export const DAY = 86_400_000;

/** A validity, in days from now. */
export const days = (from, to) => ({ from: Date.now() + from * DAY, to: Date.now() + to * DAY });

/** A new CA, and a server's pair that it signed. */
export async function signedPair(hosts, validity = days(-1, 30)) {
  const authority = await issueAuthority(days(-400, 4000));
  return { authority, ...(await issueServer(authority, hosts, validity)) };
}
