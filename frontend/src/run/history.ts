import { api, call, type Job, type Schemas } from "../api/client";
import { createProject } from "../projects/navigation";
import { currentProject } from "../projects/store";
import { moment } from "../ui/format";
import { fetchRun } from "./follow";

/** A project's latest runs, newest first. */
export async function fetchHistory(project: string): Promise<Schemas["JobSummary"][]> {
  return (await call(api.GET("/api/v1/jobs", { params: { query: { project, limit: 50 } } }))).items;
}

/** Makes a new project of the text that a job ran on. */
export async function copyToProject({ id, created_at }: Pick<Job, "id" | "created_at">): Promise<void> {
  const name = `${currentProject().name}, as of ${moment(created_at)}`;
  createProject(name, (await fetchRun(id)).sources);
}
