"""The fuzzer's targets, on a few seeded inputs."""

from hypothesis import example, given
from hypothesis import strategies as st


@given(st.binary(min_size=8, max_size=60))
@example(bytes([7, 3, 0, 0]))
def test_no_reply_breaks_a_promise(data):
    from fuzz.provider_replies import check

    check(data)


@given(st.binary(min_size=8, max_size=60))
@example(bytes(8))
def test_no_job_record_breaks_a_promise(data):
    from fuzz.job_records import check

    check(data)
