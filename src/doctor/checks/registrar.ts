// The registrar is not in a pod's path, but it is part of the installation.

import { counted } from '../../base/text.ts';
import { isReady } from '../../pod/status.ts';
import { type DoctorCheck, failed, ok, warned } from '../check.ts';
import { unreadyReason } from '../unready-reason.ts';

export const registrar: DoctorCheck = async ({ client, installation, kubectl }) => {
  const pods = await installation.registrars();
  if (pods.length === 0) return ok('none runs');
  const unready = pods.filter((pod) => !isReady(pod));
  if (!unready[0]) return ok(`${counted(pods.length, 'pod')}, all ready`);
  const { detail, fix } = await unreadyReason(client, unready[0], kubectl);
  return (unready.length < pods.length ? warned : failed)(detail, fix);
};
