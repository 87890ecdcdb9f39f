"""Writes the Parquet files in this folder, each beside the CSV that its maker gives for the same table."""

import datetime as dt
import uuid
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl

ROWS = 8
steps = np.arange(ROWS)
y = [1.234, 2.345, 3.456, 4.567, 5.678, 6.789, 7.891, 8.912]  # each could pass for thousands


def save(name: str, frame: pd.DataFrame, index: bool = True, **options: Any) -> None:
    frame.to_parquet(name + ".parquet", **options)
    frame.to_csv(name + ".csv", index=index)


hours = pd.date_range("2021-03-27 22:00", periods=ROWS, freq="h")
save(
    "pandas-types",
    pd.DataFrame(
        {
            "double": [0.1, np.nan, -2.0, 1e-7, 1e22, 202401.0, np.inf, 1 / 3],
            "single": np.float32(steps / 10),
            "small": np.int8(steps - 4),
            "nullable": pd.array([1, None, 3, 4, 5, 6, 7, -(2**62)], dtype="Int64"),
            "u32": np.uint32(steps + 4_000_000_000),
            "u64": np.uint64(steps) + np.uint64(2**64 - 9),
            "truth": steps % 3 == 0,
            "money": [
                Decimal(s) for s in "-0.050 1.234 0.000 -1.280 12345678901234567890.123 2.550 7.000 8.100".split()
            ],
            "level": pd.Categorical(["a", "b", None, "a", "é", "b", "a", "b"]),
            "text": ["# no comment", "Total", 'say "so", twice', "two\nlines", None, "x", "y", "z"],
            "day": [dt.date(1969, 12, 28) + dt.timedelta(days=int(i)) for i in steps],
            "midnight": pd.date_range("2024-02-26", periods=ROWS),
            "ms": hours.as_unit("ms"),
            "ns": hours.as_unit("ns") - pd.Timedelta(days=20000, nanoseconds=1),
            "zoned": hours.as_unit("us").tz_localize("UTC").tz_convert("Europe/Berlin"),
            "offset": hours.tz_localize(dt.timezone(dt.timedelta(hours=5, minutes=30))),
            "clock": [dt.time(int(i), 30) for i in steps],
            "quarter": pd.period_range("1969Q2", periods=ROWS, freq="Q"),
            "nothing": [None] * ROWS,
            "y": y,
        }
    ),
    index=False,
    row_group_size=3,
)
days = pd.date_range("2021-03-25", periods=ROWS, tz="Europe/Berlin")
save("pandas-date-index", pd.DataFrame({"y": y}, index=days), compression="zstd")
save(
    "pandas-int96",
    pd.DataFrame({"at": hours, "day": days, "y": y}),
    index=False,
    use_deprecated_int96_timestamps=True,
    compression="gzip",
)
save(
    "pandas-periods",
    pd.DataFrame({"y": y}, index=pd.period_range("1969-10", periods=ROWS, freq="M", name="month")),
    data_page_version="2.0",
)
save("pandas-range", pd.DataFrame({"y": y}, index=pd.RangeIndex(1990, 2030, 5, name="year")), compression=None)
save("pandas-row-numbers", pd.DataFrame({"x": steps / 2, "y": y}, index=[0, 1, 4, 7, 0, 1, 2, 9]), index=False)
save("pandas-two-levels", pd.DataFrame({"y": y, "x": steps / 2, "site": list("abababab")}).set_index(["site", "x"]))

frame = pl.DataFrame(
    {
        "month": pl.datetime_range(
            dt.datetime(2021, 1, 1), dt.datetime(2021, 8, 1), "1mo", time_zone="America/New_York", eager=True
        ),
        "level": pl.Series(list("abab") + [None] + list("bab"), dtype=pl.Categorical),
        "truth": steps % 2 == 0,
        "money": pl.Series([Decimal(int(i) - 4) / 8 for i in steps], dtype=pl.Decimal(9, 3)),
        "y": y,
    }
)
frame.write_parquet("polars.parquet")
frame.write_csv("polars.csv", datetime_format="%Y-%m-%d %H:%M:%S%:z")

pl.DataFrame(
    {
        "x": steps / 2,
        "point": [{"a": 1, "b": "c"}] * ROWS,
        "y": y,
        "wait": [dt.timedelta(hours=1)] * ROWS,
        "tags": [[1, 2], [], None, [3]] * 2,
    }
).write_parquet("nested.parquet")

duckdb.sql(f"""create table t as select date '2020-02-26' + i::int as day,
    timestamp '2020-01-01 06:00' + to_hours(i) as hour,
    (i - 4.25)::decimal(4, 2) as short, (i - 4.125)::decimal(18, 3) as long, (i - 4.5)::decimal(38, 10) as huge,
    (250 - i)::utinyint as byte, '{uuid.UUID(int=7)}'::uuid as key,
    nullif(i, 2)::float as single, {y}[i + 1]::double as y
    from range({ROWS}) r(i)""")
duckdb.sql("copy t to 'duckdb.parquet'")
duckdb.sql("copy t to 'duckdb-v2.parquet' (parquet_version v2, compression zstd)")
for name in "duckdb", "duckdb-v2":
    duckdb.sql(f"copy t to '{name}.csv'")
