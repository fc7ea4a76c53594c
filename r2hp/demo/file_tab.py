"""An uploaded file: how it was read, each product's page, and the download."""

from pathlib import Path
from typing import Any

import gradio as gr

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.atomic import ScratchFolder
from dataset_scripts.notices import collecting_notices

from ..common.pages import counted, render_page
from ..scoring.scorer import Scorer
from .controls import advice, make_controls, settings_of, with_changes
from .download import write_download
from .uploads import KEPT_SECONDS, MOST_PRODUCTS_LISTED, Upload

Updates = dict[Any, Any]  # by component
_EXPIRED = "Uploads are kept for an hour. Please upload the file again."


class FileTab:
    """The components are every visitor's. Each one's Upload is in `_upload`, which Gradio keeps apart."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._upload = scorer, gr.State(time_to_live=KEPT_SECONDS)
        with gr.Row():
            files = [
                gr.File(label="Reviews: CSV, Excel, JSON or Parquet", elem_id="reviews", height=150, min_width=300),
                gr.File(label="Products (optional)", elem_id="products", height=150, min_width=300),
            ]
        self._status = gr.HTML(elem_id="status")
        with gr.Accordion("How the file was read", visible=False) as self._reading, gr.Row(elem_id="controls"):
            self._controls = make_controls()
        with gr.Column(visible=False) as self._results:
            self._download = gr.DownloadButton(variant="primary", elem_id="download")
            with gr.Row():
                self._product = gr.Dropdown(
                    [], label="Product (type to search)", interactive=True, scale=3, min_width=300
                )
                self._part = gr.Dropdown([], label="Show", interactive=True, min_width=240)
            self._page = gr.HTML(elem_id="ranking")

        controls, page = list(self._controls.values()), [self._part, self._page]
        everything = [self._upload, self._status, self._reading, self._results, self._download, self._product]
        everything += [*page, *controls]
        for events, handle, inputs in (
            ([file.change for file in files], self._open, files),
            ([control.input for control in controls], self._read_again, [self._upload, *controls]),
        ):
            gr.on(events, handle, inputs, everything, trigger_mode="always_last", show_progress_on=self._status)
        self._product.input(self._show, [self._upload, self._product], page, trigger_mode="always_last")
        self._part.input(self._show, [self._upload, self._product, self._part], page, trigger_mode="always_last")

    def _open(self, reviews: str | None, products: str | None) -> Updates:
        if not reviews:
            return self._cleared("")
        return self._rank(Upload(Path(reviews), Path(products) if products else None, ReadOptions()))

    def _read_again(self, upload: Upload | None, *values: Any) -> Updates:
        if not upload or not upload.reviews.exists():
            return self._cleared(_EXPIRED)
        options = with_changes(upload, dict(zip(self._controls, values, strict=True)))
        if options == upload.options or options.columns.get("text") == []:  # the visitor is about to pick another
            return {self._status: gr.skip()}
        return self._rank(Upload(upload.reviews, upload.products, options))

    def _cleared(self, reason: str) -> Updates:
        hidden = dict.fromkeys((self._reading, self._results), gr.update(visible=False))
        return hidden | {self._upload: None, self._status: reason}

    def _rank(self, upload: Upload) -> Updates:
        upload.rank(self._scorer)
        updates: Updates = {self._upload: upload, self._reading: gr.update(visible=True)}
        for name, (choices, value) in settings_of(upload).items():
            value = value if choices else None
            updates[self._controls[name]] = gr.update(choices=choices, value=value, visible=bool(choices))
        names = upload.ranked.names if upload.ranked else {}
        updates[self._results] = gr.update(visible=bool(names))
        if upload.ranked and names:
            sizes, first = upload.ranked.sizes, next(iter(names))
            products = [(f"{name}: {counted(sizes[product], 'review')}", product) for product, name in names.items()]
            updates[self._product] = gr.update(choices=products, value=first)
            updates |= self._show(upload, first) | {self._download: self._offer_download(upload)}
        status = render_page("demo/status.html", upload=upload, advice=advice, most_listed=MOST_PRODUCTS_LISTED)
        return updates | {self._status: status}

    def _offer_download(self, upload: Upload) -> Any:
        """Gradio's cache names a file by a hash of its bytes, so no other result can take its place."""
        assert upload.ranked
        with ScratchFolder() as folder, collecting_notices() as notices:
            try:
                path = write_download(upload.ranked.whole, upload.reviews, Path(folder))
            except InputError as error:
                upload.error = error
                return gr.update(value=None, visible=False)
            cached = self._download.move_resource_to_block_cache(path)
        upload.notices += notices
        return gr.update(value=cached, label=f"Download every row, in rank order: {path.name}", visible=True)

    def _show(self, upload: Upload | None, product: int | None, part: str | None = None) -> Updates:
        if not upload or not upload.ranked or not upload.reviews.exists():
            return {self._page: _EXPIRED}
        if product not in upload.ranked.names:
            return {self._page: gr.skip()}
        parts = upload.ranked.parts(product)
        part = part if part in parts else next(iter(parts))
        with collecting_notices():  # the page has them already
            featured, reviews = upload.ranked.read(product, parts[part])
        page = render_page("demo/page.html", name=upload.ranked.names[product], featured=featured, reviews=reviews)
        return {self._part: gr.update(choices=list(parts), value=part), self._page: page}
