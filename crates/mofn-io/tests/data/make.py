"""Writes one made-up table as other programs save it. The tests read the files, and never run this.

pip install pandas pyarrow polars openpyxl odfpy && python make.py
"""

import bz2
import datetime as dt
import lzma
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa

HERE = Path(__file__).parent
LEVELS = ["low", "mid", "high"]


def table() -> pd.DataFrame:
    rng, rows = random.Random(1), range(80)
    frame = pd.DataFrame(
        {
            "id": [f"P{row:03}" for row in rows],
            "age": [rng.randint(18, 90) for _ in rows],
            "income": [None if row % 11 == 5 else round(rng.uniform(500, 9000), 2) for row in rows],
            "city": [rng.choice(["Köln", "St. John's", "Paris, TX", None]) for _ in rows],
            "level": [rng.choice(LEVELS) for _ in rows],
            "member": [rng.choice([True, False]) for _ in rows],
            "joined": [dt.date(2023, 1, 1) + dt.timedelta(rng.randrange(700)) for _ in rows],
        }
    )
    late = frame.joined > dt.date(2024, 6, 1)
    frame["churn"] = (((frame.income > 4000) & (frame.city == "Köln")) | (late & frame.member)).map(
        {True: "yes", False: "no"}
    )
    return frame


def arff(frame: pd.DataFrame) -> str:
    header = """@relation customers
@attribute id string
@attribute age integer
@attribute income real
@attribute city {Köln, "St. John's", "Paris, TX"}
@attribute level {low, mid, high}
@attribute member {false, true}
@attribute joined date "yyyy-MM-dd"
@attribute churn {no, yes}
@data
"""
    return header + frame.to_csv(index=False, header=False, na_rep="?").replace(
        "St. John's", r"'St. John\'s'"
    )


def more_formats(frame: pd.DataFrame) -> None:
    text = (HERE / "customers.csv").read_bytes()
    halves = text[:1000], text[1000:]
    (HERE / "customers.csv.bz2").write_bytes(b"".join(map(bz2.compress, halves)))
    (HERE / "customers.csv.xz").write_bytes(b"".join(map(lzma.compress, halves)))
    (HERE / "customers.csv.zst").write_bytes(pa.compress(text, "zstd", asbytes=True))
    frame.to_feather(HERE / "customers.arrow")

    # pandas merges the cells of an index's outer level.
    rows = [("N", 1, 1.025, "a"), ("N", 2, "1,5", "b"), ("S", 3, 1.125, "a"), ("S", 4, 2, "b")]
    merged = pd.DataFrame(rows, columns=["region", "shop", "x", "y"]).set_index(["region", "shop"])
    merged.to_excel(HERE / "merged.xlsx")
    merged.to_excel(HERE / "merged.ods")


def main() -> None:
    frame = table()
    spelled = frame.assign(member=frame.member.map({True: "true", False: "false"}))
    spelled.to_csv(HERE / "customers.csv", index=False)
    (HERE / "customers.arff").write_text(arff(spelled), encoding="utf-8")
    frame.to_parquet(HERE / "customers.parquet", row_group_size=30)
    frame.to_excel(HERE / "customers.ods", index=False)
    with pd.ExcelWriter(HERE / "customers.xlsx") as book:
        frame.to_excel(book, sheet_name="Customers", index=False, startrow=2, startcol=1)
        book.sheets["Customers"]["B1"] = "Customers of 2024"
        frame[["age", "churn"]].head(3).to_excel(book, sheet_name="Sample", index=False)

    more_formats(frame)

    ordered = frame.assign(level=pd.Categorical(frame.level, LEVELS, ordered=True)).set_index(
        frame.index[::-1] ** 2
    )
    ordered.to_parquet(HERE / "ordered-pandas.parquet", row_group_size=30, compression="zstd")
    pl.from_pandas(frame).cast({"level": pl.Enum(LEVELS)}).write_parquet(
        HERE / "ordered-polars.parquet"
    )


if __name__ == "__main__":
    main()
