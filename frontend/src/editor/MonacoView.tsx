import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { light, onPointing } from "./lighting";
import { monaco, plainBrackets, sharedOptions } from "./monaco";

interface Props {
  label: string;
  /** Its extension chooses the colours, unless `language` does. */
  path: string;
  language?: string;
  text: string;
  lit?: number[];
  /** Whether to scroll the lit lines into view. */
  follow?: boolean;
  /** Whether text arrives at the end, and the view should keep up with it. */
  growing?: boolean;
  onPoint?: (line: number) => void;
  /** Called once the editor holds the text. */
  onReady?: (editor: monaco.editor.IStandaloneCodeEditor) => void;
}

let views = 0;

export function MonacoView(props: Props): ReactNode {
  const { label, path, language, text, lit, follow = false, growing, onPoint, onReady } = props;
  const element = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<monaco.editor.IStandaloneCodeEditor>();
  const pointed = useEffectEvent((line: number) => onPoint?.(line));

  useEffect(() => {
    if (!element.current) return;
    const model = monaco.editor.createModel(
      "",
      language,
      monaco.Uri.from({ scheme: "view", path: `/${views++}/${path}` }),
    );
    model.updateOptions({ ...plainBrackets, tabSize: 2 });
    const created = monaco.editor.create(element.current, {
      ...sharedOptions,
      model,
      ariaLabel: label,
      readOnly: true,
      tabFocusMode: true,
      fontSize: 12,
      lineHeight: 19,
      folding: false,
      renderLineHighlight: "none",
      wordWrap: growing ? "off" : "on",
      wrappingIndent: "indent",
      guides: { indentation: false },
      overviewRulerLanes: 0,
    });
    onPointing(created, pointed);
    setEditor(created);
    return () => {
      created.dispose();
      model.dispose();
    };
  }, [label, path, language, growing]);

  useEffect(() => {
    const model = editor?.getModel();
    if (!editor || !model) return;
    const shown = model.getValue();
    const atEnd = editor.getScrollTop() + editor.getLayoutInfo().height >= editor.getScrollHeight() - 40;
    const end = model.getFullModelRange().collapseToEnd();
    if (growing && text.startsWith(shown)) model.applyEdits([{ range: end, text: text.slice(shown.length) }]);
    else model.setValue(text);
    if (growing && atEnd) editor.setScrollTop(editor.getScrollHeight());
  }, [editor, text, growing]);

  useEffect(() => editor && onReady?.(editor), [editor, onReady]);
  useEffect(() => editor && light(editor, lit ?? [], follow), [editor, lit, follow]);

  return <div ref={element} className="code" />;
}
