/** Lets long work give the event loop back: `if (pace.due()) await pace.pause()`. */
export interface Pace {
  due(): boolean;
  /** It may reject, to abandon the work. */
  pause(): Promise<void>;
}
