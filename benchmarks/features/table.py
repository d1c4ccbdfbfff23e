"""Both sizes of each feature in one row, the costliest first."""

HEADER = "| Interface | What | Usual size | Wall | CPU | 10× wall | 10× CPU | CPU ratio | First | Peak MB |"


def pair_up(usual, large):
    """A feature that has no size is measured only once."""
    tenfold = {(row["interface"], row["name"]): row for row in large}
    rows = []
    for row in usual:
        other = tenfold.get((row["interface"], row["name"]), {})
        if "failure" not in row and "failure" not in other:
            rows.append(row | {"tenfold": other.get("cost")})
    return sorted(rows, key=lambda row: -(row["tenfold"] or row["cost"])["cpu"])


def markdown(rows):
    return "\n".join([HEADER, "|---|---|---|" + "--:|" * 7, *map(_line, rows)])


def _line(row):
    usual, large = row["cost"], row["tenfold"]
    both = [usual, large] if large else [usual]
    cells = [row["interface"], row["name"], row["size"], _ms(usual["wall"]), _ms(usual["cpu"])]
    ratio = f"{large['cpu'] / usual['cpu']:.1f}" if large and usual["cpu"] else ""
    cells += [_ms(large["wall"]), _ms(large["cpu"]), ratio] if large else [""] * 3
    cells.append(" / ".join(_ms(cost["first"]) for cost in both if cost["first"]))
    cells.append(" / ".join(f"{cost['megabytes']:,.0f}" for cost in both if cost["megabytes"]))
    return f"| {' | '.join(cells)} |"


def _ms(seconds):
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f}"
