import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Consequence, LineCounts } from "../../../present/request-parts";
import type { ShownFile, ShownRequest } from "../request-protocol";
import { focusInput, post } from "./host";
import { Icon } from "./icons";

const SETTLE_MS = 500;
const OPTIONAL = "Git-ignored output to bring along";
const TITLES = { call: "Approval needed", plan: "Plan ready", question: "Paused", draft: "Review the draft" };

export function RequestCard({ request, position }: { request: ShownRequest; position: number }): VNode {
  const { id, kind, run, call, lines, facts, choices, files, hasDiff, isSecondLook } = request;
  const optional = files.filter(({ isOptional }) => isOptional);
  // A card that has just appeared or moved up may be under a click that was meant for something else.
  const [settledAt, setSettledAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(position), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [position]);
  const isSettled = settledAt === position;
  const answer = (label: string, { detail: clicks }: MouseEvent): void => {
    if (!isSettled || clicks > 1) return;
    // The button is about to go, and a keyboard's place with it.
    if (clicks === 0) focusInput();
    post({ type: "answer", request: id, label });
  };
  return (
    <section class="request" aria-label={TITLES[kind]}>
      {(run ?? call?.asker) && (
        <p class="origin">
          {run && (
            <>
              Run: <b>{run}</b>{" "}
            </>
          )}
          {call?.asker}
        </p>
      )}
      <header>
        <Icon name="bell-dot" />
        <h2>
          {call?.title ?? TITLES[kind]} <Counts counts={call?.counts} />
        </h2>
        {kind !== "question" && (
          <button class="link" onClick={() => post({ type: "show", request: id })}>
            {hasDiff ? "Show diff" : kind === "plan" ? "Show plan" : "Details"}
          </button>
        )}
      </header>
      {call && call.code.length > 0 && (
        <pre tabIndex={0}>
          {call.code.map(({ text, isMarked }) =>
            isMarked ? <mark title="This needs your consent">{text}</mark> : text,
          )}
        </pre>
      )}
      {lines.map((line, index) => (
        <p key={index}>{line}</p>
      ))}
      {isSecondLook && hasDiff && (
        <p>
          <button class="link" onClick={() => post({ type: "showAll", request: id })}>
            Show all changes
          </button>
        </p>
      )}
      {facts.length > 0 && (
        <ul class="facts" aria-label="Report">
          {facts.map(({ icon, tone, label, text }, index) => (
            <li key={index} class={tone}>
              <Icon name={icon} />
              <span>
                {label && <b>{label}: </b>}
                {text}
              </span>
            </li>
          ))}
        </ul>
      )}
      <FileBoxes request={id} name="Files to change" files={files.filter(({ isOptional }) => !isOptional)} />
      {optional.length > 0 && <h3>{OPTIONAL}</h3>}
      <FileBoxes request={id} name={OPTIONAL} files={optional} />
      {call && <Consequences consequences={call.consequences} />}
      {call?.always && <p class="always">{call.always}</p>}
      <div class="buttons">
        {choices.map((label, index) => (
          <button
            key={label}
            class={index === 0 ? "primary" : undefined}
            aria-disabled={!isSettled}
            onClick={(event) => answer(label, event)}
          >
            {label}
          </button>
        ))}
      </div>
    </section>
  );
}

function Counts({ counts }: { counts: LineCounts | undefined }): VNode {
  const { added = 0, removed = 0 } = counts ?? {};
  return (
    <span class="counts">
      {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  );
}

function Consequences({ consequences }: { consequences: readonly Consequence[] }): VNode {
  const iconOf = ({ topic, level }: Consequence): string =>
    topic === "undo" ? "discard" : level === "safe" ? "device-desktop" : "globe";
  return (
    <ul class="consequences">
      {consequences.map((each) => (
        <li key={each.topic} class={each.level}>
          <Icon name={iconOf(each)} />
          {each.text}
        </li>
      ))}
    </ul>
  );
}

function FileBoxes(props: { request: string; name: string; files: readonly ShownFile[] }): VNode | null {
  const { request, name, files } = props;
  if (files.length === 0) return null;
  return (
    <div class="files" role="group" aria-label={name}>
      {files.map((file) => (
        <FileBox key={file.path} request={request} {...file} />
      ))}
    </div>
  );
}

function FileBox({ request, path, name, state, note, counts, accepted }: ShownFile & { request: string }): VNode {
  const box = useRef<HTMLInputElement>(null);
  // Not `checked`: any redraw between a click and the host's echo of it would take the click back.
  useLayoutEffect(() => void (box.current!.checked = accepted), [accepted]);
  return (
    <label>
      <input
        ref={box}
        type="checkbox"
        onChange={() => post({ type: "tick", request, path, accepted: box.current!.checked })}
      />
      <span class="name">
        {name} {note && <span class="note">({note})</span>}
      </span>{" "}
      <span class={`state ${state ?? ""}`}>{state}</span> <Counts counts={counts} />
    </label>
  );
}
