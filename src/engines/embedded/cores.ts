import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const CGROUPS = '/sys/fs/cgroup';

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/**
 * The cores that the process may use: the machine's, or the tightest CPU quota of its cgroup and those above it, rounded up.
 * Node 20 counts only the former. `root` stands for `/`.
 */
export function usableCores(cores = availableParallelism(), root = ''): number {
  const quotas = [...textOf(`${root}/proc/self/cgroup`).matchAll(/^\d+:([^:]*):(.*)$/gm)].flatMap(
    ([, controllers = '', group = '']) => {
      const isVersion2 = controllers === '';
      if (!isVersion2 && !controllers.split(',').includes('cpu')) return [];
      // A container often has its own group mounted as the top one, whatever the path says.
      return group.split('/').map((_, depth, names) => {
        const folder = `${root}${CGROUPS}${isVersion2 ? '' : '/cpu'}${names.slice(0, depth + 1).join('/')}`;
        const [quota, period] = isVersion2
          ? textOf(`${folder}/cpu.max`).split(' ')
          : [textOf(`${folder}/cpu.cfs_quota_us`), textOf(`${folder}/cpu.cfs_period_us`)];
        return Math.ceil(Number(quota) / Number(period));
      });
    },
  );
  return Math.min(cores, ...quotas.filter((quota) => quota > 0));
}
