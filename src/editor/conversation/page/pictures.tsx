import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Image } from "../../../base/images";
import { addressOf } from "./read-image";

/** The images of a message or a result. A click shows one at full width. */
export function Pictures({ images = [] }: { images?: readonly Image[] }): VNode | null {
  const [enlarged, setEnlarged] = useState<number>();
  if (images.length === 0) return null;
  return (
    <div class="pictures">
      {images.map((image, index) => (
        <button
          key={index}
          aria-expanded={index === enlarged}
          title={index === enlarged ? "Shrink" : "Enlarge"}
          onClick={() => setEnlarged(index === enlarged ? undefined : index)}
        >
          <img src={addressOf(image)} alt={`Image ${index + 1} of ${images.length}`} />
        </button>
      ))}
    </div>
  );
}
