"""Paid work, which is recorded before it starts and outlives its caller.

The caller's side is `tracking`: it finds or starts a job, and waits. The other side is `run`, in the same
process or in a `worker`. They meet only at the `record` and the locks in the `store`, so either may die.
"""
