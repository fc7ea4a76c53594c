"""The Gradio app of `r2hp demo` and of a Space."""

import os
from itertools import groupby
from pathlib import Path
from typing import Any

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

import gradio as gr

from dataset_scripts import InputError
from dataset_scripts.several import open_as_one
from dataset_scripts.tables.writing import write_table

from ..common.pages import render_page
from ..ranking.ranker import Ranker
from ..scoring.scored_files import RankedFile, product_name
from ..scoring.scorer import Scorer

_TEMPLATE = "demo/demo.html"  # all that users wrote is escaped there
_ROWS_SHOWN, _LARGEST_UPLOAD, _UPLOAD_SECONDS = 200, "500mb", 3_600
_MADE_UP_REVIEW = (
    "After six months of daily use it still boils a litre in three minutes. The handle stays cool and the lid opens "
    "wide enough for cleaning, but the cord is too short. Arrived on a Tuesday."
)
_MADE_UP_PRODUCT = "title: Electric kettle\nbrand: Acme\ndescription: A steel kettle with a wide lid and a cool handle."


def launch(scorer: Scorer, host: str | None = None, port: int | None = None) -> None:
    """Without a host, Gradio's own default: this machine only, or on a Space the address that it sets."""
    theme = gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # no request for web fonts
    build_app(scorer).launch(
        server_name=host,
        server_port=port,
        share=False,
        ssr_mode=False,
        max_file_size=_LARGEST_UPLOAD,
        theme=theme,
        footer_links=[],
    )


def build_app(scorer: Scorer) -> gr.Blocks:
    def explain(title: str, text: str, rating: int, product: str) -> str:
        try:
            explanation = scorer.explain({"text": text, "title": title, "rating": rating or None}, _fields(product))
        except InputError as error:
            return render_page(_TEMPLATE, error=error)
        largest = max((abs(word.weight) for word in explanation["words"]), default=0)
        return render_page(_TEMPLATE, explanation=explanation, largest=max(largest, 0.01))

    def rank(reviews: str | None, products: str | None) -> tuple[str, Any]:
        if not reviews:
            return "", gr.DownloadButton(visible=False)
        try:
            page, output = _rank(scorer, Path(reviews), products)
        except InputError as error:
            message = str(error)
            for upload in filter(None, (reviews, products)):
                message = message.replace(upload, Path(upload).name)
            return render_page(_TEMPLATE, error=message), gr.DownloadButton(visible=False)
        return page, gr.DownloadButton(value=str(output), visible=True)

    with gr.Blocks(title="r2hp", analytics_enabled=False, delete_cache=(_UPLOAD_SECONDS, _UPLOAD_SECONDS)) as app:
        gr.Markdown("# r2hp: how helpful is this review?")
        with gr.Tab("One review"), gr.Row():
            with gr.Column():
                typed: list[Any] = [
                    gr.Textbox("Solid kettle", label="Title"),
                    gr.Textbox(_MADE_UP_REVIEW, label="Review", info="This one is made up.", lines=4),
                    gr.Radio([("None", 0), *((f"{n} ★", n) for n in range(1, 6))], value=4, label="Rating"),
                    gr.Textbox(_MADE_UP_PRODUCT, label="Product", info="One key: value a line.", lines=3),
                ]
            explained = gr.HTML(elem_id="explanation")
        with gr.Tab("A file"):
            with gr.Row():
                uploads = [
                    gr.File(label="Reviews: CSV, JSON, Parquet or a workbook", elem_id="reviews", height=150),
                    gr.File(label="Products (optional)", height=150),
                ]
            download = gr.DownloadButton("Download every row, with its score and rank", visible=False)
            ranking = gr.HTML(elem_id="ranking")
        changes = [app.load, *(field.change for field in typed)]
        gr.on(changes, explain, typed, explained, trigger_mode="always_last", show_progress="hidden")
        gr.on([upload.change for upload in uploads], rank, uploads, [ranking, download], trigger_mode="always_last")
    return app


def _fields(typed: str) -> dict[str, str]:
    """A line without a key belongs to the description."""
    fields: dict[str, str] = {}
    for line in filter(str.strip, typed.splitlines()):
        key, colon, value = line.partition(":")
        key, value = (key.strip(), value) if colon else ("description", line)
        fields[key] = f"{fields.get(key, '')} {value}".strip()
    return fields


def _rank(scorer: Scorer, reviews: Path, products: str | None) -> tuple[str, Path]:
    ranker = Ranker()
    file = open_as_one([reviews], products and Path(products), None, ranker.wanted)
    ranked = RankedFile.of(scorer, file, ranker)
    output = reviews.with_name(f"{reviews.name.partition('.')[0]}-ranked.csv")
    write_table(ranked.table(), output)
    groups = [
        list(group)
        for _, group in groupby(
            ranked.rows(ranked.ranking.display_order()[:_ROWS_SHOWN]), lambda review: review["product_id"]
        )
    ]
    named = [(product_name(group[0]), group) for group in groups]
    return render_page(_TEMPLATE, products=named, rows=len(ranked.reviews), most=_ROWS_SHOWN), output
