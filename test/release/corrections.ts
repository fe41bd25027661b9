/**
 * Each result of the release that was wrong. `cases` names its golden cases, and `patch` turns their expected.yaml,
 * with only the codes of its warnings, into today's result. Any other difference is a break.
 */
export const CORRECTIONS = [
  {
    reason: "Links are the whole pod's, so turning them off broke a skipped container that reads one.",
    cases: ['skip-containers'],
    patch: [
      { op: 'replace', path: '/decisions/1', value: 'service-links link-in-use spec' },
      { op: 'add', path: '/warnings/-', value: 'link-in-use' },
      { op: 'remove', path: '/pod/spec/enableServiceLinks' },
    ],
  },
  {
    reason: 'Observe mode can come from several places, so one more decision says from which.',
    cases: ['observe-mode'],
    patch: [{ op: 'add', path: '/decisions/-', value: 'mode observing configuration' }],
  },
  {
    reason: 'A description that the registrar refuses passed --strict in silence; only --explain showed it.',
    cases: [
      'qualify-names',
      'service-container-default',
      'service-container-unknown',
      'service-keys-follow-ports',
      'skip-containers',
    ],
    patch: [{ op: 'add', path: '/warnings/-', value: 'service-invalid' }],
  },
  {
    reason: 'The same, in a case whose other warnings come after it.',
    cases: ['service-keys-unusable'],
    patch: [{ op: 'add', path: '/warnings/0', value: 'service-invalid' }],
  },
];

/**
 * With a token, consul:// registers each of the release's entries once more, with this key in its metadata. An agent
 * syncs an entry with the token that registered it, so the release's entries went stale when that token was deleted.
 */
export const ADDED_WITH_TOKEN = 'podwire-token';
