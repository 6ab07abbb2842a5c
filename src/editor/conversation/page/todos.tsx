import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../protocol";
import { Icon } from "./icons";

const STATUSES = {
  pending: { icon: "circle-large", word: "To do" },
  active: { icon: "arrow-circle-right", word: "In progress" },
  done: { icon: "pass-filled", word: "Done" },
};

/** One line with the step in hand, which opens to the whole list. */
export function Todos({ todos }: Pick<Status, "todos">): VNode | null {
  const [isOpen, setOpen] = useState(false);
  if (todos.length === 0) return null;
  const done = todos.filter(({ status }) => status === "done").length;
  const next = todos.find(({ status }) => status === "active") ?? todos.find(({ status }) => status === "pending");
  const step = next?.text ?? "All done";
  return (
    <section class="todos" aria-label="To-do list">
      <button
        aria-expanded={isOpen}
        aria-label={`To-do list, ${done} of ${todos.length} done: ${step}`}
        title={step}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <span class="step">{isOpen ? "To-do list" : step}</span>
        <span class="count">
          {done}/{todos.length}
        </span>
      </button>
      {isOpen && (
        <ol tabIndex={0} aria-label="Steps">
          {todos.map(({ text, status }, index) => (
            <li key={index} class={status}>
              <Icon name={STATUSES[status].icon} />
              <span class="unseen">{STATUSES[status].word}: </span>
              <span dir="auto">{text}</span>
            </li>
          ))}
        </ol>
      )}
      <progress value={done} max={todos.length} aria-hidden="true" />
    </section>
  );
}
