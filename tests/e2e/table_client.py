"""Makes a spreadsheet export, and sends files."""

import csv
import datetime
import io
from urllib.parse import urlencode

import numpy as np

CSV = {"Content-Type": "text/csv"}
LIBSVM = {"Content-Type": "text/x-libsvm"}


def customers(count=60, seed=0):
    """Rows whose outcome follows from the plan, the logins and a little noise."""
    rng = np.random.default_rng(seed)
    rows = []
    for i in range(count):
        plan, logins = str(rng.choice(["Free", "Pro", "Équipe"])), int(rng.integers(0, 30))
        stays = logins + 8 * (plan != "Free") + rng.normal() > 17
        rows.append(
            {
                "Customer ID": 10001 + i,
                "Plan": plan,
                "Region": str(rng.choice(["NA", "EU", "APAC"])),
                "Revenue": round(float(rng.uniform(-2000, 30000)), 2),
                "Logins": logins,
                "Since": datetime.date(2020, 1, 1) + datetime.timedelta(int(rng.integers(900))),
                "Active": bool(rng.integers(2)),
                "Outcome": "stayed" if stays else "churned",
            }
        )
    return rows


def objects(rows):
    return [row | {"Since": row["Since"].isoformat()} for row in rows]


def to_csv(rows, spell=None, **dialect):
    """spell maps the name of a column to a function that writes its values."""
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n"} | dialect)
    writer.writerow(rows[0])
    writer.writerows([(spell or {}).get(k, str)(v) for k, v in row.items()] for row in rows)
    return out.getvalue()


def call(daemon, path, body, headers=CSV, **query):
    return daemon.call("POST", f"{path}?{urlencode(query)}", body, headers)


def send(daemon, path, body, headers=CSV, **query):
    reply = call(daemon, path, body, headers, **query)
    assert reply.status == 200, reply.json
    return reply.json


def refusal(daemon, path, body, headers=CSV, status=422, **query):
    """The message for a file that must be refused."""
    reply = call(daemon, path, body, headers, **query)
    assert reply.status == status, reply.json
    return reply.json["detail"]


def column(reply, name):
    return next(found for found in reply["table"]["columns"] if found["name"] == name)


def warned(reply, *parts):
    return any(all(part in warning for part in parts) for warning in reply["warnings"])


def one_column(*cells, delimiter=","):
    """A file with these cells in the column v."""
    rows = [{"k": "x", "v": cell} for cell in cells]
    return to_csv(rows, delimiter=delimiter)
