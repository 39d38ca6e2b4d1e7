import type { SingleBar } from 'cli-progress';
import type { Progress } from '../index.js';
import { escapeControls } from '../text/control-characters.js';

/** Work that ends sooner than this shows no bar. */
const QUIET_MILLISECONDS = 300;

/** A bar on standard error, if that is a terminal. */
export class ProgressBar {
  readonly #bar: SingleBar | undefined;
  #firstReport: number | undefined;

  private constructor(bar: SingleBar | undefined) {
    this.#bar = bar;
  }

  static async create(): Promise<ProgressBar> {
    if (!process.stderr.isTTY) return new ProgressBar(undefined);
    const { SingleBar, Presets } = (await import('cli-progress')).default;
    const style = { format: '{bar} {percentage}% {activity}', barsize: 30, clearOnComplete: true, linewrap: true };
    return new ProgressBar(new SingleBar(style, Presets.shades_classic));
  }

  readonly report = ({ activity, fraction }: Progress): void => {
    this.#firstReport ??= performance.now();
    if (!this.#bar || performance.now() - this.#firstReport < QUIET_MILLISECONDS) return;
    const label = { activity: escapeControls(activity).slice(0, 40) };
    if (this.#bar.isActive) this.#bar.update(fraction, label);
    else this.#bar.start(1, fraction, label);
  };

  /** Takes the bar off the screen, to make way for output. */
  clear(): void {
    if (this.#bar?.isActive) this.#bar.stop();
    this.#firstReport = undefined;
  }
}
