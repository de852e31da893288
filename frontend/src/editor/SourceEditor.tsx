import { type ReactNode, useEffect, useRef } from "react";
import { useView } from "../app/view";
import { useWorkspace } from "../projects/store";
import { point, useLinking } from "../results/linking";
import { useShown } from "../run/shown";
import { explainAbsence, revealPosition, useCursor } from "./cursor";
import { stepRename } from "./fileRenames";
import { light, onPointing } from "./lighting";
import { modelOf, pathOf } from "./models";
import { monaco, sharedOptions } from "./monaco";
import { selectionIn } from "./textArea";

/** Goes on from where the user is in the plain editor. */
function takeOver(editor: monaco.editor.IStandaloneCodeEditor, plain: HTMLTextAreaElement): void {
  editor.setSelection(selectionIn(plain));
  editor.setScrollTop(plain.scrollTop, monaco.editor.ScrollType.Immediate);
  if (document.activeElement === plain) editor.focus();
  // A dialog hands the focus back to where it was, and the plain editor will be gone by then.
  const regainFocus = (): unknown => document.activeElement === document.body && editor.focus();
  document.querySelector("dialog[open]")?.addEventListener("close", regainFocus);
}

/** Monaco ignores the keys for rename and format where nothing provides them. */
function answerIdleKeys(): monaco.IDisposable[] {
  const { KeyCode, KeyMod } = monaco;
  const command = "owl.explainAbsence";
  const formatKeys = navigator.platform.startsWith("Linux")
    ? KeyMod.CtrlCmd | KeyMod.Shift | KeyCode.KeyI
    : KeyMod.Shift | KeyMod.Alt | KeyCode.KeyF;
  const inEditor = "editorTextFocus && !editorReadonly";
  return [
    monaco.editor.addCommand({ id: command, run: explainAbsence }),
    monaco.editor.addKeybindingRules([
      { command, keybinding: KeyCode.F2, when: `${inEditor} && !editorHasRenameProvider` },
      { command, keybinding: formatKeys, when: `${inEditor} && !editorHasDocumentFormattingProvider` },
    ]),
  ];
}

function undoFileRename(event: monaco.IKeyboardEvent): void {
  const { CtrlCmd, Shift } = monaco.KeyMod;
  const { KeyY, KeyZ } = monaco.KeyCode;
  const isRedo = event.equals(CtrlCmd | Shift | KeyZ) || event.equals(CtrlCmd | KeyY);
  if (!isRedo && !event.equals(CtrlCmd | KeyZ)) return;
  const direction = isRedo ? "redo" : "undo";
  if (!stepRename(direction, (path) => void modelOf(path)?.[direction]())) return;
  event.preventDefault();
  event.stopPropagation();
}

function mount(element: HTMLElement): () => void {
  const editor = monaco.editor.create(element, {
    ...sharedOptions,
    model: null,
    ariaLabel: "Owl source. Press Control M, then Tab, to leave the editor.",
    glyphMargin: true,
    lineDecorationsWidth: 8,
    wordBasedSuggestions: "off",
    wordWrap: "on",
    wrappingIndent: "indent",
    // After a word that is already whole, Enter starts a line.
    acceptSuggestionOnEnter: "smart",
    "semanticHighlighting.enabled": true,
  });
  const viewStates = new WeakMap<monaco.editor.ITextModel, monaco.editor.ICodeEditorViewState | null>();
  function trackCursor(): void {
    const position = editor.getPosition();
    if (position) useCursor.setState({ line: position.lineNumber, column: position.column });
  }
  function showCurrentFile(): void {
    const shown = editor.getModel();
    const wanted = modelOf(useWorkspace.getState().path);
    if (shown === wanted) return;
    if (shown) viewStates.set(shown, editor.saveViewState());
    editor.setModel(wanted);
    if (wanted) editor.restoreViewState(viewStates.get(wanted) ?? null);
    trackCursor();
  }
  const opener = monaco.editor.registerEditorOpener({
    openCodeEditor(_source, uri, target) {
      const start = monaco.Range.isIRange(target) ? monaco.Range.getStartPosition(target) : target;
      revealPosition(pathOf(uri), start?.lineNumber ?? 1, start?.column ?? 1);
      return true;
    },
  });
  const idleKeys = answerIdleKeys();
  editor.onDidChangeCursorPosition(trackCursor);
  editor.onKeyDown((event) => editor.hasTextFocus() && undoFileRename(event));
  onPointing(editor, (line) => point({ pane: "owl", file: useWorkspace.getState().path, line }));
  const unsubscribe = useWorkspace.subscribe(showCurrentFile);
  showCurrentFile();
  const { plain } = useCursor.getState();
  if (plain) takeOver(editor, plain);
  useCursor.setState({ editor });
  return () => {
    useCursor.setState({ editor: undefined });
    unsubscribe();
    for (const added of [opener, ...idleKeys]) added.dispose();
    editor.dispose();
  };
}

export function SourceEditor(): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const editor = useCursor((state) => state.editor);
  const path = useWorkspace((state) => state.path);
  const { lit, pointed } = useLinking();
  const isOnShow = useShown((shown) => shown.editable);
  useEffect(() => (element.current ? mount(element.current) : undefined), []);
  const narrow = useView((view) => view.result === "Code");
  useEffect(
    () => editor?.updateOptions({ wordWrap: narrow ? "off" : "on", fontSize: narrow ? 12 : 13 }),
    [editor, narrow],
  );
  useEffect(() => {
    const lines = lit.filter(({ file }) => isOnShow && file === path).map(({ line }) => line);
    return editor && light(editor, lines, pointed !== "owl");
  }, [editor, lit, isOnShow, pointed, path]);
  return <div ref={element} className="code" />;
}
