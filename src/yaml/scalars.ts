// What an unquoted word means to kubectl, whose parser (go-yaml 2) follows neither YAML 1.1 nor 1.2 exactly.

/** A whole number that a double cannot hold is a bigint, so that it is printed again as it was written. */
export type ScalarValue = string | number | bigint | boolean | null;

const meaning = (value: ScalarValue, words: string): [string, ScalarValue][] =>
  words.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...meaning(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...meaning(false, 'n N no No NO false False FALSE off Off OFF'),
  ...meaning(null, ' ~ null Null NULL'),
  ...meaning(Number.NaN, '.nan .NaN .NAN'),
  ...meaning(Number.POSITIVE_INFINITY, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...meaning(Number.NEGATIVE_INFINITY, '-.inf -.Inf -.INF'),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

function readInteger(text: string): number | bigint | undefined {
  const [, sign, digits] = (text.length < 100 && INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  if (size >= 2n ** 64n) return undefined;
  const value = sign === '-' ? -size : size;
  return size <= Number.MAX_SAFE_INTEGER ? Number(value) : value;
}

export function readPlain(text: string): ScalarValue {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;

  const bare = text.replaceAll('_', '');
  const integer = readInteger(bare);
  if (integer !== undefined) return integer;
  return FLOAT.test(bare) && Number.isFinite(Number(bare)) ? Number(bare) : text;
}

function readBinary(text: string): string | undefined {
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));
  } catch {
    return undefined;
  }
}

/** The value under a tag such as `!!int`, or undefined if the text is no such thing. Unknown tags give text. */
export function readTagged(tag: string, text: string): ScalarValue | undefined {
  const value = readPlain(text);
  switch (tag.replace('tag:yaml.org,2002:', '!!')) {
    case '!!null':
      return value === null ? value : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return typeof value === 'bigint' || Number.isInteger(value) ? value : undefined;
    case '!!float':
      return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
    case '!!binary':
      return readBinary(text);
    default:
      return text;
  }
}
