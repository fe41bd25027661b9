// Label selectors, as objects and in the syntax of `kubectl -l`.
import { InputError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import type { StringMap } from '../pod/schema.ts';

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: readonly string[] }[];
}

export function selects(selector: Selector | undefined, labels: StringMap): boolean {
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? (labels[key] ?? '') : undefined);
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => valueOf(key) === value) &&
    (selector?.matchExpressions ?? []).every(({ key, operator, values }) => {
      const value = valueOf(key);
      const found = value !== undefined && (!operator.endsWith('In') || values?.includes(value));
      return Boolean(found) === (operator === 'In' || operator === 'Exists');
    })
  );
}

const KEY = String.raw`\w[\w./-]*`;
const EXISTS = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const EQUALS = new RegExp(String.raw`^(${KEY})\s*(!=|==?)\s*([\w.-]*)$`);
const IN = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([\w.,\s-]*)\)$`);

export function parseSelector(text: string): Selector {
  const terms = text.split(/,(?![^(]*\))/).map((term) => term.trim());
  const matchExpressions = terms.map((term) => {
    const [, not, name] = EXISTS.exec(term) ?? [];
    if (name) return { key: name, operator: not ? 'DoesNotExist' : 'Exists' };
    const [, key, operator = '', values = ''] = EQUALS.exec(term) ?? IN.exec(term) ?? [];
    if (!key) throw new InputError(`-l: ${quote(term)} is not a label selector, such as app=web or "tier in (a,b)"`);
    return {
      key,
      operator: ['!=', 'notin'].includes(operator) ? 'NotIn' : 'In',
      values: values.split(',').map((value) => value.trim()),
    };
  });
  return { matchExpressions };
}
