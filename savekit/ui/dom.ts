type Child = Node | string | false | undefined;

/** Its `part` names serve the menu's own styles and a game's `::part()` alike. Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (part) made.setAttribute('part', part);
  made.append(...children.filter((child): child is Node | string => !!child));
  return made;
}

export function button(label: string, onClick: () => unknown, part = ''): HTMLButtonElement {
  const made = element('button', `button ${part}`.trim(), label);
  made.type = 'button';
  made.addEventListener('click', () => void onClick());
  return made;
}

/** A heading that can be given the focus, so that a screen reader says where the player now is. */
export function heading(text: string): HTMLHeadingElement {
  return Object.assign(element('h2', 'title', text), { tabIndex: -1 });
}

/** Leaves equal text alone, which a screen reader would announce again. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function focusedNear(node: Node): HTMLElement | null {
  return (node.getRootNode() as ShadowRoot).activeElement as HTMLElement | null;
}

/** Makes these the children. Those that are in order stay where they are, and so keep the focus and a click. */
export function setChildren(parent: Element, children: readonly Element[]): void {
  const wanted = new Set(children);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

export function download(bytes: Uint8Array, fileName: string): void {
  const href = URL.createObjectURL(new Blob([bytes as BlobPart], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  // Some browsers read it only once the player has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
