import type { VNode } from "preact";
import type { ShownQuestion } from "../protocol";
import { focusInput, post } from "./host";
import { Icon } from "./icons";
import { Reply } from "./reply";

/** A choice only sends a message. So it stands in the log, and has none of a request's colours. */
export function Question({ question, isOpen }: { question: ShownQuestion; isOpen: boolean }): VNode {
  const { id, text, choices } = question;
  const choose = (choice: number): void => {
    focusInput();
    post({ type: "choose", question: id, choice });
  };
  return (
    <div class="question" role="group" aria-label="Question">
      <div class="asked">
        <Icon name="comment-discussion" />
        <Reply text={text} />
      </div>
      {isOpen && choices.length > 0 && (
        <div class="choices">
          {choices.map((choice, index) => (
            <button key={index} dir="auto" onClick={() => choose(index)}>
              {choice}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
