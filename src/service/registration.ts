// The annotations that say how an object's services are registered, beside the grammar's.
import { ANNOTATIONS } from '../pod/annotations.ts';
import type { Maybe, StringMap } from '../pod/schema.ts';
import { type Warning, warning } from '../pod/warnings.ts';

/** The first is the default. */
const ADDRESSES = { Pod: ['pod', 'host'], Service: ['external', 'cluster-ip'] } as const;

/** A weight has to fit an SRV record. */
const MAX_WEIGHT = 65_535;

export interface Registration {
  address: (typeof ADDRESSES)['Pod' | 'Service'][number];
  weight: number | undefined;
  warnings: Warning[];
}

export function readRegistration(annotations: Maybe<StringMap>, kind: 'Pod' | 'Service'): Registration {
  const choices = ADDRESSES[kind];
  const registration: Registration = { address: choices[0], weight: undefined, warnings: [] };
  const reject = (key: string, text: string, expected: string, using: string): void =>
    void registration.warnings.push(warning('bad-value', key, text, expected, `using ${using}`));

  const address = annotations?.[ANNOTATIONS.registerAddress];
  if (address != null) {
    const chosen = choices.find((choice) => choice === address.trim().toLowerCase());
    if (chosen) registration.address = chosen;
    else reject(ANNOTATIONS.registerAddress, address, choices.join(' or '), choices[0]);
  }
  const weight = annotations?.[ANNOTATIONS.weight];
  if (weight != null) {
    const number = /^\s*\d{1,5}\s*$/.test(weight) ? Number(weight) : 0;
    if (number >= 1 && number <= MAX_WEIGHT) registration.weight = number;
    else reject(ANNOTATIONS.weight, weight, `a number from 1 to ${MAX_WEIGHT}`, '1');
  }
  return registration;
}
