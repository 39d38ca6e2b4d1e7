import type { Session } from '../session/session.js';
import type { Advice, AdviseOptions, Diagnosis, DoctorOptions } from './types.js';

/**
 * Finds what is wrong with the layout of one table or of all, and with how some queries use it. It changes no table.
 * @example const { findings } = await doctor(spark, { table: 'rides', queries });
 */
export async function doctor(spark: Session, options: DoctorOptions = {}): Promise<Diagnosis> {
  return (await import('./doctor/diagnose.js')).diagnose(spark, options);
}

/**
 * Picks layouts for the tables of a workload, and says when rewriting them pays back.
 * @example const { tables, paybackRuns } = await advise(spark, { queries, apply: true });
 */
export async function advise(spark: Session, options: AdviseOptions): Promise<Advice> {
  return (await import('./advice/advise.js')).adviseOn(spark, options);
}
