// How the kubelet reads a container's variables.

/** The kubelet expands `$(NAME)` in a value, and reads `$$` as `$`. */
export const escapeDollars = (text: string): string => text.replaceAll('$', () => '$$');

/** Linux refuses to start a process with one argument or `NAME=value` of this many bytes (MAX_ARG_STRLEN). */
export const MAX_STRING_BYTES = 128 * 1024;
