import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { isMeant } from "../mentions";
import { post, useHostMessages } from "./host";

interface Matches {
  readonly paths: readonly string[];
  /** The one that Enter takes: a plain match, or what the arrow keys chose. */
  readonly active: string | undefined;
  readonly move: (step: number) => void;
}

/** The files that match `query`. Those of the last query stay until the host has answered. */
export function useFileMatches(query: string | undefined): Matches {
  const [paths, setPaths] = useState<readonly string[]>([]);
  const [chosen, setChosen] = useState<string>();
  useLayoutEffect(() => (query === undefined ? setPaths([]) : post({ type: "complete", query })), [query]);
  useHostMessages((message) => {
    if (message.type === "files" && message.query === query) setPaths(message.paths);
  });
  useLayoutEffect(() => setChosen(undefined), [query]);
  const shown = query === undefined ? [] : paths;
  const active =
    shown.find((path) => path === chosen) ??
    shown.find((path) => path === query) ??
    shown.find((path) => isMeant(path, query!));
  const move = (step: number): void =>
    setChosen(shown.at(active ? (shown.indexOf(active) + step) % shown.length : Math.min(step, 0)));
  return { paths: shown, active, move };
}

export function FileList(props: { paths: readonly string[]; active?: string; onPick: (path: string) => void }): VNode {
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
