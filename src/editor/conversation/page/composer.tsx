import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { mentionAtEnd, mentionOf } from "../mentions";
import type { Status } from "../protocol";
import { AttachmentList, useAttachments, useDrop, type Attachment } from "./attachments";
import { FileList, useFileMatches } from "./file-list";
import { post, savedDraft, useHostMessages } from "./host";
import { Toolbar } from "./toolbar";

/** Safari and some input methods end a composition before its last key arrives, and mark that key with this code. */
const COMPOSING = 229;

export function Composer({ status, isFollowUp }: { status: Status; isFollowUp: boolean }): VNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const sending = useRef<{ text: string; attached: readonly Attachment[] } | undefined>(undefined);
  const attachments = useAttachments();
  const isDropping = useDrop(attachments.add);
  const images = attachments.all.flatMap(({ image }) => image ?? []);
  const isReading = images.length < attachments.all.length;
  const [draft, setDraft] = useState(savedDraft.read);
  const [hasFocus, setFocus] = useState(false);
  const [mention, setMention] = useState<ReturnType<typeof mentionAtEnd>>();
  const matches = useFileMatches(hasFocus ? mention?.query : undefined);

  // Also while it is empty: the next key may be on its way.
  const isEmpty = draft === "";
  useLayoutEffect(() => post({ type: "typing", isTyping: hasFocus, isEmpty }), [hasFocus, isEmpty]);
  useLayoutEffect(() => {
    input.current!.value = draft;
    if (document.hasFocus()) input.current!.focus();
  }, []);

  // The element owns its text, so that no update from the host can disturb typing.
  const onEdit = (): void => {
    const { value, selectionStart } = input.current!;
    setDraft(value);
    savedDraft.write(value);
    setMention(mentionAtEnd(value.slice(0, selectionStart)));
  };
  const send = (): void => {
    const { value } = input.current!;
    if (sending.current !== undefined || value.trim() === "" || isReading) return;
    sending.current = { text: value, attached: attachments.all };
    attachments.dismiss();
    post({ type: "send", text: value.trim(), images });
  };
  useHostMessages((message) => {
    if (message.type !== "sent") return;
    const { text: sent = "", attached = [] } = sending.current ?? {};
    sending.current = undefined;
    // What was typed since stays.
    if (message.taken && input.current!.value.startsWith(sent)) input.current!.setRangeText("", 0, sent.length);
    if (message.taken) attachments.remove(attached);
    onEdit();
  });
  // Not while a message is on its way: its text must still lead the input when that is cleared.
  useLayoutEffect(() => {
    if (status.hasReturned && !sending.current) post({ type: "takeReturned" });
  });
  useHostMessages((message) => {
    if (message.type !== "returned") return;
    const { value } = input.current!;
    input.current!.setRangeText(message.texts.join("\n\n") + (value && "\n\n"), 0, 0, value ? "preserve" : "end");
    attachments.restore(message.images);
    onEdit();
    setMention(undefined);
    if (document.hasFocus()) input.current!.focus();
  });
  const onPaste = (event: ClipboardEvent): void => {
    const { files, types } = event.clipboardData!;
    // An office program adds a picture of the text that was copied.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attachments.add(files);
  };
  const complete = (path: string): void => {
    const { value, selectionStart } = input.current!;
    const isUnfinished = /[:-]$/.test(mention!.lines) || /^:?\d/.test(value.slice(selectionStart));
    const text = `${mentionOf(path)}${mention!.lines}${isUnfinished ? "" : " "}`;
    input.current!.setRangeText(text, mention!.start, selectionStart, "end");
    onEdit();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    const { paths, active, move } = matches;
    const keys: Record<string, () => void> =
      paths.length > 0
        ? {
            // A path that is typed in full needs no second Enter.
            Enter: () =>
              !active || (active === mention?.query && !draft.includes(`@"${active}`)) ? send() : complete(active),
            Tab: () => complete(active ?? paths[0]!),
            ArrowUp: () => move(-1),
            ArrowDown: () => move(1),
            Escape: () => setMention(undefined),
          }
        : { Enter: send };
    const act = keys[event.key];
    if (act) event.preventDefault();
    else if (/^(Arrow|Home|End)/.test(event.key)) setMention(undefined);
    act?.();
  };

  return (
    <div class={isDropping ? "composer dropping" : "composer"}>
      {matches.paths.length > 0 && <FileList paths={matches.paths} active={matches.active} onPick={complete} />}
      <AttachmentList {...attachments} />
      <textarea
        ref={input}
        rows={1}
        dir="auto"
        aria-label="Message to the agent"
        aria-autocomplete="list"
        aria-controls={matches.paths.length > 0 ? "files" : undefined}
        aria-activedescendant={matches.active && `file-${matches.paths.indexOf(matches.active)}`}
        placeholder={isDropping ? "Drop images to attach them" : placeholderOf(status, isFollowUp, images.length > 0)}
        onInput={onEdit}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onPointerDown={() => setMention(undefined)}
        onFocus={() => setFocus(true)}
        onBlur={() => setFocus(false)}
      />
      <Toolbar status={status} canSend={draft.trim() !== "" && !isReading} onSend={send} onAttach={attachments.add} />
    </div>
  );
}

function placeholderOf({ state, question }: Status, isFollowUp: boolean, hasImages: boolean): string {
  if (hasImages) return "Add a few words to send";
  if (state === "running") return "Queue a message";
  if (question) return "Answer in your own words";
  return isFollowUp ? "Follow up" : "Describe a task";
}
