// The registrar is no link in a pod's path, but it is part of the installation.

import { counted } from '../../base/text.ts';
import { isReady } from '../../pod/status.ts';
import { type Check, failed, ok, warned } from '../check.ts';
import { ailmentOf } from '../unready-reason.ts';

export const registrar: Check = async ({ client, installation, kubectl }) => {
  const pods = await installation.registrars();
  if (pods.length === 0) return ok('none runs');
  const unready = pods.filter((pod) => !isReady(pod));
  if (!unready[0]) return ok(`${counted(pods.length, 'pod')}, all ready`);
  const { detail, fix } = await ailmentOf(client, unready[0], kubectl);
  return (unready.length < pods.length ? warned : failed)(detail, fix);
};
