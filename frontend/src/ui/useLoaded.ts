import { useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "./failures";

export interface Loaded<Value> {
  value?: Value;
  error?: string;
  retry: () => void;
}

/** Loads again whenever `key` changes, and never returns the reply to another key. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>): Loaded<Value> {
  const [attempt, setAttempt] = useState(0);
  const [reply, setReply] = useState<{ request: string; value?: Value; error?: string }>();
  const request = `${attempt} ${key}`;
  const start = useEffectEvent(load);
  useEffect(() => {
    let wanted = true;
    start().then(
      (value) => wanted && setReply({ request, value }),
      (error) => wanted && setReply({ request, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [request]);
  return { ...(reply?.request === request && reply), retry: () => setAttempt(attempt + 1) };
}
