import { storedName } from '../core/renames';
import { ASSUMED } from './assumptions';
import type { Facts, Share } from './share';
import { lambdaUsage, runsOf, type Usage } from './usage';

/** The scheduled runs that look for work, by who pays for them. */
export function upkeepShares(facts: Facts): (readonly [owner: string, Share])[] {
  /** @param schedules and `lambda` start the names of those resources. */
  function share(run: keyof typeof ASSUMED.upkeep, schedules: string, lambda: string): Share {
    const { transitions, seconds } = ASSUMED.upkeep[run];
    const usage = facts.all('aws_scheduler_schedule', schedules).flatMap(({ values }): Usage[] => {
      const runs = runsOf(String(values.schedule_expression));
      const compute = lambdaUsage(facts.find('aws_lambda_function', lambda), runs, runs * seconds);
      return [['states.transition', (runs * transitions) / 1000], ...compute];
    });
    return { usage };
  }
  return [
    ['(warehouse)', share('views', 'warehouse-views', 'warehouse-setup')],
    ['(tables)', share('tables', 'tables-schedule', 'tables-writer')],
    ...facts.platform.datasets.flatMap((dataset) =>
      (['expiry', 'erase'] as const).map((run) => {
        const part = `${dataset.kind}-${storedName(dataset)}-${run}`;
        return [dataset.name, share(run, part, part)] as const;
      }),
    ),
  ];
}
