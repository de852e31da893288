"""Requests that share a transaction or a query each get the answer that they would get alone."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from owlery_api.batches import Batches
from owlery_core.errors import StoreFault
from support.programs import distinct


def ask_together(answer_all, questions):
    async def ask():
        batches = Batches(answer_all)
        return await asyncio.gather(*map(batches.ask, questions), return_exceptions=True)

    return asyncio.run(ask())


def test_questions_share_calls_and_one_that_breaks_the_call_fails_alone():
    calls = []

    def invert(numbers):
        calls.append(len(numbers))
        return [1 / number for number in numbers]

    assert (ask_together(invert, range(1, 101)), calls) == ([1 / number for number in range(1, 101)], [64, 36])
    first, broken, last = ask_together(invert, [1, 0, 2])
    assert (first, type(broken), last) == (1, ZeroDivisionError, 0.5)


def test_a_store_that_is_away_is_not_asked_once_for_each():
    calls = []

    def away(questions):
        calls.append(questions)
        raise StoreFault("Away.")

    assert ([str(answer) for answer in ask_together(away, "abc")], len(calls)) == (["Away."] * 3, 1)


def test_a_burst_keeps_to_each_owners_quota_repeats_and_streams(deploy, parts):
    server = deploy(parts, access="token", owner_active_jobs=5)
    server.start_api()
    with server.new_owner() as flooder, server.new_owner() as repeater, ThreadPoolExecutor(24) as threads:
        same = distinct()
        sent = [(flooder, distinct()) if number % 2 else (repeater, same) for number in range(24)]
        answers = list(threads.map(lambda pair: pair[0].post_job(pair[1]), sent))
        assert sorted(answer.status_code for answer in answers[1::2]) == [202] * 5 + [429] * 7
        assert sorted(answer.status_code for answer in answers[::2]) == [200] * 11 + [202]
        [job_id] = {answer.json()["id"] for answer in answers[::2]}
        repeater.post(f"/jobs/{job_id}/cancel").raise_for_status()
        events = list(repeater.events(job_id))

        def follow(number):
            if number % 2:
                return flooder.get(f"/jobs/{job_id}/events").status_code
            return list(repeater.events(job_id, after=number % 3))

        assert list(threads.map(follow, range(24))) == [404 if n % 2 else events[n % 3 :] for n in range(24)]
