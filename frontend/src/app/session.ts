import { create } from "zustand";
import { api, call, type Schemas } from "../api/client";
import { ask } from "../ui/ask";

export const useSession = create<Partial<Schemas["Session"]>>(() => ({}));

export async function loadSession(): Promise<void> {
  useSession.setState(await call(api.GET("/api/v1/session")));
}

export function signIn(): void {
  ask({
    title: "Sign in",
    warning: "This server needs a token. Its operator makes one with: owlery token create NAME",
    field: { label: "Token", initial: "", type: "password" },
    action: "Sign in",
    async submit(token) {
      await call(api.POST("/api/v1/session", { body: { token } }));
      location.reload();
    },
  });
}

export async function signOut(): Promise<void> {
  await call(api.DELETE("/api/v1/session"));
  location.replace("/");
}
