import { install, type Clock } from "@sinonjs/fake-timers";

let clock: Clock;

/** Not the mock timers of Node 20, which can drop one timer when another is cleared. */
export function useFakeTime(now = 0): void {
  beforeEach(() => {
    clock = install({ now, toFake: ["setTimeout", "clearTimeout", "Date"], shouldClearNativeTimers: true });
  });
  afterEach(() => void clock.uninstall());
}

export const tick = (ms: number): void => void clock.tick(ms);
