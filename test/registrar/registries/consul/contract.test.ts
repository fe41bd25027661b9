import { consulContracts } from './consul.ts';
import { fakeConsul } from './fake.ts';

consulContracts(async () => (await fakeConsul()).host);
