import { CircleHelp, LoaderCircle, SearchCheck, Swords } from "lucide-react";
import type { ReactNode } from "react";
import { useView } from "../app/view";
import { useLive } from "../lsp/live";
import type { Shown } from "../run/shown";
import { Empty, Pending } from "../ui/Empty";
import { capitalised, counted } from "../ui/format";
import { Message } from "../ui/Prose";
import { AttackView } from "./AttackView";
import { SESSION_CHOICES, searchNow, useSearching } from "./live";
import { type Attack, type Search, useSearch } from "./useSearch";
import "./attack.css";

function SearchForm(): ReactNode {
  const online = useLive((live) => live.online);
  const sessions = useSearching((searching) => searching.sessions);
  return (
    <div className="row search-form">
      <label className="row">
        <span className="muted">Let the attacker start each def</span>
        <select
          className="field"
          value={sessions}
          onChange={({ target }) => useSearching.setState({ sessions: Number(target.value) })}
        >
          {SESSION_CHOICES.map((choice) => (
            <option key={choice} value={choice}>
              {counted(choice, "time")}
            </option>
          ))}
        </select>
      </label>
      <button type="button" className="button" disabled={!online} onClick={searchNow}>
        <Swords /> Search for an attack
      </button>
    </div>
  );
}

function Attacks({ attacks }: { attacks: Attack[] }): ReactNode {
  const chosen = useView((view) => view.attack);
  const attack = attacks[chosen] ?? attacks[0];
  return (
    <div className="stack attack">
      {attacks.length > 1 && (
        <fieldset className="row scenarios" aria-label="Attacks">
          {attacks.map((other, index) => (
            <button
              key={index}
              type="button"
              className="button"
              aria-pressed={other === attack}
              onClick={() => useView.setState({ attack: index })}
            >
              <span className="clip" title={other.goal}>
                <Message text={other.goal} />
              </span>
            </button>
          ))}
        </fieldset>
      )}
      {attack && <AttackView key={JSON.stringify(attack)} attack={attack} />}
    </div>
  );
}

function NoAttack({ search, editable }: { search?: Search; editable: boolean }): ReactNode {
  if (!search) {
    return (
      <Empty icon={Swords} title="Nothing was searched">
        {editable
          ? "When the checker rejects a program, Owlery looks for an attack on it. You can ask for a search of any program."
          : "A run looks for an attack only if the checker rejects its text."}
      </Empty>
    );
  }
  const title = capitalised(search.summary);
  switch (search.status) {
    case "running":
      return <Empty icon={LoaderCircle} title={`${title}…`} />;
    case "none":
      return (
        <Empty icon={SearchCheck} title={title}>
          That is no proof. An attack may need more sessions, or a weakness that a search on symbols cannot see.
        </Empty>
      );
    case "found":
      if (search.download) return <Pending loaded={search.download} />;
      return <Empty icon={Swords} title="This run found an attack, but its files have expired" />;
    case "undecided":
    case "skipped":
    case "cancelled":
      return <Empty icon={CircleHelp} title={<Message text={title} />} />;
  }
}

export function AttackPane(shown: Shown): ReactNode {
  const search = useSearch(shown);
  if (search?.attacks.length) return <Attacks attacks={search.attacks} />;
  return (
    <div className="no-attack">
      <NoAttack search={search} editable={shown.editable} />
      {shown.editable && <SearchForm />}
    </div>
  );
}
