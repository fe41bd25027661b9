import { registryContract } from '../../contract.ts';
import { openWith, planted } from './adapter.ts';
import { fakeCloudMap } from './fake.ts';

registryContract('Cloud Map', async () => {
  const cloud = await fakeCloudMap();
  return {
    open: (options) => openWith(cloud.env, 'shop.internal', options),
    read: (name) => cloud.read(name),
    plant: (instance) => cloud.plant(instance.name, instance.id, planted(instance)),
  };
});
