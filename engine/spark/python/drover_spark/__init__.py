"""Spark's side of drover. It moves Arrow batches and SQL text about, and knows none of Pig's rules."""
