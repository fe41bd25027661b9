/** A fault in what the user gave. Its message is shown as it is, with no stack, and a command exits with 2. */
export class InputError extends Error {}

/** The text of anything that was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
