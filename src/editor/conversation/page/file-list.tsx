import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { post, useHostMessages } from "./host";

interface Matches {
  readonly paths: readonly string[];
  readonly active: string | undefined;
  readonly move: (step: number) => void;
}

/** The files that match `query`. Those of the last query stay until the host has answered. */
export function useFileMatches(query: string | undefined): Matches {
  const [paths, setPaths] = useState<readonly string[]>([]);
  const [index, setIndex] = useState(0);
  useLayoutEffect(() => (query === undefined ? setPaths([]) : post({ type: "complete", query })), [query]);
  useHostMessages((message) => {
    if (message.type !== "files" || message.query !== query) return;
    setPaths(message.paths);
    setIndex(0);
  });
  return {
    paths,
    active: query === undefined ? undefined : paths[index],
    move: (step) => setIndex((index + step + paths.length) % paths.length),
  };
}

export function FileList(props: { paths: readonly string[]; active: string; onPick: (path: string) => void }): VNode {
  const { paths, active, onPick } = props;
  useLayoutEffect(() => {
    document.querySelector("#files [aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [active]);
  return (
    // The input keeps the focus.
    <ul id="files" role="listbox" aria-label="Files" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
      {paths.map((path, index) => {
        const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
        return (
          <li
            key={path}
            id={`file-${index}`}
            role="option"
            aria-label={path}
            aria-selected={path === active}
            onClick={() => onPick(path)}
          >
            {path.slice(cut + 1)} <small>{path.slice(0, Math.max(cut, 0))}</small>
          </li>
        );
      })}
    </ul>
  );
}
