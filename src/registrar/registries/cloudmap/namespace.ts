import type { NamespaceSummary } from '@aws-sdk/client-servicediscovery';
import { quote } from '../../../base/text.ts';
import type { Api } from './api.ts';
import { ignoring } from './errors.ts';

export interface Namespace {
  id: string;
  /** Whether it has a hosted zone in Route 53. */
  dns: boolean;
}

const ID = /^ns-[a-z0-9]{16,}$/;

async function candidates(api: Api, given: string): Promise<NamespaceSummary[]> {
  if (ID.test(given)) {
    const answer = await api.call('GetNamespace', { Id: given }).catch(ignoring('NamespaceNotFound'));
    return answer?.Namespace ? [answer.Namespace] : [];
  }
  const pages = await api.pages('ListNamespaces', { Filters: [{ Name: 'NAME', Values: [given] }] });
  return pages.flatMap((page) => page.Namespaces ?? []).filter(({ Name }) => Name === given);
}

/** By id or by name. Names are not unique, so the namespace `inUse` is kept when another takes its name. */
export async function findNamespace(api: Api, given: string, inUse: Namespace | undefined): Promise<Namespace> {
  const all = await candidates(api, given);
  const found = all.length === 1 ? all[0] : all.find(({ Id }) => Id === inUse?.id);
  if (found?.Id) return { id: found.Id, dns: found.Type !== 'HTTP' };

  const where = `${quote(given, 253)} in ${await api.region()}`;
  if (all.length === 0) {
    throw new Error(`Cloud Map has no namespace ${where}; create it, or check AWS_REGION and the role's account`);
  }
  const choices = all.map(({ Id }) => `cloudmap://${Id}`).join(' or ');
  throw new Error(`Cloud Map has ${all.length} namespaces named ${where}; use ${choices}`);
}
