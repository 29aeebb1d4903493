// The JSON view. CodeMirror lives in a shadow root, where it adds its styles in a way that the policy allows.
import { json } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--pass)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
]);

const theme = EditorView.theme({
  "&": { height: "min(70vh, 44rem)", minHeight: "24rem", color: "var(--ink)" },
  "&.cm-focused": { outline: "2px solid var(--accent)" },
  ".cm-scroller": { font: "var(--code)" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-gutters, .cm-tooltip, .cm-panels": {
    background: "var(--well) !important",
    color: "var(--muted) !important",
    border: "none !important",
  },
  ".cm-activeLine, .cm-activeLineGutter": { background: "transparent !important" },
  ".cm-selectionBackground": { background: "var(--tint) !important" },
});

/** @typedef {{ line: number, column: number, severity: "error" | "warning" | "info", message: string }} Finding */

/**
 * @param {HTMLElement} host
 * @param {(text: string) => void} onType
 */
export function open(host, onType) {
  const root = host.attachShadow({ mode: "open" });
  const shown = { text: "", findings: "[]" };
  const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
    if (!docChanged) return;
    shown.text = state.doc.toString();
    if (!transactions[0].annotation(Transaction.remote)) onType(shown.text);
  });
  const label = EditorView.contentAttributes.of({ "aria-label": "Card JSON", tabindex: "0" });
  const view = new EditorView({
    root,
    parent: root,
    extensions: [basicSetup, json(), syntaxHighlighting(colours), lintGutter(), theme, listener, label],
  });
  /** @param {number} line @param {number} column */
  function place(line, column) {
    const { from, to } = view.state.doc.line(Math.min(line, view.state.doc.lines));
    return Math.min(from + column - 1, to);
  }
  return {
    /** @param {string} text @param {string} findings as JSON */
    show(text, findings) {
      if (text !== shown.text) {
        shown.findings = "";
        const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
        view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations });
      }
      if (findings === shown.findings) return;
      shown.findings = findings;
      const marks = /** @type {Finding[]} */ (JSON.parse(findings)).map(({ line, column, severity, message }) => {
        const from = place(line, column);
        return { from, to: view.state.doc.lineAt(from).to, severity, message };
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },
    /** @param {number} line @param {number} column */
    goTo(line, column) {
      view.dispatch({ selection: { anchor: place(line, column) }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}
