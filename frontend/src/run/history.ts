import { api, call, type Schemas } from "../api/client";

/** A project's latest runs, newest first. */
export async function fetchHistory(project: string): Promise<Schemas["JobSummary"][]> {
  return (await call(api.GET("/api/v1/jobs", { params: { query: { project, limit: 50 } } }))).items;
}
