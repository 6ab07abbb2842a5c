import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_END_PX = 8;

interface Following {
  /** For an element that scrolls, and has one child. */
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly isAway: boolean;
  readonly onScroll: () => void;
  /** Keeps the place through the next change of size, such as a row that opens. */
  readonly hold: () => void;
  readonly jump: () => void;
}

/** Stays at the end of growing content, until the user scrolls up. */
export function useFollowing(): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const lastTop = useRef(0);
  const [isAway, setAway] = useState(false);
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    // Growth alone never ends the following: only a move upwards does.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) follows.current = true;
    else if (scrollTop < lastTop.current) follows.current = false;
    lastTop.current = scrollTop;
    setAway(!follows.current);
  };
  const onResize = (): void => {
    if (follows.current) scroller.current!.scrollTop = scroller.current!.scrollHeight;
    onScroll();
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(onResize);
    observer.observe(scroller.current!);
    observer.observe(scroller.current!.firstElementChild!);
    return () => observer.disconnect();
  }, []);
  return {
    scroller,
    isAway,
    onScroll,
    hold: () => (follows.current = false),
    jump() {
      follows.current = true;
      onResize();
    },
  };
}
