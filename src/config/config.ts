import { InputError } from '../base/errors.ts';
import { fieldName, isRecord } from '../base/shape.ts';
import { matchesGlob, nearest, printable } from '../base/text.ts';
import { type Resolver, UNKNOWN_RESOLVER } from '../pod/resolv-conf.ts';
import { BUILT_IN_VARIABLES } from '../pod/variables.ts';
import { readDocuments } from '../yaml/documents.ts';
import { defaultProfile, type Profile, withLayer } from './profile.ts';
import { configSchema, type Layer } from './schema.ts';

export interface Config {
  resolver: Resolver;
  /** The top level. */
  profile: Profile;
  namespaces: readonly { match: string; profile: Profile }[];
}

export function defaultConfig(resolver = UNKNOWN_RESOLVER): Config {
  return { resolver, profile: defaultProfile(resolver), namespaces: [] };
}

export function profileFor(config: Config, namespace: string | undefined): Profile {
  if (namespace === undefined) return config.profile;
  return config.namespaces.find(({ match }) => matchesGlob(match, namespace))?.profile ?? config.profile;
}

/** The top level's profile, and each block's. */
export const allProfiles = (config: Config): Profile[] => [
  config.profile,
  ...config.namespaces.map((block) => block.profile),
];

/** Every variable that may be asked for under a profile. */
export const knownVariables = (profile: Profile): Set<string> =>
  new Set([...BUILT_IN_VARIABLES, ...profile.nodeFacts.facts.keys()]);

interface Problem {
  path: PropertyKey[];
  message: string;
}

const MAX_PROBLEMS_SHOWN = 10;

/** Throws an InputError with the file, line and key of each problem. */
export function parseConfig(bytes: Uint8Array, fileName: string, resolver = UNKNOWN_RESOLVER): Config {
  const [document, another] = readDocuments(bytes, fileName);
  if (!document) return defaultConfig(resolver);

  const file = printable(fileName);
  if (another) throw new InputError(`${file}:${another.lineOf([])}: a second document; the configuration is one`);
  const refusal = (problems: Problem[]): InputError => {
    const lines = problems
      .slice(0, MAX_PROBLEMS_SHOWN)
      .map(
        ({ path, message }) => `${file}:${document.lineOf(path)}: ${fieldName(path) || 'the configuration'} ${message}`,
      );
    return new InputError(lines.join('\n'));
  };

  const { value } = document;
  const chartKey = ['config', 'image'].find((key) => isRecord(value) && key in value);
  if (chartKey)
    throw refusal([{ path: [chartKey], message: "is one of the chart's values; give only what is under config" }]);

  const parsed = configSchema.safeParse(value);
  if (!parsed.success) {
    throw refusal(
      parsed.error.issues.map((issue) => ({
        path: issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path,
        message: issue.message,
      })),
    );
  }

  const profile = withLayer(defaultProfile(resolver), parsed.data, 'configuration');
  const problems = variableProblems(parsed.data, profile, []);
  const namespaces = (parsed.data.namespaces ?? []).map((block, index) => {
    const own = withLayer(profile, block, 'namespace');
    problems.push(...variableProblems(block, own, ['namespaces', index]));
    return { match: block.match, profile: own };
  });
  if (problems.length > 0) throw refusal(problems);
  return { resolver, profile, namespaces };
}

/** What the schema cannot see: which names `env` may hold depends on `nodeFacts.labels`. */
function variableProblems(layer: Layer, profile: Profile, at: PropertyKey[]): Problem[] {
  const problems: Problem[] = [];
  const known = knownVariables(profile);
  for (const [index, name] of (layer.env ?? []).entries()) {
    if (known.has(name.toUpperCase())) continue;
    const advice = name.toUpperCase() === 'NONE' ? 'for none, write []' : `did you mean ${nearest(name, known)}?`;
    problems.push({ path: [...at, 'env', index], message: `is "${name}", which is not a known variable; ${advice}` });
  }
  for (const name of Object.keys(layer.nodeFacts?.labels ?? {})) {
    const upper = name.toUpperCase();
    if (!BUILT_IN_VARIABLES.includes(upper) && !upper.startsWith('SERVICE_') && upper !== 'NONE') continue;
    const message = 'already has a meaning in podwire; choose another name';
    problems.push({ path: [...at, 'nodeFacts', 'labels', name], message });
  }
  return problems;
}
