interface Parts {
  always: HTMLButtonElement;
  answers: HTMLFieldSetElement;
  message: HTMLInputElement;
  next: HTMLButtonElement;
}

export type Child = Node | string | undefined;

export function byId<Id extends string>(id: Id): Id extends keyof Parts ? Parts[Id] : HTMLElement {
  return document.getElementById(id) as Id extends keyof Parts ? Parts[Id] : HTMLElement;
}

export function present(children: readonly Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

/** Text enters the page only as text nodes. */
export function element(tag: string, className = "", ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

/** Leaves the same text alone, which a screen reader would announce again. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}
