// For `node --import`: makes a program's sleeps twenty times shorter.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const sleep = timers.setTimeout;
timers.setTimeout = (milliseconds, ...rest) => sleep(milliseconds / 20, ...rest);
syncBuiltinESMExports();
