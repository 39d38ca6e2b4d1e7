import { MB } from '../text/bytes.js';

/** About what a paused query holds outside JavaScript's heap. */
const STREAM_BYTES = 16 * MB;

/** Ends the streams whose readers let go of them with neither `return()` nor a last `next()`. */
export class DroppedStreams {
  readonly #registry = new FinalizationRegistry<AsyncGenerator<unknown>>((stream) => {
    stream.return(undefined).catch(() => {});
  });

  /** Used again, so that streams that end well cause no collection. */
  #spare: Buffer | undefined;

  async *watch<T>(stream: AsyncGenerator<T>): AsyncGenerator<T> {
    // Only this generator holds the buffer. It is never touched, so it takes no pages, but the garbage collector
    // counts its size, and so runs as often as if it could see the query's memory.
    const weight = this.#spare ?? Buffer.allocUnsafeSlow(STREAM_BYTES);
    this.#spare = undefined;
    this.#registry.register(weight, stream, weight);
    try {
      yield* stream;
    } finally {
      this.#registry.unregister(weight);
      this.#spare = weight;
    }
  }
}
