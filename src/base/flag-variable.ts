/** The variable that stands for a flag: `PODWIRE_OPS_PORT` for `ops-port`. */
export const flagVariable = (flag: string): string => `PODWIRE_${flag.toUpperCase().replaceAll('-', '_')}`;
