import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Image } from "../../../base/images";
import { oneLine } from "../../../base/text";
import { MAX_IMAGES } from "../limits";
import { focusInput } from "./host";
import { Icon, IconButton } from "./icons";
import { addressOf, readImage } from "./read-image";

export interface Attachment {
  readonly key: number;
  readonly name: string;
  /** Left out while the file is being read. */
  readonly image?: Image;
}

interface Attachments {
  readonly all: readonly Attachment[];
  /** Why files of the last batch were refused. */
  readonly refusals: readonly string[];
  readonly add: (files: Iterable<File>) => void;
  /** Those of a message that came back. All are kept, also past the limit. */
  readonly restore: (images: readonly Image[]) => void;
  readonly remove: (gone: readonly Attachment[]) => void;
  readonly dismiss: () => void;
}

let nextKey = 0;

/** The images of the message that is being written. */
export function useAttachments(): Attachments {
  const [all, setAll] = useState<readonly Attachment[]>([]);
  const [refusals, setRefusals] = useState<readonly string[]>([]);
  const remove = (gone: readonly Attachment[]): void =>
    setAll((held) => held.filter(({ key }) => !gone.some((each) => each.key === key)));
  const attach = async (file: File): Promise<void> => {
    const attachment = { key: nextKey++, name: oneLine(file.name, 60) };
    setAll((held) => [...held, attachment]);
    try {
      const image = await readImage(file);
      setAll((held) => held.map((each) => (each === attachment ? { ...each, image } : each)));
    } catch (error) {
      remove([attachment]);
      setRefusals((told) => [...told, `${attachment.name} ${(error as Error).message}`]);
    }
  };
  const add = ([...files]: Iterable<File>): void => {
    const room = Math.max(MAX_IMAGES - all.length, 0);
    setRefusals(files.length > room ? [`A message takes ${MAX_IMAGES} images. The others were left out.`] : []);
    for (const file of files.slice(0, room)) void attach(file);
    focusInput();
  };
  const restore = (images: readonly Image[]): void =>
    setAll((held) => [
      ...images.map((image, index) => ({ key: nextKey++, name: `image ${index + 1}`, image })),
      ...held,
    ]);
  return { all, refusals, add, restore, remove, dismiss: () => setRefusals([]) };
}

/** Takes files that are dropped anywhere on the page. Returns whether some are being dragged over it. */
export function useDrop(onDrop: (files: FileList) => void): boolean {
  const [isOver, setOver] = useState(false);
  useLayoutEffect(() => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragleave" ? event.relatedTarget !== null : event.type !== "drop");
      if (event.type === "drop") onDrop(event.dataTransfer.files);
    };
    const types = ["dragenter", "dragover", "dragleave", "drop"] as const;
    for (const type of types) document.addEventListener(type, listener);
    return () => types.forEach((type) => document.removeEventListener(type, listener));
  }, [onDrop]);
  return isOver;
}

export function AttachButton({ onPick }: { onPick: (files: FileList) => void }): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = (): void => {
    onPick(picker.current!.files!);
    // So that the same file can be picked again.
    picker.current!.value = "";
  };
  return (
    <>
      <IconButton icon="attach" label="Attach images" onClick={() => picker.current!.click()} />
      <input ref={picker} type="file" accept="image/*" multiple hidden onChange={onChange} />
    </>
  );
}

export function AttachmentList({ all, refusals, remove, dismiss }: Attachments): VNode {
  const andFocus = (act: () => void) => (): void => (act(), focusInput());
  return (
    <>
      {all.length > 0 && (
        <ul class="attachments" aria-label="Attached images">
          {all.map((attachment) => {
            const { key, name, image } = attachment;
            return (
              <li key={key} title={name}>
                {image ? <img src={addressOf(image)} alt={name} /> : <Icon name="loading" />}
                <IconButton icon="close" label={`Remove ${name}`} onClick={andFocus(() => remove([attachment]))} />
              </li>
            );
          })}
        </ul>
      )}
      {refusals.length > 0 && (
        <div class="refusals">
          <Icon name="warning" />
          <span role="alert">{refusals.join("\n")}</span>
          <IconButton icon="close" label="Dismiss" onClick={andFocus(dismiss)} />
        </div>
      )}
    </>
  );
}
