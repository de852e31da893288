import { ChartBar, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Job } from "../api/client";
import { currentProject } from "../projects/store";
import { fetchHistory } from "../run/history";
import type { Shown } from "../run/shown";
import { runAfresh } from "../run/store";
import { bytes, moment, nanoseconds } from "../ui/format";
import { useLoaded } from "../ui/useLoaded";
import { type Bench, fetchArtifact, HONEST_RUN, useArtifact } from "./artifacts";
import { Missing } from "./Missing";

interface Bar {
  label: string;
  note: string;
  value: number;
  spread?: [low: number, high: number];
  previous?: number;
}

function Bars({ title, bars, show }: { title: string; bars: Bar[]; show: (value: number) => string }): ReactNode {
  const longest = Math.max(...bars.flatMap(({ value, previous }) => [value, previous ?? 0]));
  // A busy machine gives a long tail, which runs off the edge so as not to squash the medians.
  const most = Math.min(1.5 * longest, Math.max(longest, ...bars.map(({ spread }) => spread?.[1] ?? 0)));
  const share = (value: number): string => `${(100 * value) / most}%`;
  return (
    <figure className="stack" aria-label={title}>
      <h3>{title}</h3>
      {bars.map(({ label, note, value, spread, previous }) => (
        <div key={label} className="bars">
          <div>
            <code>{label}</code>
            <p className="keys">{note}</p>
          </div>
          <div className="tracks" title={spread?.map(show).join(" to ")}>
            <div className="bar" style={{ width: share(value) }} />
            {spread && (
              <div className="spread" style={{ left: share(spread[0]), width: share(spread[1] - spread[0]) }} />
            )}
            {previous !== undefined && <div className="bar previous" style={{ width: share(previous) }} />}
          </div>
          <div className="figures">
            <strong>{show(value)}</strong>
            {previous !== undefined && <p className="keys">was {show(previous)}</p>}
          </div>
        </div>
      ))}
    </figure>
  );
}

const nameOf = ({ party, def }: { party: string; def: string }): string => `${party}: ${def}`;

function timeBars(bench: Bench, previous?: Bench): Bar[] {
  return bench.defs.map((row) => ({
    label: nameOf(row),
    note: `${bytes(row.bytes_sent + row.bytes_received)} on the wire, ${Math.round(100 * row.primitive_share)}% cryptography`,
    value: row.median_ns,
    spread: [row.p10_ns, row.p90_ns],
    previous: previous?.defs.find((other) => nameOf(other) === nameOf(row))?.median_ns,
  }));
}

function throughputBars(rows: Bench["throughput"], previous?: Bench): Bar[] {
  return rows.map((row) => ({
    label: bytes(row.payload_bytes),
    note: `${nanoseconds(row.median_ns)} each`,
    value: row.megabytes_per_second,
    previous: previous?.throughput.find(
      (other) => nameOf(other) === nameOf(row) && other.payload_bytes === row.payload_bytes,
    )?.megabytes_per_second,
  }));
}

async function previousBench(job?: Job): Promise<{ bench: Bench; at: string } | undefined> {
  if (!job) return undefined;
  const history = await fetchHistory(currentProject().id);
  const position = history.findIndex(({ id }) => id === job.id);
  const older = position < 0 ? [] : history.slice(position + 1);
  const previous = older.find(
    ({ status, through, expired }) => status === "succeeded" && through === "bench" && !expired,
  );
  return previous && { bench: await fetchArtifact(previous.id, "bench.json"), at: previous.created_at };
}

export function BenchmarksPane({ run, editable }: Shown): ReactNode {
  const artifact = useArtifact(run, "bench.json");
  const job = run?.job;
  const previous = useLoaded(job?.id ?? "", () => previousBench(job)).value;
  const bench = artifact.value;
  if (!bench)
    return <Missing run={run} artifact={artifact} icon={ChartBar} what="how fast each def is" stage="bench" />;
  return (
    <div className="sections">
      <div className="row legend muted">
        <span className="row">
          <span className="bar" /> This run: {bench.suite} suite, {bench.provider === "fast" ? "fast" : "libcrux"}{" "}
          provider{bench.scenario !== HONEST_RUN && `, scenario “${bench.scenario}”`}
        </span>
        {previous && (
          <span className="row">
            <span className="bar previous" /> Previous run, {moment(previous.at)}
          </span>
        )}
        {editable && (
          <button type="button" className="button" onClick={runAfresh}>
            <RotateCw /> Measure again
          </button>
        )}
      </div>
      {bench.defs.length > 0 && (
        <Bars
          title="Time per def: median, and 10th to 90th percentile"
          bars={timeBars(bench, previous?.bench)}
          show={nanoseconds}
        />
      )}
      {[...Map.groupBy(bench.throughput, nameOf)].map(([name, rows]) => (
        <Bars
          key={name}
          title={`Throughput by payload size, ${name}`}
          bars={throughputBars(rows, previous?.bench)}
          show={(rate) => `${Number(rate.toPrecision(3))} MB/s`}
        />
      ))}
      {bench.throughput.length === 0 && (
        <p className="muted">No def takes a payload of free length, so there is no chart by payload size.</p>
      )}
      {bench.not_timed.map((row) => (
        <p key={nameOf(row)} className="muted">
          <code>{nameOf(row)}</code> was not timed: {row.reason}
        </p>
      ))}
    </div>
  );
}
