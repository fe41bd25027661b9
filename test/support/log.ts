import { pino } from 'pino';

/** A logger, and the lines that it was given. */
export function recordingLog() {
  const lines = [];
  const formatters = { level: (level) => ({ level }) };
  const log = pino({ level: 'debug', base: null, formatters }, { write: (line) => lines.push(JSON.parse(line)) });
  return { log, lines };
}
