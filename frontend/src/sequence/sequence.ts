// What a sequence diagram shows, whatever it is a diagram of.

export type Tone = "plain" | "muted" | "good" | "bad";

export interface Lane {
  name: string;
  tone?: Tone;
  /** Stands at the lane's foot. */
  ending?: { words: string; tone: Tone };
}

/** An arrow between two lanes or, without `to`, a box on one. */
export interface Row {
  /** Lanes, by their names. */
  from: string;
  to?: string;
  label: string;
  /** In small print, under the arrow or the box. */
  note: string;
  dashed?: boolean;
  tone?: Tone;
}

export interface Sequence {
  title: string;
  lanes: Lane[];
  rows: Row[];
}
