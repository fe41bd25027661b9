/**
 * Each result of the release that was wrong. `cases` names its golden cases, and `patch` turns their expected.yaml,
 * with only the codes of its warnings, into today's result. Any other difference is a break.
 */
export const CORRECTIONS = [];
