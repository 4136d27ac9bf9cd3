import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import {
  bracketMatching,
  codeFolding,
  foldable,
  foldEffect,
  foldGutter,
  foldKeymap,
  forceParsing,
  HighlightStyle,
  syntaxHighlighting,
} from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { diff } from '@codemirror/merge';
import { type Text, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

/** The parts of a save that say least about the game start folded. The first node is the root. */
const FOLDED = /^ {2}"(info|state|classes|scenes|links)"|(?<=^ {2}"nodes": \[\n) {4}\{/gm;

const colors = HighlightStyle.define([
  { tag: tags.propertyName, color: '#9aa5c0' },
  { tag: tags.string, color: '#8fe3b8' },
  { tag: [tags.number, tags.bool, tags.null], color: '#ffd98a' },
]);

const theme = EditorView.theme(
  {
    '&': { height: '100%', fontSize: '12px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-gutters': { background: 'var(--well)', color: '#7683a3', border: 'none' },
    '.cm-foldPlaceholder': { background: 'var(--line)', color: 'inherit', border: 'none', padding: '0 4px' },
    '.cm-lintRange-error': { background: '#ff8f8f33', textDecoration: 'underline wavy var(--bad)' },
  },
  { dark: true },
);

/** A folded node still shows its name. */
const folding = codeFolding({
  preparePlaceholder: (state, { from, to }) =>
    /^\s*"id":.*\n(?:.*\n){0,2}?\s*"(?:name|placed)": "(.*?)"/.exec(state.sliceDoc(from, to))?.[1] ?? '…',
  placeholderDOM: (_, onclick, textContent: string) =>
    Object.assign(document.createElement('span'), { className: 'cm-foldPlaceholder', textContent, onclick }),
});

interface Handlers {
  onEdit: () => void;
  onSubmit: () => void;
  onLeave: () => void;
}

/** CodeMirror, set up for a save. */
export class JsonView {
  readonly #view: EditorView;

  constructor(host: HTMLElement, doc: string, { onEdit, onSubmit, onLeave }: Handlers) {
    const keys = Object.entries({ 'Mod-Enter': onSubmit, Escape: onLeave }).map(([key, action]) => ({
      key,
      run: () => (action(), true),
    }));
    const extensions = [
      [
        lineNumbers(),
        foldGutter(),
        folding,
        history(),
        bracketMatching(),
        json(),
        syntaxHighlighting(colors),
        theme,
      ],
      keymap.of([...keys, ...defaultKeymap, ...historyKeymap, ...foldKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'The save as JSON' }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote))) onEdit();
      }),
    ];
    // In a shadow root its styles need no leave from a Content Security Policy.
    const root = host.attachShadow({ mode: 'open' });
    this.#view = new EditorView({ doc, extensions, root, parent: root });
    this.#foldTables();
  }

  get text(): Text {
    return this.#view.state.doc;
  }

  /** Changes only what differs, so that folds and the place on screen stay. */
  show(text: string): void {
    const view = this.#view;
    const changes = diff(view.state.doc.toString(), text, { scanLimit: 5000 }).map(
      ({ fromA, toA, fromB, toB }) => ({
        from: fromA,
        to: toA,
        insert: text.slice(fromB, toB),
      }),
    );
    view.dispatch({
      changes,
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }

  mark(mistake?: Diagnostic): void {
    this.#view.dispatch(setDiagnostics(this.#view.state, mistake ? [mistake] : []));
  }

  /** Moves the cursor there, which also unfolds it. */
  goTo(position: number): void {
    this.#view.dispatch({
      selection: { anchor: position },
      effects: EditorView.scrollIntoView(position, { y: 'center' }),
    });
    this.#view.focus();
  }

  #foldTables(): void {
    const view = this.#view;
    forceParsing(view, view.state.doc.length, 1000);
    for (const { index } of this.text.toString().matchAll(FOLDED)) {
      const line = this.text.lineAt(index);
      const range = foldable(view.state, line.from, line.to);
      if (range) view.dispatch({ effects: foldEffect.of(range) });
    }
  }
}
