"""Damie, Pop and Posthuma, section 3.4: HTTP against HTTPS."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import case_maker, fixture

PAGE_KILOBYTES = (2, 10, 50, 200, 1000)
GROUPS = {"http": None, "https-x25519": "X25519", "https-x25519mlkem768": "X25519MLKEM768"}


def cases(full: bool, source: Path | None = None) -> Iterator[Case]:
    if source and not source.is_dir():
        raise ValueError(f"{source} is not a folder")
    sites: dict[str, dict[str, Any]] = {
        f"{size} kB pages": {"page_bytes": 1000 * size} for size in PAGE_KILOBYTES
    }
    for site, arguments in ({"own site": {"folder": str(source)}} if source else sites).items():
        for scheme, group in GROUPS.items():
            case = case_maker(
                fixture("tls.site:Site", "servers", group=group, **arguments),
                study="tls",
                implementation="nginx",
                scheme=scheme,
                variant=site,
                security=128 if group else 0,
                set_up="fetch",
                repetitions=5,
                patience=6,
            )
            for operation in ("new_connection", "keep_alive"):
                yield case(
                    operation,
                    1000 if full else 30,
                    options={"keep_alive": operation == "keep_alive"},
                )
