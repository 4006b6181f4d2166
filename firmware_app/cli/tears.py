from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.companion import group
from firmware_app.cli.options import Activate, Json, Seed
from firmware_app.domain.companions import Layout, Method
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json, with_progress

app = group("tears", "Tear proteins with microaneurysm counts.")
_Table = Annotated[Path, typer.Argument(metavar="TABLE", help="The laboratory's CSV, TSV or xlsx.")]
_Layout = Annotated[
    Layout | None, typer.Option("--samples-in", help="If the header does not tell.")
]
_MOST_NAMED, _MOST_PROTEINS = 10, 50


@app.command()
def fit(
    table: _Table,
    labels: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="DR and counts, by patient and eye.")
    ] = None,
    layout: _Layout = None,
    activate: Activate = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Fit and cross-validate the count, protein and combined models."""
    from firmware_app.companions.tears.samples import RATES, read_samples, with_labels
    from firmware_app.companions.tears.study import MEASURES, study
    from firmware_app.records.store import open_store
    from firmware_app.screening import companions, measuring
    from firmware_app.screening.home import home_folder

    samples = with_labels(read_samples(table, layout), read_samples(labels) if labels else [])
    with open_store(home_folder()) as store:
        samples = [
            measuring.joined(store, s, measuring.latest_visit(store, s.patient)) for s in samples
        ]
    rate = f"a secretion rate outside {RATES[0]} to {RATES[1]} ul/min"
    for why, out in (
        (rate, [sample for sample in samples if not sample.is_usable]),
        ("no DR label or verdict", [sample for sample in samples if sample.dr is None]),
        ("no microaneurysm count", [sample for sample in samples if sample.count is None]),
    ):
        if out:
            names = ", ".join(map(str, out[:_MOST_NAMED]))
            say(f"Left out {len(out)} with {why}: {names}", aside=True)
    samples = [s for s in samples if s.is_usable and s.dr is not None and s.count is not None]
    if unchecked := sum(sample.rate is None for sample in samples):
        say(f"Samples with no secretion rate to check: {unchecked}.", aside=True)
    proteins = sorted({name for sample in samples for name in sample.proteins})
    more = f", and {len(proteins) - _MOST_PROTEINS} more" * (len(proteins) > _MOST_PROTEINS)
    say(f"Read as proteins: {', '.join(proteins[:_MOST_PROTEINS])}{more}.", aside=True)
    done = study(samples, seed, shown=lambda runs: with_progress(runs, len(runs), "Validating"))
    panel = [
        f"{done.models.proteins[m.column]} {'over' if m.rises else 'at most'} {m.threshold:.4g}"
        for m in done.panel.markers
    ]
    if as_json:
        about = {
            "measures": done.measures,
            "gain": done.gain,
            "beats_the_count": done.beats_the_count,
        }
        say_json(about | {"panel": panel, "panel_needs": done.panel.needed})
    else:
        say(
            f"{done.gain.count}; {len(done.models.proteins)} proteins. Mean (deviation) of 10 runs:"
        )
        say(" " * 12 + "".join(f"{name:>14}" for name in done.measures))
        for measure in MEASURES:
            pairs = (own[measure] for own in done.measures.values())
            cells = (f"{pair[0]:.2f} ({pair[1]:.2f})" if pair else "-" for pair in pairs)
            say(f"{measure:<12}" + "".join(f"{cell:>14}" for cell in cells))
        say("{name}: {value:+.3f} ({low:+.3f} to {high:+.3f})".format_map(vars(done.gain)))
        say(f"Suggested panel, positive on {done.panel.needed} of: {'; '.join(panel)}")
    if activate and not done.beats_the_count:
        raise InputError("Not activated: it does no better than the microaneurysm count alone.")
    if activate:
        say(companions.activate(home_folder(), Method.TEARS, done.models), aside=True)


@app.command()
def score(
    table: _Table,
    layout: _Layout = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Score samples with the active model, and store each on its patient's latest visit."""
    from firmware_app.companions.tears.samples import read_samples
    from firmware_app.records.store import open_store
    from firmware_app.screening import companions, measuring
    from firmware_app.screening.home import clock_date, home_folder

    samples, lines = read_samples(table, layout), []
    with open_store(home_folder()) as store:
        results = list(measuring.tear_results(store, samples))
        with store.transaction():
            for sample, visit, result in results:
                stored = "Not stored." if visit else "Nobody here has that ID."
                if visit and result.values and not dry_run:
                    stored = companions.record(store, visit, result, clock_date())
                lines.append((sample, result, stored))
    for sample, result, stored in lines:
        if as_json:
            say_json({"patient": sample.patient, **vars(result), "stored": stored})
        else:
            say(f"{sample}: {result.summary}. {stored}")
