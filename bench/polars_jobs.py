"""The jobs of bench/jobs, written by hand for Polars: `polars_jobs.py JOB DATA OUTPUT`."""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl
from polars import LazyFrame, col

TEXT, INT, LONG = pl.String, pl.Int32, pl.Int64
JOBS: dict[str, Callable[[], LazyFrame]] = {}


def job(query: Callable[[], LazyFrame]) -> Callable[[], LazyFrame]:
    JOBS[query.__name__.replace("_", "-")] = query
    return query


def scan(name: str, /, **schema: object) -> LazyFrame:
    return pl.scan_csv(Path(sys.argv[2], name), separator="\t", quote_char=None, has_header=False, schema=schema)


def tickets() -> LazyFrame:
    return scan("tickets.tsv", ticket_id=LONG, date=TEXT, plate=TEXT, plate_type=TEXT, state=TEXT, camera=TEXT)


def users() -> LazyFrame:
    return scan("users.tsv", id=TEXT, name=TEXT, city=TEXT, age=INT)


def visits() -> LazyFrame:
    numbers = {"who": TEXT, "action": INT, "seconds": INT, "term": TEXT, "ip": LONG}
    return scan("visits.tsv", **numbers, at=TEXT, revenue=pl.Float64, url=TEXT, info=TEXT, links=TEXT)


def links() -> pl.Expr:
    return col("links").str.strip_prefix("{(").str.strip_suffix(")}").str.split("),(")


@job
def anti_join() -> LazyFrame:
    return users().join(visits().select("who"), left_on="id", right_on="who", how="anti").select("id", "city")


@job
def appeals() -> LazyFrame:
    hearings = scan("hearings.tsv", ticket_id=LONG, issued=TEXT, heard=TEXT, result=TEXT)
    joined = tickets().join(hearings, on="ticket_id")
    return joined.group_by("camera").agg((col("result") == "Not Liable").sum(), pl.len())


@job
def bag_flatten() -> LazyFrame:
    pairs = visits().select(links()).explode("links").select(col("links").str.split_exact(",", 1)).unnest("links")
    return pairs.group_by("field_0").agg(col("field_1").cast(LONG).sum())


@job
def busy_days() -> LazyFrame:
    days = tickets().group_by("camera", "date").len()
    return days.filter(col("len") > 2 * col("len").mean().over("camera"))


@job
def cube() -> LazyFrame:
    names = ["plate_type", "state", "camera"]
    finest = tickets().group_by(names).len().collect(engine="streaming").lazy()
    parts = []
    for kept in itertools.product([True, False], repeat=len(names)):
        blanked = [pl.lit(None, TEXT).alias(name) for name, keeps in zip(names, kept, strict=True) if not keeps]
        parts.append(finest.with_columns(blanked).group_by(names).agg(col("len").sum()))
    return pl.concat(parts)


@job
def dates() -> LazyFrame:
    stamped = visits().with_columns(col("at").str.to_datetime("%Y-%m-%dT%H:%M:%SZ"))
    return stamped.group_by(col("at").dt.strftime("%Y-%m"), hour=col("at").dt.hour()).agg(col("seconds").max())


@job
def distinct() -> LazyFrame:
    return tickets().select("date", "state", "camera").unique()


@job
def distinct_per_group() -> LazyFrame:
    return visits().drop_nulls("who").group_by("term").agg(col("who").n_unique(), col("seconds").max())


@job
def filter_copy() -> LazyFrame:
    return tickets().filter(col("state") == "IL")


@job
def large_join() -> LazyFrame:
    earlier = tickets().filter(col("plate_type") == "PAS").select(col("ticket_id") + 1, previous="state")
    return tickets().join(earlier, on="ticket_id").group_by("previous", "state").len()


@job
def map_lookup() -> LazyFrame:
    campaign = col("info").str.split_exact("campaign#", 1).struct[1].str.strip_suffix("]")
    return visits().group_by(campaign).agg(col("seconds").sum())


@job
def nested_bags() -> LazyFrame:
    weight = pl.element().str.split_exact(",", 1).struct[1].cast(INT)
    heavy = visits().select("ip", links().list.eval(weight).list.filter(pl.element() >= 50))
    return heavy.select("ip", count=col("links").list.len(), most=col("links").list.max())


@job
def number_format() -> LazyFrame:
    padded = col("seconds").cast(TEXT).str.zfill(5)
    return visits().select("ip", "revenue", padded, code=col("seconds") * 1000 + col("action"))


@job
def outer_join() -> LazyFrame:
    joined = visits().join(users(), left_on="who", right_on="id", how="left")
    return joined.select("ip", "term", col("city").fill_null("unknown"))


@job
def rank() -> LazyFrame:
    place = pl.struct(-col("seconds"), "ip").rank("min")
    return visits().select(place.alias("rank"), "ip", "seconds", "term")


@job
def regex() -> LazyFrame:
    return visits().group_by(col("url").str.extract("^https://[^/]+/([a-z]+)/", 1)).agg(col("seconds").sum())


@job
def revenue() -> LazyFrame:
    counted = tickets().group_by("camera").agg(n=col("ticket_id").count().cast(LONG))
    return counted.with_columns(revenue=col("n") * 100).sort("revenue", descending=True)


@job
def schemaless() -> LazyFrame:
    return visits().filter(col("seconds") > 300).group_by("term").len()


@job
def sort() -> LazyFrame:
    return tickets().sort("plate", "ticket_id")


@job
def top_per_group() -> LazyFrame:
    return visits().drop_nulls("who").group_by("who").agg(col("ip").top_k(3)).explode("ip")


@job
def top_rows() -> LazyFrame:
    return visits().select("url", "revenue", "ip").sort("revenue", "ip", descending=[True, False]).head(100)


@job
def word_count() -> LazyFrame:
    return scan("text.txt", line=TEXT).select(col("line").str.split(" ")).explode("line").group_by("line").len()


if __name__ == "__main__":
    name, _, output = sys.argv[1:]
    JOBS[name]().sink_csv(
        output, separator="\t", include_header=False, quote_style="never", maintain_order=name.startswith("sort")
    )
