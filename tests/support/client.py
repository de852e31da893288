"""The HTTP API, as a user's script would call it."""

import json

import httpx

from support.waiting import PATIENCE

FINAL = ("succeeded", "rejected", "undecided", "failed", "cancelled")


class Client(httpx.Client):
    def __init__(self, url, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=PATIENCE + 10, trust_env=False, **options)
        self.url, self.token = url, token

    def post_job(self, source, through="check", headers=None, **fields):
        files = {"main.owl": source} if isinstance(source, str) else source
        return self.post("/jobs", json={"files": files, "through": through, **fields}, headers=headers)

    def submit(self, source, through="check", **fields):
        response = self.post_job(source, through, **fields)
        assert response.is_success, response.text
        return response.json()["id"]

    def job(self, job_id, wait=0):
        return self.get(f"/jobs/{job_id}", params={"wait": wait}).raise_for_status().json()

    def outcome(self, job_id):
        job = self.job(job_id, wait=PATIENCE)
        assert job["status"] in FINAL, job
        return job

    def run(self, source, through="check", **fields):
        return self.outcome(self.submit(source, through, **fields))

    def artifact(self, job_id, name):
        return self.get(f"/jobs/{job_id}/artifacts/{name}").raise_for_status().content

    def events(self, job_id, after=0):
        """Each event as it comes, with its number under "id"."""
        with self.stream("GET", f"/jobs/{job_id}/events", headers={"Last-Event-ID": str(after)}) as response:
            for line in response.raise_for_status().iter_lines():
                field, _, value = line.partition(": ")
                if field == "id":
                    number = int(value)
                elif field == "data":
                    yield {"id": number, **json.loads(value)}


def detail(response, status):
    """The text of a problem document with this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]


def artifact_names(job):
    return {artifact["name"] for artifact in job["artifacts"]}
