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
];
