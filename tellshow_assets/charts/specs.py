"""Each chart, as a function of its rows. The queries in catalogue.py show the columns."""

import pandas as pd

from tellshow_assets.charts.style import (
    BLUE,
    GREY,
    Spec,
    category,
    chart,
    estimates,
    faceted,
    layer,
    number,
    percent,
    printable,
)

_UNIT = {"domain": [0, 1]}
_DECADE = number("decade", "Decade", scale={"zero": False, "nice": False}, axis={"format": "d", "tickMinStep": 10})


def themes(rows: pd.DataFrame) -> Spec:
    bars = layer("bar", y=category("name"), x=percent("share", "Share of the modelled text"))
    return chart(rows[["name", "share"]], "Topics by size", f"Model {rows['model_id'].iloc[0]}", **bars)


def stability(rows: pd.DataFrame) -> Spec:
    verdict = category("verdict") | {"scale": {"domain": ["sound", "unstable, or one book's"]}}
    measures = [
        (category("name"), number("stability", "Stability across seeds", scale={"domainMax": 1})),
        (category("name") | {"axis": None}, percent("book_share", "Passages from one book", scale=_UNIT)),
    ]
    panels = [layer("point", y=y, x=x, color=verdict, shape=verdict) | {"width": 240} for y, x in measures]
    return chart(rows, "How far each topic can be trusted", "In the leading model", hconcat=panels)


def leaderboard(rows: pd.DataFrame) -> Spec:
    title = "Pairwise precision"
    chance = layer({"type": "tick", "color": GREY, "thickness": 2}, y=category("name"), x=number("chance", title))
    note = "Means over seeds, with 95% intervals. The grey tick is chance."
    return chart(rows, "Methods compared", note, layer=estimates(title, chance, scale=_UNIT))


def coherence(rows: pd.DataFrame) -> Spec:
    bars = layer("bar", y=category("name"), x=number("npmi", "Mean NPMI"))
    return chart(rows, "Coherence of the topics' words", "Each method is measured in its own texts.", **bars)


def k_sweep(rows: pd.DataFrame) -> Spec:
    measures = {"sound_topics": "Sound topics", "stability": "Stability across seeds", "npmi": "Coherence (NPMI)"}
    k = number("k", "k", scale={"zero": False, "nice": False}, axis={"values": sorted(set(rows["k"].tolist()))})
    values = rows.rename(columns=measures | {"name": "method"}).melt(["method", "k"], var_name="name").dropna()
    methods = values["method"].map(printable).unique().tolist()  # named, so that the panels share one legend
    method = category("method") | {"scale": {"domain": methods}}
    panel = layer({"type": "line", "point": True}, x=k, y=number("value", None), color=method, shape=method)
    spec = faceted(values, "The number of topics", "Means over topics and seeds", panel | {"width": 180}, columns=3)
    return spec | {"resolve": {"scale": {"y": "independent"}}}


def decades(rows: pd.DataFrame, title: str = "Topics by decade") -> Spec:
    """One panel for each name. Intervals are rules, since a band would bridge the decades that have none."""
    share = "Mean share of a book"
    panel = [
        layer(
            {"type": "rule", "color": BLUE, "opacity": 0.4, "strokeWidth": 3},
            x=_DECADE,
            y=percent("low", share),
            y2={"field": "high"},
        ),
        layer({"type": "line", "point": {"size": 20}}, x=_DECADE, y=percent("share", share)),
    ]
    size = {"width": 200, "height": 110} if rows["name"].nunique() > 2 else {}
    note = "With 95% intervals, where a decade has enough authors"
    return faceted(rows, title, note, {"layer": panel} | size, columns=4)


def question(rows: pd.DataFrame) -> Spec:
    title = rows["subject"].iloc[0]
    if rows["decade"].notna().all():
        names = rows["name"].str.replace(r"(^|, )decade=-?\d+", "", regex=True).str.removeprefix(", ")
        return decades(rows.assign(name=names.replace("", "all books")).sort_values(["name", "decade"]), title)
    points = estimates("Mean share of a book", axis={"format": ".1~%"})
    return chart(rows.rename(columns={"share": "value"}), title, "With 95% intervals", layer=points)


def agreement(rows: pd.DataFrame) -> Spec:
    points = estimates("Krippendorff's alpha", scale={"domainMax": 1})
    return chart(rows, "Agreement among annotators", "With 95% intervals. Chance is 0.", layer=points)


def concept_accuracy(rows: pd.DataFrame) -> Spec:
    title = "Accuracy on held-out books"
    verdict = category("verdict") | {"scale": {"domain": ["supported", "not supported"]}}
    marks = [
        layer({"type": "rule", "color": GREY}, x=number("chance", title)),
        layer({"type": "rule", "color": GREY, "strokeDash": [4, 3]}, x=number("baseline_accuracy", title)),
        layer("point", y=category("name"), x=number("accuracy", title, scale=_UNIT), color=verdict, shape=verdict),
    ]
    baseline = ", and the dashed one the commonest words' tf-idf" if rows["baseline_accuracy"].notna().any() else ""
    note = f"The solid line is chance{baseline}."
    return chart(rows, f"Best candidates for {rows['subject'].iloc[0]}", note, layer=marks)


def threshold_curves(rows: pd.DataFrame) -> Spec:
    curves = rows.melt(["name", "threshold"], ["precision", "recall"], "measure")
    measure = category("measure")
    panel = layer(
        {"type": "line", "interpolate": "step-before"},  # a threshold flags what the next score above it does
        x=number("threshold", "Threshold"),
        y=number("value", None, scale=_UNIT),
        color=measure,
        strokeDash=measure,
    )
    title = f"Finding {rows['subject'].iloc[0]} by a threshold"
    note = "Weighted by how passages were drawn" if rows["weighted"].all() else "Among the annotated items only"
    return faceted(curves, title, note, panel | {"width": 280, "height": 180}, columns=2)
