import { consulContracts } from '../consul.ts';
import { fakeConsul } from '../fake-consul.ts';

consulContracts(async () => (await fakeConsul()).host);
