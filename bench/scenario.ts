/** One way of doing a scenario's work. Each runs in a process of its own, so that its memory can be measured. */
export interface Contender {
  readonly name: string;
  /** Sets up, untimed, and gives the work to time. */
  open(context: Context): Promise<Trial>;
}

export interface Trial {
  /** Untimed, before each run. */
  reset?(): Promise<void>;
  run(): Promise<void>;
  /** Untimed. Rows that must agree, in any order, with those of every other contender. */
  rows(): Promise<readonly (readonly unknown[])[]>;
  /** Untimed. Anything else worth reporting, such as files skipped. */
  facts?(): Promise<string>;
  /** The process that does the work, where it is not this one. */
  readonly pid?: number;
  close(): Promise<void>;
}

export interface Context {
  /** Kept between runs. It holds `flat/rides/`, `flat/payouts/` and a `warehouse/` with both bucketed. */
  readonly data: string;
  /** An empty folder for this contender. */
  readonly scratch: string;
  /** 1 is full size. */
  readonly scale: number;
}

/** The first contender is ours; ratios are to its time. */
export interface Scenario {
  readonly name: string;
  /** Makes further data under `data`, unless it is there. */
  prepare?(context: Context): Promise<void>;
  readonly contenders: readonly Contender[];
}
