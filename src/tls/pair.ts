import { createPrivateKey, X509Certificate } from 'node:crypto';

/** A certificate, perhaps followed by its chain, and its private key, in PEM. */
export interface Pair {
  cert: string;
  key: string;
}

export interface Validity {
  /** Milliseconds since 1970. */
  from: number;
  to: number;
}

/** The pair's certificate. Throws if either half cannot be read, or if they do not belong together. */
export function checkPair({ cert, key }: Pair): X509Certificate {
  const certificate = parseOr(() => new X509Certificate(cert), 'the certificate is not in PEM');
  const privateKey = parseOr(() => createPrivateKey(key), 'the key is not an unencrypted private key in PEM');
  if (!certificate.checkPrivateKey(privateKey)) throw new Error('the key does not belong to the certificate');
  return certificate;
}

function parseOr<T>(parse: () => T, message: string): T {
  try {
    return parse();
  } catch {
    throw new Error(message);
  }
}

export function validityOf(cert: string): Validity {
  const { validFrom, validTo } = new X509Certificate(cert);
  return { from: Date.parse(validFrom), to: Date.parse(validTo) };
}

export function invalidReason({ cert }: Pair, now: number): string | undefined {
  const { from, to } = validityOf(cert);
  if (now > to) return `the certificate expired at ${new Date(to).toISOString()}`;
  return now < from ? `the certificate is not valid until ${new Date(from).toISOString()}` : undefined;
}

/** The certificates of a bundle in canonical PEM, so that they compare as text. Unreadable ones are left out. */
export function certificatesIn(bundle: string): string[] {
  return (bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return new X509Certificate(block).toString();
    } catch {
      return [];
    }
  });
}

export const isSignedBy = (cert: string, authority: string): boolean =>
  new X509Certificate(cert).verify(new X509Certificate(authority).publicKey);
